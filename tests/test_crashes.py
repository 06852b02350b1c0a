"""Real processes that race, are killed, or run out of room."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

from helpers import CITY, CORPUS, HAIL, ROOT, WSD_EM, labelled, run, sense, snapshot, write_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and limits")

# Runs a command again and again, each time in a copy of the folder `start`. The nth run is killed
# just before its nth step that changes a file. Forking spares each run the imports.
KILLER = """
import json, os, shutil, signal, sqlite3, sys, tempfile
from spacy_wsd_em import api, cli
from spacy_wsd_em.pipeline import folders, light_lemmatizer
from spacy_wsd_em.report import terminal

light_lemmatizer._readings("hr")
for step in range(1, 1000):
    shutil.copytree("start", f"{step}")
    if not (child := os.fork()):
        os.chdir(f"{step}")
        os.mkdir("tmp")
        tempfile.tempdir, left, connect = os.path.abspath("tmp"), step, sqlite3.connect

        def count():
            global left
            if not (left := left - 1):
                os.kill(os.getpid(), signal.SIGKILL)

        def watched(*arguments, **options):
            db = connect(*arguments, **options)
            db.execute("PRAGMA cache_spill = 1")  # so that a kill finds the file half written
            db.set_trace_callback(lambda sql: sql.startswith(("COMMIT", "VACUUM")) and count())
            return db

        def audit(event, arguments):
            is_final = event == "os.rename" and "draft" not in str(arguments[1])
            if is_final or event in ("shutil.rmtree", "ctypes.dlopen"):
                count()

        sqlite3.connect = watched
        sys.addaudithook(audit)
        os._exit(cli.main(json.loads(sys.argv[1])))
    if (status := os.waitpid(child, 0)[1]) != signal.SIGKILL:
        sys.exit(status)
"""
RETRAIN = ["train", "--from", "m", "--labels", "../second.jsonl"]


@pytest.fixture
def reviewed(cli, model):
    """A model in which the hail is labelled as the city, and labels that do the reverse."""
    write_jsonl("second.jsonl", [labelled(CITY, "grada", "grad#2", "grad")])
    first = write_jsonl("first.jsonl", [labelled(HAIL, "gradom", "grad#1", "grad")])
    cli("train", "--from", "m", "--labels", first, "-o", "m")
    first.unlink()


def killed_at_every_step(command, monkeypatch, *start):
    """Yield once in each folder that a kill left."""
    os.mkdir("start")
    for name in start:
        shutil.move(name, "start")
    run(
        sys.executable, "-c", KILLER, json.dumps(command), env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    folders = [path.resolve() for path in Path().glob("[0-9]*")]
    assert len(folders) > 5
    for folder in folders:
        monkeypatch.chdir(folder)
        monkeypatch.setattr("tempfile.tempdir", str(folder / "tmp"))
        yield


def leftovers():
    return [
        str(path) for path in Path().rglob("*") if path.name[0] == "." or "journal" in path.name
    ] + os.listdir("tmp")


def test_a_kill_in_a_retrain_loses_no_decision(cli, reviewed, monkeypatch):
    outcomes = set()
    for _ in killed_at_every_step([*RETRAIN, "-o", "m"], monkeypatch, "m", "m.workbench"):
        had_it = sense(nlp := spacy.load("m"), CITY) == "grad#2"
        assert sense(nlp, HAIL) == "grad#1"
        cli("train", "--from", "m", "-o", "m")
        has_it = sense(nlp := spacy.load("m"), CITY) == "grad#2"
        assert sense(nlp, HAIL) == "grad#1" and leftovers() == []
        outcomes.add((had_it, has_it))
    # Before the commit; between it and the model; and after both
    assert outcomes == {(False, False), (False, True), (True, True)}


def test_a_kill_in_fresh_training_leaves_a_pair_and_the_old_work(cli, reviewed, monkeypatch):
    outcomes, command = set(), ["train", str(CORPUS), "--words", "grad:2", "-o", "m"]
    for _ in killed_at_every_step(command, monkeypatch, "m", "m.workbench"):
        outcomes.add(found := sense(spacy.load("m"), HAIL))
        cli(*RETRAIN, "-o", "m")
        assert sense(spacy.load("m"), HAIL) == found and leftovers() == []
        if found == "grad#2":
            assert "Wrote 1 labels" in cli("export", "m.replaced-1", "--labels", "-o", "l.jsonl")
    assert outcomes == {"grad#1", "grad#2"}


def test_a_kill_while_format_1_is_upgraded_loses_no_line(cli, monkeypatch):
    shutil.copytree(ROOT / "tests/format_1/model", "m")
    for _ in killed_at_every_step(["rename", "m", "grad#1", "naselje"], monkeypatch, "m"):
        assert sense(spacy.load("m"), HAIL) == "tuča"
        cli("train", "--from", "m", "-o", "m")
        assert "[grad]" in cli("senses", "m", "grad") and leftovers() == []


def test_a_killed_erase_can_be_repeated(cli, model, monkeypatch):
    write_jsonl("a.jsonl", [{"id": "karton", "text": "Zvonimira Tajnović vidi grad."}])
    cli("train", "a.jsonl", "--from", "m", "-o", "m")
    for _ in killed_at_every_step(["erase", "m", "karton"], monkeypatch, "m", "m.workbench"):
        cli("erase", "m", "karton")
        assert b"ajnovi" not in b"".join(snapshot().values()) and leftovers() == []


def test_a_backup_after_a_kill_is_whole(cli, reviewed, monkeypatch):
    had_journal = set()
    for _ in killed_at_every_step([*RETRAIN, "-o", "m"], monkeypatch, "m", "m.workbench"):
        had_journal.add(Path("m.workbench-journal").exists())
        cli("backup", "m", "-o", "backup/copy")
        assert os.listdir("backup") == ["copy"]
        cli("train", "--from", "backup/copy", "-o", "restored")
        assert sense(spacy.load("restored"), HAIL) == "grad#1"
    assert had_journal == {True, False}


@pytest.mark.parametrize("limit", [1000, 60_000, 200_000])
@pytest.mark.parametrize("fresh", [False, True])
def test_a_full_disk_leaves_a_model_and_its_decisions(cli, reviewed, limit, fresh):
    # Writing past the limit on a file's size fails as it does on a full disk.
    command = [str(CORPUS)] if fresh else ["--from", "m", "--labels", "second.jsonl"]
    code = f"""import resource, signal, sys
from spacy_wsd_em.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
sys.exit(main(["train", *{command!r}, "-o", "m", "--work-dir", "."]))"""
    before = snapshot("m")
    done = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert snapshot("m") == before
    cli("train", "--from", "m", "-o", "m")
    assert sense(spacy.load("m"), HAIL) == "grad#1"
    assert sorted(os.listdir()) == ["m", "m.workbench", "second.jsonl"]


def test_writers_at_once_all_succeed(model):
    texts = {"grad": "Pada grad.", "rak": "Hoda rak.", "virus": "Novi virus."}
    commands = [["rename", "m", "stanica#1", "postaja"]]
    for word, text in texts.items():
        labels = write_jsonl(f"{word}.jsonl", [labelled(text, word, f"moj {word}")])
        commands.append(["train", "--from", "m", "--labels", labels, "-o", "m"])
    writers = [
        subprocess.Popen([*WSD_EM, *command], stdout=subprocess.DEVNULL) for command in commands
    ]
    assert [writer.wait() for writer in writers] == [0] * 4
    nlp = spacy.load("m")
    assert [sense(nlp, text) for text in texts.values()] == [f"moj {word}" for word in texts]
    assert "postaja" in nlp.get_pipe("wsd_em").labels


def test_a_writer_waits_for_another_and_not_for_a_dead_one(model):
    os.mkfifo("slow.txt")
    first = subprocess.Popen(
        [*WSD_EM, "train", "slow.txt", "--from", "m", "-o", "m", "--work-dir", "."]
    )
    with open("slow.txt", "w"):  # returns once the first has the lock
        second = subprocess.Popen(
            [*WSD_EM, "rename", "m", "grad#2", "tuča"], stderr=subprocess.PIPE
        )
        assert b"Waiting for another run" in second.stderr.readline()
        first.send_signal(signal.SIGKILL)
        assert (first.wait(), second.wait()) == (-signal.SIGKILL, 0)
    assert sense(spacy.load("m"), HAIL) == "tuča"
