"""Tell a target from the names, and the other words, that share a form with it."""

import numpy as np

from ..arrays import Array, find, is_among, offsets
from ..model.schema import ROLES
from .grammar import clue_keys
from .tokens import CAPITALISED, LAST_LETTER, SENTENCE, UPOS, WORD, Tokens, word_keys

# A form is its target unless the odds against that are above this. A word that is missed costs
# a person more than a wrong one, which they can reject.
DOUBT = 2.5
# Where a token with a capital stands: first in its sentence, inside it, or in a run of capitals
FIRST, INSIDE, IN_A_RUN = range(3)
TITLE_WORDS = 5  # with a capital, for each one without, in a headline
_GENITIVES = np.array(list(map(ord, "aeigh")), np.uint32)  # their last letters
_HAS_CAPITALS = np.isin(ROLES, ("NOUN", "ADJ"))  # inside a sentence
_OPENERS = word_keys("\"'-:")


class Homographs:
    def __init__(self, table: Array, clues: Array, stop_keys: Array) -> None:
        """`table` is of `schema.HOMOGRAPH`, and `clues` of `schema.CLUE`."""
        self.table, self.stop_keys = table, stop_keys
        self.forms, self.clue_keys = table["form"].copy(), clues["key"].copy()
        self.log_odds = np.vstack([clues["log_odds"], np.zeros(len(ROLES), np.float32)])

    def rows(self, types: Array) -> Array:
        """Return each type's row in the table, or -1."""
        rows = find(self.forms, types["form"])
        listed = np.flatnonzero(rows >= 0)
        rows[listed[self.table["lemma"][rows[listed]] != types["lemma"][listed]]] = -1
        return rows

    def odds(self, tokens: Tokens, positions: Array, rows: Array) -> tuple[Array, Array]:
        """Return the odds of each role's target, shaped (positions, roles), and of all else."""
        table = self.table[rows]
        own, other = table["own"], table["other"]
        if len(named := np.flatnonzero(tokens.column("kind", positions) == CAPITALISED)):
            places = capital_places(tokens, positions[named])
            other[named[places != FIRST]] *= _HAS_CAPITALS
            other[named, 0] += table["name"][named, places]
        if len(open_rows := np.flatnonzero(np.count_nonzero(own + other, axis=1) > 1)):
            by_role = self.role_odds(tokens, positions[open_rows])
            own[open_rows] *= by_role
            other[open_rows] *= by_role
        # One target may have several roles.
        is_same = table["target"][:, :, None] == table["target"][:, None]
        return (is_same * own[:, None]).sum(axis=2), other.sum(axis=1)

    def role_odds(self, tokens: Tokens, positions: Array) -> Array:
        """Return (positions, roles): how much likelier the neighbours make each role."""
        keys = clue_keys(tokens, positions, self.stop_keys)
        log_odds = self.log_odds[find(self.clue_keys, keys.ravel())]
        return np.exp(log_odds.reshape(*keys.shape, len(ROLES)).sum(axis=0))

    def may_be_verbs(self, tokens: Tokens, positions: Array) -> Array:
        """Return whether each token, whose form is mostly another word's, is a verb here."""
        odds, tags = self.role_odds(tokens, positions), tokens.pos[positions]
        is_verb = DOUBT * odds[:, ROLES.index("VERB")] >= odds[:, ROLES.index("NOUN")]
        is_verb &= (tokens.column("kind", positions) != CAPITALISED) | (tokens.opens[positions] > 0)
        return np.where(tags, tags == UPOS.index("VERB"), is_verb)

    def targets(self, tokens: Tokens, positions: Array, rows: Array) -> Array:
        """Return the hash of each token's target, or 0."""
        own, other = self.odds(tokens, positions, rows)
        best = self.table["target"][rows, own.argmax(axis=1)]
        return best * (DOUBT * own.max(axis=1) >= other)


def capital_places(tokens: Tokens, positions: Array, *, alone_first: bool = False) -> Array:
    """Return FIRST, INSIDE or IN_A_RUN for each position. With `alone_first`, FIRST is no run."""
    last, opens = len(tokens) - 1, tokens.opens
    before, after = np.maximum(positions - 1, 0), np.minimum(positions + 1, last)
    # After a quote, a dash or a colon, a sentence may begin again.
    is_first = is_among(tokens.column("masked", before), _OPENERS)
    is_first |= opens[positions] > 0
    follows = ~is_first & (tokens.column("kind", before) == CAPITALISED) & (opens[before] == 0)
    # A next word that is inflected is an attribute, as in "Vlada Republike".
    following = tokens.types[tokens.type_ids[after]]
    is_inflected = is_among(following["ending"] & LAST_LETTER, _GENITIVES)
    is_inflected &= following["form"] != following["lemma"]
    leads = (following["kind"] == CAPITALISED) & ~is_inflected
    leads &= (positions < last) & (opens[after] == 0) & ~(is_first & alone_first)
    places = np.where(follows | leads, IN_A_RUN, np.where(is_first, FIRST, INSIDE))
    # In A Headline Like This, A Capital Says Nothing.
    starts, ends = tokens.unit_spans(positions, SENTENCE)
    kinds = tokens.column("kind")
    lower, capitals = (
        np.diff(offsets(kinds == x)[[starts, ends]], axis=0)[0] for x in (WORD, CAPITALISED)
    )
    is_title = capitals >= TITLE_WORDS * np.maximum(lower, 1)
    return np.where(is_title, FIRST, places)
