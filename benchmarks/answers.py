"""A few answers a word, with Cro36WSD's labels standing in for the person.

With --encoder, the encoder is first a teacher and then a view.
"""

import random
from collections import defaultdict
from functools import partial

import numpy as np
import spacy

import spacy_wsd_em
from common import (
    arguments,
    background,
    evaluate,
    labels_file,
    modes,
    percent,
    scratch,
    show,
    tag,
    train,
)
from datasets import Instance, by_lemma, cro36wsd
from peers import classifiers, tune
from peers.features import Features, encoded
from spacy_wsd_em.review.describing import describe_word
from spacy_wsd_em.review.describing import tag as tag_lines
from spacy_wsd_em.training.fit import unfitted
from spacy_wsd_em.training.fit.contexts import Loader
from spacy_wsd_em.training.fit.jobs import Built, Job

COUNTS = (5, 10, 25, 50)
SPARE = 15  # questions, in place of those on a second occurrence, which has no gold label


def induce(name, instances, **settings):
    """Train on the training sentences without their labels. Returns the model's folder."""
    folder, texts = scratch(name), [i.text for i in instances]
    settings |= {"background": background(ARGS.data), "workbench": f"{folder}.workbench"}
    train(texts, words=list(WORDS), **settings).to_disk(folder)
    return folder


def gold_answer(question):
    """The question as a labelled instance, or None if the data set does not label that word."""
    text, [span] = question["text"], question["spans"]
    for i in WORDS[span["lemma"]]:
        if (
            (shift := i.text.find(text)) >= 0
            and i.start < shift + span["end"]
            and shift + span["start"] < i.end
        ):
            return Instance(i.lemma, i.sense, text, span["start"], span["end"])
    return None


def answer(nlp, count):
    """Answer each word's next `count` questions, and retrain."""
    answers = by_lemma(filter(None, map(gold_answer, spacy_wsd_em.ask(nlp, n=2 * count + SPARE))))
    return label(nlp, [i for found in answers.values() for i in found[:count]])


def label(nlp, instances):
    return train(labels=labels_file(instances), nlp=nlp, retrain=True)


def measures(nlp):
    scores = evaluate(nlp, TEST)
    return scores["accuracy"], scores["macro_f1"], scores["calibration_error"]


def cell(accuracy, macro_f1, error):
    return f"{percent(accuracy)} / {percent(macro_f1)} / {error:.2f}"


def standings(nlp):
    """Each word's standing as the page shows it, and its accuracy on the test sentences."""
    tagger = nlp.get_pipe("wsd_em")
    bench, model = tagger.workbench, tagger.senses
    load, right = (
        Loader(bench.sentences, model.settings, model.lexicon, nlp.vocab, bench.styles),
        defaultdict(list),
    )
    for i, (sense, _) in zip(TEST, tag(nlp, TEST), strict=True):
        right[i.lemma].append(sense == i.sense)
    for word in unfitted(bench, list(WORDS)):
        material = Built(Job([word], load(word.rows)), np.zeros(0)).material(0)
        shown = describe_word(bench, word.word, tag_lines(word, material, 0))
        yield shown["standing"] | {"true": np.mean(right[word.word.lemma])}


def standing_rows(rounds):
    """`rounds` has the words' standings after each number of answers, from 1."""
    for count in COUNTS[1:-1]:
        now, later = rounds[count - 1], rounds[count + 9]
        pairs = np.array([(w["accuracy"], w["true"]) for w in now if w["accuracy"]])
        gains = [(w["settled"], x["true"] - w["true"]) for w, x in zip(now, later, strict=True)]
        sides = [[gain for settled, gain in gains if settled == side] for side in (True, False)]
        estimate = *pairs.mean(axis=0), np.abs(np.diff(pairs)).mean()
        gained = [percent(np.mean(side)) if side else "" for side in sides]
        yield count, *map(percent, estimate), len(sides[0]), *gained


def questions() -> None:
    standing = []

    def one_at_a_time(name, folder):
        nlp, rounds = spacy.load(folder), []
        for count in range(1, max(COUNTS) + 1):
            rounds.append(list(standings(answer(nlp, 1))))
            if count in COUNTS:
                yield cell(*measures(nlp))
        standing.extend((name, *row) for row in standing_rows(rounds))

    def rows():
        for name, settings in modes(ARGS.encoder).items():
            folder = induce(name, TRAIN, **settings)
            at_once = (cell(*measures(answer(spacy.load(folder), n))) for n in COUNTS)
            yield name, "all at once", *at_once
            yield "", "one at a time", *one_at_a_time(name, folder)
            if "teacher" not in settings:
                yield "", *peer(folder, settings.get("encoder"))

    header = "Model", "Questions", *(f"{count} a word" for count in COUNTS)
    show("Accuracy / macro F1 / calibration error", header, rows())
    header = "Model", "Answers", "Estimated", "True", "Mean error of a word", "Words settled"
    show(
        "The page's estimate of a word's accuracy",
        (*header, "Their gain from 10 more", "The others'"),
        standing,
    )


def peer(folder, encoder):
    """The mean of three draws, with the options that do best inside the training split."""
    rows = Features("hr", spacy.load(folder).get_pipe("wsd_em").senses.lexicon.vectors).ims
    grid = {"vectors": (1.5, 1, 2.5), "vectors_decay": (0.5,), "decay": (0.5,), "endings": (0, 0.5)}
    if encoder:
        rows, grid = partial(encoded, encoder), classifiers.LAYERS

    def results(splits, seeds, counts, c, **options):
        runs = (
            classifiers.least_confidence(
                rows([*pool, *test], **options), pool, test, counts, c, seed
            )
            for pool, test in splits
            for seed in seeds
        )
        return np.mean(list(runs), axis=0)

    inside = [(found[::3] + found[1::3], found[2::3]) for found in WORDS.values()]
    grid = {"c": (30, 3, 300, 3000)} | grid
    best = tune(lambda **options: results(inside, [0], COUNTS[:3], **options)[:, 0].mean(), grid)
    tests = by_lemma(TEST)
    found = results([(own, tests[lemma]) for lemma, own in WORDS.items()], range(3), COUNTS, **best)
    return "the peer", *(" / ".join(map(percent, pair)) for pair in found)


def draws() -> None:
    """How much ten answers at once vary with the sample of training sentences."""

    def accuracy(seed):
        drawn = random.Random(seed).sample(TRAIN, int(0.97 * len(TRAIN)))
        folder = induce(f"draw-{seed}", drawn, encoder=ARGS.encoder)
        return measures(answer(spacy.load(folder), 10))[0]

    found = list(map(accuracy, range(1, 6)))
    title = "Ten answers at once with the encoder, over five draws of 97% of the training sentences"
    show(title, ("Least", "Mean", "Most"), [map(percent, (min(found), np.mean(found), max(found)))])


PARTS = {f.__name__: f for f in (questions, draws)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    TRAIN, TEST = cro36wsd(ARGS.data, "train"), cro36wsd(ARGS.data, "test")
    WORDS = by_lemma(TRAIN)
    for part in ARGS.parts:
        PARTS[part]()
