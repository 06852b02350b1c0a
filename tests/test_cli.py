import csv
import json
import os
import shutil
import sys
from pathlib import Path

import conllu
import openpyxl
import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from helpers import (
    CORPUS,
    HAIL,
    LABELS,
    RECORDS,
    ROOT,
    TEXTS,
    UNSEEN,
    WORDS,
    WSD_EM,
    labelled,
    model_of,
    results,
    run,
    sense,
    senses,
    with_sense,
    write_jsonl,
)
from spacy_wsd_em.cli import main
from spacy_wsd_em.corpus import reading
from spacy_wsd_em.corpus.files import UNFINISHED
from spacy_wsd_em.report import terminal

SPACY = [sys.executable, "-m", "spacy"]


@pytest.fixture
def story(tmp_path):
    return write_jsonl(tmp_path / "story.jsonl", [{"id": "a1", "year": 1999, "text": f"🙂 {HAIL}"}])


def test_train_ends_with_a_table(cli):
    out = cli("train", CORPUS, "--words", "grad:2,žirafa", "-o", "model")
    assert "33 of 33" in out and "grad#2" in out and "vinograd" in out
    assert "Skipped žirafa: not in the corpus" in out
    assert sorted(os.listdir()) == ["model", "model.workbench"]


def test_train_in_another_pipeline(cli):
    nlp = spacy.blank("hr")
    nlp.add_pipe("light_lemmatizer")
    nlp.to_disk("theirs")
    cli("train", "--labels", LABELS, "--pipeline", "theirs", "-o", "model")
    assert sense(spacy.load("model"), HAIL) == "tuča"


def test_tag_formats(cli, named_path, named, story):
    model = model_of(named).id
    header, line = cli("tag", named_path, story).splitlines()
    assert header == f"# a1  file=story.jsonl  year=1999  model={model}"
    assert line.split()[:3] == ["10-16", "grad", "tuča"] and "[gradom]" in line

    record = json.loads(cli("tag", named_path, "--format", "jsonl", story))
    assert (record["id"], record["meta"]["year"], record["model"]) == ("a1", 1999, model)
    [span] = record["spans"]
    assert (record["text"][span["start"] : span["end"]], span["lemma"], span["sense"]) == (
        "gradom",
        "grad",
        "tuča",
    )

    [sentence] = conllu.parse(cli("tag", named_path, story, "--format", "conllu"))
    assert (sentence.metadata["newdoc id"], sentence.metadata["meta::year"]) == ("a1", "1999")
    assert (sentence[3]["misc"]["Sense"], sentence[3]["misc"]["TokenRange"]) == ("tuča", "10:16")

    cli("tag", named_path, story, "-o", "out.spacy")
    [doc] = DocBin(store_user_data=True).from_disk("out.spacy").get_docs(named.vocab)
    assert (senses(doc), doc.user_data["id"], doc.user_data["model"]) == (["tuča"], "a1", model)


@pytest.mark.parametrize("name", ["out.jsonl", "out.conllu"])
def test_tagged_output_reads_back_as_labels(cli, named_path, name):
    cli("rename", named_path, "tuča", "led | 50%AB", "-o", "renamed")
    cli("tag", "renamed", CORPUS, "-o", name)
    assert json.loads(cli("evaluate", "renamed", name, "--json"))["accuracy"] == 1


def test_conllu_keeps_its_trees(cli, named_path):
    Path("a.conllu").write_text(
        "# note = x\n1\tGrad\tgrad\tNOUN\t_\t_\t2\tnsubj\t_\tA=b\n"
        "2\tpada\tpadati\tVERB\t_\t_\t0\troot\t_\t_\n"
    )
    [sentence] = conllu.parse(cli("tag", named_path, "a.conllu", "--format", "conllu"))
    assert (sentence.metadata["note"], sentence[0]["deprel"]) == ("x", "nsubj")
    assert {"A", "Sense"} <= sentence[0]["misc"].keys()


def test_tag_reads_standard_input(named_path):
    assert "tuča" in run(*WSD_EM, "tag", named_path, input=HAIL)


@pytest.mark.parametrize("format", ["text", "jsonl", "conllu", "spacy"])
def test_tag_in_two_processes(cli, named_path, monkeypatch, format):
    Path("a.txt").write_text(CORPUS.read_text("utf-8").replace(" je ", "  je\n"), "utf-8")

    def tagged(processes):
        cli("tag", named_path, "a.txt", "--format", format, "-o", "out", "--processes", processes)
        if format != "spacy":
            return Path("out").read_text("utf-8")
        docs = DocBin().from_disk("out").get_docs(spacy.blank("hr").vocab)
        return [(t.text, t.norm_, t.lemma_, t.is_sent_start, t._.sense) for x in docs for t in x]

    alone = tagged(1)
    monkeypatch.setattr(reading, "LIGHT_JOB", 2000)
    assert tagged(2) == alone and "tuča" in str(alone)


def test_a_file_is_no_work_dir(cli, named_path):
    Path("file").touch()
    message = cli("freq", named_path, LABELS, "--by", "year", "--work-dir", "file", fails=True)
    assert "Name a folder" in message


def test_an_empty_concordance_says_so(cli, named_path):
    Path("a.txt").write_text("Ovdje nema ničega.", "utf-8")
    cli("export", named_path, "a.txt", "-o", "a.csv")
    assert "No target word" in cli.messages


def test_a_large_models_retraining_shows_only_the_words_that_changed(cli, model, monkeypatch):
    monkeypatch.setattr(terminal, "_SUMMARY_WORDS", 2)
    labels = write_jsonl("l.jsonl", [labelled("Virus je tu.", "Virus", "klica")])
    printed = cli("train", "--from", model, "--labels", labels, "-o", model)
    assert "klica" in printed and "3 more words" in printed and "grad#" not in printed


def test_evaluate_sets_scores_beside_baselines(cli, induced_path, named_path):
    scores = json.loads(cli("evaluate", induced_path, UNSEEN, "--json"))
    assert scores["ari"] > 0.85 and scores["baseline"]["ari"] == 0
    assert scores["baseline"]["accuracy"] == 0.5
    assert "1.000 (0.500)" in cli("evaluate", named_path, UNSEEN)
    strict = json.loads(cli("evaluate", induced_path, UNSEEN, "--json", "--min-prob", 0.99))
    assert strict["accuracy"] <= strict["coverage"] < 1


def test_evaluate_also_scores_without_the_lines_that_were_trained_on(cli, named_path):
    gold = write_jsonl("gold.jsonl", [*RECORDS[:3], labelled(HAIL, "gradom", "naselje")])
    scores = json.loads(cli("evaluate", named_path, gold, "--json"))
    assert (scores["trained_on"], scores["accuracy"]) == (3, 0.75)
    assert (scores["unseen"]["labels"], scores["unseen"]["accuracy"]) == (1, 0)
    assert "labels of 3 of the 4 gold lines. UNSEEN" in cli("evaluate", named_path, gold)
    assert "say nothing about new text" in cli("evaluate", named_path, LABELS)
    assert "labels of 0 of the 32" in cli("evaluate", named_path, UNSEEN)


@pytest.mark.parametrize("arguments", [[], ["trian"], ["tag"], ["train", "--set", "x", "-o", "m"]])
def test_a_wrong_option_gets_one_line_and_status_2(arguments, capsys):
    assert main(arguments) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_senses_rename_merge_and_explain(cli, induced_path):
    shutil.copytree(induced_path, "model")
    cli("rename", "model", "grad#2", "tuča")
    cli("merge", "model", "rak#1", "rak#2")
    assert "tuča (grad#2)" in cli("senses", "model", "Grad")
    assert "rak#2" not in cli("senses", "model")
    assert "Did you mean grad?" in cli("senses", "model", "grat", fails=True)
    [explanation] = json.loads(cli("explain", "model", HAIL, "--json"))
    assert [s["sense"] for s in explanation["senses"]] == ["tuča", "grad#1"]


def test_exports_keep_text_as_text(cli, named_path, tmp_path):
    text = write_jsonl(tmp_path / "t.jsonl", [{"id": "@x", "text": "=1+1 čćđšž grad -2"}])
    for name in ("c.csv", "c.xlsx", "c.json"):
        cli("export", named_path, text, "-o", name)
    assert Path("c.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(Path("c.csv").read_text("utf-8-sig").splitlines())
    assert (row["left"], row["right"], row["document"]) == ("'=1+1 čćđšž ", "' -2", "'@x")
    cell = openpyxl.load_workbook("c.xlsx").active["D2"]
    assert (cell.value, cell.data_type) == ("=1+1 čćđšž ", "s")
    assert json.loads(Path("c.json").read_bytes())[0]["left"] == "=1+1 čćđšž "
    for flags, rows in (([], 8), (["--concordance"], 123)):
        cli("export", named_path, *flags, "-o", "c.json")
        assert len(json.loads(Path("c.json").read_bytes())) == rows


def test_freq_follows_a_trend(cli, named_path, tmp_path):
    city, hail = with_sense("naselje")[:10], with_sense("tuča")[:10]
    years = {9: city[:9] + hail[:1], 10: city[:4] + hail[:6]}
    text = write_jsonl(
        tmp_path / "t.jsonl", [r | {"year": y} for y, found in years.items() for r in found]
    )
    rows = json.loads(
        cli("freq", named_path, text, "--by", "year", "--json", "--plot", "p.png", "-o", "t.csv")
    )
    first, second = (row for row in rows if row["sense"] == "tuča")
    assert (first["group"], first["tagged"], second["tagged"]) == ("9", 1, 6)
    assert first["low"] < 0.1 < first["high"] and second["low"] < 0.6 < second["high"]
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert "They have: id, file, year" in cli(
        "freq", named_path, text, "--by", "godina", fails=True
    )


def test_sweeps(cli):
    vary = "--vary", "window=1,10", "--json"
    narrow, wide = json.loads(
        cli(
            "sweep",
            "--labels",
            LABELS,
            "--config",
            "toman_jezek",
            "--lang",
            "hr",
            "--set",
            "stop_words=5",
            *vary,
            "--folds",
            3,
        )
    )
    assert narrow["accuracy"] < wide["accuracy"] < 1
    rows = json.loads(
        cli(
            "sweep",
            CORPUS,
            "--words",
            WORDS,
            "--gold",
            LABELS,
            *vary,
            "--vary",
            "seed=0,1",
            "--plot",
            "p.svg",
        )
    )
    assert [(row["window"], row["seed"]) for row in rows] == [(1, 0), (1, 1), (10, 0), (10, 1)]
    assert "seed=1" in Path("p.svg").read_text("utf-8")


def test_annotation_resumes_and_trains_the_same_model(cli, induced, monkeypatch):
    monkeypatch.setattr(reading, "LIGHT_JOB", 4000)
    cli("annotate", CORPUS, "-o", "shards", "--processes", 1)
    shards = sorted(Path("shards").glob("*.spacy"))
    shards[-1].unlink()
    Path("shards", UNFINISHED).touch()
    assert "only partly annotated" in cli("train", "shards", "-o", "model", fails=True)
    assert f"Wrote 1 shards to shards; {len(shards) - 1} were" in cli(
        "annotate", CORPUS, "-o", "shards"
    )
    assert "other files or settings" in cli("annotate", LABELS, "-o", "shards", fails=True)
    cli("train", "shards", "--words", WORDS, "-o", "model", "--processes", 1)
    assert results(spacy.load("model").pipe(TEXTS)) == results(induced.pipe(TEXTS))


def test_spacy_commands(cli, induced):
    cli("config", "-o", "configs")
    assert sorted(p.name for p in Path("configs").iterdir()) == sorted(
        p.name for p in (ROOT / "configs").iterdir()
    )
    paths = "--paths.train", CORPUS, "--paths.dev", UNSEEN
    out = run(
        *SPACY,
        "train",
        "configs/light.cfg",
        *paths,
        "--components.wsd_em.words",
        WORDS,
        "-o",
        "out",
    )
    assert "SENSE_ARI" in out
    nlp = spacy.load("out/model-best")
    assert nlp.meta["performance"]["sense_ari"] > 0.85
    assert results(nlp.pipe(TEXTS)) == results(induced.pipe(TEXTS))
    for config in ("configs/light.cfg", "out/model-best/config.cfg"):
        assert "Config is valid" in run(*SPACY, "debug", "config", config, *paths)

    records = list(srsly.read_jsonl(UNSEEN))
    gold = [induced.make_doc(record["text"]) for record in records]
    for doc, [span] in zip(gold, (record["spans"] for record in records), strict=True):
        doc.spans["senses"] = [doc.char_span(span["start"], span["end"], span["label"])]
    DocBin(docs=gold).to_disk("gold.spacy")
    run(*SPACY, "evaluate", "out/model-best", "gold.spacy", "-o", "scores.json")
    assert json.loads(Path("scores.json").read_bytes())["sense_ari"] > 0.85
    run(*SPACY, "apply", "out/model-best", LABELS, "applied.spacy")
    assert all(
        map(senses, DocBin(store_user_data=True).from_disk("applied.spacy").get_docs(nlp.vocab))
    )
    run(*SPACY, "package", "out/model-best", ".", "--build", "none")
    [packaged] = Path().glob("hr_*/hr_*/hr_*")
    assert spacy.load(packaged).meta["requirements"][0].startswith("spacy-wsd-em>=")
    assert results(spacy.load(packaged).pipe(TEXTS)) == results(nlp.pipe(TEXTS))


def test_tagging_imports_nothing_that_only_training_needs(named_path):
    code = "import sys; from spacy_wsd_em.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    assert "sklearn" not in run(sys.executable, "-c", code, "tag", named_path, input=HAIL).split()


def test_importing_spacy_stays_light():
    code = "import spacy, sys; spacy.blank('hr'); print(*sys.modules)"
    ours = {
        name for name in run(sys.executable, "-c", code).split() if name.startswith("spacy_wsd_em.")
    }
    assert ours == {
        f"spacy_wsd_em.{name}" for name in ("errors", "settings", "pipeline", "pipeline.factories")
    }
