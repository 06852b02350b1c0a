"""Write XML piece by piece. A string is always text, and never markup."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

from ...text import one_line

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


class Node(NamedTuple):
    """An element. With `text`, it stays on one line, since blanks would change it."""

    name: str
    attributes: Mapping[str, object] = {}  # one that is None is left out
    children: Iterable[Node] = ()
    text: Iterable[str | Node] | None = None


def leaf(name: str, text: object, **attributes: object) -> Node:
    return Node(name, attributes, text=[str(text)])


def with_marks(text: str, marks: Iterable[tuple[int, int, Node]]) -> list[str | Node]:
    """Return the text in pieces, with each range inside its element. No two may overlap."""
    pieces, done = list[str | Node](), 0
    for start, end, node in sorted(marks, key=lambda mark: mark[0]):
        pieces += [text[done:start], node._replace(text=[text[start:end]])]
        done = end
    return [*pieces, text[done:]]


def lines(node: Node, indent: str = "") -> Iterator[str]:
    if node.text is not None:
        yield f"{indent}{_inline(node)}\n"
    elif not node.children:
        yield f"{indent}<{_tag(node)}/>\n"
    else:
        yield f"{indent}<{_tag(node)}>\n"
        for child in node.children:
            yield from lines(child, f"{indent}  ")
        yield f"{indent}</{node.name}>\n"


def _inline(part: str | Node) -> str:
    if isinstance(part, str):
        return escape(one_line(part))
    return f"<{_tag(part)}>{''.join(map(_inline, part.text or ()))}</{part.name}>"


def _tag(node: Node) -> str:
    given = ((key, str(value)) for key, value in node.attributes.items() if value is not None)
    quoted = (f' {key}="{escape(one_line(value), {'"': "&quot;"})}"' for key, value in given)
    return node.name + "".join(quoted)
