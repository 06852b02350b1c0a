"""Write TEI Lex-0."""

from collections.abc import Iterator
from urllib.parse import quote as in_uri

from ...corpus.lexica.senses import COLLOCATION, CORPUS, ILI_URI, Quote
from ...corpus.lexica.tei import HEADWORD, NAME
from ..entries import Collocation
from .articles import Article, Dictionary, Meaning
from .markup import DECLARATION, Node, leaf, lines, with_marks
from .tags import NAMES

_NAMESPACE = "http://www.tei-c.org/ns/1.0"


def as_xml(dictionary: Dictionary) -> Iterator[str]:
    entries = (_entry(article, dictionary) for article in dictionary.articles)
    parts = [_header(dictionary), _group("text", Node("body", children=entries))]
    yield DECLARATION
    yield from lines(Node("TEI", {"xmlns": _NAMESPACE, "type": "lex-0"}, parts))


def _header(dictionary: Dictionary) -> Node:
    licence = dictionary.meta.get("license")
    terms = leaf("licence", licence) if licence else leaf("p", "No licence is stated.")
    corpus = Node("bibl", {"xml:id": CORPUS}, text=["The text that wsd-em was trained on"])
    description = _group(
        "fileDesc",
        _group("titleStmt", leaf("title", dictionary.title)),
        _group(
            "publicationStmt",
            leaf("publisher", dictionary.meta.get("author", "")),
            _group("availability", terms),
        ),
        _group("sourceDesc", _group("listBibl", corpus, type="corpora")),
    )
    language = Node("language", {"ident": dictionary.lang, "role": "objectLanguage"})
    return _group("teiHeader", description, _group("profileDesc", _group("langUsage", language)))


def _entry(article: Article, dictionary: Dictionary) -> Node:
    parts = [_group("form", leaf("orth", article.headword), type="lemma")]
    if article.pos:
        pos = leaf("gram", NAMES[article.pos], type="pos", norm=article.pos)
        parts.append(_group("gramGrp", pos))
    if article.frequency:
        parts.append(leaf("usg", article.frequency, type="frequency"))
    for number, sense in enumerate(article.senses, 1):
        ili = ILI_URI + in_uri(sense.ili) if sense.ili else None
        attributes = {"xml:id": dictionary.id_of(sense), "n": number, "sameAs": ili}
        parts.append(Node("sense", attributes, list(_sense_parts(sense))))
    about = {"xml:id": article.id, "xml:lang": dictionary.lang, "n": article.homograph}
    return Node("entry", about | {"type": "homonymicEntry" if article.homograph else None}, parts)


def _sense_parts(sense: Meaning) -> Iterator[Node]:
    if sense.name:
        yield leaf("lbl", sense.name, type=NAME)
    if sense.frequency is not None:
        yield leaf("usg", sense.frequency, type="frequency")
        yield leaf("usg", sense.share, type="frequency", subtype="share")
    if sense.definition:
        yield leaf("def", sense.definition)
    yield from (_example(quote, None) for quote in sense.examples)
    yield from (_example(quote, f"#{CORPUS}") for quote in sense.citations)
    yield from map(_collocation, sense.collocations)


def _example(quote: Quote, source: str | None) -> Node:
    marks = [(quote.start, quote.end, Node("seg", {"type": HEADWORD}))] if quote.end else []
    cited = [leaf("bibl", quote.source)] if quote.source else []
    text = Node("quote", text=with_marks(quote.text, marks))
    return _group("cit", text, *cited, type="example", source=source)


def _collocation(collocation: Collocation) -> Node:
    return _group(
        "cit",
        leaf("quote", collocation.text),
        _group("gramGrp", leaf("gram", collocation.collocate, type="collocate")),
        leaf("lbl", collocation.pattern, type="pattern"),
        leaf("usg", collocation.frequency, type="frequency"),
        leaf("usg", collocation.log_dice, type="frequency", subtype="logDice"),
        type="example",
        subtype=COLLOCATION,
        source=f"#{CORPUS}",
    )


def _group(name: str, *children: Node, **attributes: object) -> Node:
    return Node(name, attributes, children)
