"""A workbench stays intact, damage to it is detected, and it repairs a damaged model."""

import os
import shutil
import sqlite3
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import spacy

from helpers import CORPUS, HAIL, LABELS, copy_model, flip_bit, model_of, query, sense, snapshot
from reviewing import Reviewer
from spacy_wsd_em import WsdError, ask, train
from spacy_wsd_em.workbench.database import copy_database, is_workbench
from spacy_wsd_em.workbench.store import Workbench

WORKBENCH = Path("m.workbench")
PAGE_SIZE = 4096


def is_locked_for_other_processes():
    code = f"import sqlite3; sqlite3.connect('{WORKBENCH}', timeout=0).execute('BEGIN IMMEDIATE')"
    return b"locked" in subprocess.run([sys.executable, "-c", code], capture_output=True).stderr


def test_identifying_or_copying_the_file_keeps_the_processs_locks(model):
    with (bench := Workbench.open(WORKBENCH)).transaction():
        bench.put("lang", "sl")
        assert is_workbench(WORKBENCH)
        Workbench.open(WORKBENCH).copy()
        copy_database(WORKBENCH, Path("copy"))
        assert is_locked_for_other_processes()
    assert not is_locked_for_other_processes()


def test_only_sqlite_opens_or_replaces_the_file(cli, model):
    accesses, inode = [], WORKBENCH.stat().st_ino
    path, is_recording = str(WORKBENCH.resolve()), True

    def record_access(event, arguments):
        is_named = is_recording and event == "open" and isinstance(arguments[0], str | Path)
        if is_named and os.path.abspath(arguments[0]) == path:
            accesses.append(arguments)

    sys.addaudithook(record_access)
    cli("rename", "m", "grad#2", "tuča")
    cli("backup", "m", "-o", "backup")
    cli("tag", "m", CORPUS, "-o", WORKBENCH, fails=True)
    cli("train", CORPUS, "--words", "grad:2", "-o", "m")
    is_recording = False
    assert accesses == [] and WORKBENCH.stat().st_ino == inode
    assert "tuča" in cli("senses", "m.replaced-1")


def test_the_path_reaches_sqlite_as_a_file_name(cli, induced_path, monkeypatch):
    """SQLite refuses the URI of a Windows network path."""
    names, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda name, **options: names.append(name) or connect(name, **options)
    )
    cli("rename", directory := copy_model(induced_path, "m #1 100%"), "grad#2", "tuča")
    assert set(names) == {Path(f"{directory}.workbench").resolve()}


def test_no_damaged_page_passes_with_other_content(cli, model):
    def dump_rows():
        tables = query(WORKBENCH, "SELECT name FROM sqlite_schema WHERE type = 'table'")
        return [query(WORKBENCH, f"SELECT * FROM {table}") for (table,) in tables]

    cli("rename", "m", "grad#2", "tuča")
    data, expected, detected = WORKBENCH.read_bytes(), dump_rows(), 0
    for index in range(PAGE_SIZE - 40, len(data), PAGE_SIZE):
        WORKBENCH.write_bytes(data[:index] + bytes([data[index] ^ 4]) + data[index + 1 :])
        try:
            with (bench := Workbench.open(WORKBENCH)).transaction(writing=False):
                bench.verify()
        except WsdError:
            detected += 1
        else:  # an unused byte
            assert dump_rows() == expected
    assert detected > len(data) / PAGE_SIZE / 2


@pytest.mark.parametrize("part", ["classifier", "sentence", "record"])
def test_a_damaged_workbench_leaves_the_model_as_it_is(cli, model, part):
    content = {
        "classifier": Workbench.open(WORKBENCH).classifier("grad").bias,
        "sentence": b"Zagreb je glavni",
        "record": b'{"lemma": "grad"',
    }
    flip_bit(WORKBENCH, content[part])
    before = snapshot()
    for command in (
        ["rename", "m", "rak#1", "x"],
        ["split", "m", "rak#1", "-o", "fork"],
        ["train", "--from", "m", "-o", "m"],
        ["train", "--from", WORKBENCH, "-o", "m"],
        ["review", "m", "--no-browser"],
        ["backup", "m", "-o", "backup"],
        ["report", "m", "-o", "page.html"],
    ):
        assert "The workbench is damaged" in cli(*command, fails=True)
    if part == "record":
        assert "The workbench is damaged" in cli("senses", "m", "grad", fails=True)
    with pytest.raises(WsdError, match="damaged"):
        train(nlp=spacy.load("m"), retrain=True)
    with pytest.raises(WsdError, match="damaged"):
        ask(spacy.load("m"))
    assert snapshot() == before
    assert "grad#2" in cli("tag", "m", CORPUS)


def test_damage_during_a_review_does_not_reach_the_model(model):
    grad = Reviewer("m", "grad")
    flip_bit(WORKBENCH, Workbench.open(WORKBENCH).classifier("rak").bias)
    grad.do("rename", "grad#2", "tuča")
    before = snapshot("m")
    with pytest.raises(WsdError, match="damaged"):
        grad.desk.update_model()
    assert snapshot("m") == before


def test_labels_are_salvaged_and_the_workbench_is_rebuilt(cli, named_path):
    copy_model(named_path, "m")
    flip_bit(WORKBENCH, Workbench.open(WORKBENCH).classifier("rak").bias)
    assert "Wrote 123" in cli("export", WORKBENCH, "--labels", "-o", "l.jsonl")
    assert "damaged" in cli.messages
    WORKBENCH.rename("damaged")
    cli("train", CORPUS, "--from", "m", "--labels", "l.jsonl", "-o", "m")
    assert "Wrote 123" in cli("export", "m", "--labels", "-o", "again.jsonl")


def test_a_truncated_or_newer_workbench_gets_one_line_and_is_kept(cli, model):
    data = WORKBENCH.read_bytes()
    query(WORKBENCH, "PRAGMA user_version = 99")
    assert "Upgrade" in cli("split", "m", "grad#1", fails=True)
    WORKBENCH.write_bytes(half := data[: len(data) // 2])
    error = cli("split", "m", "grad#1", fails=True)
    assert "m.workbench: database disk image is malformed" in error
    assert "grad#2" in cli("tag", "m", CORPUS)
    cli("train", CORPUS, "--words", "grad:2", "-o", "m")
    assert Path("m.replaced-1.workbench").read_bytes() == half
    assert "grad#3" in cli("split", "m", "grad#1")


def test_a_backup_replaces_only_an_earlier_backup(cli, model):
    cli("backup", "m", "-o", "backup")
    cli("rename", "m", "grad#2", "tuča")
    cli("backup", WORKBENCH, "-o", "backup")
    assert os.name != "posix" or os.stat("backup").st_mode & 0o777 == 0o600
    cli("rename", "m", "grad#1", "naselje", "-o", "fork")
    cli("backup", "fork", "-o", "later")
    Path("notes").write_text("mine")
    before = snapshot()
    for output in ("notes", "later", "fork"):
        assert "not an earlier backup" in cli("backup", "m", "-o", output, fails=True)
    assert "is the workbench of" in cli("backup", "fork", "-o", WORKBENCH, fails=True)
    assert "would lack" in cli("rename", "m", "rak#1", "x", "--workbench", "backup", fails=True)
    assert snapshot() == before
    flip_bit(WORKBENCH, b"Zagreb je glavni")
    cli("train", "--from", "backup", "-o", "m")
    cli("split", "m", "grad#1")
    assert sense(spacy.load("m"), HAIL) == "tuča"


@pytest.mark.parametrize("is_missing", [True, False])
@pytest.mark.parametrize("name", ["meta.json", "wsd_em/senses.zip", "config.cfg", "tokenizer"])
def test_the_workbench_repairs_a_damaged_model(cli, model, name, is_missing):
    cli("rename", "m", "grad#2", "tuča")
    expected = Path("m/wsd_em/senses.zip").read_bytes()
    Path("m", name).write_bytes(b"[\0")
    if is_missing:
        Path("m", name).unlink()
    assert f"--from {WORKBENCH.resolve()} -o m" in cli("senses", "m", fails=True)
    cli("train", "--from", WORKBENCH, "-o", "m")
    assert Path("m/wsd_em/senses.zip").read_bytes() == expected
    assert sense(spacy.load("m"), HAIL) == "tuča" and sorted(os.listdir()) == ["m", "m.workbench"]


def test_a_restore_keeps_edits_that_only_the_model_has(cli, model):
    shutil.move(WORKBENCH, "away")
    cli("rename", "m", "grad#2", "tuča")
    shutil.move("away", WORKBENCH)
    cli("backup", "m", "-o", "backup")
    assert query("backup", "SELECT value FROM decisions") == [("tuča",)]
    cli("train", "--from", WORKBENCH, "-o", "m")
    assert sense(spacy.load("m.replaced-1"), HAIL) == "tuča"


def test_a_stale_model_is_not_used_in_silence(cli, model):
    Reviewer("m", "grad").do("rename", "grad#2", "tuča")  # as a killed server leaves it
    for command in (["tag", "m", CORPUS], ["explain", "m", HAIL], ["senses", "m"]):
        assert "tuča" in cli(*command) and "behind" in cli.messages
    with pytest.warns(UserWarning, match="lacks the latest decisions"):
        spacy.load("m")(HAIL)
    cli("train", "--from", "m", "-o", "m")
    with warnings.catch_warnings(action="error"):
        assert sense(nlp := spacy.load("m"), HAIL) == "tuča"
    assert model_of(nlp).pairing.edits == []


def test_tagging_does_not_need_a_locked_workbench(cli, model):
    (connection := sqlite3.connect(WORKBENCH)).execute("BEGIN EXCLUSIVE")
    assert "grad#2" in cli("tag", "m", CORPUS)
    connection.close()


def test_labels_are_salvaged_from_a_truncated_workbench(cli, named_path):
    copy_model(named_path, "m")
    os.truncate(WORKBENCH, WORKBENCH.stat().st_size - PAGE_SIZE)
    assert "Wrote 123" in cli("export", WORKBENCH, "--labels", "-o", "l.jsonl")
    assert "damaged" in cli.messages


def test_a_repair_keeps_the_pipeline_and_its_other_component(cli, model):
    options = "--pipeline", "m", "--component", "named", "--set", "attr=meaning"
    cli("train", "--labels", LABELS, *options, "-o", "m")
    before = snapshot("m")
    Path("m/named/senses.zip").write_bytes(b"")
    cli("train", "--from", WORKBENCH, "-o", "m")
    assert snapshot("m") == before
    Path("m/meta.json").unlink()
    cli("train", "--from", WORKBENCH, "-o", "m")
    assert "Wrote 123" in cli("export", "m.replaced-1.named.workbench", "--labels", "-o", "l.jsonl")
