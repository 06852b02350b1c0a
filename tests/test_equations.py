"""The papers' equations, against slow and literal versions of them."""

import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import spacy_wsd_em
from helpers import make_doc
from spacy_wsd_em.arrays import unit_rows
from spacy_wsd_em.context.views import WindowView
from spacy_wsd_em.context.views.vectors import VectorsView
from spacy_wsd_em.model.answers import REACH
from spacy_wsd_em.model.contexts import Contexts, Features
from spacy_wsd_em.model.distributions import Gaussian
from spacy_wsd_em.model.em import Guide, run_em
from spacy_wsd_em.model.graph import Graph
from spacy_wsd_em.model.metrics import Judged, score_each
from spacy_wsd_em.model.mixture import Mixture, e_step
from spacy_wsd_em.model.questions import NOISE, Questions
from spacy_wsd_em.model.shares import estimate_shares
from spacy_wsd_em.pipeline.assembly import from_config
from spacy_wsd_em.settings import Settings

THESIS = from_config("biocic2010").get_pipe("wsd_em").settings
VOCABULARY = [f"w{letter}" for letter in "abcdefghijklmnopqrst"]


def random_windows(seed, size=40):
    rng = random.Random(seed)
    topics = VOCABULARY[:12], VOCABULARY[8:]
    return [rng.sample(rng.choice(topics), rng.randint(1, 5)) for _ in range(size)]


def mixture_of(windows, settings):
    rows = np.array([row for row, window in enumerate(windows) for _ in window])
    keys = np.array(
        [VOCABULARY.index(word) + 1 for window in windows for word in window], np.uint64
    )
    features = Features(rows, keys, np.ones(len(rows), np.float32), rows)
    return Mixture(Contexts(np.zeros(len(windows)), {WindowView(): features}, {}), settings)


def random_starts(seed, runs, size):
    return np.random.default_rng(seed).dirichlet([1] * 3, (runs, size)).swapaxes(1, 2).astype("f4")


def unguided(size):
    return Guide(np.zeros((1, size), np.float32), np.ones(size, np.float32))


def literal_em_step(windows, h):
    """Equations 4.7, 4.8 and 4.6. `h[k][i]` is sense k's responsibility for context i."""
    senses, contexts = range(len(h)), range(len(windows))
    counts = [
        {v: sum(h[k][i] for i in contexts if v in windows[i]) for v in VOCABULARY} for k in senses
    ]
    p_word = [
        {v: count / sum(counts[k].values()) for v, count in counts[k].items()} for k in senses
    ]
    p_sense = [sum(h[k]) / sum(map(sum, h)) for k in senses]
    joint = [
        [p_sense[k] * math.prod(p_word[k][v] for v in windows[i]) for i in contexts] for k in senses
    ]
    evidence = [sum(joint[k][i] for k in senses) for i in contexts]
    return [[joint[k][i] / evidence[i] for i in contexts] for k in senses], sum(
        map(math.log, evidence)
    )


@pytest.mark.parametrize("seed", range(4))
def test_em_follows_the_thesis(seed):
    windows, starts = random_windows(seed), random_starts(seed, 2, 40)
    mixture = mixture_of(windows, replace(THESIS, stop="steps", max_steps=6))
    final, objectives = run_em(mixture, starts, unguided(40))
    for run, start in enumerate(starts):
        h = start.tolist()
        for step in range(6):
            h, likelihood = literal_em_step(windows, h)
            assert objectives[run][step] == pytest.approx(likelihood, rel=1e-5)
        np.testing.assert_allclose(final[run], h, atol=1e-3)


def test_one_em_step_worked_by_hand():
    # P(a|1) = 2/3, P(b|1) = 1/3, P(b|2) = P(c|2) = 1/2, P(1) = 2/3; "b" alone: 2/9 against 1/6
    mixture = mixture_of([["wa", "wb"], ["wa"], ["wb", "wc"], ["wb"]], THESIS)
    parameters = mixture.m_step(np.array([[1, 1, 0, 0], [0, 0, 1, 0]], np.float32))
    np.testing.assert_allclose(e_step(mixture.score(parameters))[0][0], [1, 1, 0, 4 / 7], atol=1e-6)


@pytest.mark.parametrize("smoothing", ["additive", "m-estimate"])
@pytest.mark.parametrize("strength", [0.0, 0.1, 5.0])
def test_the_objective_never_falls(smoothing, strength):
    settings = replace(
        THESIS, stop="steps", max_steps=40, smoothing=smoothing, smoothing_strength=strength
    )
    mixture = mixture_of(random_windows(0, 200), settings)
    _, objectives = run_em(mixture, random_starts(0, 5, 200), unguided(200))
    assert np.diff(objectives).min() > -1e-3  # float32 rounding


@pytest.mark.parametrize("stop", ["likelihood", "parameters"])
def test_stopping_rules_wait_out_a_flat_start(stop):
    mixture = mixture_of(random_windows(1, 300), replace(THESIS, stop=stop, max_steps=900))
    starts = 0.999 / 3 + 0.001 * random_starts(1, 3, 300)
    for history in run_em(mixture, starts, unguided(300))[1]:
        assert history[2] - history[1] < 300 * THESIS.tolerance
        assert history[-1] - history[0] > 50
        assert len(history) < 900


@pytest.mark.parametrize("unseen", ["skip", "smooth"])
def test_held_out_counts_equal_a_refit(unseen):
    windows, [h] = random_windows(2, 12), random_starts(2, 1, 12)
    view = mixture_of(windows, Settings(unseen=unseen)).distributions["window"]
    for i, window in enumerate(windows):
        weights = view.fit(h * (np.arange(12) != i)).weights
        elsewhere = {word for other in windows[:i] + windows[i + 1 :] for word in other}
        keys = [VOCABULARY.index(w) + 1 for w in window if unseen == "smooth" or w in elsewhere]
        expected = weights[:, view.keys.searchsorted(keys)].sum(axis=1)
        np.testing.assert_allclose(view.held_out_score(h)[:, i], expected, atol=1e-3)


@pytest.mark.parametrize("dimensions", [5, 50])
def test_gaussian_scores_equal_the_textbook_form(dimensions):
    x, [h] = np.random.default_rng(0).normal(size=(20, dimensions)), random_starts(0, 1, 20)
    view, z = Gaussian(x, 0.7, 2), x - x.mean(axis=0)
    sphere = 0.7 * ((z**2).sum() + 1) / z.size * np.eye(dimensions)

    def scores(i, kept):
        precision = np.linalg.inv(0.3 * z[kept].T @ z[kept] / 20 + sphere)
        means = h[:, kept] @ z[kept] / (h[:, kept].sum(axis=1, keepdims=True) + 2)
        return [mean @ precision @ (z[i] - mean / 2) for mean in means]

    for i in range(20):
        np.testing.assert_allclose(view.score(view.fit(h))[:, i], scores(i, slice(None)), atol=1e-4)
        np.testing.assert_allclose(
            view.held_out_score(h)[:, i], scores(i, np.arange(20) != i), atol=1e-4
        )


def literal_bayes(training, window, *, m=None, threshold=0.0):
    """Toman and Ježek's equation 3, or equation 2 with p = 1 / C(v)."""
    sizes = Counter(sense for sense, _ in training)
    counts = Counter((sense, word) for sense, words in training for word in words)
    distinct = len({word for _, word in counts})
    m = m or distinct

    def p(word, sense):
        estimate = (counts[sense, word] + m / distinct) / (sizes[sense] + m)
        return estimate if estimate > threshold else m / distinct / (sizes[sense] + m)

    joint = {
        s: size / len(training) * math.prod(p(v, s) for v in window) for s, size in sizes.items()
    }
    return max(joint.values()) / sum(joint.values()), joint


def train_bayes(training, **settings):
    nlp = from_config("toman_jezek")
    vocab = nlp.vocab
    docs = [make_doc(vocab, f"bank={sense} {' '.join(words)}") for sense, words in training]
    spacy_wsd_em.train(labels=docs, nlp=nlp, stop_words=[], **settings)
    return lambda window: nlp.get_pipe("wsd_em")(make_doc(vocab, f"bank {' '.join(window)}"))[0]._


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("settings", "literal"),
    [
        ({}, {}),
        ({"smoothing": "m-estimate", "smoothing_strength": 3}, {"m": 3}),
        ({"threshold": 0.11}, {"threshold": 0.11}),
    ],
)
def test_bayes_follows_toman_and_jezek(seed, settings, literal):
    rng = random.Random(seed)
    training = [(rng.choice("aabc"), window) for window in random_windows(seed)]
    tag = train_bayes(training, **settings)
    for window in random_windows(seed + 10, 15):
        probability, joint = literal_bayes(training, [*window, "unseen"], **literal)
        found = tag([*window, "unseen"])
        assert found.sense_prob == pytest.approx(probability, rel=1e-4)
        assert joint[found.sense] == pytest.approx(max(joint.values()))


def test_equation_3_worked_by_hand():
    # C(v) = 3. Money: 2/3 · (2+1)/(2+3) · 1/5 = 2/25. River: 1/3 · 1/(1+3) · 2/4 = 1/24.
    tag = train_bayes([("money", ["loan"]), ("money", ["loan", "cash"]), ("river", ["water"])])
    found = tag(["loan", "water"])
    assert (found.sense, found.sense_prob) == ("money", pytest.approx(48 / 73))


def test_measures_worked_by_hand():
    items = [
        Judged(*pair) for pair in [("a", "x"), ("a", "x"), ("a", "y"), ("b", "y"), ("b", None)]
    ]
    (scores, _), (named, _) = score_each([(items, False), (items, True)])
    assert scores["one_to_one"] == scores["accuracy"] == 3 / 5
    assert scores["macro_f1"] == pytest.approx((4 / 5 + 1 / 2) / 2)
    assert scores["ari"] == pytest.approx((1 - 0.8) / (3 - 0.8))
    assert scores["bcubed_f"] == pytest.approx(2 * 0.8 * (8 / 15) / (0.8 + 8 / 15))
    assert named["accuracy"] == 0


def test_shares_are_not_pulled_toward_the_training_prior():
    rng, prior = np.random.default_rng(0), np.array([0.9, 0.1])
    signal = rng.normal(np.where(rng.random(4000) < 0.6, 0.8, -0.8))
    probabilities = e_step(np.log(prior)[:, None] + np.outer([-0.8, 0.8], signal))[0].T
    shares = estimate_shares(probabilities, prior)
    assert probabilities.argmax(axis=1).mean() < 0.25
    assert shares.low[1] < 0.6 < shares.high[1] < shares.low[1] + 0.08


@pytest.mark.parametrize("labels", [0, 3, 20])
def test_each_question_most_reduces_the_variance_that_is_left(labels):
    rng, size = np.random.default_rng(labels), 80
    topics = rng.normal(size=(size, 6)).astype(np.float32)
    asker = Questions(Graph(Contexts(np.zeros(size, np.uint64), {}, {VectorsView(): topics})))
    is_known = np.arange(size) < labels
    order = asker.order(np.ones((1, size)), is_known, 1.0 * ~is_known, 30)
    spread = np.linalg.inv(np.eye(size) - REACH * asker.graph.links.toarray())
    precision = np.linalg.inv(spread @ spread.T)

    def variance_left(answered):
        return np.linalg.inv(precision + np.diag(np.isin(range(size), answered)) / NOISE).trace()

    answered = list(range(labels))
    for asked in order:
        left = {row: variance_left([*answered, row]) for row in range(size) if row not in answered}
        assert left[asked] == pytest.approx(min(left.values()), abs=1e-3)
        answered.append(asked)
    assert len(answered) == labels + 30


def test_an_answer_on_an_odd_line_reaches_less_far():
    alike = np.random.default_rng(0).normal([3, 0, 0], [1, 1, 0], size=(60, 3))
    topics = unit_rows(np.vstack([alike, [0.1, 0, 1]]).astype(np.float32))
    graph = Graph(Contexts(np.zeros(61, np.uint64), {}, {VectorsView(): topics}))
    for_clusters, for_answers = (x.links.toarray()[-1].sum() for x in (graph, graph.for_answers))
    assert for_answers < for_clusters / 2


@pytest.mark.parametrize("size", [1, 2, 30])
def test_lines_with_nothing_in_common_can_all_be_asked_about(size):
    empty = np.zeros((size, 3), np.float32)
    asker = Questions(Graph(Contexts(np.zeros(size, np.uint64), {}, {VectorsView(): empty})))
    order = asker.order(np.ones((1, size)), np.zeros(size, bool), np.ones(size), size)
    assert np.isfinite(asker.graph.links.data).all()
    assert sorted(order) == list(range(size))
