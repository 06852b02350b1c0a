"""Every kind of window, against a version that walks the tokens one by one."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_wsd_em.arrays import mix
from spacy_wsd_em.context.batch import make_batch
from spacy_wsd_em.context.occurrences import Occurrences, Surroundings
from spacy_wsd_em.context.tokens import Spans, word_keys
from spacy_wsd_em.context.views.window import SALT, WindowView
from spacy_wsd_em.model.sense_model import Lexicon
from spacy_wsd_em.settings import Settings

STOP_WORDS = ["i", "u"]
FORMS = ["i", "u", "a", "as", "b", "bs", "c", ",", "12", "\n"]
TELLING = {"VERB": {"NOUN", "ADJ", "VERB"}, "NOUN": {"VERB", "NOUN", "PRON"}, "ADJ": {"NOUN"}}


class Token(NamedTuple):
    form: str
    pos: str
    sentence: int
    paragraph: int
    document: int


def random_tokens(rng):
    tokens, units = [], [0, 0, 0]
    for _ in range(60):
        opens = rng.choices([0, 1, 2, 3], [30, 4, 2, 1])[0]
        units = [unit + (level < opens) for level, unit in enumerate(units)]
        form = rng.choice(FORMS[:-1] if opens or not tokens else FORMS)
        tokens.append(Token(form, rng.choice([*TELLING, "PRON", "ADV"]), *units))
    return tokens


def to_docs(tokens):
    vocab = Vocab()
    for number in sorted({token.document for token in tokens}):
        own = [token for token in tokens if token.document == number]
        doc = Doc(
            vocab,
            [token.form for token in own],
            lemmas=[token.form.rstrip("s") for token in own],
            pos=[token.pos for token in own],
            sent_starts=[not i or own[i - 1].sentence != t.sentence for i, t in enumerate(own)],
        )
        places = [
            [i for i, t in enumerate(own) if t.paragraph == p] for p in {t.paragraph for t in own}
        ]
        doc.spans["paragraphs"] = [doc[place[0] : place[-1] + 1] for place in places]
        yield doc


def literal_window(tokens, position, s, training):
    size = s.window if training or s.tag_window is None else s.tag_window
    unit = s.window_unit if training else s.tag_window_unit or s.window_unit
    target, found = tokens[position], []
    sides = {"left": tokens[:position][::-1], "right": tokens[position + 1 :]}
    for side in sides if s.side == "both" else [s.side]:
        distance = 0
        for token in sides[side]:
            if getattr(token, s.boundary) != getattr(target, s.boundary):
                break
            if not token.form.isalpha() or (s.elastic and token.form in STOP_WORDS):
                continue
            distance += 1
            away = (
                distance
                if unit == "words"
                else abs(getattr(token, unit[:-1]) - getattr(target, unit[:-1]))
            )
            if away > size:
                break
            far = distance if s.decay_unit == "words" else abs(token.sentence - target.sentence)
            weight = {
                "none": 1,
                "power": (far + (s.decay_unit != "words")) ** -s.decay_rate,
                "exponential": s.decay_rate**far,
            }[s.decay if training or s.decay_in_tagging else "none"]
            in_scope = s.pos_scope == "window" or token.sentence == target.sentence
            if training and in_scope and token.pos in TELLING.get(target.pos, ()):
                weight *= s.pos_weight
            if token.form not in STOP_WORDS:
                found.append(
                    (token.form.rstrip("s") if s.terms == "lemmas" else token.form, weight)
                )
    combine = max if s.count_once else sum
    return {term: combine(w for t, w in found if t == term) for term, _ in found}


def built_windows(tokens, positions, settings, training):
    docs = list(to_docs(tokens))
    batch = make_batch(docs, paragraphs=True)
    starts = batch.kept.searchsorted(positions)
    spans = Spans(starts, starts + 1)
    lexicon = Lexicon(np.sort(word_keys(STOP_WORDS)), None, "")
    around = Surroundings(batch.tokens, spans, settings, lexicon)
    features = WindowView().matrix(Occurrences(around, spans, list, training))
    names = dict(zip(mix(word_keys(FORMS), SALT).tolist(), FORMS, strict=True))
    windows = [Counter() for _ in positions]
    for row, key, value in zip(*(column.tolist() for column in features[:3]), strict=True):
        windows[row][names[key]] += value
    return windows


UNITS = st.sampled_from(["words", "words", "sentences", "paragraphs"])
SETTINGS = st.builds(
    Settings,
    terms=st.sampled_from(["lemmas", "forms"]),
    window=st.integers(0, 5),
    window_unit=UNITS,
    tag_window=st.none() | st.integers(0, 8),
    tag_window_unit=st.none() | UNITS,
    boundary=st.sampled_from(["sentence", "paragraph", "document"]),
    side=st.sampled_from(["both", "left", "right"]),
    elastic=st.booleans(),
    decay=st.sampled_from(["none", "power", "exponential"]),
    decay_rate=st.sampled_from([0.5, 0.9]),
    decay_unit=st.sampled_from(["words", "sentences"]),
    decay_in_tagging=st.booleans(),
    pos_weight=st.sampled_from([1.0, 10.0]),
    pos_scope=st.sampled_from(["sentence", "window"]),
    count_once=st.booleans(),
)


@pytest.mark.parametrize("training", [True, False])
@given(settings=SETTINGS, seed=st.integers(0, 1000))
def test_windows_equal_the_literal_ones(training, settings, seed):
    rng = random.Random(seed)
    tokens = random_tokens(rng)
    positions = rng.sample([i for i, token in enumerate(tokens) if token.form.isalpha()], 8)
    for position, window in zip(
        positions, built_windows(tokens, positions, settings, training), strict=True
    ):
        assert window == pytest.approx(
            literal_window(tokens, position, settings, training), rel=1e-5
        )


@pytest.mark.parametrize(
    ("elastic", "expected"),
    [(True, {"a": 0.25, "b": 0.5, "c": 0.5}), (False, {"b": 0.25, "c": 0.5})],
)
def test_a_window_worked_by_hand(elastic, expected):
    tokens = [
        Token(form, "NOUN", int(i > 6), 0, 0) for i, form in enumerate("a bs i , b 12 c a".split())
    ]
    settings = Settings(window=2, elastic=elastic, decay="exponential", decay_rate=0.5)
    assert built_windows(tokens, [4], settings, True) == [expected]
