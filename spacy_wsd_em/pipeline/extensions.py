"""Write and delete the values behind `token._` in bulk, which is many times faster.

They are in `doc.user_data`, under the key ("._.", name, the token's character offset, None).
"""

from collections.abc import Container, Mapping, Sequence
from itertools import cycle, pairwise, repeat
from typing import Any

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc, Token

from ..arrays import Array, offsets


def get_key(name: str, character_offset: int) -> Any:
    return "._.", name, character_offset, None


def write_extensions(
    docs: Sequence[Doc], numbers: Array, indices: Array, columns: Mapping[str, Array]
) -> None:
    """Give each token its row of the columns. `numbers`, its document's, must not fall."""
    used, which, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    docs, width = [docs[number] for number in used.tolist()], len(columns)
    characters = np.concatenate([doc.to_array([IDX]) for doc in docs]).ravel()
    characters = characters[offsets(list(map(len, docs)))[which] + indices]
    # Short documents share their offsets, so they can share their keys.
    distinct, which = np.unique(characters, return_inverse=True)
    made = zip(repeat("._."), cycle(columns), distinct.repeat(width).tolist(), repeat(None))
    keys = np.fromiter(made, object).reshape(-1, width)[which].ravel().tolist()
    values = np.stack([column.astype(object) for column in columns.values()], 1).ravel().tolist()
    for doc, (start, end) in zip(docs, pairwise(offsets(sizes * width).tolist()), strict=True):
        doc.user_data.update(zip(keys[start:end], values[start:end], strict=True))


def clear_extensions(docs: Sequence[Doc], names: Container[str]) -> None:
    """Delete the tokens' values. A span's key has an end, and a document's has no start."""
    for data in [doc.user_data for doc in docs if len(doc.user_data) > 1]:
        for key in [key for key in data if type(key) is tuple and len(key) == 4]:
            if key[1] in names and key[2] is not None and key[3] is None:
                del data[key]


def get_offsets(name: str, token: Token) -> tuple[int, int] | None:
    """Return the character offsets that `set_offsets` stored, or None if the document cuts them.

    `Span.as_doc` and `Doc.from_docs` move a token's keys, but not the offsets in their values.
    """
    data, last = token.doc.user_data, token.doc[-1]
    if (stored := data.get(get_key(name, token.idx))) is None:
        return None
    shift = token.idx - data.get(get_key(f"{name}_origin", token.idx), token.idx)
    start, end = stored[0] + shift, stored[1] + shift
    return (start, end) if start >= 0 and end <= last.idx + len(last) else None


def set_offsets(name: str, token: Token, value: tuple[int, int] | None) -> None:
    """Store character offsets for a token, with the token's own offset at this time."""
    token.doc.user_data[get_key(name, token.idx)] = value
    token.doc.user_data[get_key(f"{name}_origin", token.idx)] = token.idx
