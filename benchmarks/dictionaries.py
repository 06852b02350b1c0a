"""Named senses from a dictionary. With --encoder, the encoder is also a teacher and a view."""

import csv
from collections import defaultdict

import numpy as np

from common import (
    arguments,
    background,
    dictionary_file,
    evaluate,
    modes,
    percent,
    scratch,
    show,
    to_doc,
    train,
)
from datasets import cro36wsd, cro36wsd_inventory, elexis, elexis_inventory
from peers.features import Features
from peers.glosses import lesk, nearest_gloss
from spacy_wsd_em.pipeline.assembly import from_config

ENCODERS = (
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/LaBSE",
    "FacebookAI/xlm-roberta-base",
)


def croatian() -> None:
    """Cro36WSD's inventory, and its training sentences without their labels."""
    inventory, test = cro36wsd_inventory(ARGS.data), cro36wsd(ARGS.data, "test")
    texts = [i.text for i in cro36wsd(ARGS.data, "train")]
    glosses_only = [(word, sense, gloss, []) for word, sense, gloss, _ in inventory]

    def ours(corpus, entries, settings) -> str:
        file, text = dictionary_file(entries), background(ARGS.data)
        scores = evaluate(train(corpus, dictionary=file, background=text, **settings), test)
        return f"{percent(scores['accuracy'])} / {scores['calibration_error']:.2f}"

    def accuracy(senses) -> str:
        return percent(np.mean([sense == i.sense for sense, i in zip(senses, test, strict=True)]))

    def rows():
        cases = (texts, inventory), (None, inventory), (texts, glosses_only)
        for name, settings in modes(ARGS.encoder).items():
            yield f"wsd_em, {name}", *(ours(*case, settings) for case in cases)
        nlp = train(dictionary=dictionary_file(inventory), background=background(ARGS.data))
        features = Features("hr", nlp.get_pipe("wsd_em").senses.lexicon.vectors)
        for name, by_vectors in (("Lesk", False), ("Lesk with our word vectors", True)):
            found = (
                lesk(features, x, test, by_vectors=by_vectors) for x in (inventory, glosses_only)
            )
            yield name, "", *map(accuracy, found)
        own = [[entry for entry in inventory if entry[0] == i.lemma] for i in test]
        if ARGS.encoder:
            glosses = [[f"{word}: {gloss}" for word, _, gloss, _ in entries] for entries in own]
            nearest = nearest_gloss(ARGS.encoder, [i.text for i in test], glosses)
            senses = (entries[n][1] for entries, n in zip(own, nearest, strict=True))
            yield "Nearest gloss, by sentence vectors", "", "", accuracy(senses)
        yield "First listed sense", *[accuracy(entries[0][1] for entries in own)] * 3

    header = "System", "With the corpus", "With no corpus", "Glosses only, with the corpus"
    show("Cro36WSD: accuracy / calibration error", header, rows())


def slovene() -> None:
    """ELEXIS's glosses, on the words that have several senses for their tag, which is given."""
    by_word, sentences = defaultdict(list), elexis(ARGS.data)
    for entry in elexis_inventory(ARGS.data):
        by_word[entry[0], entry[1]].append(entry)
    by_word = {word: entries for word, entries in by_word.items() if len(entries) > 1}
    with (file := scratch("slovene.csv")).open("w", encoding="utf-8", newline="") as stream:
        entries = (entry for own in by_word.values() for entry in own)
        csv.writer(stream).writerows([("word", "pos", "sense", "gloss"), *entries])

    listed = {tuple(entry[:3]) for own in by_word.values() for entry in own}

    def read(nlp):
        docs = [to_doc(nlp.vocab, text, str, by_word) for text in sentences]
        gold = [(x[0], x.label_) for doc in docs for x in doc.spans.pop("senses")]
        # A twentieth have a sense that the inventory does not list for their word.
        return docs, [(t, sense) for t, sense in gold if (t.lemma_, t.pos_, sense) in listed]

    def ours(has_corpus, settings) -> str:
        docs, gold = read(nlp := from_config(lang="sl"))
        options = {"method": "em" if has_corpus else "bayes", **settings}
        train(docs if has_corpus else None, dictionary=file, nlp=nlp, **options)
        list(nlp.get_pipe("wsd_em").pipe(docs))
        right = np.mean([token._.sense == sense for token, sense in gold])
        return f"{percent(right)} / {percent(np.mean([t._.sense_prob or 0 for t, _ in gold]))}"

    def rows():
        for name, settings in modes(ARGS.encoder).items():
            yield f"wsd_em, {name}", *(ours(has_corpus, settings) for has_corpus in (True, False))
        gold = read(from_config(lang="sl"))[1]
        own = [by_word[token.lemma_, token.pos_] for token, _ in gold]

        def accuracy(chosen) -> str:
            pairs = zip(own, chosen, gold, strict=True)
            return percent(np.mean([entries[n][2] == sense for entries, n, (_, sense) in pairs]))

        if ARGS.encoder:
            glosses = [[f"{word}: {gloss}" for word, _, _, gloss in entries] for entries in own]
            nearest = nearest_gloss(ARGS.encoder, [t.doc.text for t, _ in gold], glosses)
            yield "Nearest gloss, by sentence vectors", "", accuracy(nearest)
        yield "First listed sense", *[accuracy([0] * len(gold))] * 2

    header = "System", "With its text as the corpus", "With no corpus"
    show("ELEXIS Slovene: accuracy / mean probability", header, rows())


def encoders() -> None:
    """Each encoder with no corpus, on a fifth of Cro36WSD's training sentences."""
    file, gold = dictionary_file(cro36wsd_inventory(ARGS.data)), cro36wsd(ARGS.data, "train")[::5]

    def row(name):
        return name, percent(evaluate(train(dictionary=file, encoder=name), gold)["accuracy"])

    show("Encoders, from the dictionary alone", ("Encoder", "Accuracy"), map(row, ENCODERS))


PARTS = {f.__name__: f for f in (croatian, slovene, encoders)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    for part in ARGS.parts:
        PARTS[part]()
