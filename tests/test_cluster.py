"""A real Dask cluster of worker processes on loopback."""

import os
import signal
import sqlite3
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from helpers import CORPUS, LABELS, TEXTS, WORDS, model_of
from spacy_wsd_em import ask, compare, train
from spacy_wsd_em.corpus import reading
from spacy_wsd_em.training import encoding
from test_comparing import corpus

distributed = pytest.importorskip("distributed")


@pytest.fixture
def client():
    """A new cluster for each test, since a killed worker does not always come back."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


class KillsOnce(distributed.WorkerPlugin):
    """Kills the first worker that starts a job of this function. The file says that one has."""

    def __init__(self, function, file):
        self.function, self.file = function, file

    def setup(self, worker):
        self.worker = worker

    def transition(self, key, start, finish, **_):
        if finish == "executing" and self.function in repr(
            self.worker.state.tasks[key].run_spec.args
        ):
            with suppress(FileExistsError):
                self.file.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)


@contextmanager
def losing_a_worker(client, function, folder):
    """Gives the options that run on the cluster."""
    client.register_plugin(KillsOnce(function, killed := folder / f"killed-in{function}"))
    yield {"scheduler": client.scheduler.address, "work_dir": folder}
    assert killed.exists()


def stored(workbench):
    tables = "documents sentences types occurrences classifiers cached_vectors".split()
    with closing(sqlite3.connect(workbench)) as db:
        return {table: sorted(db.execute(f"SELECT * FROM {table}")) for table in tables}


@pytest.mark.parametrize("step", ["_spool", "_draw", "_build", "_fit_job"])
def test_the_same_model_and_workbench_with_a_worker_killed(
    client, encoder, step, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading, "LIGHT_JOB", 3000)
    monkeypatch.setattr(encoding, "PART", 50)
    options = {"words": WORDS, "encoder": encoder}
    with losing_a_worker(client, step, tmp_path) as cluster:
        remote = train(TEXTS, workbench=tmp_path / "remote", **options, **cluster)
    local = train(TEXTS, workbench=tmp_path / "local", processes=1, **options)
    assert [x["text"] for x in ask(remote)] == [x["text"] for x in ask(local)]
    model_of(remote).pairing = model_of(local).pairing  # each workbench file has a random lineage
    assert remote.get_pipe("wsd_em").to_bytes() == local.get_pipe("wsd_em").to_bytes()
    assert stored(tmp_path / "remote") == stored(tmp_path / "local")


@pytest.mark.parametrize("step", ["_find", "_measure", "_contrast"])
def test_the_same_comparison_with_a_worker_killed(client, encoder, step, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "LIGHT_JOB", 10_000)
    nlp, path = train(labels=LABELS, teacher=encoder), corpus({"a": 0.1, "b": 0.7})
    with losing_a_worker(client, step, tmp_path) as cluster:
        remote = compare(nlp, path, "g", **cluster)
    assert remote == compare(nlp, path, "g", processes=1) and remote[0]["q"] < 0.01


def test_annotating(client, cli, monkeypatch):
    monkeypatch.setattr(reading, "LIGHT_JOB", 5000)
    cli("annotate", CORPUS, "-o", "remote", "--scheduler", client.scheduler.address)
    cli("annotate", CORPUS, "-o", "local", "--processes", 1)
    remote, local = (train(Path(name), words=WORDS, processes=1) for name in ("remote", "local"))
    assert remote.get_pipe("wsd_em").to_bytes() == local.get_pipe("wsd_em").to_bytes()
