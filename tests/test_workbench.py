"""A model and its workbench: pairing, forking, moving aside, exporting and erasing."""

import json
import os
import shutil
from pathlib import Path

import pytest
import spacy
import srsly

from helpers import (
    CITY,
    CORPUS,
    HAIL,
    LABELS,
    RECORDS,
    TEXTS,
    WORDS,
    copy_model,
    labelled,
    model_of,
    query,
    results,
    sense,
    senses,
    snapshot,
    with_sense,
    write_jsonl,
)
from reviewing import Reviewer
from spacy_wsd_em import WsdError, train

CONTRARY = labelled(HAIL, "gradom", "grad#1", "grad")


def review(cli, *records, source="m", output="m", fails=False):
    labels = write_jsonl("review.jsonl", records)
    return cli("train", "--from", source, "--labels", labels, "-o", output, fails=fails)


def names(folder, word="grad"):
    return [sense.name for sense in model_of(spacy.load(folder)).word(word).senses]


def test_it_is_one_private_file_that_can_be_moved(cli):
    cli("train", CORPUS, "--words", WORDS, "-o", "m", "--workbench", "far/away.db")
    cli("rename", "m", "grad#2", "tuča", "--workbench", "far/away.db")
    assert os.listdir("far") == ["away.db"] and sorted(os.listdir()) == ["far", "m"]
    assert os.name != "posix" or os.stat("far/away.db").st_mode & 0o777 == 0o600
    shutil.copy("far/away.db", "m.workbench")
    assert "[grad]" in cli("senses", "m", "grad")
    assert query("m.workbench", "SELECT action, sense, value FROM decisions") == [
        ("rename", "grad#2", "tuča")
    ]


def test_a_sentence_is_stored_once(cli):
    Path("a.txt").write_text("Grad ima stanicu i virus.\n\nNišta ovdje.\n\n" * 3, "utf-8")
    cli("train", "a.txt", "--words", "grad,stanica,virus", "-o", "m")
    cli("train", "a.txt", "--from", "m", "-o", "m")
    assert query("m.workbench", "SELECT text FROM sentences") == [("Grad ima stanicu i virus.",)]


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--from", "m", "--words", "grad:3"],
        ["rename", "m", "grad#2", "tuča"],
        ["merge", "m", "grad#1", "grad#2"],
        ["split", "m", "grad#1"],
    ],
)
def test_another_output_forks_the_workbench(cli, model, command):
    before = snapshot()
    cli(*command, "-o", "fork")
    assert before.items() <= snapshot().items()
    review(cli, CONTRARY, source="fork", output="fork")
    assert names("fork") != names("m") and sense(spacy.load("fork"), HAIL) == "grad#1"
    assert "diverged" in cli("senses", "fork", "--workbench", "m.workbench", fails=True)


@pytest.mark.parametrize(
    "command", [["rename", "m", "rak#1", "x"], ["report", "m", "-o", "p.html"]]
)
def test_a_foreign_or_diverged_workbench_is_refused_untouched(cli, model, command):
    cli("train", CORPUS, "--words", WORDS, "-o", "twin")
    cli("rename", "m", "grad#1", "a", "-o", "fork")
    cli("rename", "m", "grad#1", "b")
    for other, message in (("twin", "another model"), ("fork", "diverged")):
        before = snapshot()
        assert message in cli(*command, "--workbench", f"{other}.workbench", fails=True)
        assert snapshot() == before


def test_a_model_that_is_behind_catches_up_and_keeps_its_own_edits(cli, model):
    nlp = spacy.load("m")
    review(cli, CONTRARY)
    model_of(nlp).rename("rak", "rak#1", "životinja")
    nlp.to_disk("m")
    assert sense(spacy.load("m"), HAIL) == "grad#1" and names("m", "rak")[0] == "životinja"
    assert query("m.workbench", "SELECT action FROM decisions") == [("label",), ("rename",)]


def test_python_retrains_in_memory_until_the_model_is_saved(cli, model):
    nlp, before = spacy.load("m"), snapshot()
    train(nlp=nlp, retrain=True, words="rak:3")
    assert snapshot() == before
    nlp.to_disk("m")
    review(cli, CONTRARY, labelled("Rak hoda.", "Rak", "rak#1"))
    nlp = spacy.load("m")
    assert sense(nlp, HAIL) == "grad#1" and not list(Path().glob("*replaced*"))
    assert all(sense.share > 0.1 for sense in model_of(nlp).word("rak").senses)


@pytest.mark.parametrize("route", ["same", "other", "sourced", "never saved"])
def test_python_retraining_keeps_text_reasons_and_stars(cli, model, route):
    grad = Reviewer(copy_model("m", "reviewed"), "grad")
    grad.do("reject", value="name", lines=["muzej"])
    grad.do("star", lines=["vinograd"])
    grad.desk.update_model()
    cli("export", "reviewed", "--labels", "-o", "review.jsonl")
    records = [record | {"lineage": None} for record in srsly.read_jsonl("review.jsonl")]
    nlp = train(CORPUS, words=WORDS) if route == "never saved" else spacy.load("m")
    train(labels=write_jsonl("l.jsonl", [CONTRARY, *records]), nlp=nlp, retrain=True)
    model_of(nlp).rename("grad", "grad#1", "naselje")
    if route == "sourced":
        nlp, source = spacy.blank("hr"), nlp
        for name in source.pipe_names:
            nlp.add_pipe(name, source=source)
    nlp.to_disk(output := "m" if route in ("same", "sourced") else "other")
    shutil.rmtree(output)
    cli("export", f"{output}.workbench", "--labels", "-o", "out.jsonl")
    found = {
        (record["text"], step.get("action"), step.get("value", record["spans"][0].get("label")))
        for record in srsly.read_jsonl("out.jsonl")
        for step in [record.get("step", {})]
    }
    rejected, starred = (record["text"] for record in records)
    assert found == {(HAIL, None, "naselje"), (rejected, "reject", "name"), (starred, "star", "")}
    assert not list(Path().glob("*replaced*"))


def test_a_retrained_model_is_saved_to_several_directories(cli, model):
    nlp = train(labels=write_jsonl("l.jsonl", [CONTRARY]), nlp=spacy.load("m"), retrain=True)
    for output in ("copy", "m", "m", "last"):
        nlp.to_disk(output)
        assert "Wrote 1 labels" in cli("export", output, "--labels", "-o", "out.jsonl")
    assert not list(Path().glob("*replaced*"))


def test_one_model_object_is_edited_and_saved_many_times(cli, model):
    nlp = spacy.load("m")
    held = model_of(nlp)
    for name in ("x", "y"):
        held.rename("grad", "grad#1", name)
        nlp.to_disk("m")
        cli("rename", "m", "rak#1", f"rak {name}")
    train(labels=write_jsonl("l.jsonl", [CONTRARY]), nlp=nlp, retrain=True).to_disk("m")
    assert (sense(spacy.load("m"), HAIL), names("m", "rak")[0]) == ("y", "rak y")


def test_saving_a_retrained_model_over_another_pair_moves_that_aside(cli, model):
    cli("train", "--labels", LABELS, "-o", "other")
    train(nlp=spacy.load("m"), retrain=True).to_disk("other")
    assert "Wrote 123 labels" in cli("export", "other.replaced-1", "--labels", "-o", "l.jsonl")
    assert "grad#3" in cli("split", "other", "grad#1")


def test_python_keeps_to_the_file_that_it_is_given(cli):
    nlp = train(CORPUS, words=WORDS, workbench="m.workbench")
    train(labels=write_jsonl("l.jsonl", [CONTRARY]), nlp=nlp, retrain=True)
    assert query("m.workbench", "SELECT action FROM decisions") == [("label",)]
    train(CORPUS, words=WORDS, workbench="m.workbench")
    assert query("m.replaced-1.workbench", "SELECT action FROM decisions") == [("label",)]
    with pytest.raises(WsdError, match="another model"):
        train(nlp=nlp, retrain=True)


def test_a_workbench_in_memory_can_be_given_a_file_later(cli):
    nlp = train(CORPUS, words=WORDS)
    train(nlp=nlp, retrain=True, workbench="m.workbench").to_disk("m")
    assert "grad#3" in cli("split", "m", "grad#1")


def test_a_model_alone_is_edited_and_asks_for_contexts(cli, model):
    review(cli, CONTRARY)
    os.rename("m.workbench", "elsewhere")
    cli("rename", "m", "grad#2", "tuča")
    cli("merge", "m", "rak#1", "rak#2")
    assert "tuča" in cli("senses", "m", "grad")
    write_jsonl("review.jsonl", [CONTRARY])
    before = snapshot()
    assert "Name the corpus too, or the workbench" in review(cli, CONTRARY, fails=True)
    assert "no workbench" in cli("split", "m", "tuča", fails=True)
    assert snapshot() == before
    cli("train", "--from", "m", "--workbench", "elsewhere", "-o", "m")
    assert query("elsewhere", "SELECT action FROM decisions")[1:] == [("rename",), ("merge",)]


def test_the_corpus_rebuilds_a_lost_workbench(cli, model):
    stored = with_sense("tuča")[0]
    review(cli, CONTRARY, stored | {"spans": [stored["spans"][0] | {"label": "grad#1"}]})
    os.remove("m.workbench")
    before = results(spacy.load("m").pipe(TEXTS))
    cli("train", CORPUS, "--from", "m", "-o", "m")
    assert results(spacy.load("m").pipe(TEXTS)) == before
    review(cli, labelled("Veliki grad.", "grad", "grad#1"))
    nlp = spacy.load("m")
    assert [sense(nlp, text) for text in (HAIL, stored["text"])] == ["grad#1"] * 2
    assert sense(nlp, "Grad je potukao usjeve.") == "grad#2"
    assert "Wrote 2 labels" in (out := cli("export", "m", "--labels", "-o", "l.jsonl"))
    assert "1 more are known only by a hash" in out


def test_a_few_lines_do_not_replace_a_lost_corpus(cli, model):
    os.remove("m.workbench")
    Path("a.txt").write_text(CITY, "utf-8")
    before = results(spacy.load("m").pipe(TEXTS))
    assert "1 words kept their weights" in cli("train", "a.txt", "--from", "m", "-o", "m")
    assert results(spacy.load("m").pipe(TEXTS)) == before
    assert "Name the corpus" in review(cli, CONTRARY, fails=True)


def test_training_afresh_moves_decisions_aside(cli, model):
    cli("train", CORPUS, "--words", "grad:2", "-o", "m")
    assert sorted(os.listdir()) == ["m", "m.workbench"]  # nobody had decided anything
    for number in (1, 2):
        cli("rename", "m", "grad#2", f"tuča {number}")
        cli("train", CORPUS, "--words", "grad:2", "-o", "m")
        assert str(Path(f"m.replaced-{number}.workbench").resolve()) in cli.messages
    review(cli, CONTRARY, source="m.replaced-1", output="restored")
    assert (names("m"), names("restored")) == (["grad#1", "grad#2"], ["grad#1", "tuča 1"])


def test_two_components_keep_separate_logs(cli, model):
    cli("rename", "m", "grad#2", "led")
    second = "--component", "named"
    cli("train", "--labels", LABELS, "--pipeline", "m", *second, "--set", "attr=meaning", "-o", "m")
    cli("rename", "m", "tuča", "oborina", *second, "-o", "fork")
    cli("split", "fork", "grad#1", "--component", "wsd_em")
    doc = spacy.load("fork")(HAIL)
    assert (senses(doc), senses(doc, "meaning")) == (["led"], ["oborina"])
    assert query("fork.workbench", "SELECT action FROM decisions") == [("rename",), ("split",)]
    assert not list(Path().glob("*replaced*")) and Path("fork.named.workbench").exists()


def test_decided_lines_export_as_labels_that_train_the_same(cli, named_path):
    copy_model(named_path, "m")
    cli("rename", "m", "tuča", "led")
    for source in ("m", "m.workbench"):
        cli("export", source, "--labels", "-o", "l.jsonl")
        found = {
            (r["text"], r["spans"][0]["label"], r["meta"]["year"])
            for r in srsly.read_jsonl("l.jsonl")
        }
        assert found == {
            (r["text"], r["spans"][0]["label"].replace("tuča", "led"), r["year"]) for r in RECORDS
        }
    assert sense(train(labels="l.jsonl"), HAIL) == "led"


def test_examples_bounds_the_lines_that_are_shown(cli):
    cli("train", CORPUS, "--words", "grad:2", "--set", "examples=6", "-o", "m")
    cli("export", "m", "--concordance", "-o", "lines.json")
    rows = json.loads(Path("lines.json").read_bytes())
    assert sorted(row["sense"] for row in rows) == ["grad#1"] * 3 + ["grad#2"] * 3
    cli("report", "m", "-o", "page.html")
    assert Path("page.html").read_text("utf-8").count('"corpus.txt:') == 6


def test_other_files_are_never_taken_for_a_workbench_or_written_over_one(cli, model):
    Path("notes").write_text("mine")
    before = snapshot()
    assert "not a workbench" in cli("train", CORPUS, "-o", "n", "--workbench", "notes", fails=True)
    assert "not a workbench" in cli("split", "m", "grad#1", "--workbench", "notes", fails=True)
    assert "does not exist" in cli("split", "m", "grad#1", "--workbench", "typo", fails=True)
    assert "inside" in cli("train", CORPUS, "-o", "m", "--workbench", "m/w", fails=True)
    assert "is a workbench" in cli("tag", "m", CORPUS, "-o", "m.workbench", fails=True)
    assert snapshot() == before


@pytest.mark.parametrize("output", ["m", "restored"])
def test_the_workbench_alone_restores_the_model(cli, model, output):
    review(cli, CONTRARY, {"word": "rak", "merge": "rak#2", "to": "rak#1"})
    before = Path("m/wsd_em/senses.zip").read_bytes()
    shutil.rmtree("m")
    cli("train", "--from", "m.workbench", "-o", output)
    assert Path(output, "wsd_em/senses.zip").read_bytes() == before
    assert sense(spacy.load(output), HAIL) == "grad#1" and not list(Path().glob("*replaced*"))
    cli("split", output, "rak#1")
    assert "made with light_lemmatizer (hr)" in cli(
        "train", "--from", "m.workbench", "--lang", "sl", "-o", "n", fails=True
    )


def test_a_review_applies_to_later_revisions_but_not_to_another_fork(cli, model):
    review(cli, CONTRARY)
    cli("export", "m", "--labels", "-o", "early.jsonl")
    cli("split", "m", "grad#1", "-o", "fork")
    cli("export", "fork", "--labels", "-o", "late.jsonl")
    cli("split", "m", "grad#2")
    cli("train", "--from", "m", "--labels", "early.jsonl", "-o", "m")
    assert "fork" in cli("train", "--from", "m", "--labels", "late.jsonl", "-o", "m", fails=True)


def test_a_mistyped_workbench_does_not_strand_the_real_one(cli, model):
    error = cli("train", CORPUS, "--from", "m", "--workbench", "typo", "-o", "m", fails=True)
    assert "typo does not exist" in error


def test_renames_in_python_are_logged_in_their_order(cli, model):
    nlp = spacy.load("m")
    for names_in_turn in ("x", "yx"):
        for name in names_in_turn:
            model_of(nlp).rename("grad", "grad#1", name)
        nlp.to_disk("m")
        cli("train", "--from", "m", "-o", "m")
    assert names("m")[0] == "x"


def test_to_disk_is_refused_where_another_writer_came_between(cli, model):
    nlp = train(labels=write_jsonl("l.jsonl", [CONTRARY]), nlp=spacy.load("m"), retrain=True)
    cli("rename", "m", "rak#1", "životinja")
    before = snapshot()
    with pytest.raises(WsdError, match="saving would lose"):
        nlp.to_disk("m")
    assert snapshot() == before


def test_to_disk_keeps_a_reviewed_model_that_no_workbench_has(cli, model):
    os.remove("m.workbench")
    cli("rename", "m", "grad#2", "tuča")
    for _ in range(2):
        train(CORPUS, words="grad:2").to_disk("m")
    assert sorted(os.listdir()) == ["m", "m.replaced-1"] and names("m.replaced-1")[1] == "tuča"
