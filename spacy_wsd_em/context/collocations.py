"""A sense's collocations: the nearest content word on each side of its uses, by logDice."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, find, mix, offsets
from ..model.near_duplicates import MIN_SENTENCES, DistinctSentenceCounter
from ..morphology.function_words import function_words
from .lines import sentence_hashes
from .tokens import CAPITALISED, SENTENCE, UPOS, Spans, Tokens, word_keys

MOST_BETWEEN = 2  # function words, as in "udario ga po glavi"
FEWEST_USES = 2  # one is chance
MANY_LINES = 300  # in a sense with more, so are two
_OPEN_CLASSES = np.isin(UPOS, ("ADJ", "ADV", "NOUN", "PROPN", "VERB"))
_LINKS = np.isin(UPOS, ("ADP", "CCONJ"))  # between the two words, these make another pattern
_LISTS = function_words("hr"), function_words("en")  # only a model's stop words are looked up here
_PREPOSITIONS = word_keys(word for own in _LISTS for word in own.prepositions.split())
_CLAUSE_OPENERS = word_keys(word for own in _LISTS for word in own.subordinators.split())


class Collocation(NamedTuple):
    text: str  # in its usual form, with the headword: "glavni grad"
    collocate: str  # the other word's lemma
    pattern: str  # "before" or "after" the headword; with tags, such as "VERB + ADP + ~"
    frequency: int  # among the sense's stored lines
    log_dice: float


class _Pairs(NamedTuple):
    """Occurrences with a collocate each."""

    senses: Array
    places: Array  # of the collocate
    patterns: Array  # see `_pattern_name`
    starts: Array  # of the two together
    ends: Array

    def take(self, index: Array) -> _Pairs:
        return _Pairs(*(column[index] for column in self))


def log_dice(together: Array, first: Array, second: Array) -> Array:
    """Return Rychlý's score of two words' frequencies. It is 14 if they never part."""
    return 14 + np.log2(2 * together / (first + second))


class Collocator:
    """Finds collocations in some tokens. The other arguments but the last go by their types."""

    def __init__(
        self,
        tokens: Tokens,
        forms: list[str],
        lemmas: list[str],
        lemma_keys: Array,
        counts: Array,
        stop_keys: Array,
    ) -> None:
        self.tokens, self.forms, self.lemmas, self.counts = tokens, forms, lemmas, counts
        self.lemma_keys = lemma_keys
        types, type_ids = tokens.types, tokens.type_ids
        is_stop = (find(stop_keys, types["form"]) >= 0) | (find(stop_keys, types["lemma"]) >= 0)
        is_word = np.fromiter(map(str.isalpha, forms), bool)[type_ids]
        is_open = np.where(tokens.pos, _OPEN_CLASSES[tokens.pos], ~is_stop[type_ids])
        opens_clause = np.isin(types["form"], _CLAUSE_OPENERS)[type_ids]
        self.is_content, self._may_link = is_word & is_open, is_word & ~is_open & ~opens_clause
        self._capitals = offsets(tokens.column("kind") == CAPITALISED)
        is_listed = (is_stop & np.isin(types["form"], _PREPOSITIONS))[type_ids]
        self._is_preposition = np.where(tokens.pos, tokens.pos == UPOS.index("ADP"), is_listed)
        self._unspelled = offsets(~np.fromiter(map(bool, forms), bool)[type_ids])
        self._sums = np.append(np.uint64(0), tokens.column("form").cumsum())
        self.sentences = sentence_hashes(tokens).repeat(np.diff(tokens.bounds(SENTENCE)))

    def __call__(
        self,
        spans: Spans,
        senses: Array,
        size: int,
        scale: float,
        top: int,
        counter: DistinctSentenceCounter | None = None,
    ) -> list[list[Collocation]]:
        """Return the `top` collocations of each pattern for each sense, the strongest first.

        A span whose sense is `size` is left out. Each other stands for `scale` uses in the corpus.
        With `counter`, a form must be in `MIN_SENTENCES` distinct sentences, `FEWEST_USES` of them
        of its sense.
        """
        found: list[list[Collocation]] = [[] for _ in range(size)]
        pairs = self._pairs(spans, senses)
        keys = mix(self.lemma_keys[self.tokens.type_ids[pairs.places]], pairs.patterns)
        # A sentence counts once, however often it is repeated.
        once = np.unique(mix(keys, 0) ^ self.sentences[pairs.places], return_index=True)[1]
        once = once[pairs.senses[once] < size]
        pairs, keys = pairs.take(once), keys[once]
        groups = np.unique(mix(keys, pairs.senses), return_inverse=True)[1]
        forms = (self._sums[pairs.ends] - self._sums[pairs.starts]) ^ keys
        usual = self._usual(pairs, groups, forms)
        counts = np.bincount(groups, minlength=len(usual))
        sizes = np.bincount(senses)
        fewest = FEWEST_USES + (sizes[pairs.senses[usual]] > MANY_LINES)
        is_kept = counts >= fewest
        if counter:
            is_kept &= _count_sentences(forms, pairs, counter)[usual] >= MIN_SENTENCES
            is_kept &= _count_sentences(mix(forms, groups), pairs, counter)[usual] >= FEWEST_USES
        best = self._widened(pairs, groups, forms, usual, counter).take(is_kept)
        counts = counts[is_kept]

        together = counts * scale
        in_corpus = np.maximum(self.counts[self.tokens.type_ids[best.places]], together)
        scores = log_dice(together, sizes[best.senses] * scale, in_corpus)
        kinds = best.senses * (2 * len(UPOS) ** 2) + best.patterns
        order = np.lexsort((keys[usual][is_kept], -scores, kinds))
        order = order[np.arange(len(order)) - kinds[order].searchsorted(kinds[order]) < top]
        order = order[np.argsort(-scores[order], kind="stable")]
        columns = (x.tolist() for x in (*best.take(order), counts[order], scores[order].round(2)))
        for sense, place, pattern, start, end, *figures in zip(*columns, strict=True):
            lemma = self.lemmas[self.tokens.type_ids[place]]
            text = self.spell(start, end)
            found[sense].append(Collocation(text, lemma, _pattern_name(pattern), *figures))
        return found

    def spell(self, start: int, end: int) -> str:
        """Return some tokens' forms. Only a capital inside a sentence stays."""
        tokens, kinds = self.tokens, self.tokens.types["kind"]
        return " ".join(
            self.forms[type].capitalize()
            if kinds[type] == CAPITALISED and (place > start or self._follows_a_word(place))
            else self.forms[type]
            for place, type in enumerate(tokens.type_ids[start:end].tolist(), start)
        )

    def _follows_a_word(self, place: int) -> bool:
        return not self.tokens.opens[place] and self._unspelled[place] == self._unspelled[place - 1]

    def _pairs(self, spans: Spans, senses: Array) -> _Pairs:
        """Return each occurrence's collocates before it, and then those after it."""
        tokens, both = self.tokens, np.tile(np.arange(len(senses)), 2)
        is_after = np.arange(len(both)) >= len(senses)
        (starts, ends), steps = spans.take(both), np.arange(MOST_BETWEEN + 1)[:, None]
        first, last = tokens.unit_spans(starts, SENTENCE)
        places = np.where(is_after, ends + steps, starts - 1 - steps)
        is_inside = (places >= first) & (places < last)
        places = places.clip(first, last - 1)
        is_between = np.logical_and.accumulate(self._may_link[places] & is_inside)
        reached = is_between.sum(axis=0).clip(max=MOST_BETWEEN), np.arange(len(both))
        tags, places = tokens.pos[places].astype(np.int64), places[reached]
        links = (tags * (_LINKS[tags] & is_between)).max(axis=0)
        patterns = (tags[reached] * len(UPOS) + links) * 2 + is_after
        is_pair = is_inside[reached] & self.is_content[places]
        is_pair &= self._unspelled[ends] == self._unspelled[starts]
        starts, ends = np.minimum(starts, places), np.maximum(ends, places + 1)
        return _Pairs(senses[both], places, patterns, starts, ends).take(is_pair)

    def _usual(self, pairs: _Pairs, groups: Array, forms: Array) -> Array:
        """Return the index of a pair in each group's commonest form, or else its shortest."""
        uses = _repeats(mix(forms, groups))
        capitals = self._capitals[pairs.ends] - self._capitals[pairs.starts]
        order = np.lexsort((capitals, forms, pairs.ends - pairs.starts, -uses, groups))
        return order[np.diff(groups[order], prepend=-1) > 0]

    def _widened(
        self,
        pairs: _Pairs,
        groups: Array,
        forms: Array,
        usual: Array,
        counter: DistinctSentenceCounter | None,
    ) -> _Pairs:
        """Return the usual pairs, each with the preposition that most of its uses begin with."""
        before, is_usual = pairs.starts - 1, forms == forms[usual][groups]
        has_one = is_usual & self._is_preposition[before] & (self.tokens.opens[pairs.starts] == 0)
        wide_forms = mix(self.tokens.column("form", before) * has_one, groups)
        uses = _repeats(wide_forms) * has_one
        is_wide = (2 * uses > np.bincount(groups, is_usual)[groups]) & (uses > FEWEST_USES)
        if counter:
            wide_pairs = pairs._replace(starts=before).take(is_wide)
            sentence_counts = _count_sentences(wide_forms[is_wide], wide_pairs, counter)
            is_wide[np.flatnonzero(is_wide)] = sentence_counts >= MIN_SENTENCES
        chosen = usual.copy()
        chosen[groups[is_wide]] = np.flatnonzero(is_wide)
        return pairs._replace(starts=pairs.starts - is_wide).take(chosen)


def _repeats(keys: Array) -> Array:
    """Return how many keys are equal to each."""
    _, index, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[index]


def _count_sentences(keys: Array, pairs: _Pairs, counter: DistinctSentenceCounter) -> Array:
    """Return, for each pair, the number of distinct sentences in which its key occurs."""
    distinct, key_ids = np.unique(keys, return_inverse=True)
    return counter.count_sentences(key_ids, pairs.starts, len(distinct), pairs.ends)[key_ids]


def _pattern_name(pattern: int) -> str:
    """Return the name of a number that has the collocate's tag, a link's tag, and the side."""
    (tag, link), is_after = divmod(pattern // 2, len(UPOS)), pattern % 2
    if not tag:
        return "after" if is_after else "before"
    return " + ".join(filter(None, [UPOS[tag], UPOS[link], "~"][:: -1 if is_after else 1]))
