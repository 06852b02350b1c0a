"""`erase` removes a document's text, can be repeated, and says where the text still is."""

import sqlite3
from pathlib import Path

import pytest
import spacy

from helpers import CITY, CORPUS, HAIL, WORDS, labelled, sense, snapshot, write_jsonl
from spacy_wsd_em.cli import main

SECRET = [f"Zvonimira Tajnović {verb} grad u bolnici." for verb in ("vidi", "čeka", "hvali")]


def has_secret():
    everything = b"".join([*snapshot("m").values(), Path("m.workbench").read_bytes()]).lower()
    return any(word in everything for word in (b"tajnovi", b"zvonimir", b"karton"))


@pytest.fixture
def private(cli):
    """The model `m`, trained on the sample and on the document `karton-7`."""
    write_jsonl("a.jsonl", [{"id": "karton-7", "patient": "Tajnović", "text": " ".join(SECRET)}])
    cli("train", CORPUS, "a.jsonl", "--words", WORDS, "-o", "m")


def test_erasing_a_document_leaves_no_trace_but_its_decisions(cli, private):
    labels = write_jsonl("review.jsonl", [labelled(SECRET[0], "grad", "grad#2")])
    cli("train", "--from", "m", "--labels", labels, "-o", "m")
    assert has_secret()
    assert "no text from 'karton-8'" in cli("erase", "m", "karton-7", "karton-8", fails=True)
    assert "Erased documents: 1." in (output := cli("erase", "m", "karton-7"))
    assert not has_secret() and "still" not in output
    assert "Erased documents: 0." in cli("erase", "m", "karton-7")
    nlp = spacy.load("m")
    assert [sense(nlp, text) for text in (SECRET[0], CITY, HAIL)] == ["grad#2", "grad#1", "grad#2"]
    cli("erase", "m", CORPUS.name)
    assert b"vinograd" not in Path("m.workbench").read_bytes()
    assert "vinograd" in cli("train", CORPUS, "--from", "m", "-o", "m")


def test_the_next_run_completes_a_failed_compaction(cli, private, monkeypatch, capsys):
    connect = sqlite3.connect

    def connect_without_vacuum(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # VACUUM attaches its copy
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_without_vacuum)
        assert main(["erase", "m", "karton-7"]) == 1
    error = capsys.readouterr().err
    assert "may still hold deleted text" in error and "Nothing was changed" not in error
    cli("erase", "m", "karton-7")
    assert not has_secret() and not cli.messages


def test_it_names_forks_replaced_pairs_and_ancestors_that_have_the_text(cli, private):
    cli("train", CORPUS, "--words", "grad:2", "-o", "unrelated")
    cli("rename", "m", "grad#1", "naselje", "-o", "fork")
    cli("rename", "m", "grad#1", "mjesto", "-o", "fork")
    cli("rename", "m", "grad#1", "gradić", "-o", "far/away")

    def list_copies(model):
        lines = cli("erase", model, "karton-7").splitlines()
        return [Path(line.strip()).name for line in lines if line.startswith("  ")]

    forks = ["fork.replaced-1.workbench", "fork.workbench"]
    assert list_copies("far/away") == [*forks, "m.workbench"]
    assert list_copies("m") == list_copies("m") == forks


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("name", ["second", "b.jsonl"])
def test_it_names_another_document_that_stores_the_same_sentence(cli, together, name):
    write_jsonl("a.jsonl", [{"id": "first", "text": SECRET[0]}])
    write_jsonl("b.jsonl", [{"id": "second", "text": f"{SECRET[0]} {SECRET[1] * together}"}])
    cli("train", CORPUS, "a.jsonl", *["b.jsonl"] * together, "--words", "grad:2", "-o", "m")
    if not together:
        cli("train", "b.jsonl", "--from", "m", "-o", "m")
    for _ in range(2):
        assert "these documents:\n  first\n" in cli("erase", "m", name)
    assert "still" not in cli("erase", "m", "first", name) and not has_secret()


def test_a_backup_is_listed_and_erased_without_the_model(cli, private):
    cli("backup", "m", "-o", backup := Path("backups/monday.workbench"))
    assert str(backup.resolve()) in cli("erase", "m", "karton-7")
    before = snapshot("m")
    assert "Erased documents: 1." in cli("erase", backup, "karton-7")
    assert b"ajnovi" not in backup.read_bytes() and snapshot("m") == before
    cli("train", "--from", backup, "-o", "restored")
    assert sense(spacy.load("restored"), HAIL) == "grad#2"
