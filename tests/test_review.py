"""Steps, their undoing, and the server. `test_page.py` has the browser's side."""

import json
import shutil
import signal
import time
from pathlib import Path

import pytest
import spacy

from helpers import (
    CITY,
    CORPUS,
    HAIL,
    TEXTS,
    labelled,
    model_of,
    sense,
    senses,
    snapshot,
    write_jsonl,
)
from reviewing import Reviewer, Served, decisions
from spacy_wsd_em import WsdError, train

WALLS, NUTS = "dižu se zidine", "veličine oraha"


@pytest.fixture
def grad(model):
    return Reviewer("m", "grad")


@pytest.fixture
def served(model):
    yield (server := Served("m"))
    server.stop()


def test_every_decision_is_undone_and_redone_after_a_restart(grad):
    states, keys = [decisions("m", "grad")], []
    for step in (
        ("label", "grad#1", "", [NUTS]),
        ("add", "utvrda", "utvrda", [WALLS]),
        ("star", "", "", [WALLS]),
        ("rename", "grad#2", "tuča"),
        ("define", "grad#2", "zrna leda"),
        ("reject", "", "junk", ["Zagreb je"]),
        ("split", "grad#1"),
        ("merge", "utvrda", "grad#2"),
        ("clear", "", "", [NUTS]),
    ):
        keys.append(grad.do(*step))
        states.append(decisions("m", "grad"))
        assert states[-1] != states[-2]
    tags, grad = grad.tags, Reviewer("m", "grad")
    for key, state in reversed(list(zip(keys, states, strict=False))):
        grad.turn(key, 1)
        assert decisions("m", "grad") == state
    grad.desk.update_model()
    assert (sense(nlp := spacy.load("m"), CITY), sense(nlp, HAIL)) == ("grad#1", "grad#2")
    assert len(model_of(nlp).decided) == 0
    grad = Reviewer("m", "grad")
    for key, state in zip(keys, states[1:], strict=True):
        grad.turn(key, 2)
        assert decisions("m", "grad") == state
    assert grad.tags == tags
    assert [(step["key"], step["turn"]) for step in grad.word["history"]] == [(k, 2) for k in keys]


def test_a_step_that_comes_twice_counts_once(grad):
    key = grad.do("split", "grad#1")
    before = snapshot()
    grad.do("split", "grad#1", key=key)
    assert snapshot() == before


def test_an_undo_that_would_lose_later_work_is_refused(grad):
    added = grad.do("add", "utvrda", "utvrda")
    grad.do("label", "utvrda", lines=[WALLS])
    before = decisions("m", "grad")
    with pytest.raises(WsdError, match="Later changes"):
        grad.turn(added, 1)
    assert decisions("m", "grad") == before


def test_a_new_sense_with_no_line_takes_none(grad):
    grad.do("add", "utvrda", "utvrda")
    assert "utvrda" not in grad.tags.values()


def test_a_command_can_be_undone_on_the_page(cli, grad):
    before = decisions("m", "grad")
    cli("merge", "m", "grad#1", "grad#2")
    write_jsonl("l.jsonl", [labelled("Pao je Stari grad Dubovac.", "grad", "utvrda")])
    cli("train", "--from", "m", "--labels", "l.jsonl", "-o", "m")
    cli("train", CORPUS, "--from", "m", "-o", "m")
    for step in reversed(grad.word["history"]):
        grad.turn(step["key"], 1)
    assert decisions("m", "grad") == before


def test_a_sense_takes_a_name_that_another_had(cli, grad):
    grad.do("add", "led", "led", [WALLS])
    grad.do("rename", "led", "utvrda")
    grad.do("rename", "grad#2", "led")
    grad.do("label", "led", lines=["Zagreb je"])  # a step names ids
    write_jsonl("l.jsonl", [labelled(HAIL, "gradom", "led")])  # and a person names
    cli("train", "--from", "m", "--labels", "l.jsonl", "-o", "m")
    assert sorted(decisions("m", "grad")[1].values()) == ["led", "utvrda", "utvrda"]
    cli("merge", "m", "grad#1", "utvrda")
    cli("rename", "m", "grad#1", "utvrda")
    cli("rename", "m", "led", "tuča")
    assert sorted(decisions("m", "grad")[1].values()) == ["tuča", "utvrda", "utvrda"]


def test_a_rejected_line_leaves_its_like_untagged(cli):
    times = "jučer danas lani ljetos zimus noćas".split()
    names = [f"Pjevač Ivan Grad snimio je novi album s bendom {time}." for time in times]
    Path("more.txt").write_text("\n".join([*names[:4], *TEXTS]), "utf-8")
    cli("train", "more.txt", "--words", "grad:2", "-o", "m")
    grad = Reviewer("m", "grad")
    key = grad.do("reject", value="name", lines=[names[0]])
    assert {text for text, name in grad.tags.items() if name is None} == set(names[:4])
    grad.desk.update_model()
    nlp = spacy.load("m")
    assert [senses(doc) for doc in nlp.pipe([names[0], names[5], CITY, HAIL])] == [
        [],
        [],
        ["grad#1"],
        ["grad#2"],
    ]
    assert sum(row["share"] for row in json.loads(cli("senses", "m", "--json"))) == pytest.approx(1)
    assert "no sense for 4 of" in cli("senses", "m")
    assert "rejected" in cli("explain", "m", names[5], fails=True)
    assert "Pjevač" not in cli("senses", "m", "grad", "--lines", 50)

    cli("export", "m", "--labels", "-o", "decided.jsonl")
    grad.turn(key, 1)
    assert None not in grad.tags.values()
    cli("train", "--from", "m", "--labels", "decided.jsonl", "-o", "m")
    Path("m.workbench").unlink()
    cli("train", "more.txt", "--from", "m", "-o", "m")
    assert senses(spacy.load("m")(names[0])) == []


def test_a_starred_line_outlives_new_text(cli):
    cli("train", CORPUS, "--words", "grad:2", "--set", "max_contexts=12", "-o", "m")
    grad = Reviewer("m", "grad")
    grad.do("star", lines=(texts := list(grad.tags)))
    Path("more.txt").write_text("\n".join(f"Grad {'ab' * n} raste." for n in range(60)), "utf-8")
    cli("train", "more.txt", "--from", "m", "-o", "m")
    assert set(texts) < set(grad.tags)


def test_only_its_own_page_may_use_the_server(served):
    origin = json.loads(served.request("/word", lemma="grad")[1])["revision"]
    step = {"key": "k", "word": "grad", "action": "rename", "sense": "grad#2", "value": "tuča"}
    step, before = step | {"origin": origin}, decisions("m", "grad")
    for how in (
        {"token": ""},
        {"token": "č"},
        {"headers": {"Host": f"example.test:{served.port}"}},
        {"headers": {"Origin": "http://example.test"}},
        {"headers": {"Origin": "null"}},
    ):
        for path, body in (("/", None), ("/word", None), ("/step", step)):
            status, text = served.request(path, body, lemma="grad", **how)
            assert (status, "grad" in text) == (403, False)
    assert served.address.startswith("http://127.0.0.1:")
    for wrong in ({"action": "erase"}, {"value": "x" * 3000}, {"sense": "nope"}, {"word": "nope"}):
        assert served.request("/step", step | wrong)[0] == 409
    assert served.request("/step", step | {"origin": "another/1/model"})[0] == 503
    assert decisions("m", "grad") == before
    own = {"Origin": f"http://127.0.0.1:{served.port}"}
    assert served.request("/step", step, own)[0] == 200


def test_the_model_follows_and_a_kill_loses_nothing(cli, served):
    def rename(sense, name):
        origin = json.loads(served.request("/word", lemma="grad")[1])["revision"]
        step = {"key": name, "word": "grad", "action": "rename", "sense": sense, "value": name}
        assert served.request("/step", step | {"origin": origin})[0] == 200

    rename("grad#2", "tuča")
    for _ in range(600):
        if "tuča" in json.loads(Path("m/meta.json").read_bytes())["labels"]["wsd_em"]:
            break
        time.sleep(0.1)
    assert sense(spacy.load("m"), HAIL) == "tuča"
    cli("rename", "m", "rak#1", "bolest")  # a command and the server take turns
    rename("grad#1", "naselje")
    served.stop(signal.SIGKILL)
    assert sense(spacy.load("m"), HAIL) == "tuča"
    assert Served("m").stop() == 0
    assert {"naselje", "tuča", "bolest"} < set(spacy.load("m").get_pipe("wsd_em").labels)


def test_a_replaced_model_takes_no_steps(cli, grad, served):
    assert "Name a free one" in cli("review", "m", "--port", served.port, fails=True)
    cli("train", CORPUS, "--words", "grad:2", "-o", "other")
    shutil.move("other.workbench", "m.workbench")
    with pytest.raises(WsdError, match="replaced since"):
        grad.do("rename", "grad#2", "tuča")


def test_an_undo_that_python_made_in_memory_reaches_the_workbench(cli, grad):
    before, key = decisions("m", "grad"), grad.do("add", "utvrda", "utvrda", [WALLS])
    grad.desk.update_model()
    undo = {"step": {"key": key, "word": "grad", "turn": 1}, "lineage": grad.origin}
    nlp = spacy.load("m")
    train(labels=write_jsonl("r.jsonl", [undo]), nlp=nlp, retrain=True).to_disk("m")
    cli("train", "--from", "m", "-o", "m")
    assert decisions("m", "grad") == before


def test_steps_keep_no_word_of_an_erased_text(cli):
    lines = [f"Grad Zumbulovac ima {name} ulicu." for name in ("dugu", "usku", "novu", "staru")]
    Path("secret.txt").write_text("\n".join(lines), "utf-8")
    cli("train", CORPUS, "secret.txt", "--words", "grad:2", "-o", "m")
    assert "Zumbul" in cli("senses", "m", "grad").partition("collocations")[2]
    cli("split", "m", "grad#1")
    cli("erase", "m", "secret.txt")
    assert b"umbul" not in Path("m.workbench").read_bytes()


def test_one_answer_in_a_new_sense_does_not_take_the_word(cli):
    cli("train", CORPUS, "--words", "grad:1", "-o", "m")
    word = (grad := Reviewer("m", "grad")).word
    grad.do("add", "x", "x", ["".join(word["lines"][word["questions"][0]][1:4])], asked=True)
    assert list(grad.tags.values()).count("x") < len(grad.tags) / 2


def test_another_word_is_rejected_only_in_its_own_form(grad):
    lines = ["grmljavinom i gradom"]
    grad.do("reject", value="other word", lines=lines, asked=True)
    assert all("gradom" in text for text, name in grad.tags.items() if name is None)
    assert grad.word["standing"]["answers"] == 1


def test_an_older_file_does_not_bring_back_an_undone_step(cli, grad):
    step = {"key": "k", "word": "grad", "action": "rename", "sense": "grad#2", "value": "tuča"}
    for turn, name, said in ((1, "grad#2", "taken"), (0, "grad#2", "passed"), (2, "tuča", "taken")):
        write_jsonl("r.jsonl", [{"step": step | {"turn": turn}, "lineage": grad.origin}])
        summary = cli("train", "--from", "m", "--labels", "r.jsonl", "-o", "m")
        assert f"1 steps of the review {said}" in summary
        assert sense(spacy.load("m"), HAIL) == name


def test_freq_finds_the_shares_of_the_page_in_the_same_text(cli, grad):
    for action in ("label", "label", "add"):
        word = grad.word
        line = word["questions"][0]
        name = "x" if action == "add" else word["senses"][word["tags"][line]]["id"]
        grad.do(action, name, name, ["".join(word["lines"][line][1:4])], asked=True)
    grad.desk.update_model()
    rows = json.loads(cli("freq", "m", CORPUS, "--by", "file", "--words", "grad", "--json"))
    shares = [sense["count"] / 33 for sense in grad.word["senses"]]
    assert [row["share"] for row in rows] == pytest.approx(shares, abs=0.02)


def test_one_junk_line_does_not_take_its_topic(grad):
    word = grad.word
    grad.do("reject", value="junk", lines=["".join(word["lines"][word["questions"][0]][1:4])])
    assert 1 <= grad.word["rejected"] <= 6
