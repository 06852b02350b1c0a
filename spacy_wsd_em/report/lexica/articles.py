"""Entries as all three formats want them: one for each homograph, with clean text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ...corpus.headwords import without_number
from ...corpus.lexica.ids import escaped, is_qualified, is_xml_name, qualified
from ...corpus.lexica.senses import CORPUS, Quote, joined, tidy
from ...model.inventory import Word
from ...pipeline.folders import Opened
from ..entries import Collocation, Entry, Example, SenseEntry, entries
from .originals import Original, originals
from .tags import given_tag, usual_tag

_CITED_FIELDS = ("author", "title", "year", "date", "url")  # of a document, beside its id


class Meaning(NamedTuple):
    """A sense, with all that is written of it."""

    lemma: str
    id: str
    name: str  # empty unless it differs from the id
    number: int  # among all of the word's senses
    definition: str
    ili: str
    frequency: int | None  # None if the word was not seen in text
    share: float
    examples: list[Quote]  # the dictionary's own
    citations: list[Quote]  # from the corpus
    collocations: list[Collocation]


@dataclass
class Article:
    lemma: str
    headword: str
    pos: str  # a UPOS, or ""
    id: str  # the dictionary's own, until it gets one that no other entry or sense has
    senses: list[Meaning] = field(default_factory=list)
    homograph: int | None = None

    @property
    def frequency(self) -> int:
        return sum(sense.frequency or 0 for sense in self.senses)


class Dictionary:
    """A model's entries, in its order."""

    def __init__(self, opened: Opened, title: str, processes: int | None = 1) -> None:
        self.title, self.lang = tidy(title) or "senses", opened.nlp.lang
        self.meta = {key: tidy(str(value or "")) for key, value in opened.nlp.meta.items()}
        words, bench = opened.tagger.senses.words, opened.bench
        stored = bench.sample_sizes() if bench else {}
        self.articles: list[Article] = []
        for entry in entries(opened, words, processes=processes):
            given = originals(bench, entry.word) if bench and entry.word.lemma in stored else {}
            self.articles += _articles(entry, given, _tags(opened, entry.word))
        self._uses = Counter(sense.id for sense in self.senses)
        self._taken = {CORPUS, *self._uses}
        for article in self.articles:
            is_usable = is_xml_name(article.id) and not is_qualified(article.id)
            own = "-".join(filter(None, [article.lemma.replace(" ", "-"), article.pos.lower()]))
            article.id = self.new_id(article.id if is_usable else own)

    @property
    def senses(self) -> Iterator[Meaning]:
        return (sense for article in self.articles for sense in article.senses)

    @property
    def summary(self) -> str:
        examples = sum(len(sense.examples) + len(sense.citations) for sense in self.senses)
        senses = self._uses.total()
        return f"{len(self.articles):,} entries, {senses:,} senses and {examples:,} examples"

    def id_of(self, sense: Meaning, is_valid: Callable[[str], bool] = is_xml_name) -> str:
        """Return the sense's id as it is, if that is valid and no other has it."""
        is_own = self._uses[sense.id] == 1 and sense.id != CORPUS and not is_qualified(sense.id)
        return sense.id if is_own and is_valid(sense.id) else qualified(sense.lemma, sense.id)

    def new_id(self, wish: str) -> str:
        """Return an XML name that nothing else in the file has."""
        if not is_xml_name(wish) or wish.startswith("wsd."):
            wish = f"e-{escaped(wish)}"
        ids = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
        self._taken.add(id := next(id for id in ids if id not in self._taken))
        return id


def _tags(opened: Opened, word: Word) -> list[str]:
    """Return the part of speech of each of the word's senses."""
    tags = [given_tag(word, sense.id) for sense in word.senses]
    return tags if any(tags) else [usual_tag(opened, word)] * len(tags)


def _articles(entry: Entry, given: dict[str, Original], tags: list[str]) -> list[Article]:
    """Divide a word's senses as its dictionary did, and by their parts of speech."""
    lemma, articles = entry.word.lemma, dict[tuple[str, str, str], Article]()
    for number, (own, pos) in enumerate(zip(entry.senses, tags, strict=True), 1):
        original = given.get(own.sense.id) or Original()
        key = original.origin.headword, original.origin.entry_id, pos
        if not key[0]:  # a sense that the dictionary lacks joins the first entry that it fits
            key = next((other for other in articles if pos in ("", other[2])), key)
        if key not in articles:
            articles[key] = Article(lemma, tidy(without_number(key[0]) or lemma), key[2], key[1])
        articles[key].senses.append(_meaning(entry, own, original, number))
    for article in (found := list(articles.values())):
        if len(alike := [x for x in found if x.headword == article.headword]) > 1:
            article.homograph = alike.index(article) + 1
    return found


def _meaning(entry: Entry, own: SenseEntry, original: Original, number: int) -> Meaning:
    sense, synonyms, seen = own.sense, original.origin.synonyms, set[str]()
    gloss = "" if sense.gloss == synonyms else sense.gloss
    return Meaning(
        entry.word.lemma,
        sense.id,
        "" if sense.name == sense.id else tidy(sense.name),
        number,
        tidy(gloss.removesuffix(f"; {synonyms}")),
        tidy(sense.ili),
        own.frequency if entry.word.occurrences else None,
        round(own.share, 4),
        _new(original.examples, seen),
        _new(map(_cited, own.examples), seen),
        _new_collocations(own.collocations, seen),
    )


def _cited(example: Example) -> Quote:
    fields = (str(example.meta.get(name) or "") for name in _CITED_FIELDS)
    return Quote(
        example.text, example.start, example.end, joined([*fields, example.citation], ", ")
    )


def _new(quotes: Iterable[Quote], seen: set[str]) -> list[Quote]:
    """Return the quotes whose text the sense does not have yet, since DMLex forbids repeats."""
    return [quote for quote in map(Quote.tidied, quotes) if _is_new(quote.text, seen)]


def _new_collocations(collocations: Iterable[Collocation], seen: set[str]) -> list[Collocation]:
    tidied = (x._replace(text=tidy(x.text), log_dice=round(x.log_dice, 2)) for x in collocations)
    return [collocation for collocation in tidied if _is_new(collocation.text, seen)]


def _is_new(text: str, seen: set[str]) -> bool:
    is_new = bool(text) and text not in seen
    seen.add(text)
    return is_new
