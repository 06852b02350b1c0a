"""Labels that name synsets teach them, in whatever language they are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, Span

from ...corpus.all_words import is_all_words, read_all_words
from ...corpus.concepts import Concept, Concepts
from ...corpus.labels import resembles
from ...corpus.reading import Annotator, Item
from ...notes import Notes
from ...text import Line, normalise

UNKNOWN = "labels left out: no wordnet has their sense keys"
FOREIGN = "labels are no decisions: their words are of another language than the model"
REACH = 300  # characters on each side of a label, unless its sentence ends before
_SENTENCE_END = re.compile(r"[.!?…]\s+(?=[^\W\da-zčćđšž])|\n")


class SynsetLabels:
    """Gathers the labelled lines of each concept, by its key."""

    def __init__(self, concepts: Concepts, annotator: Annotator, notes: Notes) -> None:
        self.concepts, self.annotator, self.notes = concepts, annotator, notes
        self.uses: dict[str, list[Line]] = defaultdict(list)
        self._own = {id for wordnet in concepts.own for id in wordnet.synsets}

    def without_corpora(self, sources: Iterable[Doc | str | Path]) -> Iterator[Doc | str | Path]:
        """Yield the sources, but for those in SemCor's or Raganato's format, which it takes."""
        for source in sources:
            if not is_all_words(source):
                yield source
                continue
            for line, label in read_all_words(source):
                if concept := self.concepts.find(label):
                    self.uses[concept.key].append(line)
                else:
                    self.notes.add(UNKNOWN, label)

    def own_documents(self, items: Iterable[Item]) -> Iterator[Doc]:
        """Yield the documents whose labels are also decisions on the model's own words."""
        for doc in self.annotator.tokenize(items):
            spans, text = list(doc.spans.get("senses", ())), doc.text
            named = {n: x for n, span in enumerate(spans) if (x := self.concepts.find(span.label_))}
            for number, concept in named.items():
                self.uses[concept.key].append(_line(text, spans[number]))
            ids = {
                number: self._own_id(spans[number], concept) for number, concept in named.items()
            }
            if 2 * sum(map(bool, ids.values())) < len(ids):
                self.notes.add(FOREIGN, str(doc.user_data.get("id", "")), count=len(ids))
                continue
            if any(id and id != spans[number].label_ for number, id in ids.items()):
                doc = doc.copy()  # it may be the user's
                doc.spans["senses"] = [
                    Span(doc, x.start, x.end, ids.get(number) or x.label_, span_id=x.id_)
                    for number, x in enumerate(spans)
                ]
            yield doc

    def _own_id(self, span: Span, concept: Concept) -> str:
        """Return the concept's synset in the model's language, if the span can be a use of it."""
        if span.label_ in self._own:
            return span.label_
        form, light = self.annotator.spell(normalise(span.text)), self.annotator.light
        lemmas = {
            normalise(span.id_),
            normalise(span.lemma_),
            light.lemmatize(form) if light else "",
        }
        own = [synset for synset in concept.synsets if synset.id in self._own]
        for synset in own:
            if any(x in lemmas or resembles(form, x) for x in map(normalise, synset.words)):
                return synset.id
        # A person may give one of the model's words a synset that it lacks: grad as hail.
        initials = {word[0].lower() for synset in concept.synsets for word in synset.words}
        is_own = lemmas & self.concepts.own_words and form[0] not in initials
        return (own or concept.synsets)[0].id if is_own else ""


def _line(text: str, span: Span) -> Line:
    start, end = span.start_char, span.end_char
    first, last = max(start - REACH, 0), end + REACH
    ends = (found.end() for found in _SENTENCE_END.finditer(text, first, start + 1))
    first = min(max(ends, default=first), start)
    last = found.start() + 1 if (found := _SENTENCE_END.search(text, end, last)) else last
    return Line(text[first:last], start - first, end - first)
