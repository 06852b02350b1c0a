"""Accuracy on the Cro36WSD words, from raw sentences, beside the peers."""

import json
import random
from itertools import batched, zip_longest

import numpy as np
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from common import (
    arguments,
    background,
    dictionary_file,
    evaluate,
    labels_file,
    percent,
    show,
    tag,
    titled,
    train,
)
from datasets import by_lemma, cro36wsd, cro36wsd_inventory, main_senses
from induction import run_induction, run_one_sense
from peers import classifiers, described
from peers.features import Features
from spacy_wsd_em.report.hits import hits_in


def accuracy(guesses) -> str:
    return percent(np.mean([guess == i.sense for guess, i in zip(guesses, TEST, strict=True)]))


def supervised() -> None:
    nlp = train(labels=labels_file(TRAIN), **OPTIONS)
    scores = evaluate(nlp, TEST)
    features = Features("hr", nlp.get_pipe("wsd_em").senses.lexicon.vectors)
    systems = {
        "Naive Bayes": classifiers.bayes(features),
        "Linear SVM, the IMS recipe": classifiers.ims(features),
        "The same with our word vectors": classifiers.ims(features, with_vectors=True),
    }
    if ARGS.encoder:
        systems = {"Encoder + SVM": classifiers.encoder_svm(ARGS.encoder)}
    ours = percent(scores["accuracy"]), percent(scores["coverage"]), scores["calibration_error"]
    rows = [("wsd_em", *ours, "")]
    for name, peer in systems.items():
        guesses, options = peer.guesses(TRAIN, TEST)
        rows.append((name, accuracy(guesses), "", "", described(options)))
    rows.append(("Most frequent sense", percent(scores["baseline"]["accuracy"]), "", "", ""))
    header = "System", "Accuracy", "Targets found", "Calibration error", "Options chosen"
    show(titled("From labels", ARGS.encoder), header, rows)


def thresholds() -> None:
    found = evaluate(train(labels=labels_file(TRAIN), **OPTIONS), TEST)["by_min_prob"]
    rows = ((name.title(), *(percent(x[name]) for x in found)) for name in ("coverage", "accuracy"))
    show("The light model, by `min_prob`", ("", *(f"{x['min_prob']:g}" for x in found)), rows)


def named_vectors() -> None:
    """With `--vectors`, a file or a spaCy pipeline."""

    def row(name, **options):
        scores = evaluate(train(labels=labels_file(TRAIN), **OPTIONS | options), TEST)
        return name, percent(scores["accuracy"])

    if ARGS.vectors:
        rows = (
            row(f"{text}{' and --vectors' * bool(named)}", background=more, vectors=named or "auto")
            for text, more in (("No background", None), ("hr-text", OPTIONS["background"]))
            for named in (None, ARGS.vectors)
        )
        show("Supervised, with named vectors", ("Word vectors from", "Accuracy"), rows)


def induction() -> None:
    run_induction("Cro36WSD", TRAIN, TEST, OPTIONS, more_text=OPTIONS["background"])


def one_sense() -> None:
    run_one_sense("Cro36WSD", TRAIN, OPTIONS)


def genre() -> None:
    """How far the senses of words that have one main meaning follow old novels and the rest."""
    words = "utorak jezik sud selo cesta bolnica".split()

    def row(source):
        nlp = train(OPTIONS["background"], words=words, source=source)
        tagger, uses = nlp.get_pipe("wsd_em"), {word: [] for word in words}
        for docs in batched(OPTIONS["background"], 100, strict=False):
            for hit in hits_in(tagger, tagger.predict(docs)):
                file = docs[hit.doc].user_data["meta"]["file"]
                uses[hit.lemma].append((hit.sense.id, "eltec" in file))
        scores = [float(adjusted_rand_score(*zip(*uses[word], strict=True))) for word in words]
        return f"`source = {json.dumps(source)}`", float(np.mean(scores)), *scores

    show(
        "hr-text: ARI of the senses with novel or not",
        ("", "Mean", *words),
        map(row, ("auto", None)),
    )


def new_senses() -> None:
    """Hide each main sense in turn, of the words that have several."""
    inventory = cro36wsd_inventory(ARGS.data)
    mains = {lemma: main_senses(found) for lemma, found in by_lemma(TRAIN).items()}
    mains = {lemma: senses for lemma, senses in mains.items() if len(senses) > 1}

    def trial(corpus, other, hidden):
        """Return each word's unexplained share, and which other lines get and need a new sense."""
        entries = (x for x in inventory if x[0] in hidden and x[1] != hidden[x[0]])
        options = {"dictionary": dictionary_file(entries), "words": list(hidden), **OPTIONS}
        nlp = train([i.text for i in corpus], new_senses=True, **options)
        shares = [nlp.get_pipe("wsd_em").senses.word(w).unexplained_share for w in hidden]
        lines = [i for i in other if i.lemma in hidden]
        is_new = ["#" in (sense or "") for sense, _ in tag(nlp, lines)]
        return shares, is_new, [i.sense == hidden[i.lemma] for i in lines]

    def row(name, *splits):
        whole, _, _ = trial(*splits, dict.fromkeys(mains))
        turns = zip_longest(*mains.values())
        trials = [
            trial(*splits, {w: x for w, x in zip(mains, turn, strict=True) if x}) for turn in turns
        ]
        shares, is_new, missing = map(np.concatenate, zip(*trials, strict=True))
        area = roc_auc_score([0] * len(whole) + [1] * len(shares), [*whole, *shares])
        found = ((is_new & missing).sum() / x.sum() for x in (missing, is_new))
        return name, f"{area:.2f}", *map(percent, (np.mean(whole), shares.mean(), *found))

    header = "Corpus", "AUC", "Unexplained, whole", "With one hidden", "Its recall", "Precision"
    show(
        "A sense is left out of the dictionary",
        header,
        (row(*x) for x in (("train", TRAIN, TEST), ("test", TEST, TRAIN))),
    )


def few_labels() -> None:
    def row(size):
        runs = []
        for seed in range(3):
            rng = random.Random(seed)
            labels = labels_file(
                i for found in by_lemma(TRAIN).values() for i in rng.sample(found, size)
            )
            runs.append(
                [
                    evaluate(train(corpus, labels=labels, **OPTIONS), TEST)
                    for corpus in (None, TEXTS)
                ]
            )
        accuracies = np.mean([[scores["accuracy"] for scores in run] for run in runs], axis=0)
        return (
            size,
            *map(percent, accuracies),
            float(np.mean([em["calibration_error"] for _, em in runs])),
        )

    header = "Labels a word", "bayes", "em with the other sentences", "Its calibration error"
    show("Few labels, mean of 3 draws", header, map(row, (5, 10, 25, 50)))


PARTS = {
    f.__name__: f
    for f in (
        supervised,
        thresholds,
        named_vectors,
        induction,
        one_sense,
        genre,
        new_senses,
        few_labels,
    )
}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    TRAIN, TEST = cro36wsd(ARGS.data, "train"), cro36wsd(ARGS.data, "test")
    TEXTS = [instance.text for instance in TRAIN]
    OPTIONS = {"lang": "hr", "background": background(ARGS.data), "encoder": ARGS.encoder}
    for part in ARGS.parts:
        PARTS[part]()
