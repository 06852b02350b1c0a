"""Peers that read a dictionary."""

import numpy as np

from spacy_wsd_em.context.encoder import load_encoder
from spacy_wsd_em.text import Line

from .features import Features


def lesk(features: Features, inventory, test, *, by_vectors: bool = False) -> list[str]:
    """The sense whose gloss and examples share the most lemmas, or the nearest word vectors."""
    signatures = {}
    for word, sense, gloss, usages in inventory:
        own = dict.fromkeys(set(features.content(" ".join([gloss, *usages]))) - {word}, 1)
        signatures.setdefault(word, {})[sense] = features.vector(own) if by_vectors else own.keys()

    def best(instance) -> str:
        senses, window = signatures[instance.lemma], features.window(instance, 0.5)
        if by_vectors:
            vector = features.vector(window)
            return max(senses, key=lambda sense: senses[sense] @ vector)
        return max(senses, key=lambda sense: len(senses[sense] & window.keys()))

    return list(map(best, test))


def nearest_gloss(encoder: str, texts: list[str], glosses: list[list[str]]) -> list[int]:
    """For each text, the index of its nearest gloss, by the mean of the top layer over each."""

    distinct = sorted({*texts, *(gloss for own in glosses for gloss in own)})
    both = load_encoder(encoder)([Line(text, 0, len(text)) for text in distinct], "both")
    vectors = dict(zip(distinct, np.hsplit(both, 2)[1], strict=True))
    return [
        int(np.argmax([vectors[gloss] @ vectors[text] for gloss in own]))
        for text, own in zip(texts, glosses, strict=True)
    ]
