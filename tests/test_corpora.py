"""Files, documents and their metadata come out as they were meant."""

import bz2
import json
import lzma
import os
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy

from helpers import CITY, CORPUS, DICTIONARY, HAIL, LABELS, model_of, sense, write_jsonl
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.corpus.reading import read_items
from spacy_wsd_em.corpus.records import ReadOptions
from spacy_wsd_em.corpus.vertical import upos_of_msd

SENTENCE = "<s>\nGrad\tgrad\tNOUN\n</s>\n"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def documents(*paths, **options):
    records = list(read_items(map(Path, paths), options := ReadOptions(**options)))
    return [(record.id, record.meta) for record in records], options.notes


def conllu(*comments):
    word = "1\tGrad\tgrad\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
    return "".join("".join(f"# {c}\n" for c in block.split(";") if c) + word for block in comments)


def groups(cli, *arguments):
    rows = json.loads(cli("freq", *arguments, "--json"))
    return {row["group"]: row["occurrences"] for row in rows}


def test_each_file_of_a_folder_is_read_or_named(cli):
    write(dict.fromkeys(["c/a.txt", "c/b", "c/c.md", "c/.git/x.txt", "c/._a.txt"], HAIL))
    write({"c/d/e.txt.xz": lzma.compress(b"grad"), "c/f.txt.bz2": bz2.compress(b"grad")})
    found, notes = documents("c")
    assert [name for name, _ in found] == ["a.txt:1", "d/e.txt.xz:1", "f.txt.bz2:1"]
    assert [[Path(x).name for x in places] for places in notes.places.values()] == [
        [".git"],
        ["b", "c.md"],
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_links_do_not_double_a_text(cli):
    write({"c/real/a.txt": HAIL, "elsewhere/b.txt": CITY})
    for link, target in {
        "link": "real",
        "real/up": "..",
        "far": "../elsewhere",
        "x.txt": "no",
    }.items():
        Path("c", link).symlink_to(target)
    found, notes = documents("c", "./c/real/a.txt")
    assert [meta["file"] for _, meta in found] == ["far/b.txt", "real/a.txt"]
    assert len(notes.lines()) == 3


def test_files_with_one_name_stay_apart(cli, model):
    write({"years/2019/news.txt": HAIL, "years/2020/news.txt": CITY})
    expected = {"2019/news.txt": 1, "2020/news.txt": 1}
    assert groups(cli, "m", "years", "--by", "file") == expected
    assert groups(cli, "m", "years/2019", "years/2020/news.txt", "--by", "file") == expected
    cli("train", "years", "--from", "m", "-o", "m")
    assert "has '2019/news.txt', not" in cli("erase", "m", "other/2019/news.txt", fails=True)
    assert "documents: 1." in cli("erase", "m", "2019/news.txt")


def test_one_year_is_one_group(cli, induced_path):
    years = 2021, 2021.0, "2021", " 2021.0", 2021.5, None, float("nan"), ""
    write_jsonl("a.jsonl", [{"year": year, "text": HAIL} for year in years])
    assert groups(cli, induced_path, "a.jsonl", "--by", "year") == {
        "2021": 4,
        "2021.5": 1,
        "(none)": 3,
    }


def test_any_element_around_sentences_is_a_document(cli):
    speech = '<speech id="{}" party=\'{}\'>\n<p n="1">\n<s>\n<name type="X">\nGrad\n</name>\n</s>\n</p>\n</speech>\n'  # noqa: E501
    write({"a.vert": speech.format("u1", "A") + '<note type="x"/>\n' + speech.format("u2", "B")})
    found, notes = documents("a.vert")
    assert found == [
        ("u1", {"file": "a.vert", "party": "A"}),
        ("u2", {"file": "a.vert", "party": "B"}),
    ]
    assert list(notes.places.values()) == [["<p>", "<name>", "<note>"]]


def test_nested_elements_share_their_attributes(cli):
    head = '<?xml version="1.0"?>\n<!-- prvi\nizvoz -->\n<doc id="d" title="kiša > tuča">\n'
    texts = f'<text id="t1" genre="a">\n{SENTENCE}</text>\n<text id="t2">\n{SENTENCE}</text>\n'
    write({"a.vert": f"{head}{texts}</doc>\n<doc>\n{SENTENCE}</doc>\n"})
    outer = {"file": "a.vert", "doc.id": "d", "title": "kiša > tuča"}
    assert documents("a.vert", columns="word,lemma,upos")[0] == [
        ("t1", outer | {"genre": "a"}),
        ("t2", outer),
        ("a.vert:16", {"file": "a.vert"}),
    ]


@pytest.mark.parametrize(
    ("columns", "named"), [("word,lema,upos", "lema"), ("word,upos,_", "grad"), ("word", "a.vert")]
)
def test_a_column_that_is_not_used_is_named(cli, columns, named):
    write({"a.vert": SENTENCE})
    assert list(documents("a.vert", columns=columns)[1].places.values()) == [[named]]


def test_multext_east_tags():
    tags = "Cs Cc Npmsn Var3s Vmn Pd-msn Pi-msn Pi3n-n Px--sa Px-msn Pp3msn Mlomsn Mlc Rr Y Xf"
    assert " ".join(map(upos_of_msd, tags.split())) == (
        "SCONJ CCONJ PROPN AUX VERB DET DET PRON PRON DET PRON ADJ NUM ADV NOUN X"
    )


def test_a_sentences_comments_start_no_document(cli, induced_path):
    first = "newdoc id = d;year = 1999;speaker = A;parallel_id = x/1"
    write({"a.conllu": conllu(first, "speaker = B;parallel_id = x/2", "speaker = B;note = y")})
    assert documents("a.conllu")[0] == [("d", {"file": "a.conllu", "year": "1999"})]
    assert groups(cli, induced_path, "a.conllu", "--by", "speaker") == {"A": 1, "B": 2}


def test_without_newdoc_a_change_of_metadata_starts_one(cli):
    write({"a.conllu": conllu("year = 1;parallel_id = a", "year = 1;parallel_id = b", "year = 2")})
    assert [meta["year"] for _, meta in documents("a.conllu")[0]] == ["1", "2"]


def test_input_format_overrules_any_ending(cli, named_path):
    write({"a.conll": conllu("")})
    assert "[Grad]" in cli("tag", named_path, "a.conll", "--input-format", "conllu")


def test_tagging_keeps_a_persons_label_on_another_word(cli, named_path):
    line = "{0}\t{1}\t{1}\tX\t_\t_\t_\t_\t_\t{2}\n".format
    write({"a.conllu": line(1, "pada", "Sense=a") + line(2, "led", "Sense=b|SenseProb=0.5")})
    out = cli("tag", named_path, "a.conllu", "--format", "conllu")
    assert "Sense=a" in out and "Sense=b" not in out


def test_missing_and_clashing_values_of_jsonl(cli):
    records = [{"text": None}, {"data": HAIL, "a": float("nan"), "b": 1, "meta": {"b": 2}}]
    found, notes = documents(write_jsonl("a.jsonl", records))
    assert found == [("a.jsonl:2", {"file": "a.jsonl", "a": None, "b": 2})]
    assert list(notes.places.values()) == [["a.jsonl:1"], ["a.jsonl:2 b"]]


def test_a_files_name_in_a_list_is_not_taken_for_a_text():
    with pytest.raises(WsdError, match=r"give Path\("):
        train([str(CORPUS)], words="grad")


def test_a_file_with_some_lemmas_gets_the_rest(cli, named_path):
    write({"a.vert": "Oluja\toluja\ns\ts\ngradom\t<unknown>\n"})
    assert "tuča" in cli("tag", named_path, "a.vert", "--columns", "word,lemma")


def test_tag_says_how_many_documents_had_no_target(cli, named_path):
    write({"a.txt": "Ništa.\n\nOpet ništa.\n", "b.txt": HAIL, "c.txt": ""})
    for files, message in (
        (["a.txt"], "2 of 2 documents had no target word.\n"),
        (["b.txt"], ""),
        (["c.txt"], "The input holds no text.\n"),
    ):
        cli("tag", named_path, *files)
        assert cli.messages == message


def test_what_xml_cannot_hold_is_kept_out_of_sheets_and_plots(cli, named_path):
    write_jsonl("a.jsonl", [{"text": f"{HAIL[:-1]} \ufffe\uffff\x01", "year": "a\ufffe\x02b"}])
    cli("export", named_path, "a.jsonl", "-o", "a.xlsx")
    cli("freq", named_path, "a.jsonl", "--by", "year", "--plot", "a.svg")
    with zipfile.ZipFile("a.xlsx") as book:
        assert "year=a b" in "".join(
            ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).itertext()
        )
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_a_tilde_is_the_home_folder(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    write({f"home/{path.name}": path.read_bytes() for path in (CORPUS, LABELS, DICTIONARY)})
    write({"home/words": "grad\n", "home/stop.txt": "je\n"})
    cli("config", "light", "-o", "~/my.cfg")
    paths = {"dictionary": "~/dictionary.csv", "words": "~/words", "stop_words": "~/stop.txt"}
    paths |= {"labels": [Path("~/labels.jsonl")], "workbench": "~/m.workbench", "work_dir": "~/tmp"}
    train("~/corpus.txt", config="~/my.cfg", **paths).to_disk("~/m")
    assert sense(spacy.load("home/m"), HAIL) == "tuča"
    cli("train", "--from=~/m", "--labels=~/labels.jsonl", "--output=~/n")
    nlp = spacy.load("home/n")
    nlp.get_pipe("wsd_em").initialize(list, nlp=nlp, corpus="~/corpus.txt")
    assert "rak" in model_of(nlp).index
    assert os.listdir() == ["home"]
