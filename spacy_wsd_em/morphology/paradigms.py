"""The regular forms of Croatian, Serbian and Bosnian words.

A word list gives each form one lemma, so a word lacks the forms that it shares with another.
The forms that it has show how it inflects, and that fills the gaps.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import NamedTuple

CLITICS = """
sam si je smo ste su bih bi bismo biste ću ćeš će ćemo ćete li se me te ga ju nas vas ih
mi ti mu joj nam vam im
""".split()
_SOFTENED = {"k": "c", "g": "z", "h": "s"}
_FLEETING_A = re.compile(r"(?<=[aeiour])([^aeiou]+)a([^aeiou])$")
_ADJECTIVAL = "a e i u om oj im ima ih".split()
_HARD, _SOFT = "o og oga ome omu".split(), "eg ega em emu".split()
_PASSIVE = re.compile(r"(?:[ae]n|[aeiur]t)(?:|[aeiou]|o[gmj][aeu]?|i[mh]a?)(?<!te)$")
_DECLINED = re.compile(r"(..+)(?:ih|[oe]ga?|oj)")
_CASE = re.compile(r"(..+?)(?:[oe]v)?(?:[oe]m|[ai]ma|[aeiu])")
_PRESENT = re.compile(r"(.+)([iae])(?:mo|š|ju)")
# Adverbs hide how often the neuter is used, so it is taken to be as frequent as another form.
_AS_FREQUENT = {"o": "u", "higher e": "higher u"}
_THIRD_PLURAL = {"i": "e", "a": "aju", "e": "u"}


class Reading(NamedTuple):
    """One thing that a form may be."""

    lemma: str
    pos: str  # of the lemma. Every word that does not inflect is an ADV here.
    slot: str  # its place in the paradigm

    @property
    def role(self) -> str:
        """The part of speech whose neighbours it has."""
        return {"passive": "ADJ", "predicate": "PREDICATE"}.get(self.slot, self.pos)


def paradigm(lemma: str, known: Collection[str]) -> dict[tuple[str, Reading], None]:
    """Return the forms of a lemma that has the `known` ones. It may be two parts of speech."""
    forms, found = set(known), []
    if lemma.endswith(("ti", "ći")) and not {lemma + "h", lemma[:-1] + "eg"} & forms:
        if forms - {lemma}:
            found = [(form, Reading(lemma, "VERB", slot)) for form, slot in _verb(lemma, forms)]
    else:
        for form, slot in _adjective(lemma, forms):
            found.append((form, Reading(lemma, "ADJ", _AS_FREQUENT.get(slot, slot))))
            if slot in ("o", "higher e") and not lemma.endswith(("ski", "čki", "ški")):
                found.append((form, Reading(form, "ADV", "")))
                found.append((form, Reading(lemma, "ADJ", "predicate")))
        if cases := dict(_noun(lemma, forms - {form for form, _ in found})):
            found += [(form, Reading(lemma, "NOUN", slot)) for form, slot in cases.items()]
    if not found and forms <= {lemma}:
        return {(lemma, Reading(lemma, "ADV", "alone")): None}
    main = found[0][1].pos if found else "NOUN"
    others = forms.difference(form for form, _ in found)
    if main == "VERB":
        others = {form for form in others if not form.endswith(("nje", "uće"))}  # those are nouns
    return dict.fromkeys(found + [(form, Reading(lemma, main, "other")) for form in sorted(others)])


def any_forms(lemma: str) -> set[str]:
    """Return the regular forms that a lemma may have, whatever its part of speech."""
    found = (pair for sample in telltale_forms(lemma) for pair in paradigm(lemma, [sample]))
    return {lemma} | {form for form in (*_stems(lemma), *dict(found)) if len(form) > 2}


def telltale_forms(lemma: str) -> list[str]:
    """Return a form for each way in which the lemma might inflect."""
    if lemma.endswith(("ti", "ći")):
        root = lemma[:-2]
        presents = re.sub("(ov|iv)a$", "uje", root), re.sub("(?:je|(?<=[jčžš])a)$", "i", root)
        return [root + "la", *(present + "mo" for present in dict.fromkeys(presents))]
    endings = ["om", "em"] if lemma[-1] in "aeo" else ["om", "em", "ovi", "evi", "ih"]
    return [stem + ending for stem in sorted(_stems(lemma)) for ending in endings]


def _stems(lemma: str) -> set[str]:
    return {lemma[:-1]} if lemma[-1] in "aeio" else {lemma, _FLEETING_A.sub(r"\1\2", lemma)}


def _verb(lemma: str, known: set[str]) -> Iterable[tuple[str, str]]:
    slots = {form: "passive" for form in sorted(known) if _PASSIVE.search(form)}
    for form in sorted(known):
        if form.endswith(("la", "li")):
            slots |= {form[:-1] + end: f"past {end}" for end in "aeio"}
        elif (found := _PRESENT.fullmatch(form)) and not found[1].endswith("ć"):
            stem, vowel = found.groups()
            slots |= {stem + vowel + end: f"present {end}" for end in ("", "m", "š", "mo", "te")}
            slots[stem + _THIRD_PLURAL[vowel]] = "present plural"
            slots[stem + _THIRD_PLURAL[vowel] + "ći"] = "adverbial"
    slots |= {lemma: "infinitive"} | ({lemma[:-1]: "short"} if lemma.endswith("ti") else {})
    return slots.items()


def _adjective(lemma: str, known: set[str]) -> Iterator[tuple[str, str]]:
    declined = filter(None, map(_DECLINED.fullmatch, known))
    stems = {found[1] for found in declined if not lemma.startswith(found[0][:-1])}
    if stems and lemma[:-1] not in stems:
        yield lemma, "predicate"
    for stem in sorted(stems):
        is_soft = stem.endswith(("j", "č", "ć", "đ", "š", "ž"))
        degree = "higher " * (is_soft and stem not in _stems(lemma))
        for ending in _ADJECTIVAL + (_SOFT if is_soft else _HARD):
            yield stem + ending, degree + ending


def _noun(lemma: str, known: set[str]) -> Iterator[tuple[str, str]]:
    cases = (_CASE.fullmatch(form) for form in known if form != lemma)
    stems = {found[1] for found in cases if found}
    for stem in sorted(stems & _stems(lemma)):
        soft = stem[:-1] + _SOFTENED.get(stem[-1], stem[-1])
        by = "em" if stem + "em" in known else "om"
        if lemma[-1] == "a":
            yield from ((stem + end, f"a {end}") for end in ("e", "i", "u", "o", "om", "ama"))
            yield soft + "i", "a i"
        elif lemma[-1] in "oe":
            yield from ((stem + end, f"o {end[-1]}") for end in ("a", "u", by, "ima"))
        elif lemma[-1] in "tć" and known <= {lemma, *(stem + x for x in ("i", "u", "ju", "ima"))}:
            yield from ((stem + end, f"i {end}") for end in ("i", "ju", "ima"))
        else:
            yield from ((stem + end, f"m {end[-1]}") for end in ("a", "u", by))
            grown = [x for x in ("ov", "ev") if {stem + x + end for end in "iae"} & known]
            for infix, end in product(grown, ("i", "a", "e", "ima")):
                yield stem + infix + end, f"long {end}"
            if not grown or soft + "i" in known:
                yield from ((soft + "i", "m i"), (stem + "e", "m e"), (soft + "ima", "m ima"))
        yield lemma, "lemma"
