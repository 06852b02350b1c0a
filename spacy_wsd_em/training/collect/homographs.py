"""List the targets' forms that may be names or other words."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...arrays import Array
from ...context.homographs import DOUBT, FIRST, Homographs, capital_places
from ...context.lines import build_sentence_counter
from ...context.tokens import CAPITALISED, Tokens
from ...corpus.reading import Light
from ...model.near_duplicates import MIN_SENTENCES
from ...model.schema import HOMOGRAPH, ROLES
from ...morphology.lists import listed_lemmas
from ...morphology.paradigms import Reading
from .names import NO_NAME, allow_namesakes, is_a_name, name_odds
from .survey import Survey

SOFTENING = 0.7  # the power of a reading's probability, which word lists give only roughly
LEMMAGEN_VOTE = 3.0  # how much likelier a reading is for being the lemmatizer's
# An adverb that is made from an adjective is overrated by its frequency, and shares its senses.
ADVERB_VOTE = 0.15
CERTAIN = 0.995  # a form that is its lemma this often needs no row


class HomographTable:
    """Makes the rows of `schema.HOMOGRAPH`."""

    def __init__(
        self, light: Light, survey: Survey, stop_words: Container[str], tags: Mapping[str, set[str]]
    ) -> None:
        """`tags` has every target, with the parts of speech that it is limited to, if any."""
        self.light, self.survey, self.stop_words, self.tags = light, survey, stop_words, tags
        self.readings = light.readings
        self.listed = listed_lemmas(light.lang)

    def rows(self, guesses: Mapping[str, Iterable[str]]) -> Array:
        """Return the rows for some targets. `guesses` has the misread forms that each may have."""
        seen = _find_common_forms(self.survey, guesses)  # a row shows that the text had its form
        rows = {}
        for target in sorted(guesses):
            forms = {target, *self.readings.forms.get(target, ()), *guesses[target], *seen[target]}
            is_name = is_a_name(target, forms, self.survey, self.light.lang)
            for form in filter(str.isalpha, forms):
                if is_name and self.listed.get(form.title()) == target.title():
                    continue  # the readings have no names, and would give the form away
                if row := self._row(form, target, has_names=not is_name):
                    rows[form] = row
        return np.array(list(rows.values()), HOMOGRAPH)

    def _row(self, form: str, target: str, *, has_names: bool) -> tuple[Any, ...] | None:
        """Return the form's row, or None if its lemma or its alias says all."""
        lemma = self.light.lemmatize(form)
        readings = self.readings.of.get(form) or self._listed_readings(form, lemma, target)
        words, own, other = [""] * len(ROLES), [0.0] * len(ROLES), [0.0] * len(ROLES)
        for (word, role), odds in self._by_target(form, readings, lemma).items():
            if not word:
                other[role] += odds
            elif odds > own[role]:
                words[role], own[role] = word, odds
        name = NO_NAME
        if has_names and any(own):
            is_adjective = ROLES[own.index(max(own))] in ("ADJ", "PREDICATE")
            name = name_odds(
                form, target, is_adjective, self.survey, self.readings, self.light.lang
            )
        is_found = set(words) <= {"", lemma} or form not in self.readings.of
        if is_found and name == NO_NAME and sum(own) >= CERTAIN * sum(own + other):
            return None
        is_namesake = self.listed.get(form.title(), target).lower() == target
        keys = [hash_string(word) if word else 0 for word in words]
        return hash_string(form), hash_string(lemma), keys, own, other, name, is_namesake

    def _listed_readings(self, form: str, lemma: str, target: str) -> dict[Reading, float]:
        """Return the one reading of a form whose paradigm is not known."""
        is_misread = target not in (form, self.listed.get(form, form).lower())
        if is_misread and form in self.stop_words and target not in self.stop_words:
            return {Reading("", "ADV", ""): 1.0}
        return {Reading(lemma if lemma in self.tags else target, "NOUN", ""): 1.0}

    def _by_target(
        self, form: str, readings: dict[Reading, float], lemma: str
    ) -> dict[tuple[str, int], float]:
        """Return the odds of each target in each role. The target "" stands for other words."""
        shares: dict[tuple[str, int], float] = defaultdict(float)
        targets = [r for r in readings if self._is_target(r)]
        for reading, share in readings.items():
            owners = [r.lemma for r in targets if self.readings.is_variant(reading, r)]
            # Words that only meaning tells apart go to the lemmatizer's choice.
            if reading.lemma not in self.stop_words or self.listed.get(form) == lemma:
                owners += [r.lemma for r in targets if r[:2] == (lemma, reading.pos)]
            word = reading.lemma if reading in targets else min(owners, default="")
            # Where the two lemmatizers name two targets, each has its vote: ulogu, ulog or uloga.
            is_rival = reading in targets and lemma in self.tags and self.listed.get(form) == word
            word = lemma if lemma in owners and not is_rival else word
            vote = LEMMAGEN_VOTE if lemma in (word, reading.lemma) or is_rival else 1
            if not word and reading.lemma and reading[1:] == ("ADV", ""):
                vote *= ADVERB_VOTE
            if not word and reading.lemma in self.tags:
                vote *= DOUBT ** (1 / SOFTENING)  # a tag rules it out, so the word has no benefit
            shares[word, ROLES.index(reading.role)] += share * vote
        total = sum(shares.values())
        return {key: (share / total) ** SOFTENING for key, share in shares.items()}

    def _is_target(self, reading: Reading) -> bool:
        if (tags := self.tags.get(reading.lemma)) is None:
            return False
        # A tag that the lists do not give the word can be honoured only where the text has tags.
        return reading.pos in tags or not (
            tags and tags & self.readings.parts_of_speech(reading.lemma)
        )


def _find_common_forms(survey: Survey, lemmas: Container[str]) -> dict[str, set[str]]:
    """Return, for each of `lemmas`, its forms in at least `MIN_SENTENCES` distinct sentences."""
    tokens, forms = survey.tokens, defaultdict(set)
    is_needed = np.array([lemma in lemmas for lemma in survey.lemmas], bool)
    positions = np.flatnonzero(is_needed[tokens.type_ids])
    sentence_counts = build_sentence_counter(tokens).count_sentences(
        tokens.type_ids[positions], positions, len(tokens.types)
    )
    for index in np.flatnonzero(sentence_counts >= MIN_SENTENCES).tolist():
        forms[survey.lemmas[index]].add(survey.forms[index])
    return forms


def believe(homographs: Homographs, tokens: Tokens, positions: Array, targets: Array) -> None:
    """Change the table until it takes these labelled tokens for these targets' hashes."""
    table = homographs.table
    is_name = tokens.column("kind", positions) == CAPITALISED
    is_name &= capital_places(tokens, positions, alone_first=True) != FIRST
    allow_namesakes(table, targets[is_name])
    rows = homographs.rows(tokens.types)[tokens.type_ids[positions]]
    doubtful = np.flatnonzero((rows >= 0) & (tokens.pos[positions] == 0))
    positions, rows, targets = positions[doubtful], rows[doubtful], targets[doubtful]
    missed = np.flatnonzero(homographs.targets(tokens, positions, rows) != targets)
    positions, rows, targets = positions[missed], rows[missed], targets[missed]
    for number, target in zip(rows.tolist(), targets, strict=True):
        if target not in (row := table[number])["target"]:
            role = row["own"].argmin()
            row["target"][role], row["own"][role] = target, row["own"][role] + 1e-3
    own, other = homographs.odds(tokens, positions, rows)
    is_own = table["target"][rows] == targets[:, None]
    rival = np.maximum(other / DOUBT, (own * ~is_own).max(axis=1))
    needed = 1.01 * rival / (own * is_own).max(axis=1).clip(1e-30)
    factors = np.ones(table["own"].shape)
    np.maximum.at(factors, rows, np.where(is_own, needed[:, None], 1))
    table["own"] *= factors
