"""Words and their senses: the part of a model that people read and edit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from operator import or_
from typing import Literal, NamedTuple

from ..errors import WsdError
from ..text import compose, plain_key, sense_name

ANY_POS = 2**32 - 1
REJECTED = ""  # in place of a sense's id: a line that is no use of the word, and gets no sense


def share_a_tag(first: int, second: int) -> bool:
    """Return whether two sets of parts of speech overlap. All have bit 0, so it does not count."""
    return first & second > 1


class Hint(NamedTuple):
    """A wordnet's concept that an induced sense may be."""

    words: str
    gloss: str
    ili: str


@dataclass
class Sense:
    id: str
    name: str  # what `token._.sense` holds: the id, until someone renames the sense
    induced: bool
    share: float = 0.0  # of the word's training contexts
    gloss: str = ""
    telling_words: list[str] = field(default_factory=list)
    collocations: list[str] = field(default_factory=list)
    former: list[str] = field(default_factory=list)  # names and merged ids that lead here
    ili: str = ""  # its id in the Interlingual Index, which links wordnets
    prior: float = 0.0  # that its probabilities imply; 0 stands for its share
    hints: list[Hint] = field(default_factory=list)  # the nearest first
    aliases: list[str] = field(default_factory=list)  # its synset's sense keys, and ids elsewhere
    split_from: str = ""  # the id of a listed or named sense that it was a part of

    def __post_init__(self) -> None:
        self.hints = [Hint(*hint) for hint in self.hints]

    def is_synset(self, name: str) -> bool:
        """Return whether this is its ILI, one of its sense keys, or its id in another wordnet."""
        return plain_key(name) in map(plain_key, (self.ili, *self.aliases))

    @property
    def suggestions(self) -> list[Hint]:
        """Its hints, until it is defined."""
        return [] if self.gloss else self.hints

    @property
    def hint(self) -> str:
        """A few words by which a person can tell it from the word's other senses."""
        return self.gloss or ", ".join(self.telling_words[:6])


class Column(NamedTuple):
    """A column of a word's classifier. A merged sense has several. Only an undo removes one."""

    sense: str  # an id, or REJECTED
    share: float
    pos_bits: int  # the parts of speech that it covers; bit 0 is an untagged token


class Edit(NamedTuple):
    """A rename or a merge."""

    action: Literal["rename", "merge"]
    word: str
    sense: str
    to: str


class SenseLine(NamedTuple):
    """An occurrence in its sentence, with its sense."""

    text: str
    start: int
    end: int
    document: str
    sense: str  # an id
    prob: float
    decided: bool = False


@dataclass
class Word:
    lemma: str
    senses: list[Sense] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    occurrences: int = 0  # in all the text that was read
    contexts: int = 0  # that it was fitted to
    labels: int = 0
    retired: list[str] = field(default_factory=list)  # ids never to be given out again
    clarity: float = 0.0  # of its having several senses, when it was first clustered

    @property
    def pos_bits(self) -> int:
        return reduce(or_, (column.pos_bits for column in self.columns), 0)

    @property
    def rejected_share(self) -> float:
        """The share of its contexts that get no sense. The senses' shares are of the others."""
        return sum(column.share for column in self.columns if column.sense == REJECTED)

    @property
    def began_induced(self) -> bool:
        """Whether its first senses came from clustering, whatever they were merged into since."""
        first = self.with_id(self.columns[0].sense)
        return first.induced or any(name.startswith(f"{self.lemma}#") for name in first.former)

    @property
    def missing(self) -> list[Sense]:
        """The senses that grew beside the listed ones, and have no name yet."""
        unnamed = [x for x in self.senses if x.induced and x.name == x.id and not x.split_from]
        return [] if not unnamed or self.began_induced else unnamed

    @property
    def unexplained_share(self) -> float:
        return sum((sense.share for sense in self.missing), 0.0)

    @property
    def column_senses(self) -> list[int]:
        """The index of each column's sense. That of rejected lines is one past the last."""
        places = {sense.id: place for place, sense in enumerate(self.senses)}
        return [places.get(column.sense, len(places)) for column in self.columns]

    @property
    def names(self) -> list[str]:
        """Every id and name that leads to a sense."""
        return [name for sense in self.senses for name in (*sense.former, sense.id, sense.name)]

    @property
    def ids(self) -> list[str]:
        """Every id that has been given out."""
        return [*(sense.id for sense in self.senses), *self.retired]

    def find(self, name: str) -> Sense | None:
        """Return the sense that has this name or id, or once had either, or is this synset."""
        named = (sense for sense in self.senses if sense.name == name)
        linked = (sense for sense in self.senses if name and sense.is_synset(name))
        return next(named, None) or self._by_id(name) or next(linked, None)

    def current_id(self, id: str) -> str:
        """Return the id that a sense goes by after any merges. REJECTED stays as it is."""
        return id and self.with_id(id).id

    def with_id(self, id: str) -> Sense:
        """Return the sense that has this id, or that it was merged into."""
        return self._by_id(id) or self.sense(id)

    def _by_id(self, id: str) -> Sense | None:
        current = (sense for sense in self.senses if sense.id == id)
        former = (sense for sense in self.senses if id in sense.former)
        return next(current, None) or next(former, None)

    def sense(self, name: str) -> Sense:
        """Like `find`, but a name that no sense has is an error."""
        if sense := self.find(name):
            return sense
        names = ", ".join(sense.name for sense in self.senses)
        raise WsdError(f"{self.lemma} has no sense {name!r}. Its senses: {names}.")

    def column_of(self, id: str) -> int:
        """Return the index of the sense's first column."""
        return [column.sense for column in self.columns].index(self.current_id(id))

    def senses_covering(self, pos_bits: int) -> list[str]:
        """Return the ids of the senses that cover any of these parts of speech."""
        covering = (c.sense for c in self.columns if share_a_tag(c.pos_bits, pos_bits))
        return [id for id in dict.fromkeys(covering) if id != REJECTED]

    def senses_missing(self, pos_bits: int, wanted: int | None) -> int:
        """Return `wanted` minus the number of senses for these tags; 0 if either is none."""
        present = len(self.senses_covering(pos_bits))
        return wanted - present if wanted and present else 0

    def add_sense(self, name: str | None, pos_bits: int) -> Sense:
        """Add a sense with one column. Without a name it is induced, and gets the next id."""
        unused = (id for n in count(1) if not self.find(id := f"{self.lemma}#{n}"))
        sense_id = name or next(unused)
        self.senses.append(Sense(sense_id, sense_id, induced=name is None))
        self.columns.append(Column(sense_id, 0.0, pos_bits))
        return self.senses[-1]

    def add_named_sense(self, id: str, name: str) -> None:
        """Add a sense for all of the word's uses. An old id may keep `id` from being its name."""
        self._check_name(name, None)
        self._forget(name)
        self._forget(id)
        self.add_sense(id, self.pos_bits).name = name

    def allow_rejecting(self) -> None:
        """Add the column of rejected lines, unless there is one."""
        if all(column.sense != REJECTED for column in self.columns):
            self.columns.append(Column(REJECTED, 0.0, self.pos_bits))

    def with_ids(self, edit: Edit) -> Edit:
        """Return an edit that a person wrote, with ids in place of its senses' names."""
        to = self.sense(edit.to).id if edit.action == "merge" else edit.to
        return edit._replace(sense=self.sense(edit.sense).id, to=to)

    def apply(self, edit: Edit) -> Edit | None:
        """Make an edit that has ids. Returns it as it was made, or None if it changes nothing."""
        sense = self.with_id(edit.sense)
        if edit.action == "rename":
            name = sense_name(edit.to)
            if name == sense.name:
                return None
            self._rename(sense, name)
            return edit._replace(sense=sense.id, to=name)
        if (kept := self.with_id(edit.to)) is sense:
            return None
        self._merge(sense, kept)
        return edit._replace(sense=sense.id, to=kept.id)

    def _rename(self, sense: Sense, name: str) -> None:
        if not name:
            raise WsdError(f"The new name of {sense.name} is empty.")
        self._check_name(name, sense)
        self._forget(name)  # a name leads to the sense that had it last
        if sense.name not in (sense.id, *self.retired):
            sense.former.append(sense.name)
        sense.name = name

    def _check_name(self, name: str, sense: Sense | None) -> None:
        others = [other for other in self.senses if other is not sense]
        if compose(name).split() in [compose(other.name).split() for other in others]:
            raise WsdError(f"{self.lemma} has another sense {name!r}. Merge or rename it.")
        if name.startswith(f"{self.lemma}#") and (self._by_id(name) or sense) is not sense:
            raise WsdError(f"{name} is, or was, the id of another sense. Choose another name.")

    def _forget(self, name: str) -> None:
        """Let a former name lead nowhere. A retired id always leads to its sense."""
        for sense in self.senses if name not in self.retired else ():
            sense.former = [former for former in sense.former if former != name]

    def _merge(self, gone: Sense, kept: Sense) -> None:
        self.senses.remove(gone)
        self._forget(gone.id)
        names = [gone.id, *[gone.name] * (gone.name not in self.retired), *gone.former]
        self.retired.append(gone.id)
        self.columns = [
            c._replace(sense=kept.id) if c.sense == gone.id else c for c in self.columns
        ]
        kept.prior = (kept.prior or kept.share) + (gone.prior or gone.share)
        kept.share += gone.share
        kept.former += dict.fromkeys(names)
        kept.gloss = "; ".join(filter(None, [kept.gloss, gone.gloss]))
        kept.ili = kept.ili or gone.ili
        kept.aliases += [x for x in (gone.ili, *gone.aliases) if x and not kept.is_synset(x)]
        kept.telling_words = _interleave(kept.telling_words, gone.telling_words)
        kept.collocations = _interleave(kept.collocations, gone.collocations)


def clearest_first(words: Iterable[Word]) -> list[Word]:
    """Return the words that lack a sense, then the divided ones by clarity, then the others."""

    def rank(word: Word) -> tuple[float, bool, bool, float]:
        is_whole, is_unseen = len(word.senses) == 1, not word.contexts
        return -word.unexplained_share, is_unseen, is_whole, 0 if is_whole else -word.clarity

    return sorted(words, key=rank)


def _interleave(first: list[str], second: list[str]) -> list[str]:
    ranked = sorted([*enumerate(first), *enumerate(second)], key=lambda pair: pair[0])
    return list(dict.fromkeys(word for _, word in ranked))[: max(len(first), len(second))]
