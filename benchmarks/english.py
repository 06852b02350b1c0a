"""Accuracy on English sets. Word vectors are learned from the training sentences alone."""

import random
from collections import Counter

import numpy as np
from lemmagen3 import Lemmatizer
from spacy.vocab import Vocab

from common import (
    arguments,
    evaluate,
    labels_file,
    mean_by_word,
    percent,
    show,
    titled,
    to_doc,
    train,
)
from datasets import by_lemma, coarsewsd20, first_senses, main_senses, raganato, semcor, senseval
from induction import run_induction, run_one_sense, run_rare_sense
from peers import classifiers, described
from peers.features import Features


def lexical_sample(title, training, test) -> None:
    scores = evaluate(nlp := train(labels=labels_file(training), **OPTIONS), test)
    features = Features("en", nlp.get_pipe("wsd_em").senses.lexicon.vectors)
    systems = {
        "Linear SVM, the IMS recipe": classifiers.ims(features),
        "The same with our word vectors": classifiers.ims(features, with_vectors=True),
    }
    if ARGS.encoder:
        systems = {"Encoder + SVM": classifiers.encoder_svm(ARGS.encoder)}
    rows = [("wsd_em", percent(mean_by_word(scores, "accuracy")), "")]
    for name, peer in systems.items():
        guesses, options = peer.guesses(training, test)
        right = {i: guess == i.sense for i, guess in zip(test, guesses, strict=True)}
        means = [np.mean([right[i] for i in found]) for found in by_lemma(test).values()]
        rows.append((name, percent(np.mean(means)), described(options)))
    usual = [word["baseline"]["accuracy"] for word in scores["words"].values()]
    rows.append(("Most frequent sense", percent(np.mean(usual)), ""))
    header = "System", "Mean accuracy by word", "Options chosen"
    show(titled(f"{title}, from labels", ARGS.encoder), header, rows)


def coarse() -> None:
    lexical_sample("CoarseWSD-20", coarsewsd20(ARGS.data, "train"), coarsewsd20(ARGS.data, "test"))


def coarse_induction() -> None:
    training = coarsewsd20(ARGS.data, "train")
    run_induction("CoarseWSD-20", training, coarsewsd20(ARGS.data, "test"), OPTIONS)
    run_one_sense("CoarseWSD-20", training, OPTIONS)
    run_rare_sense("CoarseWSD-20", training, coarsewsd20(ARGS.data, "test"), OPTIONS)


def little_text() -> None:
    """150 lines of each word, and no other text. Each draw has lines of its own."""
    words, test = by_lemma(coarsewsd20(ARGS.data, "train")), coarsewsd20(ARGS.data, "test")
    words = {lemma: found for lemma, found in words.items() if len(main_senses(found)) > 1}

    def row(draw):
        rng = random.Random(draw)
        texts = [i.text for x in words.values() for i in rng.sample(x, min(150, len(x)))]
        nlp = train(texts, words=list(words), **OPTIONS)
        counts = [len(word.senses) for word in nlp.get_pipe("wsd_em").senses.words]
        ari = evaluate(nlp, (i for i in test if i.lemma in words))["ari"]
        return draw, ari, f"{np.mean(counts):.1f}", max(counts)

    show(
        "CoarseWSD-20: own K, 150 lines a word",
        ("Draw", "ARI", "Senses", "Most"),
        map(row, range(3)),
    )


def line_hard_serve_interest() -> None:
    instances = senseval(ARGS.data)
    random.Random(0).shuffle(instances)
    cut = len(instances) // 5
    lexical_sample(
        "line, hard, serve and interest, split 80/20 at random", instances[cut:], instances[:cut]
    )


def all_words() -> None:
    vocab, lemmatize = Vocab(), Lemmatizer("en").lemmatize
    training, first = semcor(ARGS.data, "brown."), first_senses(ARGS.data)
    docs = [to_doc(vocab, text, lambda form: lemmatize(form.lower()) or form) for text in training]
    tagger = (nlp := train(labels=docs, **OPTIONS)).get_pipe("wsd_em")
    seen = Counter(span.label_ for doc in docs for span in doc.spans["senses"])
    usual = {
        (key.split("%")[0], key.split("%")[1][0].replace("5", "3")): key
        for key, _ in seen.most_common()[::-1]
    }

    def row(name):
        right = []
        for text in raganato(ARGS.data, name):
            words = [word for sentence in text[0] for word in sentence]
            for token, word in zip(tagger(to_doc(nlp.vocab, text, str)), words, strict=True):
                if word.senses:
                    fallback = first.get((word.lemma, word.pos))
                    frequent = usual.get(
                        (word.lemma, word.senses[0].split("%")[1][0].replace("5", "3"))
                    )
                    right.append(
                        [
                            (guess or fallback) in word.senses
                            for guess in (token._.sense, frequent, None)
                        ]
                    )
        return name, *map(percent, np.mean(right, axis=0))

    header = "Test set", "wsd_em", "Most frequent in SemCor", "First WordNet sense"
    show("SemCor to Raganato, F1", header, map(row, ("semeval2007", "ALL")))


PARTS = {
    f.__name__: f
    for f in (coarse, coarse_induction, little_text, line_hard_serve_interest, all_words)
}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    OPTIONS = {"lang": "en", "encoder": ARGS.encoder}
    for part in ARGS.parts:
        PARTS[part]()
