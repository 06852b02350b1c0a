"""Write WN-LMF 1.4, in which a definition and an ILI belong to a synset that words may share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...corpus.lexica.ids import escaped, is_qualified, is_xml_name, qualified
from ...corpus.lexica.senses import CORPUS, Quote
from ...text import normalise
from .articles import Article, Dictionary, Meaning
from .markup import DECLARATION, Node, leaf, lines

_SCHEMAS = "https://globalwordnet.github.io/schemas"
_LETTERS = {
    "NOUN": "n",
    "PROPN": "n",
    "VERB": "v",
    "AUX": "v",
    "ADJ": "a",
    "ADV": "r",
    "CCONJ": "c",
    "SCONJ": "c",
    "ADP": "p",
    "": "u",
}  # any other is x


@dataclass
class _Synset:
    id: str = ""
    pos: str = ""
    members: list[Meaning] = field(default_factory=list)

    @property
    def examples(self) -> list[Quote]:
        """Those that all of its words have. A lone word keeps its own."""
        first, *others = (sense.examples for sense in self.members)
        shared = [{quote.text for quote in examples} for examples in others]
        return [x for x in first if shared and all(x.text in texts for texts in shared)]


def as_xml(dictionary: Dictionary) -> Iterator[str]:
    synsets = _synsets(dictionary)

    def parts() -> Iterator[Node]:
        for article in dictionary.articles:
            yield _entry(article, [synsets[_key(sense)] for sense in article.senses])
        yield from map(_synset, synsets.values())

    about = {
        "id": dictionary.new_id(f"wsd-{escaped(dictionary.title)}"),
        "label": dictionary.title,
        "language": dictionary.lang,
    } | {key: dictionary.meta.get(key, "") for key in ("email", "license", "version")}
    yield DECLARATION
    yield f'<!DOCTYPE LexicalResource SYSTEM "{_SCHEMAS}/WN-LMF-1.4.dtd">\n'
    lexicon = Node("Lexicon", about, parts())
    yield from lines(Node("LexicalResource", {"xmlns:dc": f"{_SCHEMAS}/dc/"}, [lexicon]))


def _key(sense: Meaning) -> tuple[str, ...]:
    """Return what the senses of one synset share. An id alone, such as 1, is too little."""
    return (
        sense.id,
        sense.ili,
        sense.definition,
        "" if sense.ili or sense.definition else sense.lemma,
    )


def _synsets(dictionary: Dictionary) -> dict[tuple[str, ...], _Synset]:
    synsets = defaultdict[tuple[str, ...], _Synset](_Synset)
    for article in dictionary.articles:
        for sense in article.senses:
            synset = synsets[_key(sense)]
            synset.members.append(sense)
            synset.pos = synset.pos or article.pos
    uses = Counter(id for id, *_ in synsets)
    for (id, *_), synset in synsets.items():
        is_usable = uses[id] == 1 and is_xml_name(id) and not is_qualified(id)
        lemma = synset.members[0].lemma.replace(" ", "-")
        synset.id = (
            id if is_usable else dictionary.new_id(f"{lemma}-{id.rpartition('#')[2]}-synset")
        )
    return synsets


def _entry(article: Article, synsets: list[_Synset]) -> Node:
    # Programs look words up by this form, so it has no accent marks.
    is_plain = normalise(article.headword).removesuffix(" se") == article.lemma.removesuffix(" se")
    form = article.headword if is_plain else article.lemma
    lemma = Node("Lemma", {"writtenForm": form, "partOfSpeech": _LETTERS.get(article.pos, "x")})
    senses = map(_sense, article.senses, synsets, strict=True)
    return Node("LexicalEntry", {"id": article.id}, [lemma, *senses])


def _sense(sense: Meaning, synset: _Synset) -> Node:
    shared, collocations = {x.text for x in synset.examples}, [x.text for x in sense.collocations]
    attributes = {
        "id": qualified(sense.lemma, sense.id),
        "synset": synset.id,
        "n": sense.number,
        "dc:title": sense.name or None,
        "note": f"Collocations: {'; '.join(collocations)}" if collocations else None,
    }
    parts = [_example(quote) for quote in sense.examples if quote.text not in shared]
    parts += [_example(quote, CORPUS) for quote in sense.citations]
    counts = [] if sense.frequency is None else [leaf("Count", sense.frequency)]
    return Node("Sense", attributes, parts + counts)


def _synset(synset: _Synset) -> Node:
    first = synset.members[0]
    about = {"id": synset.id, "ili": first.ili, "partOfSpeech": _LETTERS.get(synset.pos, "x")}
    definitions = [leaf("Definition", first.definition)] if first.definition else []
    return Node("Synset", about, [*definitions, *map(_example, synset.examples)])


def _example(quote: Quote, type: str | None = None) -> Node:
    return leaf("Example", quote.text, **{"dc:type": type, "dc:source": quote.source or None})
