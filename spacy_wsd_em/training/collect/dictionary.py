"""Turn a dictionary's entries into senses, and into labelled text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ...context.batch import spelled
from ...context.stop_words import language_stop_words
from ...context.views import costly_views
from ...corpus.dictionary import Entry
from ...corpus.headwords import Target
from ...corpus.lexica.senses import Quote
from ...corpus.reading import Annotator
from ...corpus.records import Record
from ...errors import WsdError
from ...model.inventory import Edit, Sense, Word
from ...model.schema import LONGEST_SPAN
from ...settings import VECTOR_MODES, Settings
from ...text import normalise
from .forms import Forms
from .inputs import Inputs
from .lexicon import uses_pipeline_vectors
from .targets import list_sense

UNDESCRIBED = (
    "dictionary senses got no name, and stay induced: no gloss, example or label tells their uses "
    "in this text"
)
SAME_STEM = 0.7  # the share of its first letters that a form must have in common with its headword


class Origin(NamedTuple):
    """Where a line stood in its dictionary. It is the metadata of the line's document."""

    headword: str = ""
    entry_id: str = ""
    synonyms: str = ""  # that were added to the gloss
    example: int = 0  # its place among the sense's examples, from 1; 0 for any other line
    source: str = ""
    file: str = "dictionary"  # by which `wsd-em erase` finds them all


class _Text(NamedTuple):
    entry: Entry
    quote: Quote
    example: int = 0

    @property
    def record(self) -> Record:
        """A document for it. Its name keeps it apart from the same text under another sense."""
        entry, quote = self.entry, self.quote
        origin = Origin(entry.headword, entry.entry_id, entry.synonyms, self.example, quote.source)
        return Record(f"{origin.file}: {entry.lemma} {entry.sense}", origin._asdict(), quote.text)


class Evidence:
    """Judges whether a dictionary's text can say which uses of a word are which sense."""

    def __init__(self, inputs: Inputs, settings: Settings) -> None:
        self.inputs = inputs
        self.stop_words = set(language_stop_words(inputs.lang, inputs.nlp.Defaults.stop_words))
        self.counts = [spool.lemmas for spool in (inputs.corpus, inputs.background, inputs.labels)]
        # Pretrained vectors know words that the text lacks.
        self.is_pretrained = (
            costly_views(settings, training=True)
            or uses_pipeline_vectors(inputs.nlp, settings)
            or settings.vectors not in VECTOR_MODES
        )

    def telling(self, entries: list[Entry], *, is_new: bool) -> list[Entry]:
        """Return the entries of one word that have a clue of their own.

        A new word's uses are grouped by those clues alone, so the text must have one of them.
        """
        clues = [entry.clues for entry in entries]
        shared = set.intersection(*clues) if len(clues) > 1 else set()
        own = set.union(*clues) - shared
        is_grouped = is_new and entries[0].lemma in self.inputs.corpus.lemmas
        if is_grouped and not self.is_pretrained and not self._text_has(own - self.stop_words):
            return []
        return [entry for entry, words in zip(entries, clues, strict=True) if words and own]

    def _text_has(self, words: set[str]) -> bool:
        def has(word: str) -> bool:
            return any(word in counts for counts in self.counts)

        docs = self.inputs.annotator.apart(Record("", {}, word) for word in sorted(words))
        return any(map(has, words)) or any(has(normalise(doc[0].lemma_)) for doc in docs)


def list_dictionary(
    word: Word, entries: list[Entry], targets: list[Target], settings: Settings, evidence: Evidence
) -> list[Entry]:
    """Add those of a word's entries that can be told apart to its senses, and return them.

    Nothing says which uses belong to the others, so they only add to the numbers in `targets`.
    """
    is_new = not word.senses
    # A random start, as in the thesis, takes nothing from a dictionary but K.
    only_counts = is_new and settings.method == "em" and settings.start == "random"
    listed = [] if only_counts else evidence.telling(entries, is_new=is_new)
    if is_new and len(entries) == 1:
        listed = entries
    known = set(word.ids)
    for entry in listed:
        describe(list_sense(word, entry.sense, entry.pos), entry)
    for entry in listed:  # a sense that was there keeps the name that its user knows
        if entry.name and word.sense(entry.sense).id not in known and not word.find(entry.name):
            with suppress(WsdError):  # another sense has nearly that name, so this goes by its id
                word.apply(Edit("rename", word.lemma, entry.sense, entry.name))
    if is_new and len(listed) < len(entries) and not any(target.senses for target in targets):
        counts = Counter(entry.pos for entry in entries)
        targets[:] = [Target(word.lemma, pos, count) for pos, count in counts.items()]
    return listed


def describe(sense: Sense, entry: Entry) -> None:
    sense.gloss, sense.ili = entry.full_gloss or sense.gloss, entry.ili or sense.ili


def dictionary_docs(
    entries: Sequence[Entry], annotator: Annotator, forms: Forms
) -> tuple[list[Doc], list[Doc]]:
    """Return the examples that use their word, and the glosses, which read "word: gloss"."""
    guesses = forms.guesses({word for entry in entries for word in entry.lemma.split()})
    usages = [
        _Text(entry, _written_out(quote, entry.lemma), number)
        for entry in entries
        for number, quote in enumerate(entry.examples, 1)
    ]
    usages += [_Text(entry, Quote(f"{entry.lemma} se")) for entry in entries if entry.reflexive]
    examples, glosses = [], [_Text(x, Quote(x.description)) for x in entries if x.description]

    def likeness(token: Token, target: str) -> float:
        form, lemma = spelled(token)
        if target in (form, lemma, *guesses.get((form, lemma), ())):
            return 2
        shared = sum(takewhile(bool, map(str.__eq__, form, target, strict=False)))
        return shared / max(len(target), len(form) - 2, 4)

    def search(doc: Doc, lemma: str) -> Span | None:
        places = [
            [token.i for token in doc if likeness(token, word) >= max(best, SAME_STEM)]
            for word in lemma.split()
            for best in [max(likeness(token, word) for token in doc)]
        ]
        return _tightest(doc, places)

    for usage, doc in zip(usages, _sentences(usages, annotator), strict=True):
        if span := _marked(doc, usage) or search(doc, usage.entry.lemma):
            examples.append(_labelled(span, usage.entry))
        else:
            glosses.append(usage)
    glosses = [
        _Text(entry, Quote(f"{entry.lemma}: {quote.text}", source=quote.source), number)
        for entry, quote, number in glosses
    ]
    docs = _sentences(glosses, annotator)
    sizes = [
        len(annotator.tokenizer(entry.lemma)) if " " in entry.lemma else 1 for entry, *_ in glosses
    ]
    heads = (doc[:size] for doc, size in zip(docs, sizes, strict=True))
    return examples, [_labelled(head, x.entry) for head, x in zip(heads, glosses, strict=True)]


def _written_out(quote: Quote, lemma: str) -> Quote:
    """Return the example with the lemma in place of ~, unless another word is marked as that."""
    text, start, end, source = quote
    if start < end and "~" not in text[start:end]:
        return quote
    offsets = (len(text[:offset].replace("~", lemma)) for offset in (start, end))
    return Quote(text.replace("~", lemma), next(offsets), next(offsets), source)


def _marked(doc: Doc, usage: _Text) -> Span | None:
    """Return the words that the dictionary marks, if they can be the whole of its headword."""
    (_, start, end, _), size = usage.quote, len(usage.entry.lemma.split())
    span = doc.char_span(start, end, alignment_mode="expand") if start < end else None
    return span if span and size <= len(span) <= (LONGEST_SPAN if size > 1 else 1) else None


def _tightest(doc: Doc, places: list[list[int]]) -> Span | None:
    """Return the shortest span with one place from each list, or None if there is no short one."""
    for size in range(len(places), LONGEST_SPAN + 1):
        for start in sorted({place for own in places for place in own}):
            if all(any(start <= place < start + size for place in own) for own in places):
                return doc[start : start + size]
    return None


def _sentences(texts: Sequence[_Text], annotator: Annotator) -> Iterator[Doc]:
    """Yield each text as one sentence, whatever its abbreviations suggest."""
    docs = list(annotator.tokenize(text.record for text in texts))
    for doc in docs:
        for token in doc:
            token.is_sent_start = token.i == 0
    return annotator(docs)


def _labelled(span: Span, entry: Entry) -> Doc:
    doc = span.doc
    doc.spans["senses"] = [Span(doc, span.start, span.end, label=entry.sense, span_id=entry.lemma)]
    return doc
