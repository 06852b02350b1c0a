"""Read TEI Lex-0, and the plain TEI dictionaries that it tidies."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...notes import Notes
from .ids import sense_id
from .markup import marked_text
from .senses import COLLOCATION, CORPUS, Listed, Quote, ili_in, joined, note_unused, pos_of, tidy

ROOTS = ("TEI", "teiCorpus")
NAME, HEADWORD = "name", "headword"  # the types of a sense's <lbl>, and of an example's <seg>
_ENTRIES = ("entry", "entryFree", "hom", "re")
_HEADWORD_FORMS = ("lemma", "phrase", "compound", "derivative")
_EXAMPLES = ("example", "eg", None)  # types of <cit>
_TRANSLATIONS = ("translationEquivalent", "translation", "trans")
_ASIDES = ("note", "bibl", "cit", "pron")  # within a text, but no part of it
_MARKS = ("pc", "metamark", "num", "lb", "pb")  # that say nothing of a sense
_READ = ("sense", "form", "gramGrp", "def", "gloss", "cit", *_ENTRIES, *_MARKS)


class _Around(NamedTuple):
    """What an entry or a sense hands down to those inside it."""

    headword: str = ""
    entry: str = ""
    pos: str = ""
    lang: str = ""


def read(root: Element, notes: Notes) -> Iterator[Listed]:
    """Yield the senses in the order of the text. Nested ones follow the one that holds them."""
    for element in root.iter():
        if element.tag == "oRef" and not element.text:
            element.text = "~"
        elif element.tag == "lb" and element.get("break") != "no":
            element.text = " "
    for number, entry in enumerate(_outermost(root), 1):
        yield from _senses(entry, _Around(entry=str(number)), notes)


def _outermost(element: Element) -> Iterator[Element]:
    if element.tag in _ENTRIES:
        yield element
    else:
        for child in element:
            yield from _outermost(child)


def _senses(element: Element, around: _Around, notes: Notes) -> Iterator[Listed]:
    is_entry, id = element.tag in _ENTRIES, element.get("id", "")
    headword = _headword(element, around.headword, notes)
    around = _Around(
        headword,
        id if is_entry and id else around.entry,
        _pos(element, notes) or (around.pos if headword == around.headword else ""),
        element.get("lang", around.lang) if is_entry else around.lang,
    )
    inner = [child for child in element if child.tag in ("sense", *_ENTRIES)]
    label = element.find(f"lbl[@type='{NAME}']")
    for child in element:
        note_unused(notes, child.tag, child.tag not in _READ and child is not label)
    gloss, quotes = _gloss(element, notes), list(_quotes(element, around.lang, notes))
    has_senses = any(child.tag == "sense" for child in inner)
    # An entry may be its own only sense, and a sense may only group others.
    if gloss or (quotes and not (is_entry and has_senses)) or not (is_entry or has_senses):
        name = "" if label is None else _text(label)
        ili = ili_in(f"{element.get('sameAs', '')} {element.get('corresp', '')}".split())
        yield Listed(*around[:3], sense_id(id), name, gloss, quotes, ili)
    else:
        note_unused(notes, "examples outside a sense", len(quotes))
        note_unused(notes, "entries with no sense", not inner)
    for child in inner:
        yield from _senses(child, around, notes)


def _headword(element: Element, outer: str, notes: Notes) -> str:
    """Return the element's own headword, or else the outer one, for which ~ may stand."""
    forms = [form for child in element.findall("form") for form in child.iter("form")]
    own = [form for form in forms if form.get("type") in _HEADWORD_FORMS]
    if element.tag in _ENTRIES:
        own = [*own, *forms]
    spellings = (orth for form in own for orth in form.findall("orth") or [form] * (not len(form)))
    headword = next(filter(None, map(_text, spellings)), "")
    others = sum(len(form.findall("orth")) for form in forms) - bool(headword)
    note_unused(notes, "other forms", max(others, 0))
    note_unused(notes, "pron", sum(len(form.findall("pron")) for form in forms))
    return headword.replace("~", outer or "~") or outer


def _pos(element: Element, notes: Notes) -> str:
    groups = element.findall("gramGrp") or element.findall("form/gramGrp")[:1]
    grams = [x for group in groups for x in group.iter() if "pos" in (x.tag, x.get("type"))]
    return pos_of([[x.get("norm", ""), x.get("expand", ""), _text(x)] for x in grams], notes)


def _gloss(element: Element, notes: Notes) -> str:
    """Return its definitions or, in a bilingual dictionary, its translations."""
    cits = [cit for cit in element.findall("cit") if cit.get("type") in _TRANSLATIONS]
    if gloss := joined(map(_text, element.findall("def") or element.findall("gloss"))):
        note_unused(notes, "translations", len(cits))
        return gloss
    return joined(
        _text(x)
        for cit in cits
        for path in ("form/orth", "orth", "quote")
        for x in cit.findall(path)
    )


def _quotes(element: Element, lang: str, notes: Notes) -> Iterator[Quote]:
    for cit in element.findall("def/cit") + element.findall("cit"):
        if (kind := cit.get("type")) not in _EXAMPLES:
            is_gloss = kind in _TRANSLATIONS and element.tag != "cit"
            note_unused(notes, "translations" if kind in _TRANSLATIONS else "cit", not is_gloss)
        elif (cit.get("subtype"), cit.get("source")) == (COLLOCATION, f"#{CORPUS}"):
            note_unused(notes, "collocations")
        else:
            source = joined(map(_reference, cit.findall("bibl") + cit.findall("quote/bibl")))
            quotes = cit.findall("quote") + cit.findall("q")
            # Some dictionaries put the translation beside the example, in its own language.
            own = [x for x in quotes if x is quotes[0] or x.get("lang", lang) == lang]
            note_unused(notes, "translations", len(quotes) - len(own))
            yield from (_marked(quote)._replace(source=source) for quote in own)
            yield from _quotes(cit, lang, notes)


def _reference(bibl: Element) -> str:
    """Return a source's text. Where it is only fields, such as author and title, join those."""
    has_own_text = tidy("".join([bibl.text or "", *(field.tail or "" for field in bibl)]))
    return _text(bibl) if has_own_text else joined(map(_text, bibl), ", ")


def _marked(element: Element) -> Quote:
    def is_headword(inner: Element) -> bool:
        return "oRef" in (inner.tag, inner.get("type")) or inner.get("type") == HEADWORD

    return marked_text(element, is_headword, _ASIDES)


def _text(element: Element) -> str:
    return tidy(_marked(element).text)
