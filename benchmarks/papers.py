"""Toman and Ježek's tables 2 to 8 on SemCor, and the thesis's protocol on Cro36WSD."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from lemmagen3 import Lemmatizer
from spacy.vocab import Vocab

from common import arguments, background, percent, show, tag, to_doc, train
from datasets import by_lemma, cro36wsd, main_senses, semcor

SIX, FOUR = ["–", "L", "S", "SD", "LS", "LSD"], ["–", "L", "S", "LS"]


def columns(names, figures, training, tagging, **shared):
    for name, figure, window, tag_window in zip(names, figures, training, tagging, strict=True):
        switches = {
            "terms": "lemmas" if "L" in name else "forms",
            "stop_words": 48 if "S" in name else [],
            "elastic": "D" in name,
        }
        sizes = {"window": window, "tag_window": tag_window}
        yield name, figure, {"pos_weight": 1.0} | switches | sizes | shared


def tables():
    whole = {"boundary": "document"}
    by_unit = whole | {"tag_window_unit": "words"}
    figures = [87.55, 85.49, 95.43, 95.56, 93.61, 93.77]
    yield 2, columns(SIX, figures, [5, 5, 10, 5, 10, 10], [5, 5, 10, 12, 10, 10], **whole)
    figures = [91.35, 88.38, 95.95, 94.36]
    yield 3, columns(FOUR, figures, [0] * 4, [35, 17, 17, 17], window_unit="sentences", **by_unit)
    # The paper does not say whether table 3's tagging window may leave the sentence.
    cut = by_unit | {"window_unit": "sentences", "boundary": "sentence"}
    yield "3, cut at the sentence", columns(FOUR, figures, [0] * 4, [35, 17, 17, 17], **cut)
    figures = [78.55, 76.04, 91.22, 88.48]
    yield 4, columns(FOUR, figures, [0] * 4, [40, 35, 40, 40], window_unit="paragraphs", **by_unit)
    figures = [88.46, 86.48, 96.02, 96.37, 94.60, 94.97]
    yield 5, columns(SIX, figures, [5, 5, 5, 5, 5, 10], [5, 5, 12, 10, 12, 12])
    figures = [87.78, 85.72, 95.61, 95.79, 93.85, 94.07]
    yield (
        6,
        columns(SIX, figures, [5, 5, 10, 5, 10, 5], [5, 5, 10, 12, 10, 10], boundary="paragraph"),
    )
    # The paper gives no sizes for table 7. Its last figure is that of table 6's SD.
    base = {"pos_weight": 1.0, "tag_window": 12, "boundary": "paragraph", "decay": "exponential"}
    figures = {0.1: 95.23, 0.25: 95.48, 0.5: 95.71, 0.75: 95.77, 1.0: 95.78}
    # Nor does it name the unit of distance. Equation 7 weights the training counts only.
    for unit in ("sentences", "words"):
        cells = base | {"decay_unit": unit, "decay_in_tagging": False}
        yield (
            f"7, distance in {unit}",
            [(f"r = {r}", x, cells | {"decay_rate": r}) for r, x in figures.items()],
        )
    figures = {1: 96.37, 2: 96.70, 10: 97.00, 50: 96.91}
    yield 8, [(f"weight {w}", figure, {"pos_weight": w}) for w, figure in figures.items()]


def toman_jezek() -> None:
    """Scores the words that have more than one sense in brown1."""
    texts = [semcor(ARGS.data, part) for part in ("brown1", "brown2")]
    senses = defaultdict(set)
    for word in (w for text in texts[0] for paragraph in text for s in paragraph for w in s):
        senses[word.lemma, word.pos].update(word.senses[:1])
    wanted = {key for key, found in senses.items() if len(found) > 1}
    vocab, lemmatize = Vocab(), Lemmatizer("en").lemmatize
    brown1, brown2 = (
        [to_doc(vocab, text, lambda form: lemmatize(form.lower()), wanted) for text in part]
        for part in texts
    )
    counts = Counter((s[0].lemma_, s[0].pos_, s.label_) for d in brown1 for s in d.spans["senses"])
    usual = {key[:2]: key[2] for key, _ in reversed(counts.most_common())}

    def baseline(docs) -> str:
        spans = (span for doc in docs for span in doc.spans["senses"])
        return percent(np.mean([usual[s[0].lemma_, s[0].pos_] == s.label_ for s in spans]))

    def accuracy(nlp, docs) -> float:
        tagged = nlp.get_pipe("wsd_em").pipe(docs)
        return np.mean([s[0]._.sense == s.label_ for doc in tagged for s in doc.spans["senses"]])

    def rows():
        yield "", "Most frequent sense", "", baseline(brown1), baseline(brown2)
        for number, cells in tables():
            for name, figure, settings in cells:
                nlp = train(labels=brown1, config="toman_jezek", examples=0, **settings)
                yield (
                    number,
                    name,
                    f"{figure:.1f}",
                    *(percent(accuracy(nlp, d)) for d in (brown1, brown2)),
                )

    header = "Table", "Column", "Paper", "brown1 (the training text)", "brown2 (held out)"
    show("Toman and Ježek", header, rows())


def majority_accuracy(pairs) -> float:
    """The thesis's scoring: each cluster takes its majority sense."""
    votes = Counter(pairs)
    clusters = {cluster for cluster, _ in votes if cluster is not None}
    return sum(max(n for (c, _), n in votes.items() if c == k) for k in clusters) / votes.total()


def biocic() -> None:
    training, test = (by_lemma(cro36wsd(ARGS.data, split)) for split in ("train", "test"))
    mains = {
        w: senses for w, found in training.items() if len(senses := main_senses(found)) in (2, 3)
    }
    rng, balanced, files = random.Random(0), {}, {}
    for word, senses in mains.items():
        groups = [[i for i in test[word] if i.sense == sense] for sense in senses]
        size, each = min(map(len, groups)), 10 // len(senses)
        groups = [rng.sample(group, size) for group in groups]
        balanced[word] = [i for group in groups for i in group]
        files[word] = [
            [i for g in groups for i in g[a : a + each]] for a in range(0, size - each + 1, each)
        ]
    texts = [i.text for word in mains for i in training[word]]
    words = [f"{word}:{len(senses)}" for word, senses in mains.items()]
    instances = [i for found in balanced.values() for i in found]

    def row(name, runs):
        """Each run gives every instance a cluster."""
        runs, cells = [dict(zip(instances, run, strict=True)) for run in runs], []
        for count in (2, 3):
            chosen = [word for word in mains if len(mains[word]) == count and files[word]]
            for sets in ({w: files[w] for w in chosen}, {w: [balanced[w]] for w in chosen}):
                scores = np.array(
                    [
                        [
                            np.mean(
                                [majority_accuracy((run[i], i.sense) for i in s) for s in sets[w]]
                            )
                            for run in runs
                        ]
                        for w in chosen
                    ]
                )
                low, high = scores.min(axis=1).mean(), scores.max(axis=1).mean()
                cells.append(f"{percent(scores.mean())} ({percent(low)}–{percent(high)})")
        return name, *cells

    def models(**options):
        for seed in range(5):
            nlp = train(texts, words=words, seed=seed, **options)
            yield [sense for sense, _ in tag(nlp, instances)]

    def rows():
        for size in range(1, 6):
            yield row(
                f"Thesis, window {size}", models(config="biocic2010", window=size, restarts=1)
            )
        yield row("Default model", models(background=background(ARGS.data)))
        yield row(
            "Random labels",
            ([rng.randrange(len(mains[i.lemma])) for i in instances] for _ in range(5)),
        )

    header = (
        "System",
        "2 senses, files of 10",
        "2 senses, whole",
        "3 senses, files of 9",
        "3 senses, whole",
    )
    sizes = Counter(map(len, mains.values()))
    show(f"The thesis's protocol, {sizes[2]} and {sizes[3]} words: mean (min–max)", header, rows())


def one_sense_per_document() -> None:
    vocab, lemmatize = Vocab(), Lemmatizer("en").lemmatize
    brown1, brown2 = (
        [
            to_doc(vocab, text, lambda form: lemmatize(form.lower()))
            for text in semcor(ARGS.data, part)
        ]
        for part in ("brown1", "brown2")
    )
    rows = []
    for config in ("light", "toman_jezek"):
        saved = train(labels=brown1, lang="en", config=config, method="bayes", examples=0)
        cells = []
        for pooled in (False, True):
            tagger = saved.get_pipe("wsd_em")
            tagger.settings = replace(tagger.settings, one_sense_per_document=pooled)
            spans = [s for doc in tagger.pipe(brown2) for s in doc.spans["senses"] if s[0]._.sense]
            cells.append(percent(np.mean([s[0]._.sense == s.label_ for s in spans])))
        rows.append((config, *cells))
    header = "Config", "Each occurrence", "One sense per document"
    show("brown1 to brown2, on all words that brown1 has", header, rows)


PARTS = {f.__name__: f for f in (toman_jezek, biocic, one_sense_per_document)}

if __name__ == "__main__":
    ARGS = arguments(__doc__, PARTS)
    for part in ARGS.parts:
        PARTS[part]()
