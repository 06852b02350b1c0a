"""A wordnet or a dictionary names a corpus's clusters, and hints at the others."""

import json
import shutil
import sys

import pytest
import spacy

from helpers import (
    CITY,
    CORPUS,
    DICTIONARY,
    HAIL,
    UNSEEN,
    labelled,
    model_of,
    results,
    run,
    sense,
    senses,
    write_jsonl,
)
from reviewing import Reviewer
from spacy_wsd_em import evaluate, train
from tiny_wordnets import ILI, key
from wordnet_tagging import CRAB, ENCODER, GERM, MALWARE, TUMOUR, at


@pytest.fixture(scope="module")
def taught_path(files, tmp_path_factory):
    path = tmp_path_factory.mktemp("taught") / "m"
    options = {"wordnet": files, "teacher": ENCODER, "workbench": f"{path}.workbench"}
    train(CORPUS, **options).to_disk(path)
    return path


@pytest.fixture
def taught(cli, taught_path):
    shutil.copytree(taught_path, "m")
    shutil.copy(f"{taught_path}.workbench", "m.workbench")


def test_a_teacher_names_the_clusters_and_the_model_is_light(taught_path):
    program = "import sys, spacy; nlp = spacy.load(sys.argv[1])\n"
    program += "print(*(nlp(x)[0]._.sense for x in sys.argv[2:]), 'transformers' in sys.modules)"
    out = run(sys.executable, "-c", program, taught_path, GERM, MALWARE, "Banka radi.")
    assert out.split() == ["hr-germ", "hr-malware", "hr-bank", "False"]


def test_a_sense_that_the_wordnet_lacks_is_listed_and_gets_a_hint(cli, taught):
    nlp = spacy.load("m")
    assert (at(nlp, CITY, "grada")._.sense, at(nlp, HAIL, "gradom")._.sense) == (
        "hr-city",
        "grad#1",
    )
    assert "missing from the listed senses: grad#1" in cli("senses", "m")
    assert "suggestion: tuča: balls of ice" in cli("senses", "m", "grad")
    rows = json.loads(cli("senses", "m", "grad", "--json"))
    assert [row["sense"] for row in rows if row["missing"] and row["suggestions"]] == ["grad#1"]

    grad = Reviewer("m", "grad")
    [hint] = (x for x in grad.word["senses"][-1]["hints"] if x["ili"] == ILI["hail"])
    step = grad.do("define", "grad#1", hint["gloss"])
    grad.desk.update_model()
    assert at(spacy.load("m"), HAIL, "gradom")._.sense_ili == ILI["hail"]
    assert "suggestion" not in cli("senses", "m", "grad")
    grad.turn(step, 1)
    grad.desk.update_model()
    assert at(spacy.load("m"), HAIL, "gradom")._.sense_ili == ""


def test_such_a_model_retrains_like_any_other(cli, taught):
    texts = CITY, HAIL, GERM, MALWARE, CRAB, TUMOUR, "Banka radi."
    before = [senses(doc) for doc in spacy.load("m").pipe(texts)]
    odd = labelled("Četvrti znak u horoskopu zove se rak.", "rak", "hr-sign", "rak")
    cli("train", CORPUS, "--from", "m", "--labels", write_jsonl("l.jsonl", [odd]), "-o", "m")
    cli("train", "--from", "m", "--set", "prior_weight=0.5", "-o", "m")
    cli("rename", "m", "hr-bank", "novčarska")
    nlp = spacy.load("m")
    assert [senses(doc) for doc in nlp.pipe(texts)] == [*before[:-1], ["novčarska"]]
    assert sense(nlp, odd["text"]) == "hr-sign"
    assert len(cli("ask", "m", "virus", "-n", 2).splitlines()) == 2
    cli("report", "m", "-o", "page.html")
    assert "cannot change" in cli(
        "train", "--from", "m", "--teacher", "other", "-o", "m", fails=True
    )
    cli("train", "--from", "m.workbench", "-o", "restored")
    assert results(spacy.load("restored").pipe(texts)) == results(nlp.pipe(texts))


def test_the_half_of_a_split_synset_is_not_missing(cli, taught):
    cli("split", "m", "hr-city")
    grad = model_of(spacy.load("m")).word("grad")
    assert "grad#2" in grad.ids and [x.id for x in grad.missing] == ["grad#1"]
    cli("split", "m", "grad#1")
    assert [x.id for x in model_of(spacy.load("m")).word("grad").missing] == ["grad#1", "grad#3"]


def test_a_merged_synset_keeps_its_names(cli, taught):
    cli("merge", "m", "hr-malware", "hr-germ")
    virus = model_of(spacy.load("m")).word("virus")
    for name in ("germ", "malware"):
        for label in (ILI[name], f"en-{name}", key("Virus", name)):
            assert virus.sense(label) is virus.senses[0]


def test_a_corpus_can_come_later(cli, options):
    cli("train", *options, "--encoder", ENCODER, "-o", "m")
    cli("train", CORPUS, "--from", "m", "-o", "m")
    model = model_of(nlp := spacy.load("m"))
    assert model.word("virus").contexts and not model.word("banka").contexts
    assert [senses(nlp(text))[0] for text in (GERM, MALWARE)] == ["hr-germ", "hr-malware"]


def test_a_wordnet_gives_hints_to_an_earlier_model_and_moves_no_line(cli, options):
    cli("train", CORPUS, "--words", "grad:2", "--encoder", ENCODER, "-o", "m")
    before = [token._.sense_prob for token in spacy.load("m")(f"{CITY} {HAIL}") if token._.sense]
    cli("train", "--from", "m", *options, "-o", "m")
    nlp = spacy.load("m")
    after = [token._.sense_prob for token in nlp(f"{CITY} {HAIL}") if token._.sense]
    assert after == pytest.approx(before, abs=1e-3) and list(model_of(nlp).index) == ["grad"]
    grad = model_of(nlp).word("grad")
    assert grad.sense(sense(nlp, CITY)).suggestions[0].ili == ILI["city"]
    assert {ILI["hail"], ILI["storm"]} & {x.ili for x in grad.sense(sense(nlp, HAIL)).suggestions}


@pytest.mark.parametrize("mode", ["encoder", "teacher"])
def test_a_trained_encoder_reads_a_dictionary(mode):
    nlp = train(CORPUS, dictionary=DICTIONARY, **{mode: ENCODER})
    assert evaluate(nlp, UNSEEN)["accuracy"] > 0.85


def test_a_dictionary_that_lacks_a_sense(tmp_path):
    rows = "grad,naselje,veliko naselje s ulicama\ngrad,uprava,gradska vlast\n"
    (file := tmp_path / "d.csv").write_text(f"word,sense,gloss\n{rows}", "utf-8")
    nlp = train(CORPUS, dictionary=file, teacher=ENCODER, new_senses=True)
    assert sense(nlp, HAIL) == "grad#1" and sense(nlp, CITY) != "grad#1"
