"""Which words get a model, with which senses and parts of speech."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from ...arrays import Array
from ...context.tokens import UPOS
from ...corpus.headwords import Target
from ...corpus.records import Record
from ...errors import WsdError
from ...model.inventory import ANY_POS, Sense, Word
from ...model.portrait import MIN_SENTENCES
from ...model.task import Request
from ...settings import MAX_SENSES, Settings
from .inputs import Inputs

GUESSES, GUESSED_FROM = 20, 30_000  # typos that get a suggestion, from this many frequent words


def pos_bits(pos: str) -> int:
    """Return the bits of a UPOS tag and of untagged tokens, or all bits for no tag."""
    return 1 | 1 << UPOS.index(pos) if pos else ANY_POS


def list_sense(word: Word, name: str, pos: str) -> Sense:
    """Return the sense with this name, which now covers `pos`. It is added if it is new."""
    if (sense := word.find(name)) is None:
        if len(word.senses) == MAX_SENSES:
            raise WsdError(f"{word.lemma} has over {MAX_SENSES} senses. Check its labels.")
        return word.add_sense(name, pos_bits(pos))
    bits = pos_bits(pos)
    if pos and not any(c.sense == sense.id and c.pos_bits & bits == bits for c in word.columns):
        column = word.columns[index := word.column_of(sense.id)]
        word.columns[index] = column._replace(pos_bits=column.pos_bits | bits)
    return sense


def requests_of(
    targets: list[Target], before: Word | None, *, names: bool, picked: bool
) -> list[Request]:
    """Return a word's targets as requests. A retraining may not ask for fewer senses.

    Without `names`, a target with no tag leaves out the tokens that are tagged as names.
    """
    untagged = ANY_POS if names else ANY_POS & ~(1 << UPOS.index("PROPN"))
    requests = [
        Request(pos_bits(x.pos) if x.pos else untagged, x.senses, not picked) for x in targets
    ]
    if before and any(before.senses_missing(*request[:2]) < 0 for request in requests):
        raise WsdError(
            f"{before.lemma} has {len(before.senses)} senses. For fewer, use `wsd-em merge`."
        )
    return requests


def check_tags(targets: Sequence[Target], inputs: Inputs) -> None:
    """Refuse the tags that neither the text nor the light lemmatizer's word lists can honour."""
    if (
        inputs.corpus.tagged
        or inputs.labels.tagged
        or not (inputs.corpus.size + inputs.labels.size)
    ):
        return
    light, uses = inputs.annotator.light, Counter(target.lemma for target in targets)
    for lemma, pos, _ in targets:
        known = light.readings.parts_of_speech(lemma) if light and pos else ()
        if pos and (pos not in known or uses[lemma] > 1):
            what = f"{lemma}/{pos}" if uses[lemma] == 1 else f"{lemma}, with two tags,"
            raise WsdError(
                f"{what} needs a tagger, and the text has no tags. Use --lemmatizer "
                f"classla, a --pipeline that tags, or CoNLL-U; or type {lemma} alone."
            )


def unusable_words(
    lemmas: list[str],
    found: dict[str, Array],
    inputs: Inputs,
    settings: Settings,
    *,
    picked: bool,
    retraining: bool,
) -> dict[str, str]:
    """Return the new words that get no model, each with the reason.

    `found` has their rows, and `picked` says that they were picked for being frequent.
    """
    reasons: dict[str, str] = {}
    for lemma in lemmas:
        if lemma in found:
            # A name in a line that is repeated must not be spelled out in the model.
            least = min(MIN_SENTENCES, settings.min_count) if picked else 0
            if picked and len(set(found[lemma]["context"].tolist())) < least:
                reasons[lemma] = "it occurs only in repeats of one or two lines"
        elif retraining and not inputs.corpus.size:
            raise WsdError(f"{lemma} is a new target, so it has no contexts. Name the corpus too.")
        elif settings.method == "bayes" and not retraining:
            reasons[lemma] = "no labels" + ", glosses or examples" * bool(inputs.entries)
        elif " " in lemma:
            reasons[lemma] = "not in the corpus as a phrase"
        elif picked or inputs.corpus.lemmas[lemma]:
            reasons[lemma] = "the corpus has it only in a phrase, or as a name or another word"
        else:
            guess = _likely_meant(lemma, inputs) if len(reasons) < GUESSES else None
            reasons[lemma] = "not in the corpus" + (f" (did you mean {guess}?)" if guess else "")
    return reasons


def _likely_meant(word: str, inputs: Inputs) -> str | None:
    counts = inputs.corpus.lemmas
    [doc] = inputs.annotator.apart([Record("", {}, word)])
    similar = get_close_matches(word, dict(counts.most_common(GUESSED_FROM)))
    return next((w for w in [doc[0].lemma_.lower(), *similar] if w != word and w in counts), None)
