import gzip
import json
import textwrap
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from helpers import HAIL, TEXTS, labelled, results, write_jsonl
from spacy_wsd_em import WsdError, train
from spacy_wsd_em.corpus import files, plain
from spacy_wsd_em.corpus.labels import labelled_words
from spacy_wsd_em.corpus.reading import Annotator, read_items
from spacy_wsd_em.corpus.records import ReadOptions
from spacy_wsd_em.pipeline.assembly import from_config

NLP = from_config()
CONLLU = """\
# newdoc id = d1
# meta::year = 1999
# newpar
# text = Vámonos al grad.
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\t_\t_\t0\troot\t_\t_
2\tnos\tnosotros\tPRON\t_\tCase=Acc\t1\tobj\t_\t_
2.1\tprazno\tprazno\tX\t_\t_\t_\t_\t_\tSense=x
3\tgrad\tgradić\tNOUN\t_\t_\t1\tobl\t_\tSense=bank%1:14:00::|SpaceAfter=No
4\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_

# newpar
1\tKraj\tkraj\tNOUN\t_\t_\t0\troot\t_\t_
"""
VERTICAL = """\
<doc id="v1" genre="vijesti &amp; sport">
<p>
<s>
Grada\tNcmsg\tgradić-n
&lt;\tZ\t&lt;-z
<\tZ\t<-z
<g/>
.\tZ\t.-z
</s>
<s>
Kraj\tNcmsn\tkraj-n
</s>
</p>
</doc>
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        read.options = ReadOptions(labels=True, **options)
        return list(Annotator.before(NLP, None)(read_items([path], read.options)))

    return read


def labels_of(docs):
    return [(labelled_words(s).text, s.label_) for doc in docs for s in doc.spans.get("senses", ())]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.txt", str.encode),
        ("a.TXT", lambda text: text.encode("utf-8-sig")),
        ("a.txt", lambda text: text.replace("\n", "\r\n").encode()),
        ("a.txt", lambda text: text.replace("\n", "\r").encode()),
        ("a.txt", lambda text: text.replace("\n\n", "\n \t\n\n").encode()),
        ("a.txt.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_text_as_people_save_it(read, name, save):
    docs = read(name, save("Naslov\nČaša je puna.\n\nDrugi dokument.\n"))
    assert [[s.text.strip() for s in doc.sents] for doc in docs] == [
        ["Naslov", "Čaša je puna."],
        ["Drugi dokument."],
    ]
    assert [span.text for span in docs[0].spans["paragraphs"]] == ["Naslov", "Čaša je puna."]
    assert docs[0].user_data["meta"] == {"file": name}


@pytest.mark.parametrize("width", [40, 72, 100])
def test_wrapped_prose_and_a_sentence_a_line_give_the_same_senses(named, width):
    layouts = " ".join(TEXTS), "\n".join(TEXTS), textwrap.fill(" ".join(TEXTS), width)
    flowing, by_line, wrapped = (results([named(text)]) for text in layouts)
    assert flowing == by_line == wrapped


@pytest.mark.parametrize("lead", ["", "\n\n", "  "])
def test_lines_too_wide_to_be_wrapped_are_sentences(named, lead):
    lines = ["kiša " * 40 + "pada", "i grad", "sunce " * 40 + "sja"]
    doc = named(lead + " \r\n".join(lines) + "\n")
    assert [sentence.text.strip() for sentence in doc.sents] == lines


def test_an_endless_file_is_cut_at_line_ends(read, monkeypatch):
    monkeypatch.setattr(plain, "DOCUMENT_CHARACTERS", 500)
    docs = read("a.txt", "\n".join(TEXTS))
    assert len(docs) > 10
    assert "\n".join(doc.text for doc in docs) == "\n".join(TEXTS)


def test_a_line_of_megabytes_and_a_huge_token(read):
    text = f"{HAIL} " * 30_000 + "!?" * 100_000
    [doc] = read("a.txt", text)
    assert doc.text == text


def test_a_line_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 100)
    with pytest.raises(WsdError, match=r"a.txt:2: the line is over 100"):
        read("a.txt", "kratko\n" + "a" * 200)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_another_encoding_is_named_not_guessed(read, encoding):
    content = "Prvi red\nČaša".encode(encoding)
    with pytest.raises(WsdError, match=r"a.txt:\d: .*--encoding"):
        read("a.txt", content)
    assert read("a.txt", content, encoding=encoding)[0].text == "Prvi red\nČaša"


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.conllu", "a.vert"])
def test_empty_files_hold_no_documents(read, name):
    assert read(name, "") == read(name, "\ufeff\r\n") == []


def test_conllu_is_used_as_it_is(read):
    [doc] = read("a.conllu", CONLLU.replace("\n", "\r\n"))
    assert doc.text == "Vamos nos grad. Kraj"
    assert (doc[2].lemma_, doc[2].pos_, str(doc[1].morph)) == ("gradić", "NOUN", "Case=Acc")
    assert labels_of([doc]) == [("grad", "bank%1:14:00::")]
    assert (doc.user_data["id"], doc.user_data["meta"]["year"]) == ("d1", "1999")
    assert len(doc.spans["paragraphs"]) == len(list(doc.sents)) == 2
    assert read.options.notes.counts == {
        "labels left out: on a multiword range or an empty node": 1
    }


def test_vertical_is_used_as_it_is(read):
    [doc] = read("a.vert", VERTICAL, columns="word,msd,lempos")
    assert [span.text for span in doc.sents] == ["Grada < <.", "Kraj"]
    assert (doc[0].lemma_, doc[0].pos_) == ("gradić", "NOUN")
    assert (doc.user_data["id"], doc.user_data["meta"]["genre"]) == ("v1", "vijesti & sport")
    assert read("a.vert", VERTICAL, columns="word")[0][0].lemma_ == "grad"


def test_spacy_files_keep_their_spans(read):
    docs = read("a.jsonl", json.dumps(labelled(HAIL, "gradom", "tuča")))
    assert labels_of(read("a.spacy", DocBin(docs=docs).to_bytes())) == [("gradom", "tuča")]


@pytest.mark.parametrize("covered", ["gradom", " gradom ", "grad", "radom u", "s gradom"[1:]])
def test_label_offsets_may_slip(read, covered):
    [(word, _)] = labels_of(read("a.jsonl", json.dumps(labelled(HAIL, covered, "x"))))
    assert word == "gradom"


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (unicodedata.normalize("NFD", "Čačkaš žičić uz grad i oblak"), 16),
        ("🙂🙂🙂🙂 grad i oblak", 9),
        ("a\r\nb\r\nc\r\nd\r\nnaš grad", 12),
    ],
)
def test_offsets_counted_another_way(read, text, start):
    record = {"text": text, "spans": [{"start": start, "end": start + 4, "label": "x"}]}
    assert labels_of(read("a.jsonl", json.dumps(record))) == [("grad", "x")]


def test_prodigy_exports(read):
    extra = {"_input_hash": 1, "tokens": [], "meta": {"year": 2001}, "answer": "accept"}
    records = [labelled(HAIL, "gradom", label) | extra for label in (1, 2.0, "x", None)]
    records[2]["answer"] = "reject"
    docs = read("a.jsonl", "\n".join(map(json.dumps, records)))
    assert labels_of(docs) == [("gradom", "1"), ("gradom", "2")]
    assert docs[0].user_data["meta"] == {"file": "a.jsonl", "year": 2001}
    assert read.options.notes.counts.total() == 2


def test_nothing_is_dropped_without_a_count(tmp_path):
    records = [
        labelled(HAIL, "gradom", "a"),
        labelled(HAIL, "gradom", "b"),
        labelled(HAIL, "usjeve i vinograde", "c", "usjev"),
    ]
    tagger = train(labels=write_jsonl(tmp_path / "a.jsonl", records)).get_pipe("wsd_em")
    assert sorted(tagger.outcome.notes.counts.values()) == [1, 1]
    assert tagger.labels == ("b",)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", VERTICAL, r"looks like a \.vert"),
        ("a.txt", "<s>\nGrad\npada\n</s>\n", r"looks like a \.vert"),
        ("a.txt", CONLLU, r"looks like a \.conllu"),
        ("a.txt", '{"text": "grad"}\n', r"looks like a \.jsonl"),
        ("a.vert", VERTICAL, r"a.vert:4: .*--columns"),
        ("a.docx", "x", "known format"),
        ("a.txt.gz", gzip.compress(b"grad" * 999)[:-9], "cut short"),
        ("a.spacy", "x", "damaged"),
        ("a.conllu", "1 grad grad\n", "a.conllu:1: CoNLL-U has 10"),
        ("a.conllu", "x" + "\t_" * 9, "a.conllu:1: "),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "a.jsonl:2: not JSON"),
        ("a.jsonl", '{"tekst": "a"}', 'a.jsonl:1: no "text".*tekst'),
        ("a.jsonl", "[1]", "must be an object"),
        ("a.jsonl", '{"text": "\\ud83d"}', "surrogate"),
        ("a.jsonl", '{"text": "a", "spans": [{"start": 0}]}', "each span needs"),
        (
            "a.jsonl",
            '{"text": "a", "spans": [{"start": 5, "end": 9, "label": "x"}]}',
            "covers no word",
        ),
    ],
)
def test_bad_files_get_the_place_and_the_cause(read, name, content, message):
    with pytest.raises(WsdError, match=message):
        read(name, content)


PIECES = st.sampled_from(
    [
        "\t",
        "\n",
        "\n\n",
        "_",
        "1",
        "1-2",
        "#",
        "<s>",
        "<doc>",
        "grad",
        "=",
        '{"text":',
        '"a"',
        "}",
        "\t_" * 8,
    ]
)


@pytest.mark.parametrize("suffix", [".txt", ".jsonl", ".conllu", ".vert"])
@given(content=st.lists(PIECES | st.text(max_size=3), max_size=15).map("".join))
def test_any_file_is_read_or_refused(tmp_path_factory, suffix, content):
    path = Path(tmp_path_factory.getbasetemp(), f"any{suffix}")
    path.write_bytes(content.encode())
    try:
        docs = list(Annotator.before(NLP, None)(read_items([path], ReadOptions(columns="word"))))
    except WsdError as error:
        assert path.name in str(error)
    else:
        assert all(token.lemma for doc in docs for token in doc)


@given(text=st.text(min_size=1))
def test_jsonl_text_comes_back_unchanged(tmp_path_factory, text):
    path = write_jsonl(tmp_path_factory.getbasetemp() / "text.jsonl", [{"text": text}])
    assert [doc.text for doc in Annotator.before(NLP, None)(read_items([path], ReadOptions()))] == [
        text
    ]
