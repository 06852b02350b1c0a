"""Training in spaCy's own Croatian pipeline, with its tagger, parser and floret vectors."""

import pytest
import spacy

from helpers import CITY, CORPUS, HAIL, LABELS, TEXTS, sense, snapshot
from spacy_wsd_em.corpus import reading

NAME = "hr_core_news_lg"
pytest.importorskip(NAME)


def get_annotations(nlp):
    return [
        (token.lemma_, token.tag_, str(token.morph), token.dep_, token.ent_type_)
        for doc in nlp.pipe(TEXTS[:20])
        for token in doc
    ]


@pytest.mark.parametrize("processes", [1, 2])
def test_train_tag_and_retrain(cli, monkeypatch, processes):
    monkeypatch.setattr(reading, "HEAVY_JOB", 5000)  # so that the sample is worth several jobs
    options = "--processes", processes
    cli("train", CORPUS, "--labels", LABELS, "--pipeline", NAME, *options, "-o", "m")
    assert "tuča" in cli("tag", "m", CORPUS, *options)
    cli("rename", "m", "tuča", "led")
    nlp = spacy.load("m")
    assert [sense(nlp, text) for text in (CITY, HAIL)] == ["naselje", "led"]
    assert get_annotations(nlp) == get_annotations(spacy.load(NAME))
    assert b"vinogradima" not in b"".join(snapshot("m/vocab").values())
