"""Sense ids in files, where they must be unique and, in XML, be names.

An id that will not do is written with its lemma: `grad#2` becomes `wsd.grad.grad_23_2`.
"""

import re
from functools import cache
from xml.etree.ElementTree import ParseError, fromstring

_QUALIFIED = re.compile(r"wsd\.[^.]+\.(.+)")
_ESCAPE = re.compile(r"_(?!d[89a-f]\w\w_)(10[0-9a-f]{4}|[0-9a-f]{1,5})_")  # any character's code


def qualified(lemma: str, id: str) -> str:
    """Return an XML name that no other sense has, and from which `sense_id` gets the id back."""
    return f"wsd.{escaped(lemma).replace('.', '_2e_')}.{escaped(id)}"


def is_qualified(id: str) -> bool:
    return bool(_QUALIFIED.fullmatch(id))


def sense_id(id: str) -> str:
    """Return the id that a file's id stands for."""
    found = _QUALIFIED.fullmatch(id)
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), found[1]) if found else id


def escaped(text: str) -> str:
    return "".join(c if c != "_" and _is_name(f"a{c}") else f"_{ord(c):x}_" for c in text)


def is_xml_name(id: str) -> bool:
    return _is_name(id[:1]) and all(_is_name(f"a{c}") for c in id)


@cache
def _is_name(name: str) -> bool:
    """Ask the parser. Like most validators, it allows fewer letters than XML now does."""
    try:
        return fromstring(f"<{name}/>").tag == name
    except ParseError, UnicodeError:
        return False
