"""A sample of all the text that was read, to see how each form is written and used."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...arrays import Array, mix, offsets
from ...context.homographs import FIRST, IN_A_RUN, capital_places
from ...context.tokens import CAPITALISED, SENTENCE, TYPE, WORD, Tokens
from ...text import normalise
from ..workers import Workers
from .spool import Chunk, Spool

SURVEYED_TOKENS = 1_500_000
NAME_SHARE = 0.8  # a word with a capital on this share of its uses inside a sentence is a name


class Casing(NamedTuple):
    """How often a form was seen in each way."""

    total: int = 0
    lower: int = 0
    inside: int = 0  # with a capital, but not first in its sentence
    in_a_run: int = 0  # those of `inside` that stand beside another capital

    @property
    def is_a_name(self) -> bool:
        return self.inside > NAME_SHARE * (self.inside + self.lower)


@dataclass
class Survey:
    tokens: Tokens
    forms: list[str]  # of each type
    lemmas: list[str]
    share: float  # of the text

    @cached_property
    def counts(self) -> Array:
        """(types, 4): the fields of a `Casing`."""
        tokens, kinds = self.tokens, self.tokens.column("kind")
        places = np.full(len(tokens), FIRST)
        capitals = np.flatnonzero(kinds == CAPITALISED)
        places[capitals] = capital_places(tokens, capitals, alone_first=True)
        tests = kinds >= WORD, kinds == WORD, places != FIRST, places == IN_A_RUN
        size = len(tokens.types)
        return np.column_stack([np.bincount(tokens.type_ids[x], minlength=size) for x in tests])

    @cached_property
    def casings(self) -> dict[str, Casing]:
        _, firsts, index = np.unique(self.tokens.types["form"], True, True)
        sums = np.column_stack([np.bincount(index, column) for column in self.counts.T])
        rows = zip(firsts.tolist(), sums.astype(np.int64).tolist(), strict=True)
        return {self.forms[first]: Casing(*row) for first, row in rows}


def take_survey(spools: Sequence[Spool], workers: Workers) -> Survey:
    """Return a sample of the sentences, which does not depend on their order."""
    chunks = [chunk for spool in spools for chunk in spool.chunks]
    share = min(1.0, SURVEYED_TOKENS / max(sum(spool.size for spool in spools), 1))
    nothing = np.zeros(0, np.uint8)
    empty = Tokens(np.zeros(0, TYPE), np.zeros(0, np.int64), nothing, nothing)
    parts = workers.map(partial(_draw, share=share), chunks, here=workers.are_few(chunks))
    drawn, forms, lemmas = zip((empty, [], []), *parts, strict=True)
    types = np.concatenate([tokens.types for tokens in drawn])
    keys = mix(mix(types["form"], 0) ^ types["lemma"], types["kind"])
    _, firsts, merged = np.unique(keys, True, True)
    shifts = offsets([len(tokens.types) for tokens in drawn])
    type_ids = merged[np.concatenate([x.type_ids + n for x, n in zip(drawn, shifts, strict=False)])]
    pos, opens = (np.concatenate([getattr(x, name) for x in drawn]) for name in ("pos", "opens"))

    def spelled(by_chunk: Sequence[list[str]]) -> list[str]:
        words = list(chain.from_iterable(by_chunk))
        return [normalise(words[first]) for first in firsts.tolist()]

    return Survey(
        Tokens(types[firsts], type_ids, pos, opens), spelled(forms), spelled(lemmas), share
    )


def _draw(chunk: Chunk, share: float) -> tuple[Tokens, list[str], list[str]]:
    tokens, strings = chunk.tokens(), chunk.strings()
    kept = chunk.drawn(share, 1).repeat(np.diff(tokens.bounds(SENTENCE)))
    used, type_ids = np.unique(tokens.type_ids[kept], return_inverse=True)
    forms, lemmas = ([strings[name][i] for i in used.tolist()] for name in ("forms", "lemmas"))
    return Tokens(tokens.types[used], type_ids, tokens.pos[kept], tokens.opens[kept]), forms, lemmas
