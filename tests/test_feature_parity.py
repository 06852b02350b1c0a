"""Training and tagging derive the same features from the same text."""

import sqlite3
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import spacy
from hypothesis import example, given
from hypothesis import strategies as st
from spacy.tokens import Doc

from helpers import LABELS, ROOT, labelled, model_of, sense, write_jsonl
from spacy_wsd_em import explain, train
from spacy_wsd_em.context.batch import make_batch
from spacy_wsd_em.context.tokens import Spans, word_keys
from spacy_wsd_em.context.vectors import centre, fingerprint
from spacy_wsd_em.context.views import build_contexts
from spacy_wsd_em.pipeline.predictor import Predictor
from spacy_wsd_em.settings import Settings
from spacy_wsd_em.training.collect.sampling import spooled_rows
from spacy_wsd_em.training.collect.spool import Chunk, _write
from spacy_wsd_em.training.collect.storing import _store
from spacy_wsd_em.training.fit.contexts import Loader
from spacy_wsd_em.workbench.schema import TABLES
from spacy_wsd_em.workbench.sentences import Sentences

LIGHT_VIEWS = {"window", "near", "local", "endings", "vectors", "neighbours"}
TARGETS = ["grad", "Grad", "GRAD", "gradom", "град", "glavni grad", "Glavni je grad", "mp3", "MP3"]
CONTEXT_TOKENS = [
    *"oluja Oluja OLUJA muzej vinograde i je u".split(),
    *"олуја Музеј čaša casa c\u030caša mu\u00adzej".split(),
    *"H5N1 h7n9 Win32 win0 COVID-19 1990-ih 12 3,5 0 ٣ x² Б52 tri treći".split(),
    *'https://primjer.hr/a www.primjer.hr/12 ana@primjer.hr . ! , „ " … — 🙂'.split(),
]
SEPARATORS = [" "] * 6 + ["", "  ", "\t", "\u00a0", "\n", "\n\n", ". "]
TOKENS = st.sampled_from(TARGETS + CONTEXT_TOKENS) | st.text("aBž7д-.İß", min_size=1, max_size=4)
TEXTS = st.tuples(
    st.lists(st.tuples(TOKENS, st.sampled_from(SEPARATORS)).map("".join), max_size=12).map("".join),
    st.sampled_from([" grad ", " Glavni grad ", " mp3 "]),
    st.lists(st.tuples(TOKENS, st.sampled_from(SEPARATORS)).map("".join), max_size=12).map("".join),
).map("".join)
SETTINGS = st.builds(
    Settings,
    terms=st.sampled_from(["lemmas", "forms"]),
    window=st.integers(1, 6),
    window_unit=st.sampled_from(["words", "sentences", "paragraphs"]),
    tag_window=st.none() | st.integers(1, 8),
    boundary=st.sampled_from(["sentence", "paragraph", "document"]),
    side=st.sampled_from(["both", "left", "right"]),
    elastic=st.booleans(),
    decay=st.sampled_from(["none", "power", "exponential"]),
    decay_unit=st.sampled_from(["words", "sentences"]),
    count_once=st.booleans(),
)


@cache
def train_pipeline():
    nlp = train(["Ovo je glavni grad.", "Sviram mp3."], labels=LABELS, words=["glavni grad", "mp3"])
    rng = np.random.default_rng(0)
    for word in "oluja muzej h5n1 win32 win0 mp3 tri 3".split():
        nlp.vocab.set_vector(word, rng.normal(size=8).astype("f"))
    return nlp


def select_lexicon(nlp, uses_pipeline_vectors):
    lexicon = model_of(nlp).lexicon
    if not uses_pipeline_vectors:
        return lexicon
    mean = centre(nlp.vocab.vectors.data)[1]
    vectors = lexicon.vectors._replace(table=mean[None])
    return replace(lexicon, vectors=vectors, pipeline_vectors=fingerprint(nlp.vocab))


def build_stored_contexts(docs, model, predictor, directory):
    """Spool `docs`, store their occurrences in a workbench's tables, and read them back."""
    batch = make_batch(docs, paragraphs=model.settings.needs_paragraphs)
    strings, types = docs[0].vocab.strings, batch.tokens.types
    forms = [strings[key] for key in types["form_id"].tolist()]
    lemmas = [strings[key] for key in types["lemma_id"].tolist()]
    chunk = Chunk(directory)
    _write(batch, chunk, forms, lemmas)
    rows = spooled_rows(chunk, 0, predictor.finder(batch.tokens).spans, model.settings)
    database = sqlite3.connect(":memory:")
    try:
        database.executescript(TABLES)
        sentences = Sentences(database)
        stored_rows = _store(rows, chunk, sentences, model.settings, model.lexicon)
        stored = Loader(sentences, model.settings, model.lexicon, docs[0].vocab)(stored_rows)
    finally:
        database.close()
    return stored.contexts(stored.occurrences(training=False))


@given(st.lists(TEXTS, min_size=1, max_size=3, unique=True), SETTINGS, st.booleans(), st.booleans())
@example(["Uz H5N1 grad Win32 i win0 12 mp3"], Settings(), False, False)
@example(["Uz H5N1 grad Win32 i win0 12 mp3"], Settings(), True, False)
@example(["tri grad oluja", "oluja grad tri"], Settings(), False, True)
def test_stored_and_tagged_features_are_equal(
    tmp_path_factory, texts, settings, uses_pipeline_vectors, has_numeric_lemmas
):
    nlp = train_pipeline()
    lexicon = select_lexicon(nlp, uses_pipeline_vectors)
    model = replace(model_of(nlp), settings=settings, lexicon=lexicon)
    docs = list(nlp.pipe(texts, disable=["wsd_em"]))
    for token in docs[0]:
        if has_numeric_lemmas and token.lower_ in ("tri", "treći"):
            token.lemma_ = "3"  # as a CoNLL-U file may have it
    predictor = Predictor(model, nlp.vocab)
    batch = predictor.batch(docs)
    spans = predictor.finder(batch.tokens).spans
    actual = build_contexts(predictor.occurrences(batch, spans), {})
    expected = build_stored_contexts(docs, model, predictor, tmp_path_factory.mktemp("chunk"))

    assert actual.size == expected.size > 0
    assert {view.name for view in actual.views} >= LIGHT_VIEWS - {"neighbours"}
    assert uses_pipeline_vectors or {view.name for view in actual.views} == LIGHT_VIEWS
    np.testing.assert_array_equal(actual.forms, expected.forms)
    for view, features in expected.counted.items():
        for field in ("rows", "keys", "values"):
            np.testing.assert_array_equal(
                getattr(actual.counted[view], field), getattr(features, field), view.name
            )
    for view, vectors in expected.dense.items():
        np.testing.assert_allclose(actual.dense[view], vectors, atol=1e-6, err_msg=view.name)


@pytest.mark.parametrize("terms", ["lemmas", "forms"])
def test_context_words_with_digits_distinguish_senses(tmp_path, terms):
    labels = {"R2D2": "robot", "Boeing747": "zrakoplov"}
    records = [
        labelled(f"{verb} smo model {name}.", "model", label, "model")
        for verb in ("Kupili", "Vidjeli", "Složili", "Prodali", "Obojili")
        for name, label in labels.items()
    ]
    nlp = train(labels=write_jsonl(tmp_path / "labels.jsonl", records), terms=terms)
    for name, label in labels.items():
        doc = nlp(f"Razbili smo model {name}.")
        assert doc[2]._.sense == label and doc[2]._.sense_prob > 0.7
        assert explain(nlp, doc[2]).senses[0].speak_for[0][0] == name
    assert sense(nlp, "Razbili smo model Boeing737.") == "zrakoplov"


def test_targets_that_differ_in_a_digit_are_found_separately(tmp_path):
    records = [
        labelled("Slušam mp3 u autu.", "mp3", "zvuk", "mp3"),
        labelled("Gledam mp4 na zaslonu.", "mp4", "video", "mp4"),
    ]
    nlp = train(labels=write_jsonl(tmp_path / "labels.jsonl", records))
    doc = nlp("Imam mp4 i mp3 i mp5")
    assert [token._.sense for token in doc] == [None, "video", None, "zvuk", None, None]


def test_format_1_keeps_unmasked_features_after_saving(tmp_path):
    def get_terms(nlp):
        doc = Doc(nlp.vocab, ["grad", "h5n1"], lemmas=["grad", "h5n1"])
        predictor = Predictor(model_of(nlp), nlp.vocab)
        spans = Spans(np.array([0]), np.array([1]))
        return set(predictor.occurrences(predictor.batch([doc]), spans).surroundings.terms)

    nlp = spacy.load(ROOT / "tests/format_1/model")
    nlp.to_disk(tmp_path / "saved")
    expected = set(word_keys(["grad", "h5n1"]))
    assert get_terms(nlp) == get_terms(spacy.load(tmp_path / "saved")) == expected
    assert get_terms(train_pipeline()) == set(word_keys(["grad", "h0n0"]))
