"""Write OASIS DMLex 1.0. Its XML is made from the same objects as its JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote as in_uri

from ...corpus.lexica.dmlex_shape import NAMESPACE, PLURALS, TEXTS, VALUES
from ...corpus.lexica.senses import COLLOCATION, CORPUS, ILI_URI, Quote, tidy
from ..entries import Collocation
from .articles import Article, Dictionary, Meaning
from .markup import DECLARATION, Node, lines, with_marks
from .tags import NAMES

Record = dict[str, Any]

# DMLex has no place for a figure or a link but a label. Ours are of the form type:value.
_LABEL_TYPES = {
    "ili": "the concept's id in the Interlingual Index",
    "frequency": "uses in the corpus: estimated for a sense, and counted in a sample of its uses "
    "for a collocation",
    "share": "the sense's share of the word's uses",
    COLLOCATION: "a collocation, in its usual form",
    "pattern": "the position or the grammatical pattern of a collocation",
    "logDice": "the strength of a collocation",
}
_SINGULARS = {plural: name for name, plural in PLURALS.items()}
_MARKERS = ("headwordMarker", "collocateMarker")
_ALIKE = 0.55  # the share of their letters that a form and its lemma must have in common


def as_json(dictionary: Dictionary) -> Iterator[str]:
    yield json.dumps(_Writer(dictionary).resource(), ensure_ascii=False, indent=1) + "\n"


def as_xml(dictionary: Dictionary) -> Iterator[str]:
    yield DECLARATION
    resource = {"xmlns": NAMESPACE} | _Writer(dictionary).resource()
    yield from lines(_node("lexicographicResource", resource))


class _Writer:
    """Makes the objects, with their keys in the order that the XML schema asks for."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.label_tags: dict[str, Record] = {}

    def resource(self) -> Record:
        articles = self.dictionary.articles
        entries = list(map(self._entry, articles))
        types = {tag["typeTag"] for tag in self.label_tags.values()}
        tags = sorted({article.pos for article in articles} - {""})
        return _filled(
            title=self.dictionary.title,
            langCode=self.dictionary.lang,
            entries=entries,
            labelTags=list(self.label_tags.values()),
            labelTypeTags=[_tag(x, about) for x, about in _LABEL_TYPES.items() if x in types],
            partOfSpeechTags=[_tag(tag, NAMES[tag]) for tag in tags],
            sourceIdentityTags=[_tag(CORPUS, "the text that wsd-em was trained on")],
        )

    def _entry(self, article: Article) -> Record:
        definitions = Counter(sense.definition for sense in article.senses)
        return _filled(
            id=article.id,
            headword=article.headword,
            homographNumber=str(article.homograph or ""),
            partsOfSpeech=[article.pos] if article.pos else [],
            labels=[self._label("frequency", article.frequency)] if article.frequency else [],
            senses=[self._sense(x, definitions[x.definition] == 1) for x in article.senses],
        )

    def _sense(self, sense: Meaning, is_distinct: bool) -> Record:
        labels = [self._label("ili", sense.ili)] if sense.ili else []
        if sense.frequency is not None:
            labels += [self._label("frequency", sense.frequency), self._label("share", sense.share)]
        return _filled(
            id=self.dictionary.id_of(sense, lambda id: id == tidy(id)),
            # An entry's senses must differ in their indicators or their definitions.
            indicator=sense.name or ("" if sense.definition and is_distinct else tidy(sense.id)),
            labels=labels,
            definitions=[{"text": sense.definition}] if sense.definition else [],
            examples=[
                *(_example(quote, "") for quote in sense.examples),
                *(_example(quote, CORPUS) for quote in sense.citations),
                *(self._collocation(x, sense.lemma) for x in sense.collocations),
            ],
        )

    def _collocation(self, collocation: Collocation, lemma: str) -> Record:
        labels = [
            self._label(COLLOCATION),
            self._label("pattern", tidy(collocation.pattern)),
            self._label("frequency", collocation.frequency),
            self._label("logDice", collocation.log_dice),
        ]
        text, collocate = collocation.text, tidy(collocation.collocate)
        head, other = _marker(text, lemma), _marker(text, collocate)
        return _filled(
            text=text,
            headwordMarkers=head if head != other else [],
            collocateMarkers=[marker | {"lemma": collocate} for marker in other],
            sourceIdentity=CORPUS,
            labels=labels,
        )

    def _label(self, type: str, value: object = None) -> str:
        """Return a label, which the resource will declare."""
        if (tag := type if value is None else f"{type}:{value}") not in self.label_tags:
            links = [ILI_URI + in_uri(str(value))] if type == "ili" else []
            self.label_tags[tag] = _filled(tag=tag, typeTag=type, sameAs=links)
        return tag


def _example(quote: Quote, identity: str) -> Record:
    markers = [{"startIndex": quote.start, "endIndex": quote.end}] if quote.end else []
    return _filled(
        text=quote.text,
        headwordMarkers=markers,
        sourceIdentity=identity,
        sourceElaboration=quote.source,
    )


def _marker(text: str, lemma: str) -> list[Record]:
    """Return a marker of the word that is spelled most like the lemma, unless none is near."""
    words = {word[0].lower(): word for word in re.finditer(r"\w+", text)}
    found = (words[form] for form in get_close_matches(lemma, words, 1, _ALIKE))
    return [{"startIndex": word.start(), "endIndex": word.end()} for word in found]


def _tag(tag: str, description: str) -> Record:
    return {"tag": tag, "description": description}


def _filled(**record: Any) -> Record:
    return {key: value for key, value in record.items() if value}


def _node(name: str, record: Record) -> Node:
    """Return an object as its element. Markers go inside the text that they point into."""
    attributes, children = {}, []
    marks = [
        (marker["startIndex"], marker["endIndex"], Node(kind, {"lemma": marker.get("lemma")}))
        for kind in _MARKERS
        for marker in record.get(f"{kind}s", ())
    ]
    for key, value in record.items():
        if key in TEXTS:
            children.append(Node(key, text=with_marks(value, marks)))
        elif isinstance(value, str):
            attributes[key] = value
        elif (item := _SINGULARS.get(key, key.removesuffix("s"))) not in _MARKERS:
            children += [_node(item, {VALUES[item]: x} if item in VALUES else x) for x in value]
    return Node(name, attributes, children)
