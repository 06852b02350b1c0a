# ruff: noqa: E501

import gzip
import lzma
import re
from pathlib import Path

import openpyxl
import pytest
import spacy

from helpers import (
    CORPUS,
    DICTIONARY,
    HAIL,
    LABELS,
    TEXTS,
    labelled,
    model_of,
    sense,
    senses,
    write_jsonl,
)
from spacy_wsd_em import WsdError, evaluate, train
from spacy_wsd_em.corpus.dictionary import Entry, read_dictionary
from spacy_wsd_em.corpus.headwords import Target, read_targets
from spacy_wsd_em.corpus.lexica.senses import Quote
from spacy_wsd_em.notes import Notes

CLEAN = 'word,sense,gloss,examples\ngrad,g1,"mjesto, naselje",Velik grad | Mali grad\ngrad,g2,tuča,\nčaša,c1,posuda,\n'
ENTRIES = [
    Entry("grad", "g1", "mjesto, naselje", (Quote("Velik grad"), Quote("Mali grad"))),
    Entry("grad", "g2", "tuča"),
    Entry("čaša", "c1", "posuda"),
]
EXCEL = (
    "\ufeffMoj rječnik;;;\r\n;;;\r\n Word ;SENSE;Gloss; Examples\r\n"
    "Grȃd¹;g1;mjesto, naselje;Velik grad | Mali grad\r\n;g2;tuča;\r\n;;;\r\n"
    "ČȀŠA;c1;posuda;\r\nčaša;c1;posuda;\r\n"
)
WORDNET = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">
<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">
<Lexicon id="t" label="t" language="hr" email="t@example.org" license="CC0" version="1">
<LexicalEntry id="e1"><Lemma writtenForm="grad" partOfSpeech="n"/>
<Sense id="s1" synset="t-1-n"/><Sense id="s2" synset="t-2-n"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="ledena kiša" partOfSpeech="n"/><Sense id="s3" synset="t-2-n"/></LexicalEntry>
<Synset id="t-1-n" ili="in" partOfSpeech="n"><Definition>naselje s ulicama i trgovima</Definition></Synset>
<Synset id="t-2-n" ili="i42" partOfSpeech="n"><Definition>oborina za oluje</Definition>
<Example>Grad je uništio vinograde.</Example></Synset>
</Lexicon></LexicalResource>
"""


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "d.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dictionary(tmp_path / "d.csv", "hr", encoding, Notes())


@pytest.mark.parametrize("content", [CLEAN, EXCEL, EXCEL.replace(";", "\t"), "sep=;\n" + EXCEL])
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == ENTRIES


def test_windows_1250(tmp_path):
    with pytest.raises(WsdError, match=r"d.csv:3: .*--dictionary-encoding cp1250"):
        read(tmp_path, CLEAN.encode("cp1250"))
    assert read(tmp_path, CLEAN.encode("cp1250"), "cp1250") == ENTRIES


def test_a_workbook_with_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (
        ["Rječnik"],
        [],
        ["Word", "Sense", "Gloss", "POS"],
        ["vȁtra", 1, "plamen", "n"],
        [None, 2, "paljba"],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    sheet.merge_cells("D4:D5")
    book.save(tmp_path / "d.xlsx")
    entries = read_dictionary(tmp_path / "d.xlsx", "hr", "utf-8", Notes())
    assert entries == [
        Entry("vatra", "1", "plamen", (), "NOUN"),
        Entry("vatra", "2", "paljba", (), "NOUN"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("grad,1,mjesto\n", "needs a header"),
        ("word,sense,gloss\n", "lists no sense"),
        ("word,sense,gloss\ngrad,2024-01-01 00:00:00,x\n", "d.csv:2: .* a date"),
        ("word,sense,blurb\ngrad,1,mjesto\n", "would not use “blurb”"),
        (
            "word,sense,gloss\nluk¹,1,povrće\nluk²,1,oružje\n",
            r"d.csv:3: luk already has a sense '1', at .*d.csv:2",
        ),
        ("word,sense,gloss\ngrad,,mjesto\n", "d.csv:2: the row needs"),
        ("word,sense,gloss\ngrad,1,mjesto, naselje\n", "d.csv:2: the row has more cells"),
        ('word,sense,gloss\ngrad,1,"mjesto\ngrad,2,tuča\n', "d.csv:2: .*quote"),
    ],
)
def test_bad_dictionaries(tmp_path, content, message):
    with pytest.raises(WsdError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "vatra:3\nkosa/NOUN\n"),
        ("w.txt", "\ufeff# my words\r\nVȁtra:3\r\n\r\nkosa/noun\r\nvatra\r\n"),
        ("w.txt", "vatra:3, kosa/NOUN"),
        ("w.csv", "Popis;;\nWord;POS;Senses\nvatra.;;3.0\nKosa;NOUN;\n"),
        ("w.csv", "riječ\nvatra:3\nkosa/NOUN\n"),
        ("w.csv", "Rijec;Vrsta riječi;Broj značenja;Čestota\nvatra;;3;12\nkosa;imenica;;9\n"),
        ("w.txt", "vatra:3\t33\nkosa\tNOUN\t30\n"),
        ("w.csv", '"corpus","preloaded/hrwac"\n"Item","Frequency"\n"vatra:3",33\n"kosa/NOUN",5\n'),
        ("w.csv", ",count\nvatra:3,33\nkosa/NOUN,5\n"),
        ("w.txt", "     33 vatra:3\n      5 kosa/NOUN\n"),
    ],
)
def test_word_lists(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_targets(str(tmp_path / name), "hr", "utf-8") == [
        Target("vatra", "", 3),
        Target("kosa", "NOUN"),
    ]


def test_accents_are_letters_in_other_languages():
    assert read_targets("côté,ćup", "fr", "utf-8") == [Target("côté"), Target("ćup")]


@pytest.mark.parametrize(
    "header",
    ["word,sense,meaning,example 1,example 2", "Riječ,Broj značenja,Značenje,Primjer,Primjer"],
)
def test_other_names_for_the_columns(tmp_path, header):
    rows = 'grad,g1,"mjesto, naselje",Velik grad,Mali grad\ngrad,g2,tuča,,\nčaša,c1,posuda,,\n'
    assert read(tmp_path, f"{header}\n{rows}") == ENTRIES


def test_meaning_names_the_sense_where_nothing_else_does(tmp_path):
    entries = read(tmp_path, "riječ;značenje;opis\ngrad;tuča;led\n")
    assert entries == [Entry("grad", "tuča", "led")]
    assert read(tmp_path, "riječ;značenje\ngrad;zrna leda\n") == [Entry("grad", *["zrna leda"] * 2)]


def test_what_a_dictionary_holds_in_vain_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Bilješke"
    book.active.append(["nešto"])
    sheet = book.create_sheet()
    sheet.append(["id", "lemma", "upos", "sense_id", "definition", "izvor", "prazno"])
    sheet.append([1, "e-grad", "MWE", "e1", "usluge", "Anić"])
    sheet.append([2, "glavni grad", "MWE", "g1", "sjedište"])
    sheet.append([3, "1984", "MWE", "r1", "roman"])
    book.save(tmp_path / "d.xlsx")
    entries = read_dictionary(tmp_path / "d.xlsx", "hr", "utf-8", notes := Notes())
    assert entries == [Entry("e-grad", "e1", "usluge"), Entry("glavni grad", "g1", "sjedište")]
    assert list(notes.places.values()) == [["Bilješke"], ["“id”", "“izvor”"], ["1984"]]


def test_what_a_word_list_holds_in_vain_is_named(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("grad\t3\nriječ\t2\nrak\t2\n", "utf-8")
    (tmp_path / "b.csv").write_text("word,count\ngrad,3\n")
    assert read_targets(str(tmp_path / "a.txt"), "hr", "utf-8") == [
        Target(word) for word in ("grad", "riječ", "rak")
    ]
    assert read_targets(str(tmp_path / "b.csv"), "hr", "utf-8") == [Target("grad")]
    assert "3 numbers in a.txt not used" in caplog.text and "“count”" in caplog.text


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("wn.xml", bytes),
        ("wn.xml", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        ("wn.xml.gz", gzip.compress),
        ("wn.xml.xz", lzma.compress),
    ],
)
def test_a_wordnet(tmp_path, name, pack):
    pytest.importorskip("wn")
    (tmp_path / name).write_bytes(data := pack(WORDNET.encode()))
    nlp = train(CORPUS, dictionary=tmp_path / name)
    token = nlp(HAIL)[2]
    assert (token._.sense, token._.sense_ili) == ("t-2-n", "i42")
    assert token._.sense_gloss == "oborina za oluje; ledena kiša"
    assert model_of(nlp).word("grad").sense("t-1-n").ili == ""
    assert [token._.sense for token in nlp("Pada ledena kiša")] == [None, "t-2-n", "t-2-n"]
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(WsdError, match=rf"{name} is (damaged or cut short|not a wordnet)"):
        train(CORPUS, dictionary=tmp_path / name)


def test_a_wordnet_with_no_glosses_names_nothing(cli):
    pytest.importorskip("wn")
    bare = re.sub(r"<(Definition|Example)>.*?</\1>", "", WORDNET)
    Path("wn.xml").write_text(bare, "utf-8")
    out = cli("train", CORPUS, "--dictionary", "wn.xml", "-o", "m")
    assert "2 dictionary senses got no name" in out and "this text (grad)" in out
    assert model_of(spacy.load("m")).word("grad").ids == ["grad#1", "grad#2"]
    alone = "--dictionary", "wn.xml", "--words", "grad"
    assert "no labels, glosses" in cli("train", *alone, "-o", "n", fails=True)


@pytest.mark.parametrize(
    "glosses", [("frozen rain", "large town"), ("ulica", "Ulica."), ("N/A", "")]
)
def test_glosses_that_tell_nothing_name_nothing(tmp_path, glosses):
    (tmp_path / "d.csv").write_text("word,sense,gloss\ngrad,a,{}\ngrad,b,{}\n".format(*glosses))
    assert sense(train(CORPUS, dictionary=tmp_path / "d.csv"), HAIL) == "grad#2"


def test_words_narrows_a_dictionary_in_retraining_too(induced):
    train(dictionary=DICTIONARY, words="grad", nlp=induced, retrain=True)
    assert [word.lemma for word in model_of(induced).words if len(word.senses) > 2] == ["grad"]


def test_a_sense_is_named_only_by_its_gloss_example_or_label(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text(
        "word,sense,gloss,ili\ngrad,naselje,ulice i trgovi,\ngrad,tuča,?,i42\n", "utf-8"
    )
    assert sense(train(CORPUS, dictionary=path), HAIL) == "grad#1"
    token = train(CORPUS, dictionary=path, labels=LABELS)(HAIL)[2]
    assert (token._.sense, token._.sense_ili) == ("tuča", "i42")


def test_a_label_that_agrees_leaves_the_other_lines_as_they_are(tmp_path):
    nlp = train(CORPUS, dictionary=DICTIONARY)
    before = [senses(doc) for doc in nlp.pipe(TEXTS)]
    train(
        labels=write_jsonl(tmp_path / "l.jsonl", [labelled(HAIL, "grad", "tuča")]),
        nlp=nlp,
        retrain=True,
    )
    after = [senses(doc) for doc in nlp.pipe(TEXTS)]
    assert sum(old != new for old, new in zip(before, after, strict=True)) <= 2


def test_a_dictionary_with_no_smoothing():
    plain = {"smoothing_strength": 0, "leave_one_out": False, "calibrate": False}
    assert 0 < train(CORPUS, dictionary=DICTIONARY, **plain)(HAIL)[2]._.sense_prob <= 1


def test_a_reflexive_sense_leaves_the_plain_verb_its_uses(tmp_path):
    rows = "raditi se,tema,biti riječ o nečemu\nraditi,posao,obavljati posao\n"
    (file := tmp_path / "d.csv").write_text(f"word,sense,gloss\n{rows}", "utf-8")
    places = "tvornici banci školi bolnici luci trgovini knjižnici vrtu".split()
    topics = "novcu pogrešci zabuni prijevari ljubavi politici".split()
    texts = [f"Ima posao, i radi u {x}." for x in places]
    texts += [f"Riječ je jasna, jer se radi o {x}." for x in topics]
    nlp = train(texts, dictionary=file)
    assert [sense(nlp, x) for x in ("Otac radi u rudniku.", "Tu se radi o časti.")] == [
        "posao",
        "tema",
    ]
    assert model_of(nlp).word("raditi").sense("posao").share == pytest.approx(8 / 14, abs=0.01)


def test_a_verb_that_is_listed_only_with_se_needs_it(tmp_path):
    (file := tmp_path / "d.csv").write_text(
        "word,sense,gloss\nbojati se,strah,osjećati strah\n", "utf-8"
    )
    nlp = train(dictionary=file)
    assert [token._.sense for token in nlp("On se boji.")] == [None, "strah", "strah", None]
    assert not any(token._.sense for token in nlp("On boji zid."))
    assert model_of(nlp).word("bojati").lemma == "bojati se"
    gold = write_jsonl(tmp_path / "g.jsonl", [labelled("On se boji.", "boji", "strah", "bojati")])
    assert evaluate(nlp, gold)["accuracy"] == 1
    assert list(model_of(train(dictionary=file, words="bojati")).index) == ["bojati"]
