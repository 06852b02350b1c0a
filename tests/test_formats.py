"""What a release saved opens in every later one.

Never regenerate the folders `format_1` and `format_5`: they stand for people's files.
"""

import json
import os
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path

import pytest
import spacy
import srsly

from helpers import (
    CITY,
    CORPUS,
    HAIL,
    LABELS,
    ROOT,
    flip_bit,
    labelled,
    model_of,
    sense,
    snapshot,
    write_jsonl,
)
from reviewing import Reviewer, decisions
from spacy_wsd_em import evaluate, train
from spacy_wsd_em.model import schema
from spacy_wsd_em.settings import Settings
from spacy_wsd_em.workbench.store import Workbench

ODD = labelled("Pao je Stari grad Dubovac pod opsadom.", "grad", "utvrda", "grad")


def assert_same_senses(folder, version):
    nlp = spacy.load(folder)
    for text, expected in json.loads((ROOT / f"tests/{version}/senses.json").read_bytes()).items():
        found = [[token._.sense, token._.sense_prob] for token in nlp(text) if token._.sense]
        assert found == [[name, pytest.approx(prob, abs=1e-4)] for name, prob in expected]
    assert model_of(nlp).word("rak").retired == ["rak#3"] * (version == "format_1")


def lines(cli, folder):
    cli("export", folder, "--concordance", "-o", "lines.json")
    rows = json.loads(Path("lines.json").read_bytes())
    os.remove("lines.json")
    return sorted((r["left"], r["target"], r["right"], r["document"]) for r in rows)


@pytest.fixture
def old(cli):
    """A model of format 1 as `m`. Gives its lines."""
    shutil.copytree(ROOT / "tests/format_1/model", "m")
    return lines(cli, "m")


def test_format_1_gives_the_same_senses_and_reading_it_writes_nothing(cli, old):
    before = snapshot()
    assert_same_senses("m", "format_1")
    assert len(old) == 18 and "[grad]" in cli("senses", "m", "grad")
    assert snapshot() == before


@pytest.mark.parametrize("road", ["rename", "from", "fork", "to_disk", "component"])
def test_whatever_overwrites_format_1_saves_its_lines_first(cli, old, road):
    nlp, folder = spacy.load("m"), "fork" if road == "fork" else "m"
    if road == "rename":
        cli("rename", "m", "tuča", "tuča")
    elif road == "to_disk":
        nlp.to_disk("m")
    elif road == "component":
        nlp.get_pipe("wsd_em").to_disk("m/wsd_em")
    else:
        cli("train", "--from", "m", "-o", folder)
    assert_same_senses(folder, "format_1")
    assert lines(cli, folder) == old
    assert old[-1][0].encode() not in b"".join(snapshot(folder).values())
    cli("train", "--from", folder, "--labels", write_jsonl("l.jsonl", [ODD]), "-o", folder)
    nlp = spacy.load(folder)
    assert [sense(nlp, text) for text in (CITY, HAIL, ODD["text"])] == ["grad#1", "tuča", "utvrda"]


def test_fresh_training_over_format_1_moves_it_aside(cli, old):
    cli("train", CORPUS, "--words", "grad:2", "-o", "m")
    assert "m.replaced-1.workbench" in cli.messages
    assert lines(cli, "m.replaced-1") == old


def test_format_1_keeps_its_labels(cli):
    shutil.copytree(ROOT / "tests/format_1/labelled", "m")
    assert evaluate(spacy.load("m"), LABELS)["trained_on"] == 6
    nlp = train(labels=write_jsonl("l.jsonl", [ODD]), nlp=spacy.load("m"), retrain=True)
    nlp.to_disk("m")
    cli("train", "--from", "m", "-o", "m")
    assert "Wrote 8 labels" in cli("export", "m", "--labels", "-o", "l.jsonl")
    nlp = spacy.load("m")
    assert (sense(nlp, HAIL), sense(nlp, ODD["text"])) == ("naselje", "utvrda")  # as labelled
    assert b"words.txt" not in b"".join(snapshot("m").values())


@pytest.fixture
def released(cli):
    """A reviewed model of release 0.2.0 as `model`, with its workbench of version 4."""
    shutil.copytree(ROOT / "tests/format_5/reviewed", ".", dirs_exist_ok=True)


def test_reading_workbench_version_4_writes_nothing(cli, released):
    before = snapshot()
    assert_same_senses("model", "format_5/reviewed")
    assert "tuča" in cli("ask", "model", "grad")
    cli("report", "model", "-o", "page.html")
    os.remove("page.html")
    assert snapshot() == before


def test_workbench_version_4_migrates_with_its_history(cli, released):
    expected = decisions("model", "grad")
    grad = Reviewer("model", "grad")
    assert Workbench.open(Path("model.workbench")).version == 5
    assert_same_senses("model", "format_5/reviewed")
    assert decisions("model", "grad") == expected
    assert (grad.word["standing"]["answers"], len(grad.word["stars"])) == (1, 1)
    *done, undone = grad.word["history"]
    grad.turn(undone["key"], 2)
    assert len(grad.word["senses"]) == 1
    for step in [undone | {"turn": 2}, *reversed(done)]:
        grad.turn(step["key"], step["turn"] + 1)
    assert decisions("model", "grad") == ([(x, x, "") for x in ("grad#1", "grad#2")], {}, set())
    cli("backup", "model", "-o", "backup")  # which verifies the checksums


def test_a_model_that_python_retrained_ahead_of_its_workbench(cli, released):
    shutil.copytree("retrained", "model", dirs_exist_ok=True)
    cli("train", "--from", "model", "-o", "model")
    assert len(model_of(spacy.load("model")).decided) == 3
    assert "1 more are known only by a hash" in cli("export", "model", "--labels", "-o", "l.jsonl")
    steps = [record["step"] for record in srsly.read_jsonl("l.jsonl") if "step" in record]
    assert [step["value"] for step in steps if step["action"] == "reject"] == ["name"]


def test_a_typed_definition_that_became_a_line_is_removed(cli, released):
    def count_lines():
        return len(Workbench.open(Path("model.workbench")).occurrences("rak"))

    assert count_lines() == 31
    cli("train", "--from", "model", "-o", "model")
    assert count_lines() == 30
    assert model_of(spacy.load("model")).word("rak").sense("rak#1").gloss == "morska životinja"


def test_damage_to_workbench_version_4_is_found_by_its_model(cli, released):
    flip_bit("model.workbench", Workbench.open(Path("model.workbench")).classifier("grad").bias)
    before = snapshot()
    assert "damaged" in cli("rename", "model", "rak#1", "x", fails=True)
    assert "damaged" in cli("train", "--from", "model.workbench", "-o", "model", fails=True)
    assert snapshot() == before


def test_format_5_and_its_wordnet(cli):
    shutil.copytree(ROOT / "tests/format_5", ".", dirs_exist_ok=True)
    assert_same_senses("model", "format_5")
    cli("train", "--from", "model.workbench", "-o", "restored")
    assert_same_senses("restored", "format_5")
    grad = Reviewer("model", "grad")
    grad.do("label", "hr-townsfolk", lines=["radonačelnik"])
    assert list(grad.tags.values()).count("grad#1") >= 14
    assert "suggestion: oluja" in cli("senses", "model", "grad")


def test_the_present_format_saves_its_schema_and_every_setting(named_path):
    with zipfile.ZipFile(named_path / "wsd_em/senses.zip") as archive:
        record = srsly.msgpack_loads(archive.read("model.msgpack"))
        arrays = {name.removesuffix(".npy") for name in archive.namelist()} - {"model.msgpack"}
    assert list(record) == list(schema.ModelRecord.__annotations__)
    assert arrays == {*schema.ARRAYS, *schema.VECTOR_ARRAYS}
    assert record["settings"].keys() == asdict(Settings()).keys()
    assert record["view_weights"].keys() == {
        "prior",
        *"window near local endings vectors neighbours".split(),
    }
