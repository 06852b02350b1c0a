"""No overwritten files, no tracebacks, and no code run from a model."""

import io
import os
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly

from helpers import CORPUS, HAIL, LABELS, TEXTS, WSD_EM, remove_progress_bars, sense, snapshot
from spacy_wsd_em import WsdError

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and resource limits")


def rewrite(data, name, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return out.getvalue()


def test_damaged_and_newer_models_are_refused(induced):
    tagger = induced.get_pipe("wsd_em")
    data = tagger.to_bytes()
    flips = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in (500, len(data) // 2)]
    for damaged in (b"", data[: len(data) // 2], *flips):
        with pytest.raises(WsdError, match="damaged or cut short"):
            tagger.from_bytes(damaged)
    with pytest.raises(WsdError, match=r"format 99.*Upgrade"):
        tagger.from_bytes(
            rewrite(data, "model.msgpack", lambda _: srsly.msgpack_dumps({"format": 99}))
        )
    assert sense(induced, HAIL) == "grad#2"


def test_a_pickle_in_a_model_is_not_run(induced, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(pickled := io.BytesIO(), np.array([Touch()]))
    tagger = induced.get_pipe("wsd_em")
    with pytest.raises(WsdError, match="damaged"):
        tagger.from_bytes(rewrite(tagger.to_bytes(), "bias.npy", lambda _: pickled.getvalue()))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "name", ["wsd_em/senses.zip", "config.cfg", "meta.json", "tokenizer", "vocab/strings.json"]
)
def test_a_damaged_folder_gets_one_line(cli, induced_path, name):
    shutil.copytree(induced_path, "model")
    content = Path("model", name).read_bytes()
    Path("model", name).write_bytes(content[: min(60, len(content) // 2)])
    assert "damaged" in cli("senses", "model", fails=True)


def test_output_never_replaces_other_files(cli, named_path):
    shutil.copytree(named_path, "model")
    Path("notes").mkdir()
    shutil.copy(CORPUS, "notes/a.txt")
    Path("link.txt").hardlink_to("notes/a.txt")
    assert "not part of a sense model" in cli("train", CORPUS, "-o", "notes", fails=True)
    assert "is a file" in cli("train", CORPUS, "-o", "link.txt", fails=True)
    assert "Cannot write" in cli("train", CORPUS, "-o", "link.txt/model", fails=True)
    assert "not empty" in cli("annotate", CORPUS, "-o", "notes", fails=True)
    for command, output in (
        ("tag", "notes/a.txt"),
        ("report", "link.txt"),
        ("tag", "model/meta.json"),
    ):
        assert "also an input" in cli(command, "model", "notes", "-o", output, fails=True)
    shutil.copy(LABELS, "model/review.jsonl")
    assert "review.jsonl" in cli("train", CORPUS, "-o", "model", fails=True)
    assert Path("notes/a.txt").read_bytes() == CORPUS.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ["freq", "m", CORPUS, "--by", "file", "--words", "w.csv", "-o", "w.csv"],
        ["sweep", "--labels", LABELS, "--vary", "stop_words=null,w.csv", "-o", "w.csv"],
        ["sweep", "--labels", LABELS, "--vary", "seed=0", "--set", "words=w.csv", "-o", "w.csv"],
        ["sweep", "--labels", LABELS, "--vary", "seed=0", "--config", "my.cfg", "-o", "w.csv"],
        ["sweep", "--labels", LABELS, "--vary", "seed=0", "--pipeline", "m", "-o", "m/meta.json"],
    ],
)
def test_no_option_names_a_file_that_is_then_overwritten(cli, model, arguments):
    Path("w.csv").write_text("word\ngrad\n")
    Path("my.cfg").write_text('[components]\n[components.wsd_em]\nwords = "w.csv"\n')
    before = snapshot()
    assert "also an input" in cli(*arguments, fails=True)
    assert snapshot() == before


def test_redirected_streams_are_inputs_and_outputs_too(named_path, tmp_path):
    (path := tmp_path / "c.txt").write_text(HAIL, "utf-8")
    with path.open() as reading, path.open("a") as appending:
        for last, stream in ((["-o", path], {"stdin": reading}), ([path], {"stdout": appending})):
            done = subprocess.run(
                [*WSD_EM, "tag", named_path, *last], stderr=subprocess.PIPE, **stream
            )
            assert done.returncode == 1 and b"also an input" in done.stderr
    assert path.read_text("utf-8") == HAIL


@pytest.mark.parametrize("name", ["wsd_em/notes.txt", "vocab/mine/a.csv", "ruler/notes.txt"])
def test_a_file_deep_in_a_model_is_not_replaced(cli, name):
    (nlp := spacy.blank("hr")).add_pipe("light_lemmatizer")
    nlp.add_pipe("entity_ruler", "ruler").add_patterns([{"label": "X", "pattern": "x"}])
    nlp.to_disk("base")
    command = "train", CORPUS, "--pipeline", "base", "--words", "grad:2", "-o", "m"
    cli(*command), cli(*command)
    Path("m", name).parent.mkdir(exist_ok=True)
    Path("m", name).write_text("mine")
    before = snapshot()
    assert Path(name).name in cli(*command, fails=True)
    assert snapshot() == before


@posix
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["tag", "m", CORPUS, "-o", "out.jsonl"], "out.jsonl"),
        (["tag", "m", CORPUS, "-o", "out.spacy"], "out.spacy"),
        (["tag", "m", CORPUS], "standard output"),
        (["export", "m", CORPUS, "-o", "out.xlsx"], "out.xlsx"),
        (["report", "m", "-o", "out.html"], "out.html"),
        (["train", CORPUS, "--work-dir", "work", "-o", "n"], "work"),
        (["annotate", CORPUS, "-o", "shards"], "shards"),
    ],
)
def test_a_full_disk_names_the_file(model, arguments, named):
    import resource

    with open("stdout", "w") as stdout:
        done = subprocess.run(
            [*WSD_EM, *arguments],
            stdout=stdout,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
            encoding="utf-8",
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
        )
    assert done.returncode == 1
    assert re.fullmatch(
        rf"wsd-em: .*{named}\S*: (File too large|No space left on device).\n",
        remove_progress_bars(done.stderr),
    )


def test_a_failure_midway_leaves_the_earlier_output(cli, named_path):
    Path("out.jsonl").write_text("earlier")
    Path("bad.jsonl").write_text("{")
    assert "bad.jsonl:1" in cli(
        "tag", named_path, CORPUS, "bad.jsonl", "-o", "out.jsonl", fails=True
    )
    assert Path("out.jsonl").read_text() == "earlier"
    assert sorted(os.listdir()) == ["bad.jsonl", "out.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "missing.txt", "-o", "m"], "missing.txt does not exist"),
        (["train", "-o", "m"], "nothing to learn from"),
        (["train", CORPUS, "--encoding", "croatian", "-o", "m"], "no such encoding"),
        (["train", "--labels", CORPUS, "-o", "m"], "no labels"),
        (["train", CORPUS, "--gpu", "-o", "m"], "--lemmatizer classla"),
        (["train", CORPUS, "--config", LABELS, "-o", "m"], "labels.jsonl"),
        (["tag", "nowhere"], "not a model folder"),
        (["tag", "m", CORPUS, "-o", "a.jsonl.gz"], "does not compress"),
        (["tag", "m", CORPUS, "-o", "a.csv"], "wsd-em export"),
        (["train", CORPUS, "--words", "grad", "--words=rak", "-o", "m"], "--words is given twice"),
        (["sweep", "--vary", "window=2", "--vary", "window=9"], "given twice"),
        (["train", CORPUS, "--encoding", "cp1250", "-o", "m"], "corpus.txt:1: this file is UTF-8"),
    ],
)
def test_user_errors_are_one_line(cli, arguments, message):
    assert message in cli(*arguments, fails=True)
    assert os.listdir() == []


@posix
def test_ctrl_c_ends_quietly_and_cleans_up(tmp_path):
    os.mkfifo(tmp_path / "slow.txt")
    command = [*WSD_EM, "train", "slow.txt", "-o", "model", "--work-dir", "."]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE)
    with (tmp_path / "slow.txt").open("w"):  # returns once training has opened it
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert os.listdir(tmp_path) == ["slow.txt"]


@posix
def test_a_closed_pipe_ends_quietly(named_path, tmp_path):
    (tmp_path / "a.txt").write_text("\n\n".join(TEXTS * 20), "utf-8")
    process = subprocess.Popen(
        [*WSD_EM, "tag", named_path, tmp_path / "a.txt"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)
