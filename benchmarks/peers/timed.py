"""Peers whose speed is measured."""

from functools import cache
from itertools import batched, islice

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.naive_bayes import MultinomialNB
from spacy.attrs import LEMMA
from spacy.util import minibatch


def plain_em(counts: sparse.csr_array, senses: int, restarts: int, steps: int) -> np.ndarray:
    """The thesis's EM as one would first write it on SciPy."""
    rng, best = np.random.default_rng(0), (-np.inf, None)
    for _ in range(restarts):
        words, prior = rng.random((counts.shape[1], senses)), np.full(senses, 1 / senses)
        for _ in range(steps):
            scores = counts @ np.log(words / words.sum(axis=0) + 1e-300) + np.log(prior)
            top = scores.max(axis=1, keepdims=True)
            odds = np.exp(scores - top)
            totals = odds.sum(axis=1, keepdims=True)
            responsibilities, likelihood = odds / totals, (top + np.log(totals)).sum()
            words, prior = counts.T @ responsibilities, responsibilities.mean(axis=0)
        best = max(best, (likelihood, responsibilities), key=lambda run: run[0])
    return best[1]


class ScikitTagger:
    """A `DictVectorizer` and a `MultinomialNB` for each word, called once a word and batch.

    It reads lemmas from arrays and writes straight to `user_data`, as the product does, and its
    only evidence is five content words on each side.
    """

    def __init__(self, lemmas: list[str], stop_words: set[str], vocab) -> None:
        self.targets = {vocab.strings.add(lemma) for lemma in lemmas}
        self.stop_words, self.strings, self.models = stop_words, vocab.strings, {}
        self.is_content = cache(
            lambda key: (w := self.strings[key]).isalpha() and w not in stop_words
        )

    def contexts(self, docs) -> dict[int, list]:
        found = {}
        for doc in docs:
            content = [
                (i, key)
                for i, key in enumerate(doc.to_array(LEMMA).tolist())
                if self.is_content(key)
            ]
            keys = [key for _, key in content]
            for place, (i, key) in enumerate(content):
                if key in self.targets:
                    window = keys[max(place - 5, 0) : place] + keys[place + 1 : place + 6]
                    found.setdefault(key, []).append((doc, i, dict.fromkeys(window, 1)))
        return found

    def fit(self, docs) -> ScikitTagger:
        """Only its speed is measured, so the labels are arbitrary."""
        for key, found in self.contexts(docs).items():
            windows = [window or {0: 1} for _, _, window in islice(found, 1000)]
            vectorizer = DictVectorizer()
            labels = [f"sense {n % 2}" for n in range(len(windows))]
            self.models[key] = (
                vectorizer,
                MultinomialNB().fit(vectorizer.fit_transform(windows), labels),
            )
        self.targets = set(self.models)
        return self

    def pipe(self, docs, batch_size: int = 1000):
        for batch in minibatch(docs, batch_size):
            for key, found in self.contexts(batch).items():
                vectorizer, model = self.models[key]
                odds = model.predict_proba(vectorizer.transform([window for _, _, window in found]))
                names = model.classes_[odds.argmax(axis=1)].tolist()
                for (doc, i, _), name, prob in zip(
                    found, names, odds.max(axis=1).tolist(), strict=True
                ):
                    start = doc[i].idx
                    doc.user_data["._.", "peer", start, None] = name
                    doc.user_data["._.", "peer_prob", start, None] = prob
            yield from batch


class PlainEncoder:
    """`transformers` in float32, in batches that are sorted by their number of pieces."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer, self.model = (
            AutoTokenizer.from_pretrained(name),
            AutoModel.from_pretrained(name),
        )

    def __call__(self, lines, layers: slice, batch_size: int) -> np.ndarray:
        import torch

        lengths = list(map(len, self.tokenizer([line.text for line in lines])["input_ids"]))
        vectors = np.zeros((len(lines), self.model.config.hidden_size), np.float32)
        for rows in batched(np.argsort(lengths), batch_size, strict=False):
            texts, starts, ends = zip(*(lines[row] for row in rows), strict=True)
            inputs = self.tokenizer(
                texts, padding=True, return_offsets_mapping=True, return_tensors="pt"
            )
            offsets = inputs.pop("offset_mapping").numpy()
            with torch.inference_mode():
                pieces = sum(self.model(**inputs, output_hidden_states=True).hidden_states[layers])
            inside = (offsets[..., 0] < np.c_[list(ends)]) & (offsets[..., 1] > np.c_[list(starts)])
            vectors[list(rows)] = np.vecmat(inside.astype(np.float32), pieces.numpy())
        return vectors
