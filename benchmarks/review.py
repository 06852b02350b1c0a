"""Labels that nobody asked for, and `freq`, with Cro36WSD's labels standing in for a person."""

import random
from collections import Counter

import numpy as np
import spacy

from common import arguments, evaluate, frequencies, labels_file, percent, scratch, show, tag, train
from datasets import NONE_OF_THE_ABOVE, Instance, by_lemma, cro36wsd, main_senses
from spacy_wsd_em.pipeline.folders import Opened, reading
from spacy_wsd_em.report.lines import stored_lines

ORDERS = {
    "Most doubtful first": lambda lines, _: sorted(lines, key=lambda line: line.prob),
    "Random": lambda lines, seed: random.Random(seed).sample(sorted(lines), len(lines)),
}
DRAWS = {"Random": 5}


def induce(words):
    """Train on the training sentences without their labels. Returns the model's folder."""
    folder, texts = scratch("induced"), [i.text for i in TRAIN]
    workbench = folder.with_suffix(".workbench")
    train(texts, words=words, background=ARGS.data / "hr-text", workbench=workbench).to_disk(folder)
    return folder


def page_lines(nlp, folder):
    """The lines that `report` would show for a model that was loaded from `folder`."""
    tagger = nlp.get_pipe("wsd_em")
    with reading(folder, None, None) as opened:
        return stored_lines(
            Opened(nlp, tagger, tagger.workbench or opened.bench), tagger.senses.words
        )


def new_sense() -> None:
    """With K given, label four lines of each word's largest sense beyond those K, and no others."""
    training, tests = by_lemma(TRAIN), by_lemma(TEST)
    mains = {lemma: main_senses(found) for lemma, found in training.items()}
    induced, pools = induce([f"{lemma}:{len(senses)}" for lemma, senses in mains.items()]), {}
    for lemma, found in training.items():
        sizes = Counter(i.sense for i in found if i.sense not in (*mains[lemma], NONE_OF_THE_ABOVE))
        for sense, size in sizes.most_common(1):
            if size >= 4:
                pools[lemma] = [i for i in found if i.sense == sense]

    def row(seed):
        rng, nlp = random.Random(seed), spacy.load(induced)
        labels = labels_file(i for pool in pools.values() for i in rng.sample(pool, 4))
        train(labels=labels, nlp=nlp, retrain=True)
        taken, won = [], []
        for lemma, (example, *_) in pools.items():
            moved = np.array([sense == example.sense for sense, _ in tag(nlp, tests[lemma])])
            own = np.array([i.sense == example.sense for i in tests[lemma]])
            taken.append(moved[~own].mean())
            won += [moved[own].mean()] if own.any() else []
        return seed, *map(percent, (np.mean(taken), max(taken), np.mean(won)))

    header = "Draw", "Taken from other senses", "In the worst word", "Won of its own"
    show(f"A new sense from four lines, {len(pools)} words", header, map(row, range(3)))


def loop() -> None:
    """Induce senses; then review to 10, 25 and 50 lines a word, retraining with no corpus.

    The stand-in moves each line to the sense that they first saw its meaning in, if no other
    meaning has taken that sense, and otherwise to a new one.
    """
    gold = {(i.lemma, i.text[max(i.start - 20, 0) : i.end + 5].strip()): i.sense for i in TRAIN}
    words = list(by_lemma(TRAIN))
    induced = induce(words)

    def meaning(word, line):
        return gold.get((word.lemma, line.text[max(line.start - 20, 0) : line.end + 5].strip()))

    def review(name, seed):
        nlp, names, cells = spacy.load(induced), {word: {} for word in words}, []
        for more in (10, 15, 25):
            labels = []
            shown = page_lines(nlp, induced)
            for word in nlp.get_pipe("wsd_em").senses.words:
                lines = ORDERS[name](shown[word.lemma], seed)
                lines = [line for line in lines if not line.decided and meaning(word, line)]
                for line in lines[:more]:
                    known, sense = names[word.lemma], meaning(word, line)
                    known.setdefault(sense, sense if line.sense in known.values() else line.sense)
                    labels.append(Instance(word.lemma, known[sense], *line[:3]))
            train(labels=labels_file(labels), nlp=nlp, retrain=True)
            test = [i._replace(sense=names[i.lemma].get(i.sense, i.sense)) for i in TEST]
            scores = evaluate(nlp, test)
            cells.append((scores["accuracy"], scores["macro_f1"]))
        return cells

    def row(name):
        means = np.mean([review(name, seed) for seed in range(DRAWS.get(name, 1))], axis=0)
        return name, *(" / ".join(map(percent, pair)) for pair in means)

    before = evaluate(spacy.load(induced), TEST)["one_to_one"]
    title = f"Accuracy / macro F1 after reviewing (before: {percent(before)}, matched one to one)"
    show(title, ("Order", "10 lines a word", "25", "50"), map(row, ORDERS))


def trends() -> None:
    """Groups of 30 test sentences in which a word's second sense has a known share."""
    nlp = train(labels=labels_file(TRAIN), background=ARGS.data / "hr-text")
    rng, tests, results = random.Random(0), by_lemma(TEST), {0.1: [], 0.3: [], 0.6: [], 0.9: []}
    for lemma, found in by_lemma(TRAIN).items():
        pools = [[i for i in tests[lemma] if i.sense == sense] for sense in main_senses(found)[:2]]
        if len(pools) < 2 or min(map(len, pools)) < 20:
            continue
        for share, rows in results.items():
            sizes = round(30 * (1 - share)), round(30 * share)
            for _ in range(5):
                chosen = [
                    i
                    for pool, size in zip(pools, sizes, strict=True)
                    for i in rng.choices(pool, k=size)
                ]
                docs = list(nlp.pipe(i.text for i in chosen))
                for doc in docs:
                    doc.user_data["meta"] = {"group": "all"}
                table = frequencies(nlp, docs, "group", [lemma])
                [r] = [r for r in table if r["sense"] == pools[1][0].sense]
                rows.append(
                    (r["tagged"] / r["occurrences"], r["share"], r["low"] <= share <= r["high"])
                )
    header = "True share", "By counting tags", "By freq", "Interval holds it"
    rows = [
        (percent(share), *map(percent, np.mean(rows, axis=0))) for share, rows in results.items()
    ]
    show(f"A sense's share, mean over {len(results[0.1]) // 5} words", header, rows)


PARTS = {f.__name__: f for f in (loop, new_sense, trends)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    TRAIN, TEST = cro36wsd(ARGS.data, "train"), cro36wsd(ARGS.data, "test")
    for part in ARGS.parts:
        PARTS[part]()
