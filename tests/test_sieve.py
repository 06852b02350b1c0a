"""Tagging passes over the text that has no target, and that changes no answer."""

import random

import pytest
import spacy

from helpers import CORPUS, LABELS, TEXTS, results
from spacy_wsd_em import train
from spacy_wsd_em.pipeline import predictor
from spacy_wsd_em.text import to_cyrillic, without_diacritics

FILLERS = "Ništa se nije dogodilo.", "„Zašto?“", "Bilo je 12 sati", "Luka Grad", "…"


def documents():
    rng, texts = random.Random(0), ["", " ", FILLERS[0]]
    for spell in (str, without_diacritics, lambda text: to_cyrillic(text.lower())) * 30:
        sentences = rng.choices([*TEXTS, *FILLERS * 40], k=rng.randrange(1, 9))
        texts.append(spell("".join(x + rng.choice([" ", "  ", "\n", "\n\n"]) for x in sentences)))
    return texts


@pytest.mark.parametrize(
    "options",
    [
        {"labels": LABELS},
        {"labels": LABELS, "one_sense_per_document": True},
        {"labels": LABELS, "boundary": "document", "window": 30},
        {"corpus": CORPUS, "words": "virus:2,grad:2,rak dojke:1,središte grada:1"},
    ],
)
def test_the_same_senses_as_from_the_whole_text(options, tmp_path, monkeypatch):
    train(**options).to_disk(tmp_path)
    nlp, texts = spacy.load(tmp_path), documents()
    sieved, tagger = results(docs := list(nlp.pipe(texts))), nlp.get_pipe("wsd_em")
    read, whole = (len(tagger.predict(docs, whole=x).batch.tokens) for x in (False, True))
    monkeypatch.setattr(predictor, "FEW_WORDS", 0)
    assert len(sieved) > 40 and read < whole
    assert sieved == results(spacy.load(tmp_path).pipe(texts)) == results(map(nlp, texts))
