"""Questions, and what their answers teach."""

import json
from pathlib import Path

import pytest
import spacy

from helpers import CITY, CORPUS, HAIL, LABELS, RECORDS, UNSEEN, WORDS, sense, snapshot, write_jsonl
from reviewing import Reviewer
from spacy_wsd_em import WsdError, ask, evaluate, train

GOLD = {record["text"]: record["spans"][0]["label"] for record in RECORDS}


def questions(cli, *arguments):
    return [json.loads(line) for line in cli("ask", *arguments).splitlines()]


def answered(question):
    return question | {"spans": [question["spans"][0] | {"label": GOLD[question["text"]]}]}


def answers(nlp):
    return sum(label.asked for label in nlp.get_pipe("wsd_em").workbench.log.labels().values())


def test_the_command_python_and_the_page_ask_the_same(cli, model):
    before = snapshot()
    asked = questions(cli, "m", "grad", "-n", 6)
    assert snapshot() == before
    assert asked == ask(spacy.load("m"), "grad", 6) == questions(cli, "m", "-n", 6)[:6]
    for question in asked:
        [span] = question["spans"]
        assert span.keys() == {"start", "end", "lemma"}
        assert question["text"][span["start"] : span["end"]].lower().startswith("grad")
    word = Reviewer("m", "grad").word
    on_page = ["".join(word["lines"][line][1:4]) for line in word["questions"]]
    assert on_page[:6] == [question["text"] for question in asked]
    assert {word["tags"][line] for line in word["questions"][:2]} == {0, 1}  # each sense at once


@pytest.mark.parametrize("rounds", [[5], [1] * 5])
def test_five_answers_name_the_senses(induced, rounds, tmp_path):
    seen = []
    for count in rounds:
        seen += (asked := ask(induced, n=count))
        labels = write_jsonl(tmp_path / "a.jsonl", map(answered, asked))
        train(labels=labels, nlp=induced, retrain=True)
    assert len({question["text"] for question in seen}) == len(seen) == answers(induced) == 20
    assert evaluate(induced, UNSEEN)["accuracy"] > 0.85


def test_single_answers_past_skipped_questions_are_recognised(tmp_path):
    nlp = train(CORPUS, words="grad:2")
    for _ in range(4):
        labels = write_jsonl(tmp_path / "a.jsonl", [answered(ask(nlp, n=3)[-1])])
        train(labels=labels, nlp=nlp, retrain=True)
    assert answers(nlp) >= 3


def test_questions_find_a_sense_that_clustering_missed(tmp_path):
    nlp = train(CORPUS, words="grad:1")
    labels = write_jsonl(tmp_path / "a.jsonl", map(answered, ask(nlp, n=4)))
    train(labels=labels, nlp=nlp, retrain=True)
    assert (sense(nlp, CITY), sense(nlp, HAIL)) == ("naselje", "tuča")


def test_labels_that_were_picked_for_their_sense_are_no_answers(induced, tmp_path):
    hail = [r for r in map(answered, ask(induced, "grad", 30)) if GOLD[r["text"]] == "tuča"]
    train(labels=write_jsonl(tmp_path / "a.jsonl", hail[-4:]), nlp=induced, retrain=True)
    assert (answers(induced), sense(induced, CITY)) == (0, "grad#1")


def test_an_unanswered_question_is_never_a_label(cli, model):
    cli("ask", "m", "grad", "-n", 5, "-o", "q.jsonl")
    before = snapshot()
    assert "no answer" in cli("train", "--from", "m", "--labels", "q.jsonl", "-o", "m", fails=True)
    assert "no answer" in cli("train", "--labels", "q.jsonl", "-o", "new", fails=True)
    assert snapshot() == before
    first, *rest = questions(cli, "m", "grad", "-n", 5)
    write_jsonl("a.jsonl", [answered(first), *rest])
    assert "4 questions left out" in cli("train", "--from", "m", "--labels", "a.jsonl", "-o", "m")
    assert "Wrote 1 labels" in cli("export", "m", "--labels", "-o", "l.jsonl")


@pytest.mark.parametrize(
    "as_tool",
    [
        lambda q, span, x: q | {"accept": [x], "answer": "accept", "_task_hash": 1},
        lambda q, span, x: q | {"label": x, "answer": "accept"},
        lambda q, span, x: q | {"spans": [span | {"label": x}], "answer": "accept"},
        lambda q, span, x: q | {"label": [[span["start"], span["end"], x]], "Comments": []},
        lambda q, span, x: q | {"label": [x], "Comments": []},
    ],
    ids=["Prodigy choice", "Prodigy yes or no", "Prodigy spans", "doccano spans", "doccano class"],
)
def test_the_answers_of_other_tools_read_back(induced, tmp_path, as_tool):
    *asked, last = ask(induced, "grad", 5)
    records = [as_tool(q, q["spans"][0], GOLD[q["text"]]) for q in asked]
    records += [last | {"accept": [], "answer": "ignore"}, last | {"label": []}]
    train(labels=write_jsonl(tmp_path / "a.jsonl", records), nlp=induced, retrain=True)
    assert len(induced.get_pipe("wsd_em").senses.decided) == answers(induced) == 4
    assert (sense(induced, CITY), sense(induced, HAIL)) == ("naselje", "tuča")


def test_the_standing_rests_on_guesses_made_before_the_answers(model):
    def review(lemma, is_contrary):
        reviewer = Reviewer("m", lemma)
        for _ in range(9):
            word = reviewer.word
            line = word["questions"][0]
            chosen = word["senses"][word["tags"][line] ^ is_contrary]["id"]
            reviewer.do("label", chosen, lines=["".join(word["lines"][line][1:4])], asked=True)
        return reviewer.word["standing"]

    agreeing, contrary = review("grad", False), review("rak", True)
    assert (agreeing["answers"], agreeing["recent"], agreeing["settled"]) == (9, [True] * 5, True)
    assert (contrary["recent"], contrary["settled"]) == ([False] * 5, False)
    assert contrary["accuracy"] < 0.75 < 0.88 < agreeing["accuracy"]


def test_what_cannot_be_asked_about_is_explained(cli, model, named_path):
    assert "Did you mean grad" in cli("ask", "m", "grda", fails=True)
    assert "nothing to ask" in cli("ask", named_path, fails=True)
    cli("train", CORPUS, "--words", WORDS, "--set", "examples=0", "-o", "private")
    for command in ("ask", "review"):
        assert "keeps no text" in cli(command, "private", fails=True)
    Path("m.workbench").unlink()
    assert "no workbench" in cli("ask", "m", fails=True)
    with pytest.raises(WsdError, match="at least 1"):
        ask(train(labels=LABELS), n=0)
