"""Induction where nobody named the words, and most have one main sense."""

from collections import defaultdict

import numpy as np

from common import arguments, percent, show, to_doc, train
from datasets import elexis, semcor_wsi
from spacy_wsd_em.model.metrics import bcubed_f
from spacy_wsd_em.pipeline.assembly import from_config

EVERY_WORD = {"min_count": 2, "max_words": 100_000}


def semcor_docs(nlp):
    """Each sentence once, with its targets' lemmas, tags and senses."""
    docs, gold = {}, []
    for lemma, sense, text, start, end in semcor_wsi(ARGS.data, "test"):
        doc = docs[text] = docs.get(text) or nlp.make_doc(text)
        token = doc.char_span(start, end, alignment_mode="expand")[0]
        token.lemma_, token.pos_ = lemma.split("/")
        gold.append((lemma, sense, token))
    with nlp.select_pipes(disable="wsd_em"):
        return list(nlp.pipe(docs.values())), gold


def elexis_docs(nlp):
    docs, gold = [to_doc(nlp.vocab, text, str) for text in elexis(ARGS.data)], []
    for doc in docs:
        gold += [(f"{x[0].lemma_}/{x[0].pos_}", x.label_, x[0]) for x in doc.spans.pop("senses")]
    return docs, gold


def row(name, lang, read):
    docs, gold = read(nlp := from_config(lang=lang))
    tagger = train(docs, nlp=nlp, **EVERY_WORD).get_pipe("wsd_em")
    list(tagger.pipe(docs))
    words = defaultdict(list)
    for lemma, sense, token in gold:
        words[lemma].append((sense, token._.sense or ""))
    ours, whole, sizes = [], [], [len(pairs) for pairs in words.values()]
    for pairs in words.values():
        senses, clusters = (np.unique(x, return_inverse=True)[1] for x in zip(*pairs, strict=True))
        np.add.at(counts := np.zeros((senses.max() + 1, clusters.max() + 1)), (senses, clusters), 1)
        ours.append(bcubed_f(counts))
        whole.append(bcubed_f(counts.sum(axis=1, keepdims=True)))
    divided = sum(len(word.senses) > 1 for word in tagger.senses.words)
    return (
        name,
        *(percent(np.average(x, weights=sizes)) for x in (ours, whole)),
        f"{divided} of {len(tagger.senses.words):,}",
    )


if __name__ == "__main__":
    ARGS = arguments(__doc__)
    sets = ("SemCor-WSI, test", "en", semcor_docs), ("ELEXIS Slovene", "sl", elexis_docs)
    header = "Set", "wsd_em", "One cluster", "Words divided"
    show("B³ F of each word, weighted by its uses", header, (row(*one) for one in sets))
