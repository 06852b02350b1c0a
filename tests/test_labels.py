"""A label is used as it was meant, or it is named with the reason."""

import json
from pathlib import Path

import pytest
import spacy

from helpers import CITY, CORPUS, HAIL, LABELS, RECORDS, labelled, model_of, sense, write_jsonl
from spacy_wsd_em import WsdError, evaluate, train
from spacy_wsd_em.corpus.reading import read_items
from spacy_wsd_em.corpus.records import ReadOptions

SPAN = {"start": 8, "end": 14}  # of "gradom" in HAIL
OPTIONS = [{"id": "tuča", "text": "led"}, {"id": "naselje", "text": "mjesto"}]


def read(tmp_path, record):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": HAIL} | record])
    [item] = read_items([path], options := ReadOptions(labels=True))
    labels = [(item.text[label.start : label.end], label.sense) for label in item.labels]
    return labels, item.meta, options.notes.lines()


@pytest.mark.parametrize(
    "record",
    [
        {"spans": [SPAN | {"label": "TARGET"}], "options": OPTIONS, "accept": ["tuča"]},
        {"spans": [SPAN], "options": OPTIONS, "accept": ["tuča"], "answer": "accept"},
        {"spans": [SPAN], "label": "tuča", "answer": "accept"},
        {"label": [[8, 14, "tuča"]], "Comments": []},
        {"labels": [[8, 14, "tuča"]]},
        {"entities": [{"id": 1, "label": "tuča", "start_offset": 8, "end_offset": 14}]},
    ],
)
def test_prodigys_and_doccanos_shapes(tmp_path, record):
    labels, meta, notes = read(tmp_path, record)
    assert (labels, notes) == ([("gradom", "tuča")], [])
    assert meta.keys() <= {"file", "label"}


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"spans": [SPAN | {"label": "TARGET"}], "options": OPTIONS}, "not exactly one option"),
        ({"spans": [SPAN], "options": OPTIONS, "accept": ["a", "b"]}, "not exactly one option"),
        ({"options": OPTIONS, "accept": ["tuča"]}, "needs exactly one span"),
        ({"options": OPTIONS, "accept": []}, "not exactly one option"),
        ({"label": ["tuča"]}, "no span shows their word"),
        ({"spans": [{"start": 12, "end": 17, "label": "x"}]}, "between two words"),
    ],
)
def test_an_unusable_label_names_its_line(tmp_path, record, reason):
    labels, _, [note] = read(tmp_path, record)
    assert labels == [] and reason in note and note.endswith("(a.jsonl:1)")


def test_one_unit_is_chosen_for_all_of_a_texts_offsets(tmp_path):
    text = "🙂🙂🙂🙂🙂 grad nije lijep.\r\nGrad pada.\r\n" * 300
    as_in_a_browser = text.replace("\r", "").replace("🙂", "xx")
    starts = [
        i for i in range(len(as_in_a_browser)) if as_in_a_browser.lower().startswith("grad", i)
    ]
    spans = [{"start": start, "end": start + 4, "label": "x"} for start in starts]
    labels, _, notes = read(tmp_path, {"text": text, "spans": spans})
    assert (labels, notes) == ([("grad", "x"), ("Grad", "x")] * 300, [])


def test_offsets_that_happen_to_frame_another_word(tmp_path):
    record = {"text": "🙂🙂🙂🙂🙂 grad nije", "spans": [{"start": 11, "end": 15, "label": "x"}]}
    record["spans"][0]["lemma"] = "grad"
    assert read(tmp_path, record)[0] == [("grad", "x")]


@pytest.mark.parametrize("word", ["Oluja", "ništ", "grozna"])
def test_a_word_that_cannot_be_its_lemma_teaches_nothing(tmp_path, word):
    text = "Oluja je grozna, uništila je sve."
    nlp = train(
        labels=write_jsonl(tmp_path / "a.jsonl", [*RECORDS, labelled(text, word, "x", "grad")])
    )
    [note] = nlp.get_pipe("wsd_em").outcome.notes.lines()
    assert f"not a form of the lemma (a.jsonl:{len(RECORDS) + 1} “" in note
    assert not model_of(nlp).word("grad").find("x")
    assert not any(token._.sense for token in nlp(text))


@pytest.mark.parametrize(
    ("form", "lemma"), [("ljudi", "čovjek"), ("psa", "pas"), ("žele", "željeti"), ("g.", "godina")]
)
def test_irregular_forms_are_believed(tmp_path, form, lemma):
    text = f"Evo {form} ovdje"
    assert (
        sense(
            train(labels=write_jsonl(tmp_path / "a.jsonl", [labelled(text, form, "x", lemma)])),
            text,
        )
        == "x"
    )


def test_labels_that_differ_only_in_case_are_refused(named, tmp_path):
    odd = write_jsonl(tmp_path / "a.jsonl", [labelled(HAIL, "gradom", "Tuča")])
    for attempt in (
        lambda: train(labels=[LABELS, odd]),
        lambda: train(labels=odd, nlp=named, retrain=True),
        lambda: evaluate(named, odd),
    ):
        with pytest.raises(WsdError, match="'tuča' and 'Tuča'"):
            attempt()


@pytest.mark.parametrize(
    "record",
    [
        labelled(HAIL, "gradom", "tuča", "grad"),
        {"word": "grad", "rename": "grad#2", "to": "tuča"},
        labelled(HAIL, "gradom", "tuča") | {"lineage": "a/1/b"},
    ],
)
def test_a_review_is_not_taken_for_a_corpus(cli, model, record):
    write_jsonl("review.jsonl", [record])
    assert "with --labels" in cli("train", "review.jsonl", "--from", "m", "-o", "m", fails=True)


def test_a_second_review_after_one_labels_option_is_not_a_corpus(cli, model):
    write_jsonl("b.jsonl", [{"word": "grad", "rename": "grad#2", "to": "led"}])
    arguments = "train", "--from", "m", "-o", "m", "--labels", LABELS, "b.jsonl"
    assert "b.jsonl is a review" in cli(*arguments, fails=True)


def test_labels_in_a_corpus_are_counted(cli, named_path):
    cli("tag", named_path, CORPUS, "-o", "tagged.conllu")
    out = cli("train", LABELS, "tagged.conllu", "--words", "grad:2", "-o", "m")
    assert "labels in the corpus not used: give them as labels (labels.jsonl, tagged.conllu)" in out


def test_conllu_output_reads_back_with_the_targets_lemma(cli):
    records = [
        labelled("Oni gradi vole.", "gradi", "a", "grad"),
        labelled(CITY, "grada", "x"),
    ]
    cli("train", "--labels", write_jsonl("l.jsonl", records), "-o", "m")
    cli("tag", "m", "l.jsonl", "-o", "tagged.conllu")
    assert "SenseLemma=grad" in Path("tagged.conllu").read_text("utf-8")
    cli("train", "--labels", "tagged.conllu", "-o", "again")
    assert list(model_of(spacy.load("again")).index) == ["grad"]
    assert json.loads(cli("evaluate", "m", "tagged.conllu", "--json"))["accuracy"] == 1
