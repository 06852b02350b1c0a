"""`compare`, and the documents behind `freq`'s intervals."""

import csv
import json
import random
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from helpers import CITY, HAIL, LABELS, RECORDS, with_sense, write_jsonl
from spacy_wsd_em import WsdError, compare, train
from spacy_wsd_em.corpus import reading
from spacy_wsd_em.corpus.records import DOCUMENT_CHARACTERS
from spacy_wsd_em.model import permutation
from spacy_wsd_em.model.change import Documents, size_of_change
from spacy_wsd_em.model.common_ground import CommonGround
from spacy_wsd_em.report import contrasting
from spacy_wsd_em.report.plots import MAX_PANELS, plot_frequencies

CITIES, HAILS = ([record["text"] for record in with_sense(x)] for x in ("naselje", "tuča"))
OTHERS = [record["text"] for record in RECORDS if record["spans"][0]["lemma"] != "grad"]


def corpus(hail_shares, size=60):
    """A sentence a document. Only *grad* changes, by each group's share of hail."""
    rng, records = random.Random(0), []
    for group, share in hail_shares.items():
        hails = round(share * size)
        texts = rng.choices(HAILS, k=hails) + rng.choices(CITIES, k=size - hails) + OTHERS
        random.Random(0).shuffle(texts)  # sorted by sense, they would be autocorrelated
        records += ({"id": f"{group}-{n}", "g": group, "text": x} for n, x in enumerate(texts))
    return write_jsonl("c.jsonl", records)


@pytest.fixture
def run(cli, named_path):
    """Compare by the field `g`, and give the rows by word."""

    def rows(file, *options, model=named_path):
        found = json.loads(cli("compare", model, file, "--by", "g", "--json", *options))
        return {row["word"]: row for row in found}

    return rows


def q_values(words):
    tests = [permutation.Test([Documents.of(*word)], None) for word in words]
    return permutation.q_values(tests)


def test_the_changed_word_comes_first_with_its_senses_and_sources(run):
    rows = run(path := corpus({"old": 0.1, "recent": 0.7}))
    grad, *others = rows.values()
    assert grad["word"] == "grad" and grad["q"] < 0.001
    assert len(others) == 3 and all(x["q"] > 0.5 and x["change"] < grad["change"] for x in others)
    assert [grad[key] for key in ("from", "to", "rose", "fell")] == [
        *("old", "recent"),
        *(["tuča"], ["naselje"]),
    ]
    assert grad["groups"]["recent"]["shares"]["tuča"][0] == pytest.approx(0.7, abs=0.03)
    texts = {x["id"]: x["text"] for x in map(json.loads, path.read_text().splitlines())}
    for x in grad["examples"]:
        assert x["text"] == texts[x["document"]] and x["document"].startswith(x["group"])
        assert x["text"][x["start"] : x["end"]].lower().startswith("grad")
    shown = {(x["group"], x["sense"]) for x in grad["examples"]}
    assert shown == {("old", "naselje"), ("recent", "tuča")}
    assert "trend" not in grad


def test_a_word_with_one_sense_is_ranked_by_its_contexts(run, tmp_path):
    train(CITIES + HAILS + OTHERS, words="grad:1,rak:1,virus:1").to_disk(tmp_path / "flat")
    grad, *others = run(corpus({"a": 0, "b": 1}), model="flat").values()
    assert (grad["word"], grad["rose"]) == ("grad", [])
    assert grad["q"] < 0.01 < min(row["q"] for row in others)
    assert "muzej" in grad["collocates"]["a"] and "muzej" not in grad["collocates"]["b"]
    assert grad["groups"]["a"]["leaning"][0] < 0 < grad["groups"]["b"]["leaning"][0]


def test_frequency_alone_is_no_change(run):
    texts = {"rare": CITIES + HAILS, "common": (CITIES + HAILS) * 6}
    records = [{"g": group, "text": text} for group, own in texts.items() for text in own]
    grad = run(write_jsonl("c.jsonl", records))["grad"]
    assert grad["change"] == 0 and grad["q"] > 0.9 and not grad["rose"]


def books():
    """Three of four books are about hail in one group, and one of four in the other."""
    kinds = {"a": [CITIES] * 3 + [HAILS], "b": [CITIES] + [HAILS] * 3}
    return write_jsonl(
        "c.jsonl",
        [
            {"g": group, "book": f"{group}{number}", "text": text}
            for group, own in kinds.items()
            for number, texts in enumerate(own)
            for text in texts
        ],
    )


def test_a_few_documents_prove_nothing_however_long(run, cli, named_path):
    def intervals(*options):
        rows = json.loads(cli("freq", named_path, books(), "--by", "g", "--json", *options))
        return [(row["low"], row["high"]) for row in rows if row["sense"] == "tuča"]

    assert run(books(), "--document", "id")["grad"]["q"] < 0.001
    assert run(books(), "--document", "book")["grad"]["q"] > 0.2
    (_, high), (low, _) = intervals("--document", "id")
    assert high < low
    (_, high), (low, _) = intervals("--document", "book")
    assert high > low


def test_a_long_text_that_is_read_in_pieces_is_one_document(cli, named_path):
    for name, text in (("a.txt", CITY), ("b.txt", HAIL)):
        Path(name).write_text(f"{text}\n" * (5 * DOCUMENT_CHARACTERS // 2 // len(text)), "utf-8")
    arguments = named_path, "a.txt", "b.txt", "--by", "file", "--json"
    [row] = json.loads(cli("compare", *arguments, "-o", "p.html"))
    assert (row["q"], row["rose"]) == (1, ["tuča"]) and row["change"] > 0.5
    assert "only one document (a.txt, b.txt)" in cli.messages
    assert "only one document" in Path("p.html").read_text("utf-8")
    for row in json.loads(cli("freq", *arguments)):
        assert row["documents"] == 1 and row["high"] - row["low"] > 0.7


def test_ordered_groups_show_a_trend(run, cli, named_path):
    steady = run(corpus({8: 0.1, 9: 0.3, 10: 0.6, 11: 0.9}))["grad"]
    assert list(steady["groups"]) == ["8", "9", "10", "11"]
    assert steady["trend"] > 0.8 and steady["trend_q"] < 0.01 and steady["rose"] == ["tuča"]
    bump = run(corpus({"1980s": 0.1, "1990s": 0.8, "2000s": 0.1}))["grad"]
    assert bump["q"] < 0.01 and bump["trend"] < 0.1 and bump["trend_q"] > 0.1
    assert "trend" not in run("c.jsonl", "--no-ordered")["grad"]
    path = corpus({"young": 0.1, "adult": 0.5, "old": 0.9})
    assert "trend" not in run(path)["grad"]
    refusal = cli("compare", named_path, path, "--by", "g", "--ordered", fails=True)
    assert "adult, old, young have no order" in refusal
    groups = [f"--group={name}" for name in ("young", "adult", "old")]
    assert run(path, *groups, "--ordered")["grad"]["trend"] > 0.8


def test_years_keep_their_distances_in_a_plot(cli, named_path):
    path = corpus({1990: 0.1, 1995: 0.3, 2010: 0.9})
    cli("compare", named_path, path, "--by", "g", "-o", "p.html")
    cli("freq", named_path, path, "--by", "g", "--plot", "p.svg")
    page, picture = (Path(name).read_text("utf-8") for name in ("p.html", "p.svg"))
    for text, pattern in (
        (page, r'x="([\d.]+)" y="179"'),
        (picture, r'xtick_\d">.*? x="([\d.]+)"'),
    ):
        first, second, third = map(float, re.findall(pattern, text, re.S)[:3])
        assert third - second == pytest.approx(3 * (second - first), rel=0.01)


def test_many_groups_of_a_varied_word_have_no_change_by_chance():
    vectors = np.random.default_rng(0).normal(size=(1000, 50)) * (1.3 / 50) ** 0.5
    assert size_of_change([Documents.of(vectors, np.arange(1000), np.arange(1000) % 120)]) < 0.1


def test_a_drift_is_found_with_one_document_a_year(run):
    records = [{"g": 1990 + n, "text": text} for n, text in enumerate(CITIES + HAILS)]
    assert run(write_jsonl("c.jsonl", records))["grad"]["q"] < 0.01


def test_values_are_pooled_and_the_rest_is_reported(run, cli):
    path = corpus({1981: 0, 1989: 0, 1995: 0.5, 2004: 1, None: 1})
    grad = run(path, "--group", "old=198*", "--group", "new=2004,2005", "--words", "Grad")["grad"]
    assert {name: x["occurrences"] for name, x in grad["groups"].items()} == {"old": 120, "new": 60}
    assert "150 documents left out: they have no g" in cli.messages
    assert "150 documents left out: they are in no group" in cli.messages


def test_documents_take_turns_in_the_sample(run):
    records = [{"g": "a", "text": " ".join(CITIES * 10)}]
    records += ({"g": group, "text": text} for group in "ab" for text in HAILS)
    group = run(write_jsonl("c.jsonl", records), "--sample", 16)["grad"]["groups"]["a"]
    assert (group["occurrences"], group["sampled"], group["documents"]) == (195, 16, 16)


def test_words_with_too_few_occurrences_are_named(run, cli):
    records = [{"g": "a", "text": text} for text in CITIES + OTHERS]
    records += ({"g": "b", "text": text} for text in HAILS + OTHERS[:1])
    assert list(run(write_jsonl("c.jsonl", records))) == ["grad"]
    assert "3 words left out" in cli.messages and "(rak, stanica, virus)" in cli.messages
    assert len(run("c.jsonl", "--min-count", 1)) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--by godina", "They have: id, file, year"),
        ("--by file", "the only file is labels.jsonl"),
        ("--by year --document author", "the field 'author'"),
        ("--by year --group 2021 --group 1999", "Their year is: 2021, 2022, 2023"),
        ("--by year --group a=202* --group b=2022", "2022 is in two groups"),
        ("--by year --min-count 100", "No word can be compared"),
        ("--by year --sample 2", "the size of the sample"),
        ("--by year --words gard", "Did you mean grad?"),
        ("--by year -o a.png", "must end in .html, .csv"),
    ],
)
def test_bad_input(cli, named_path, options, message):
    assert message in cli("compare", named_path, LABELS, *options.split(), fails=True)


def test_users_text_stays_text_in_the_page_and_the_table(cli, named_path):
    attack = '=<script>alert("x")</script>'
    records = [{"g": attack, "id": f"{attack}{x}", "text": f"{attack} {x}"} for x in HAILS]
    path = write_jsonl("c.jsonl", records + [{"g": "b", "text": text} for text in CITIES])
    for name in ("p.html", "t.csv"):
        printed = cli("compare", named_path, path, "--by", "g", "-o", name)
    assert "naselje 0% → 100%" in printed and "(q < 0.05): 1 of 1" in printed
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(Path("p.html").read_text("utf-8"))
    names = [name for name, _ in tags]
    assert "script" not in names and names.count("svg") == 2 and names.count("mark") == 8
    assert attack in texts and not {"src", "href"} & {key for _, x in tags for key, _ in x}
    with open("t.csv", encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["word"], row["from"]) == ("grad", f"'{attack}") and "grad" in row["to_example"]


@pytest.mark.parametrize("role", ["encoder", "teacher"])
def test_only_the_sample_is_encoded_and_only_once(cli, encoder, role, monkeypatch):
    from spacy_wsd_em.context.encoder import Encoder

    nlp, path = train(labels=LABELS, **{role: str(encoder)}), corpus({"a": 0, "b": 1})
    encoded, encode = [], Encoder.__call__
    monkeypatch.setattr(
        Encoder, "__call__", lambda self, x, *how: encoded.extend(x) or encode(self, x, *how)
    )
    [row] = compare(nlp, path, "g", words="grad", sample=20)
    assert len(encoded) == 40 and row["q"] < 0.01 and row["rose"] == ["tuča"]
    assert compare(nlp, path, "g", words="grad", sample=20, light=True)[0]["q"] < 0.01
    assert len(encoded) == {"encoder": 80, "teacher": 40}[role]


def test_the_python_call_takes_docs(named):
    docs = list(named.pipe(CITIES + HAILS))
    with pytest.raises(WsdError, match="No document has the field"):
        compare(named, docs, "g")
    for doc in docs:
        doc.user_data["meta"] = {"g": int(doc.text in HAILS)}
    [row] = compare(named, docs, "g", groups={"dry": "0", "stormy": [1]})
    assert (row["to"], row["rose"], row["groups"]["dry"]["documents"]) == ("stormy", ["tuča"], 18)


@pytest.mark.parametrize("sizes", [(1, 1), (1, 20), (20, 1)])
def test_chance_is_not_taken_for_change_whatever_the_documents_lengths(sizes):
    rng = np.random.default_rng(0)
    documents = np.arange(40).repeat(np.repeat(sizes, [10, 30]))
    tests = []
    for _ in range(300):
        topics = rng.normal(size=(40, 30))[documents] * rng.choice([0, 0.5])
        vectors = topics + rng.normal(size=topics.shape)
        tests.append(
            permutation.Test([Documents.of(vectors, documents, np.sign(documents // 10))], None)
        )
    p = np.array([(test.hits(99) + 1) / 100 for test in tests])
    assert 0.01 < np.mean(p <= 0.05) < 0.09


def test_one_change_among_many_words_survives_the_correction():
    rng, documents = np.random.default_rng(0), np.arange(40)
    words = [(rng.normal(size=(40, 3)), documents, documents // 20) for _ in range(1000)]
    words[0][0][:20] += 2
    q = q_values(words)
    assert q[0] < 0.005 and q[1:].min() > 0.05


def test_a_shift_that_all_words_share_is_no_change():
    rng, documents = np.random.default_rng(0), np.arange(200)
    groups = documents // 100
    words = [rng.normal(size=(200, 30)) + 3 * np.eye(30)[0] * groups[:, None] for _ in range(40)]
    words[0][100:, 1] += 3
    common = CommonGround(((vectors, groups) for vectors in words), 2)
    own = [(common.own_part(vectors, groups), documents, groups) for vectors in words]
    first, *others = (size_of_change([Documents.of(*word)]) for word in own)
    assert first > 3 * max(others) and list(np.flatnonzero(q_values(own) < 0.05)) == [0]


def test_a_plot_says_when_it_leaves_words_out(tmp_path, caplog):
    cells = {"group": "a", "sense": "s", "tagged": 1, "share": 1, "low": 1, "high": 1}
    rows = [cells | {"word": f"w{n}"} for n in range(MAX_PANELS + 1)]
    plot_frequencies(rows, "g", tmp_path / "p.svg")
    assert f"shows {MAX_PANELS} of {MAX_PANELS + 1} words" in caplog.text
    ids = [node.get("id", "") for node in ElementTree.parse(tmp_path / "p.svg").iter()]
    assert sum(name.startswith("axes_") for name in ids) == MAX_PANELS


@pytest.mark.parametrize("command", ["compare", "freq"])
def test_processes_do_not_change_the_result(cli, named_path, command, monkeypatch):
    arguments = command, named_path, corpus({"1990": 0.1, "2000": 0.4, "2010": 0.7}), "--by", "g"
    whole = cli(*arguments, "--json", "--processes", 1)
    monkeypatch.setattr(reading, "LIGHT_JOB", 5000)
    monkeypatch.setattr(contrasting, "CONTRASTED", 1)
    assert cli(*arguments, "--json", "--processes", 2) == whole
