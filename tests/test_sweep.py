"""Nothing that a sweep scores is in what it learns."""

import json
import random

import pytest

from helpers import CORPUS, RECORDS, labelled, write_jsonl
from spacy_wsd_em.context.tokens import word_keys
from spacy_wsd_em.pipeline import sweep


def accuracy(cli, *arguments):
    [row] = json.loads(cli("sweep", *arguments, "--vary", "seed=0", "--json"))
    return row["accuracy"]


def nonsense(size):
    """Lines whose senses nothing predicts, each with words of its own."""
    rng = random.Random(0)
    words = ("".join(rng.choices("bcdfgklmnprstvz", k=8)) for _ in range(10**6))
    texts = (f"Grad {next(words)} {next(words)} {next(words)}." for _ in range(size))
    return [labelled(text, "Grad", rng.choice("ab")) for text in texts]


def test_a_repeated_sentence_is_in_one_fold(cli):
    records = [r | {"text": r["text"][:-1] + end} for r in nonsense(100) for end in (".", " !", "")]
    assert accuracy(cli, "--labels", write_jsonl("l.jsonl", records)) < 0.65


@pytest.mark.parametrize("in_one_document", [False, True])
def test_no_held_out_word_reaches_a_model(cli, monkeypatch, in_one_document):
    records = nonsense(20)
    write_jsonl("corpus.jsonl", [{"text": record["text"]} for record in records])
    if in_one_document:
        size = len(records[0]["text"]) + 1
        spans = [
            r["spans"][0] | {"start": n * size, "end": n * size + 4} for n, r in enumerate(records)
        ]
        records = [{"text": " ".join(record["text"] for record in records), "spans": spans}]
    evaluate_docs, scored = sweep.evaluate_docs, []

    def checked(tagger, docs):
        spans = [span for doc in docs for span in doc.spans["senses"]]
        held_out = word_keys(span.doc[span.end].lemma_ for span in spans)
        assert not set(held_out) & set(tagger.senses.lexicon.vectors.keys)
        assert tagger.senses.word("grad").contexts == 20 - len(spans) + 33
        scored.extend(held_out)
        return evaluate_docs(tagger, docs)

    monkeypatch.setattr(sweep, "evaluate_docs", checked)
    accuracy(cli, CORPUS, "corpus.jsonl", "--labels", write_jsonl("l.jsonl", records))
    assert len(set(scored)) == len(scored) == 20


def test_gold_lines_that_are_also_labels_are_not_scored(cli):
    labels, gold = write_jsonl("l.jsonl", nonsense(100)), write_jsonl("g.jsonl", nonsense(160))
    assert accuracy(cli, "--labels", labels, "--gold", gold) < 0.65
    assert "100 gold lines are among the labels" in cli.messages


def test_too_few_sentences_for_the_folds(cli):
    labels = write_jsonl("l.jsonl", RECORDS[:2] * 5)
    assert "2 labelled sentences" in cli(
        "sweep", "--labels", labels, "--vary", "seed=0", fails=True
    )
