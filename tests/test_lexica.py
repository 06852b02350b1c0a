"""DMLex, TEI Lex-0 and WN-LMF, written and read back. The dictionaries here are model-written.

`benchmarks/schemas.py` checks exports against the published schemas, which are not in this tree.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from helpers import CORPUS, DICTIONARY, HAIL, make_doc, model_of, run, snapshot
from lexica import entry, read, sense
from spacy_wsd_em import train
from spacy_wsd_em.corpus.lexica.ids import qualified, sense_id
from spacy_wsd_em.corpus.lexica.senses import Quote, tidy

EXPORTS = {"d.json": "dmlex", "d.xml": "dmlex", "t.xml": "tei-lex0", "w.xml": "wn-lmf"}
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
TWICE = {
    "text": "Na grad je pao grad.",
    "sourceIdentity": "N",
    "sourceElaboration": "str. 4",
    "headwordMarkers": [{"startIndex": 15, "endIndex": 19}],
}
PUBLISHED = {
    "langCode": "hr",
    "entries": [
        entry(
            "e7",
            "grȁd",
            "m",
            sense("z9", "zrna leda za oluje", "Led je uništio vinograde.", TWICE, labels=["L"]),
        ),
        entry(
            "e3",
            "grȃd",
            "m",
            sense("z2", "naselje, ulice", "Živi u gradu.", "Grad raste.", indicator="mjesto"),
            sense("z1", "utvrda", "Stari grad je na brdu."),
        ),
        entry("e4", "Zemlja", "ž", sense("z4", "planet")),
        entry("e5", "tući se", "gl-nesvr", sense("z5", "boriti se", "Djeca se tuku.")),
    ],
    "labelTags": [{"tag": "L", "sameAs": ["http://globalwordnet.org/ili/i42"]}],
    "sourceIdentityTags": [{"tag": "N", "description": "Novine"}],
}
WORDNET = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.4.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="t" label="t" language="hr" email="" license="CC0" version="1">
<LexicalEntry id="e1"><Lemma writtenForm="grad" partOfSpeech="n"/>
  <Sense id="s1" synset="t-1" n="2"/><Sense id="s2" synset="t-2" n="1"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="tuča" partOfSpeech="n"/>
  <Sense id="s3" synset="t-1"/></LexicalEntry>
<Synset id="t-1" ili="i42"><Definition>oborina za oluje</Definition>
  <Example>Grad je uništio vinograde.</Example></Synset>
<Synset id="t-2" ili=""><Definition>naselje s ulicama</Definition></Synset>
</Lexicon></LexicalResource>
"""
AWKWARD = """word,sense,gloss,examples,pos
grad,1,"<b>naselje</b> & ""ulice"" ]]>",Velik  grad\x07 je tu. | Velik grad je tu.,n
grad,a b,zrna leda\x0b za oluje,😀 Pada ~.,n
grad,wsd.a.b,zrna leda za oluje,Oluja i grad,n
rak,1,,Ulovio je raka.,n
rak,corpus,,Ima rak pluća.,n
rak,rak-noun,hodati unatrag,,v
"""


def names(folder):
    words = model_of(spacy.load(folder)).words
    return {word.lemma: [(x.id, x.name, x.gloss) for x in word.senses] for word in words}


@pytest.fixture(params=EXPORTS)
def export(request, cli):
    """Export a model in each format. Gives the file."""
    if EXPORTS[name := request.param] == "wn-lmf":
        pytest.importorskip("wn")

    def write(model):
        cli("export", model, "--format", EXPORTS[name], "-o", name)
        return Path(name)

    return write


def saved(folder, *corpus, **sources):
    train(*corpus, workbench=f"{folder}.workbench", **sources).to_disk(folder)
    return folder


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    (folder / "given.json").write_text(json.dumps(PUBLISHED))
    return saved(folder / "m", CORPUS, dictionary=folder / "given.json")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "given.csv").write_text(AWKWARD, "utf-8")
    return saved(folder / "m", CORPUS, dictionary=folder / "given.csv")


def test_a_publishers_dictionary_comes_out_with_evidence(published, export):
    before, after = read(published.with_name("given.json")), read(path := export(published))
    assert before[0].ili == "i42" and before[0].examples[1].source == "Novine, str. 4"
    for old, new in zip(before, after, strict=True):
        for field in ("lemma", "sense", "name", "gloss", "ili", "pos", "reflexive", "entry_id"):
            assert getattr(new, field) == getattr(old, field)
        kept = new.examples[: len(old.examples)]
        assert [(x.text, x.source) for x in kept] == [(x.text, x.source) for x in old.examples]
    found = after[1].examples[2:]
    assert found and all(x.source.startswith("corpus.txt:") for x in found)
    if path.name == "w.xml":  # it has no markers, and is looked up without accents
        assert [x.headword for x in after] == ["grad"] * 3 + ["Zemlja", "tući se"]
    else:
        assert [x.headword for x in after] == [x.headword for x in before]
        assert after[0].examples[1] == before[0].examples[1]
        assert all(x.text[x.start : x.end].lower().startswith("grad") for x in found)


def test_induced_senses_come_back_with_their_ids_and_names(model, export, cli):
    cli("rename", model, "grad#2", "tuča <&> led")
    cli("train", CORPUS, "--dictionary", export(model), "-o", "back")
    assert names("back") == names(model)
    assert spacy.load("back")(HAIL)[2]._.sense == "tuča <&> led"


def test_awkward_ids_and_texts(awkward, export):
    given, back = read(awkward.with_name("given.csv")), read(path := export(awkward))
    assert [(x.lemma, x.sense, x.name, x.gloss, x.pos) for x in back] == [
        (x.lemma, x.sense, "", tidy(x.gloss), x.pos) for x in given
    ]
    assert [x.text for x in back[0].examples].count("Velik grad je tu.") == 1
    assert back[1].examples[0].text == "😀 Pada grad."
    if path.suffix == ".xml":
        elements = list(ElementTree.parse(path).iter())
        ids = [id for x in elements if (id := x.get("id") or x.get(XML_ID))]
        assert len(ids) == len(set(ids)) and not any(x.tag.endswith("}b") for x in elements)
        if path.name != "d.xml":  # DMLex's ids are any strings
            assert all(ElementTree.fromstring(f"<{id}/>").tag == id for id in ids)


def test_dmlex_keeps_its_rules_of_uniqueness(awkward, cli):
    cli("export", awkward, "--format", "dmlex", "-o", "d.json")
    resource = json.loads(Path("d.json").read_bytes())
    assert [(x["headword"], x.get("homographNumber")) for x in resource["entries"]] == [
        ("grad", None),
        ("rak", "1"),
        ("rak", "2"),
    ]
    declared = {tag["tag"] for tag in resource["labelTags"]}
    for own in (x["senses"] for x in resource["entries"]):
        assert len({(x.get("indicator"), str(x.get("definitions"))) for x in own}) == len(own)
        for examples in (x.get("examples", []) for x in own):
            assert len({x["text"] for x in examples}) == len(examples)
            assert {label for x in examples for label in x.get("labels", [])} <= declared


def test_frequencies_collocations_and_parts_of_speech(model, cli):
    for name, format in EXPORTS.items():
        cli("export", model, "--format", format, "-o", name)
    word = model_of(spacy.load(model)).word("virus")
    [ours] = [
        x for x in json.loads(Path("d.json").read_bytes())["entries"] if x["id"] == "virus-noun"
    ]
    count = round(word.occurrences * word.senses[0].share)
    assert ours["labels"] == [f"frequency:{word.occurrences}"]
    assert f"frequency:{count}" in ours["senses"][0]["labels"]
    found = [x for s in ours["senses"] for x in s["examples"] if "collocateMarkers" in x]
    assert found and all("collocation" in x["labels"] for x in found)

    tei = ElementTree.parse("t.xml").find(f".//{{*}}entry[@{XML_ID}='virus-noun']")
    assert tei.findtext("{*}sense/{*}usg[@type='frequency']") == str(count)
    assert found[0]["text"] in [
        x.text for x in tei.findall(".//*[@subtype='collocation']/{*}quote")
    ]
    lmf = ElementTree.parse("w.xml").find(".//LexicalEntry[@id='virus-noun']")
    assert lmf.findtext("Sense/Count") == str(count)
    assert found[0]["text"] in " ".join(x.get("note", "") for x in lmf)
    # They were counted in a corpus, and are no examples of the dictionary.
    for name in ("d.json", "d.xml", "t.xml"):
        assert found[0]["text"] not in [x.text for own in read(name) for x in own.examples]


def test_tagged_text_gives_the_part_of_speech(cli):
    vocab, others = spacy.blank("hr").vocab, "kuća rijeka brdo polje more selo".split()
    texts = [f"{x} oko/{'NOUN' if len(x) > 4 else 'ADP'} blik/ADV {x}" for x in others]
    saved("m", [make_doc(vocab, text) for text in texts], words="oko:1,blik:1")
    cli("export", "m", "--format", "tei-lex0", "-o", "t.xml")
    assert {x.lemma: x.pos for x in read("t.xml")} == {"oko": "", "blik": "ADV"}


def test_a_model_with_no_workbench(published, export, cli):
    spacy.load(published).to_disk("alone")
    back = read(export("alone"))
    assert "no workbench" in cli.messages and not any(x.examples for x in back)
    assert [(x.sense, x.gloss) for x in back] == [
        (x.sense, x.gloss) for x in read(published.with_name("given.json"))
    ]


def test_a_dictionary_with_no_corpus_has_no_frequencies(cli):
    cli("train", "--dictionary", DICTIONARY, "-o", "m")
    cli("export", "m", "--format", "dmlex", "-o", "d.json")
    assert "frequency" not in Path("d.json").read_text("utf-8")
    assert [x.examples[0].text for x in read("d.json")] == [
        x.examples[0].text for x in read(DICTIONARY)
    ]


def test_edits_show_and_outlast_the_dictionary(published, cli):
    cli("merge", published, "z2", "z1", "-o", "m")
    cli("rename", "m", "z2", "naselje")
    cli("train", "--from", "m", "--dictionary", published.with_name("given.json"), "-o", "m")
    cli("export", "m", "--format", "tei-lex0", "-o", "t.xml")
    _, merged, *_ = read("t.xml")
    assert (merged.sense, merged.name) == ("z2", "naselje")
    assert {"Živi u gradu.", "Stari grad je na brdu."} < {x.text for x in merged.examples}
    cli("erase", "m", "dictionary")
    cli("export", "m", "--format", "tei-lex0", "-o", "t.xml")
    assert all(x.source.startswith("corpus.txt") for own in read("t.xml") for x in own.examples)


def test_a_wordnet_keeps_its_order_and_its_synsets(cli, monkeypatch):
    pytest.importorskip("wn")
    assert [x.sense for x in read("given.xml", WORDNET)] == ["t-2", "t-1", "t-1"]
    cli("train", CORPUS, "--dictionary", "given.xml", "-o", "m")
    cli("export", "m", "--format", "wn-lmf", "-o", "w.xml")
    script = """import json, wn
wn.add("w.xml", progress_handler=None)
synsets = wn.Wordnet("wsd-m").words("grad")[0].synsets()
print(json.dumps([[x.id, x.ili, x.lemmas(), x.definition(), x.examples()] for x in synsets]))"""
    monkeypatch.setenv("WN_DATA_DIR", str(Path("wn_data").resolve()))
    assert json.loads(run(sys.executable, "-c", script)) == [
        ["t-2", None, ["grad"], "naselje s ulicama", []],
        ["t-1", "i42", ["grad", "tuča"], "oborina za oluje", ["Grad je uništio vinograde."]],
    ]


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_id_becomes_a_name_and_comes_back(lemma, id):
    name = qualified(lemma, id)
    assert ElementTree.fromstring(f"<{name}/>").tag == name
    assert sense_id(name) == id


@given(*[st.text("ač😀 \n\x07")] * 3)
def test_a_marker_stays_on_its_word(before, word, after):
    quote = Quote(before + word + after, len(before), len(before + word)).tidied()
    assert quote.text[quote.start : quote.end] == tidy(word)


def test_only_reading_a_wordnet_needs_the_extra(model, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "wn", None)
    cli("export", model, "--format", "wn-lmf", "-o", "w.xml")
    assert "[wordnet] extra" in cli("train", "--dictionary", "w.xml", "-o", "back", fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--format tei-lex0 -o a.json", "writes .xml"),
        ("--format dmlex -o a.xml.gz", "writes .json or .xml"),
        ("--format dmlex --concordance -o a.json", "takes no files"),
        ("--format dmlex -o m/meta.json", "also an input"),
        ("--format dmlex -o m.workbench", "is a workbench"),
        ("--format tei -o a.xml", "tei-lex0"),
        ("-o a.xml", "add --format"),
    ],
)
def test_bad_exports_write_nothing(model, cli, arguments, message):
    before = snapshot()
    assert message in cli("export", model, *arguments.split(), fails=True)
    assert snapshot() == before
