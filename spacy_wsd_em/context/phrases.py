"""Find the occurrences of targets that have several words."""

import numpy as np

from ..arrays import Array, find, mix, ranges
from ..model.schema import LONGEST_SPAN
from .homographs import Homographs
from .tokens import SENTENCE, SYMBOL, Tokens, word_keys

REACH = 6  # tokens between a word that may move and the rest of its phrase
DOUBTFUL_REACH = 2  # the same of a verb whose form is mostly another word's
[_THAT] = word_keys(["da"])  # it opens a clause with no comma


class PhraseFinder:
    """A phrase's words stand in order, with at most clitics between them. Some may move."""

    def __init__(self, parts: Array, clitics: Array) -> None:
        """`parts` is of `schema.PART`."""
        self.clitics = clitics
        self.targets, phrases = np.unique(parts["target"], return_inverse=True)
        slots = parts["slot"].astype(np.int64)
        shape = len(self.targets), slots.max(initial=0) + 1
        self.has, self.moves, self.is_tight = np.zeros((3, *shape), bool)
        self.has[phrases, slots] = True
        self.moves[phrases, slots], self.is_tight[phrases, slots] = parts["moves"], parts["tight"]
        self.keys = np.sort(_slot_keys(parts["key"], phrases, slots, parts["is_lemma"]))
        doubtful = np.flatnonzero(parts["is_doubtful"])
        self.doubtful = np.sort(_slot_keys(parts["key"], phrases, slots, 0)[doubtful])
        # The search starts from each phrase's rarest word.
        anchors = np.flatnonzero(parts["is_anchor"])
        self.anchor_slots = np.zeros(len(self.targets), np.int64)
        self.anchor_slots[phrases[anchors]] = slots[anchors]
        keys = parts["key"][anchors] + parts["is_lemma"][anchors]
        self.anchor_keys, self.anchor_phrases = np.sort(keys), phrases[anchors][keys.argsort()]

    def __call__(self, tokens: Tokens, homographs: Homographs) -> tuple[Array, Array]:
        """Return each match's target hash, and its words' positions, padded with -1.

        Matches may overlap. Those with more words come first, and then the more compact.
        """
        positions, phrases = self._anchors(tokens)
        members = np.full((len(phrases), self.has.shape[1]), -1)
        members[np.arange(len(phrases)), self.anchor_slots[phrases]] = positions
        is_clitic = (find(self.clitics, tokens.types["form"]) >= 0)[tokens.type_ids]
        for step in (1, -1):
            members, phrases = self._extend(tokens, is_clitic, members, phrases, step)
        for slot in range(self.has.shape[1]):
            rows = np.flatnonzero(self.moves[phrases, slot])
            members[rows, slot] = self._nearest(tokens, members[rows], phrases[rows], slot)
            kept = ~self.moves[phrases, slot] | (members[:, slot] >= 0)
            members, phrases = members[kept], phrases[kept]
        is_kept = self._have_their_verbs(tokens, homographs, members, phrases)
        members, phrases = members[is_kept], phrases[is_kept]
        starts, ends = hull(members)
        order = np.lexsort((starts, ends - starts, -self.has[phrases].sum(axis=1)))
        order = order[(ends - starts)[order] <= LONGEST_SPAN]
        return self.targets[phrases[order]], members[order]

    def within(self, tokens: Tokens, targets: Array, starts: Array, ends: Array) -> Array:
        """Return the positions of the phrases' words in spans that are known to be theirs."""
        places = starts[:, None] + np.arange((ends - starts).max(initial=1))
        is_member = (places == starts[:, None]) | (places == ends[:, None] - 1)
        phrases = find(self.targets, targets)[:, None]
        for slot in range(self.has.shape[1]):
            is_member |= self._fits(tokens, places, phrases, slot)
        return np.where(is_member & (places < ends[:, None]), places, -1)

    def are_anchors(self, types: Array) -> Array:
        """Return whether each type may be a phrase's rarest word."""
        return np.max([find(self.anchor_keys, keys) for keys in _anchor_keys(types)], axis=0) >= 0

    def _anchors(self, tokens: Tokens) -> tuple[Array, Array]:
        """Return each pair of a token and a phrase whose rarest word it may be."""
        pairs = []
        for keys in _anchor_keys(tokens.types):
            firsts = self.anchor_keys.searchsorted(keys)
            sizes = self.anchor_keys.searchsorted(keys, "right") - firsts
            positions = np.flatnonzero((sizes > 0)[tokens.type_ids])
            firsts, sizes = firsts[tokens.type_ids[positions]], sizes[tokens.type_ids[positions]]
            phrases = self.anchor_phrases[ranges(firsts, sizes)]
            pairs.append(positions.repeat(sizes) * len(self.targets) + phrases)
        return np.divmod(np.union1d(*pairs), len(self.targets))

    def _extend(
        self, tokens: Tokens, is_clitic: Array, members: Array, phrases: Array, step: int
    ) -> tuple[Array, Array]:
        """Place the words that stay in order on one side of the anchor. Drops what lacks them."""
        is_kept, anchors = np.ones(len(phrases), bool), self.anchor_slots[phrases]
        edges = members[np.arange(len(phrases)), anchors]
        starts, ends = tokens.unit_spans(edges, SENTENCE)
        for slot in range(self.has.shape[1])[::step]:
            stays = self.has[phrases, slot] & ~self.moves[phrases, slot]
            rows = np.flatnonzero(is_kept & stays & (step * slot > step * anchors))
            may_skip = ~self.is_tight[phrases[rows], slot - (step > 0)]
            places = edges[rows] + step
            for _ in range(REACH):
                fits = self._fits(tokens, places, phrases[rows], slot)
                if not (skips := may_skip & ~fits & is_clitic.take(places, mode="clip")).any():
                    break
                places += step * skips
            is_kept[rows] = fits & (places >= starts[rows]) & (places < ends[rows])
            members[rows, slot] = edges[rows] = places
        return members[is_kept], phrases[is_kept]

    def _nearest(self, tokens: Tokens, members: Array, phrases: Array, slot: int) -> Array:
        """Return where the word that may move is nearest, within its clause; or -1."""
        first, end = hull(members)
        starts, ends = tokens.unit_spans(first, SENTENCE)
        steps = np.arange(REACH + 1)
        places = np.stack([first[:, None] - 1 - steps, end[:, None] + steps], axis=2)
        types = tokens.types[tokens.type_ids.take(places, mode="clip")]
        is_shut = (types["kind"] == SYMBOL) & ~types["has_digit"] | (types["form"] == _THAT)
        is_shut |= (places < starts[:, None, None]) | (places >= ends[:, None, None])
        places = np.where(is_shut.cumsum(axis=1), -1, places).reshape(len(first), 2 * len(steps))
        inner = first[:, None] + steps
        is_free = (inner < end[:, None]) & (inner[..., None] != members[:, None]).all(axis=2)
        places = np.hstack([np.where(is_free, inner, -1), places])
        fits = (places >= 0) & self._fits(tokens, places, phrases[:, None], slot)
        return np.where(fits.any(axis=1), places[np.arange(len(first)), fits.argmax(axis=1)], -1)

    def _have_their_verbs(
        self, tokens: Tokens, homographs: Homographs, members: Array, phrases: Array
    ) -> Array:
        """Return False where a form such as "boje" is a noun, or is far from its phrase."""
        forms = form_keys(tokens.types)[tokens.type_ids[members]]
        keys = _slot_keys(forms, phrases[:, None], np.arange(members.shape[1]), 0)
        rows, slots = np.nonzero(np.isin(keys, self.doubtful) & (members >= 0))
        is_kept = np.ones(len(members), bool)
        if len(rows):
            starts, ends = hull(members[rows])
            is_close = ends - starts - self.has[phrases[rows]].sum(axis=1) <= DOUBTFUL_REACH
            is_kept[rows[~(is_close & homographs.may_be_verbs(tokens, members[rows, slots]))]] = (
                False
            )
        return is_kept

    def _fits(self, tokens: Tokens, places: Array, phrases: Array, slot: int) -> Array:
        type_ids = tokens.type_ids.take(places, mode="clip")
        fits = np.zeros(places.shape, bool)
        for is_lemma, of_types in enumerate((form_keys(tokens.types), tokens.types["lemma"])):
            keys = _slot_keys(of_types[type_ids], phrases, slot, is_lemma)
            fits |= find(self.keys, keys.ravel()).reshape(places.shape) >= 0
        return fits


def form_keys(types: Array) -> Array:
    """Return the types' forms, in which each number is itself: "2. svjetski rat" is not "1."."""
    return np.where(types["has_digit"] & (types["kind"] == SYMBOL), types["form_id"], types["form"])


def _anchor_keys(types: Array) -> tuple[Array, Array]:
    return form_keys(types), types["lemma"] + np.uint64(1)


def hull(members: Array) -> tuple[Array, Array]:
    """Return the start and the end of the span of each row's positions. -1 is padding."""
    ends = members.max(axis=1) + 1
    return np.where(members < 0, ends[:, None], members).min(axis=1), ends


def _slot_keys(keys: Array, phrases: Array, slots: Array | int, is_lemma: Array | int) -> Array:
    return mix(keys, 0) ^ mix(((phrases * LONGEST_SPAN + slots) * 2 + is_lemma).view(np.uint64), 1)
