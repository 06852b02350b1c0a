"""What a label is about, and whether it can be believed."""

import math
import re
import unicodedata
from collections.abc import Container, Iterable

from spacy.tokens import Span

from ..context.batch import spelled
from ..errors import WsdError
from ..model.schema import LONGEST_SPAN
from ..morphology.paradigms import CLITICS
from ..text import normalise, plainest

NOT_A_TARGET = "labels left out: the span is not a word or a phrase, or it has no label"
# A form has this share of its lemma's first letters, or else the second number of them.
STEM_SHARE, LONG_STEM = 0.6, 5


def labelled_words(span: Span, phrases: Container[str] = ()) -> Span | None:
    """Return the word or the phrase that a label is about, or None.

    In "tuku se" that is the verb, unless the two are among the `phrases` that are targets.
    """
    # A number is a word only of a phrase that has one: "2. svjetski rat".
    counts = str.isalnum if " " in span.id_ and re.search(r"\d", span.id_) else str.isalpha
    words = [token for token in span if any(map(counts, token.text))]
    if not (words and span.label):
        return None
    whole, given = span.doc[words[0].i : words[-1].i + 1], " ".join(plainest(span.id_).split())
    if len(words) == 1:
        return whole
    verbs = [token for token in words if plainest(token.text) not in ("se", "si")]
    if len(verbs) == 1 and " " not in given.removesuffix(" se"):
        is_phrase = (given or f"{plainest(verbs[0].lemma_)} se") in phrases
        return whole if is_phrase else span.doc[verbs[0].i : verbs[0].i + 1]
    return whole if len(whole) <= LONGEST_SPAN and (" " in given or not given) else None


def form_and_lemma(words: Span) -> tuple[str, str]:
    """Return those of a word, or those of a phrase's words without the clitics among them."""
    pairs = [spelled(token) for token in words if not token.text.isspace()]
    inner = [pair for pair in pairs[1:-1] if pair[0] == "se" or pair[0] not in CLITICS]
    forms, lemmas = zip(*pairs[:1], *inner, *pairs[1:][-1:], strict=True)
    return " ".join(forms), " ".join(lemmas)


def place_of(span: Span) -> str:
    """Return words by which the user can find a labelled span."""
    data = span.doc.user_data
    return f"{data.get('place') or data.get('id', '')} “{span.text[:40]}”".lstrip()


def resembles(form: str, lemma: str) -> bool:
    """Return whether the spelling suggests a form of the lemma. Irregular forms do not pass."""
    form, lemma = _bare(form), _bare(lemma).removesuffix(" se")
    if lemma.startswith(form[:-1]) and (form.endswith(".") or len(form) > 3):
        return True  # an abbreviation, or a short ending in place of a long one
    stem = lemma[: min(math.ceil(STEM_SHARE * len(lemma)), LONG_STEM)]
    # A superlative, a compound or a German participle has something before its stem.
    return form.startswith(stem) or (len(stem) > 2 and stem in form)


def check_spellings(lemma: str, labels: Iterable[str], senses: Iterable[str]) -> None:
    """Refuse a label that differs only in case or spacing from another, or from a known sense."""
    known = set(senses)
    spellings = {_folded(name): name for name in sorted(known)}
    for label in labels:
        if label not in known and (other := spellings.setdefault(_folded(label), label)) != label:
            raise WsdError(
                f"{lemma} has the labels {other!r} and {label!r}, which differ only in case or "
                "spacing. Spell them alike if they are one sense, and further apart if not."
            )


def _folded(label: str) -> str:
    return " ".join(normalise(label).split())


def _bare(word: str) -> str:
    letters = unicodedata.normalize("NFD", plainest(word))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
