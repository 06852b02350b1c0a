"""Reading DMLex and TEI Lex-0 as publishers write them. The dictionaries are model-written."""

import gzip
import json
import lzma

import pytest

from lexica import entry, read, sense
from spacy_wsd_em import WsdError
from spacy_wsd_em.corpus.dictionary import Entry
from spacy_wsd_em.corpus.lexica.senses import Quote
from spacy_wsd_em.notes import Notes

DMLEX_XML = """<dump xmlns="http://docs.oasis-open.org/lexidma/ns/dmlex-1.0">
<entry><headword>dati <placeholderMarker>komu</placeholderMarker> riječ</headword>
  <partOfSpeech tag="frazem"/><pronunciation soundFile="a.mp3"/>
  <sense><indicator>obećati</indicator>
    <example><text>
      <collocateMarker>Dao</collocateMarker> mi je <headwordMarker>riječ</headwordMarker>.
    </text><exampleTranslation><text>He promised.</text></exampleTranslation></example>
    <headwordTranslation><text>promise</text></headwordTranslation></sense></entry>
<entry><headword>rak</headword><partOfSpeech tag="qq"/>
  <sense id="r"><definition><text>bolest</text></definition>
    <definition><text>tumor</text></definition></sense></entry>
<entry><headword>prazan</headword></entry>
</dump>"""
DMLEX_JSON = [
    {
        "headword": "dati komu riječ",
        "placeholderMarkers": [{"startIndex": 5, "endIndex": 9}],
        "partsOfSpeech": ["frazem"],
        "pronunciations": [{"soundFile": "a.mp3"}],
        "senses": [
            {
                "indicator": "obećati",
                "examples": [
                    {
                        "text": "Dao mi je riječ.",
                        "headwordMarkers": [{"startIndex": 10, "endIndex": 15}],
                        "collocateMarkers": [{"startIndex": 0, "endIndex": 3}],
                        "exampleTranslations": [{"text": "He promised."}],
                    }
                ],
                "headwordTranslations": [{"text": "promise"}],
            }
        ],
    },
    entry("", "rak", "qq", {"id": "r", "definitions": [{"text": "bolest"}, {"text": "tumor"}]}),
    {"headword": "prazan", "senses": None},
]
TEI = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE TEI [<!ENTITY pren "preneseno">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body><div>
<entry xml:id="glava" xml:lang="hr">
  <form type="inflected"><orth>glave</orth></form>
  <form type="lemma"><orth>gláva</orth><pron>glaːʋa</pron></form>
  <gramGrp><gram type="gender">ž</gram><gram type="pos" norm="noun">im.</gram></gramGrp>
  <sense xml:id="g.I"><num>I.</num>
    <sense xml:id="g.1"><def>dio <hi>tijela</hi><note>uredniku</note></def>
      <cit type="example"><quote>Boli me <ref type="oRef">glava</ref>.</quote>
        <bibl><title>Pisma</title><date>1901</date></bibl>
        <cit type="translation" xml:lang="en"><quote>My head aches.</quote></cit></cit>
      <cit type="translationEquivalent"><form><orth>head</orth></form></cit>
      <sense xml:id="g.1a"><usg type="hint">o ljudima</usg><def>&pren; pamet</def>
        <cit type="example"><quote>bistra <oRef/></quote>
          <quote xml:lang="en">a bright mind</quote></cit></sense>
    </sense>
    <sense xml:id="g.2"><cit type="translationEquivalent"><form><orth>chapter</orth></form></cit>
      <entry xml:id="go" type="relatedEntry"><form type="lemma"><orth>~ obitelji</orth></form>
        <sense xml:id="go.1"><def>starješina</def></sense></entry></sense>
  </sense>
  <etym><cit type="etymon"><form><orth>golva</orth></form></cit></etym>
</entry>
<entry xml:id="luk"><form type="lemma"><orth>luk</orth></form>
  <entry xml:id="luk1" type="homonymicEntry"><sense><def>povrće</def></sense></entry>
  <entry xml:id="luk2" type="homonymicEntry"><def>oružje</def></entry>
</entry>
</div></body></text></TEI>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", DMLEX_XML.encode()),
        ("a.json", DMLEX_XML.encode("utf-16")),
        ("a.dmlex.xz", lzma.compress(DMLEX_XML.encode("utf-8-sig"))),
        ("a.json.gz", gzip.compress(json.dumps(DMLEX_JSON).encode())),
        ("a.jsonl", "\r\n".join(map(json.dumps, DMLEX_JSON)).encode("utf-8-sig")),
        ("a", json.dumps({"langCode": "hr", "entries": DMLEX_JSON}).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_dmlex_by_its_content(tmp_path, name, content):
    quote = Quote("Dao mi je riječ.", 10, 15)
    notes = Notes()
    assert read(tmp_path / name, content, notes) == [
        Entry("dati riječ", "dati riječ-1", "promise", (quote,), name="obećati"),
        Entry("rak", "r", "bolest; tumor"),
    ]
    unused, unknown = map(set, notes.places.values())
    assert {"pronunciations", "exampleTranslations", "entries with no sense"} < unused
    assert unknown == {"qq"}


def test_tei_with_nested_senses_and_entries(tmp_path):
    aching = Quote("Boli me glava.", 8, 13, "Pisma, 1901")
    notes = Notes()
    assert read(tmp_path / "a.tei", TEI, notes) == [
        Entry("glava", "g.1", "dio tijela", (aching,), "NOUN"),
        Entry("glava", "g.1a", "preneseno pamet", (Quote("bistra ~", 7, 8),), "NOUN"),
        Entry("glava", "g.2", "chapter", (), "NOUN"),
        Entry("glava obitelji", "go.1", "starješina"),
        Entry("luk", "luk-1", "povrće"),
        Entry("luk", "luk2", "oružje"),
    ]
    [unused] = notes.places.values()
    assert set(unused) == {"other forms", "pron", "etym", "usg", "translations"}
    assert notes.counts.total() == 7


@pytest.mark.parametrize(
    ("tag", "pos"),
    [
        ("n-masc", "NOUN"),
        ("s. m.", "NOUN"),
        ("a phrasal verb", "VERB"),
        ("7a", "ADV"),
        ("s", ""),
        ("vt", "VERB"),
        ("prep", "ADP"),
    ],
)
def test_publishers_parts_of_speech(tmp_path, tag, pos):
    resource = {
        "entries": [entry("e", "riječ", tag, sense("1", "opis"))],
        "partOfSpeechTags": [{"tag": "7a", "sameAs": ["http://example.org/lexinfo#adverb"]}],
    }
    assert read(tmp_path / "a.json", json.dumps(resource))[0].pos == pos


def test_a_verb_and_its_reflexive_may_share_a_sense(tmp_path):
    both = [entry("", word, "v", sense("t", "drmati")) for word in ("tresti", "tresti se")]
    [found] = read(tmp_path / "a.json", json.dumps(both), notes := Notes())
    assert not found.reflexive and list(notes.places.values()) == [["tresti se"]]


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "", "is not XML"),
        ("a.xml", TEI[:900], r"cut short.*line \d+"),
        ("a.xml", '<?xml version="1.0" encoding="x"?><TEI/>', "unknown encoding"),
        ("a.xml", "<html/>", "not DMLex, TEI Lex-0 or WN-LMF: it starts with <html>"),
        ("a.xml", "<TEI/>", "lists no sense"),
        ("a.xml", "<entry><headword>a</headword></entry>", "entries with no sense"),
        ("a.xml", f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{BOMB}]><TEI>&e10;</TEI>', "amplification"),
        ("a.xml", f"<TEI>{'<entry>' * 5000}{'</entry>' * 5000}</TEI>", "nested too deeply"),
        ("a.json", '{"headword": "a",', "is not JSON.*line 1"),
        ("a.json", '{"grad": ["naselje"]}', "is not DMLex"),
        ("a.json", '{"entries": [{"headword": "a", "senses": [7]}]}', "entries #1 senses #1"),
        ("a.json", json.dumps(entry("", "a", "n", sense("1", "b"), sense("1", "c"))), "already"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(WsdError, match=message):
        read(tmp_path / name, content)


@pytest.mark.parametrize("root", ["TEI", "LexicalResource", "lexicographicResource"])
def test_xml_cannot_pull_in_a_file(tmp_path, root):
    (other := tmp_path / "other.txt").write_text("tajna")
    content = f'<!DOCTYPE {root} [<!ENTITY x SYSTEM "{other.as_uri()}">]><{root}>&x;</{root}>'
    with pytest.raises(WsdError, match="undefined entity"):
        read(tmp_path / "a.xml", content)
