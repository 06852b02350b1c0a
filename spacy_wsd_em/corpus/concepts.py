"""Link wordnets: the synsets that share an ILI are one concept, in any language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from ..errors import WsdError
from ..morphology.lists import SHTOKAVIAN
from ..text import Line, normalise, plain_key, whole_line
from .wordnet import Inflection, Synset, Wordnet

SHOWN_WORDS, SHOWN_RELATIVES, READ_EXAMPLES = 3, 5, 3  # of a synset; more gain nothing
LONGEST_ENDING, SHORTEST_STEM = 3, 3  # letters, as in "čit-ati"
_ENGLISH_ENDING = re.compile("(?<=..)[ey]$")  # as in make, making and try, tries


@dataclass
class Concept:
    key: str  # its ILI, or else the id of its only synset
    synsets: list[Synset] = field(default_factory=list)  # those of the model's language first
    count: int = 0  # of its uses, by all the wordnets
    sense_keys: list[str] = field(default_factory=list)
    related: dict[str, None] = field(default_factory=dict)  # keys

    @property
    def ili(self) -> str:
        return self.synsets[0].ili

    @property
    def definition(self) -> str:
        return next((synset.definition for synset in self.synsets if synset.definition), "")

    @property
    def name(self) -> str:
        """Its first words, in the first language that has any."""
        return next((_head(synset) for synset in self.synsets if synset.words), "")

    def glosses(self) -> list[Line]:
        """Return its definition in each language that has one, or else its words.

        A definition loses the synset's own words, which would draw every use of those to it.
        """
        defined = [_without_words(synset) for synset in self.synsets if synset.definition]
        return [whole_line(text) for text in defined or filter(None, map(_head, self.synsets))]

    def examples(self) -> list[Line]:
        """Return the examples in which one of its words can be found."""
        return [x for synset in self.synsets for x in islice(_located(synset), READ_EXAMPLES)]

    def headings(self) -> list[Line]:
        """Return "words: definition" with the words as its target, which stands for an example."""
        heads = ((_head(synset), synset.definition) for synset in self.synsets)
        return [Line(f"{head}: {text}", 0, len(head)) for head, text in heads if head and text]


class Concepts(dict[str, Concept]):
    """The concepts of some wordnets, by their keys."""

    def __init__(self, wordnets: Sequence[Wordnet], lang: str) -> None:
        self.own = _of_language(wordnets, lang)
        self.others = [wordnet for wordnet in wordnets if all(wordnet is not x for x in self.own)]
        # Every way in which a label may name a concept: ILI, synset id, sense id and sense key
        self.named: dict[str, Concept] = {}
        for wordnet in (*self.own, *self.others):
            for synset in wordnet.synsets.values():
                if (key := synset.ili or synset.id) not in self:
                    self[key] = self.named[key] = Concept(key)
                self.named[synset.id] = self[key]
                self[key].synsets.append(synset)
            for sense in wordnet.senses:
                concept = self.named[sense.id] = self.named[sense.synset.id]
                concept.count += sense.uses
                if sense.key:
                    self.named[plain_key(sense.key)] = concept
                    concept.sense_keys.append(sense.key)
        for concept in self.values():
            ids = (id for synset in concept.synsets for id in synset.related if id in self.named)
            concept.related = dict.fromkeys(self.named[id].key for id in ids)

    @cached_property
    def own_words(self) -> set[str]:
        """The words of the model's language."""
        return {normalise(sense.word) for wordnet in self.own for sense in wordnet.senses}

    @cached_property
    def inflections(self) -> list[Inflection]:
        return [x for wordnet in self.own for x in wordnet.inflections if x.form.isalpha()]

    def kin(self, concept: Concept) -> list[Line]:
        """Return a list of its words and its relatives', in the language that defines it."""
        synset = max(concept.synsets, key=lambda synset: bool(synset.definition))
        relatives = (self.named[id] for id in synset.related[:SHOWN_RELATIVES] if id in self.named)
        others = (x for other in relatives for x in other.synsets if x.id in synset.related)
        words = [*synset.words[:SHOWN_WORDS], *(word for x in others for word in x.words[:1])]
        return [whole_line(", ".join(words))] if words else []

    def find(self, label: str) -> Concept | None:
        return self.named.get(label) or self.named.get(plain_key(label))


def names_a_synset(label: str) -> bool:
    """Return whether a label has the shape of an ILI, a sense key or a synset's usual id."""
    return bool(re.fullmatch(r"i\d+|.+%[1-5]:\d\d:\d\d:.*|.+-\d{5,}-[nvasr]", label))


def language_of(wordnets: Sequence[Wordnet]) -> str:
    """Return the language to tag. Beside another, English only lends its glosses."""
    return min((wordnet.lang for wordnet in wordnets), key="en".__eq__)


def _of_language(wordnets: Sequence[Wordnet], lang: str) -> list[Wordnet]:
    ids = [wordnet.id for wordnet in wordnets]
    if twice := [id for id in ids if ids.count(id) > 1]:
        raise WsdError(f"The wordnet {twice[0]} is named twice. Keep one version of it.")
    kindred = [x for x in wordnets if x.lang in SHTOKAVIAN and lang in SHTOKAVIAN]
    return [wordnet for wordnet in wordnets if wordnet.lang == lang] or kindred


def _head(synset: Synset) -> str:
    return ", ".join(synset.words[:SHOWN_WORDS])


def _forms(synset: Synset, ending: str) -> re.Pattern[str]:
    stems = (re.escape(_ENGLISH_ENDING.sub("", word)) for word in synset.words)
    return re.compile(rf"(?<!\w)(?:{'|'.join(stems)}){ending}(?!\w)", re.IGNORECASE)


def _without_words(synset: Synset) -> str:
    text = synset.definition
    if any(word[:-1].lower() in text.lower() for word in synset.words):  # a pattern is slow to make
        text = " ".join(_forms(synset, "(?:[ey]|e?s|ed|ing|ies)?").sub("", text).split())
    return text if any(map(str.isalpha, text)) else synset.definition


def _located(synset: Synset) -> Iterator[Line]:
    if (examples := [*synset.examples, *synset.sense_examples]) and synset.words:
        pattern = _forms(synset, r"\w{0,5}")
        for text in (text.strip('"') for text in examples):
            if found := pattern.search(text) or _inflected(text, synset.words):
                yield Line(text, *found.span())


def _inflected(text: str, words: list[str]) -> re.Match[str] | None:
    """Return the first form that has another ending than one of the words: "kosu" for kosa."""
    stems = {word.lower()[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)] for word in words}
    stems = {stem for stem in stems if len(stem) >= SHORTEST_STEM}
    forms = re.finditer(r"\w+", text)
    return next((x for x in forms if x[0].lower().startswith(tuple(stems))), None)
