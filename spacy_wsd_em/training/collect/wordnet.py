"""Give words their wordnet's synsets as senses."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...corpus.concepts import Concepts
from ...corpus.headwords import LONGEST_PHRASE, Target
from ...corpus.wordnet import Wordnet, WordnetSense
from ...model.inventory import ANY_POS, Column, Sense, Word
from ...model.synsets import log_priors, prior_shares
from ...notes import Notes
from ...text import normalise
from ...workbench.wordnet import ListedSense
from .targets import list_sense, pos_bits

AUXILIARIES = ("biti", "htjeti", "hteti")
NO_WORD = "senses of the wordnet left out: they are of numbers, or of very long phrases"
REFLEXIVE = " se"
ONE_FORM = -1.0  # log odds of a sense in one form of its word, whose count is that of them all
UNTAGGED = 1  # in place of parts of speech; a tagger would have given the form its lemma
OTHER_VOICE = -3.0  # log odds of a verb's plain sense beside "se", and of the reverse


class Headwords(dict[str, list[WordnetSense]]):
    """The senses of each lemma, in the wordnets of the model's language."""

    def __init__(self, concepts: Concepts, spell: Callable[[str], str]) -> None:
        self.concepts, self.notes = concepts, Notes()
        # As `inflected` gives them
        self.mere: dict[str, str] = {}
        self.shared: dict[str, list[WordnetSense]] = {}
        for sense in (sense for wordnet in concepts.own for sense in wordnet.senses):
            words = normalise(sense.word).replace("(se)", "se").split()
            if len(words) <= LONGEST_PHRASE and any(map(str.isalpha, sense.word)):
                self.setdefault(spell(" ".join(words)), []).append(sense)
            else:
                self.notes.add(NO_WORD, sense.word[:30])
        for senses in self.values():
            tags = [sense.tag for sense in senses]
            senses.sort(key=lambda sense: (tags.index(sense.tag), sense.number))

    @cached_property
    def total_count(self) -> int:
        return sum(sense.uses for senses in self.values() for sense in senses)

    @cached_property
    def is_ranked(self) -> bool:
        """Whether a word's senses are in an order of their own, and not in that of the synsets."""
        return any(map(_is_ranked, self.concepts.own))

    def senses_of(
        self, lemma: str, targets: Mapping[str, object]
    ) -> list[tuple[WordnetSense, bool]]:
        """Return a target's senses, each with whether it is borrowed from another word.

        "se" also makes a passive, and a verb stands for its reflexive where that is no target.
        """
        own, verb = self.get(lemma, []), lemma.removesuffix(REFLEXIVE)
        other = verb if verb != lemma else lemma + REFLEXIVE
        is_apart = " " in verb or (verb == lemma and bool(own) and other in targets)
        borrowed = [x for x in self.get(other, ()) if x.tag == "VERB" and not is_apart]
        borrowed += self.shared.get(lemma, ())
        by_concept: dict[str, tuple[WordnetSense, bool]] = {}
        for sense in (*own, *borrowed):  # "Earth" may stand beside "earth"
            key = self.concepts.named[sense.synset.id].key
            if key not in by_concept or by_concept[key][0].word[0].isupper():
                by_concept[key] = sense, bool(own) and sense not in own
        return list(by_concept.values())


def list_synsets(
    word: Word,
    senses: Sequence[tuple[WordnetSense, bool]],
    headwords: Headwords,
    uses: Mapping[str, int],
    earlier: Sequence[ListedSense],
    *,
    is_named: bool,
) -> list[ListedSense]:
    """Add the senses that the word lacks. `uses` counts the labels of each concept."""
    concepts = [headwords.concepts.named[sense.synset.id] for sense, _ in senses]
    ranks, seen = [], defaultdict[tuple[str, bool], int](int)
    are_names = [sense.word[0].isupper() for sense, _ in senses]
    for (sense, _), is_name in zip(senses, are_names, strict=True):
        seen[sense.tag, is_name] += 1
        ranks.append(seen[sense.tag, is_name])
    priors = [0.0]
    if len(senses) > 1:
        priors = log_priors(
            np.array([sense.uses for sense, _ in senses]) if headwords.total_count else None,
            np.array(ranks) if headwords.is_ranked else None,
            np.array([max(concept.count, uses.get(concept.key, 0)) for concept in concepts]),
        ).tolist()
    listed, is_new = [], not word.senses
    columns = {sense.concept: sense.column for sense in earlier}  # a merged synset keeps its own
    for (sense, is_other), concept, prior, is_name in zip(
        senses, concepts, priors, are_names, strict=True
    ):
        id, bits = sense.synset.id, _bits(word.lemma, sense, is_named)
        if sense in headwords.shared.get(word.lemma, ()):
            bits, prior, is_other = UNTAGGED, prior + ONE_FORM, False
        if is_new:  # the quick way, for a hundred thousand words
            word.senses.append(own := Sense(id, id, induced=False))
            word.columns.append(Column(id, 0.0, bits))
            column = len(word.columns) - 1
        else:
            own = list_sense(word, id, sense.tag if bits != ANY_POS else "")
            column = columns.get(concept.key, word.column_of(own.id))
        own.gloss = own.gloss or concept.definition or concept.name
        own.ili = own.ili or concept.ili
        names = (*own.aliases, *(synset.id for synset in concept.synsets), *concept.sense_keys)
        own.aliases = [name for name in dict.fromkeys(names) if name != own.id]
        is_apart = is_name and not all(are_names)
        listed.append(ListedSense(column, concept.key, prior + OTHER_VOICE * is_other, is_apart))
    if not (word.contexts or word.retired):
        _set_shares(word, listed)
    return listed


def _set_shares(word: Word, listed: list[ListedSense]) -> None:
    """Give a word that has no contexts its prior as its shares."""
    columns, _, priors, are_names, _ = zip(*listed, strict=True)
    shares = prior_shares(np.array(priors), np.array(are_names)).tolist() if listed[1:] else [1.0]
    for column, share in zip(columns, shares, strict=True):
        word.columns[column] = word.columns[column]._replace(share=share)
        word.with_id(word.columns[column].sense).share = share


def borrowed_senses(word: Word, concepts: Concepts) -> list[tuple[WordnetSense, bool]]:
    """Return the synsets that labels have given the word, whether or not its wordnet has."""
    synsets = (x for id in word.ids if id in concepts.named for x in concepts.named[id].synsets)
    return [
        (WordnetSense(word.lemma, "", synset, synset.id, "", 0, ()), False)
        for synset in synsets
        if synset.id in word.ids
    ]


def with_tags(
    senses: list[tuple[WordnetSense, bool]], targets: Sequence[Target]
) -> list[tuple[WordnetSense, bool]]:
    """Return the senses of the parts of speech that the targets ask for."""
    tags = {target.pos for target in targets}
    return [x for x in senses if not tags or "" in tags or x[0].tag in tags]


def _bits(lemma: str, sense: WordnetSense, is_named: bool) -> int:
    """Return the tags that a sense covers. The first word of a phrase may have any."""
    if " " in lemma or "-" in lemma:
        return ANY_POS
    bits = pos_bits(sense.tag) | (pos_bits("PROPN") if sense.word[0].isupper() else 0)
    # Without a tag, a letter or a symbol such as Rb is mostly a misread abbreviation.
    is_doubtful = len(lemma) <= 1 + sense.word.istitle() or lemma in AUXILIARIES
    return bits & ~1 if is_doubtful and not is_named else bits


def _is_ranked(wordnet: Wordnet) -> bool:
    places = {id: place for place, id in enumerate(wordnet.synsets)}
    pairs = zip(wordnet.senses, wordnet.senses[1:], strict=False)
    return any(a[:2] == b[:2] and places[a.synset.id] > places[b.synset.id] for a, b in pairs)
