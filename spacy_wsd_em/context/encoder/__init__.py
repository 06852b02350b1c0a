"""A Hugging Face transformer that gives a vector for a word in its sentence."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Array, unit_rows
from ...errors import WsdError, cause_of
from ...gpu import is_gpu_requested
from ...settings import Layers
from ...text import Line, compose
from .loading import load_weights, unusable

MAX_PIECES = 256  # of a line; attention costs their square
REMEMBERED = 10_000  # lines, so that text that repeats itself is not encoded again
_PROBES = [Line(text, 0, 4) for text in ("bank of the river", "bank in the city")]
_SAMPLE = "In May 1998 the river rose, and the old town was flooded. Grad je uništio vinograde."
_loaded: dict[tuple[str, str | None, bool], Encoder] = {}


def load_encoder(name: str, revision: str | None = None) -> Encoder:
    """Return the encoder at `revision`, or else at its latest. It is loaded once per device."""
    name = os.path.expanduser(name)
    use_gpu = is_gpu_requested()
    if (name, revision, use_gpu) not in _loaded:
        encoder = Encoder(name, revision, use_gpu=use_gpu)
        _loaded[name, revision, use_gpu] = _loaded[name, encoder.revision, use_gpu] = encoder
    return _loaded[name, revision, use_gpu]


class Encoder:
    def __init__(self, name: str, revision: str | None = None, *, use_gpu: bool = False) -> None:
        self.tokenizer, model, self.revision = load_weights(name, revision)
        from .network import Network

        if revision not in (None, self.revision):
            raise WsdError(
                f"The encoder {name!r} has other weights than this sense model was trained with "
                f"({self.revision}, not {revision}). Put those back, or train a new model."
            )
        positions = getattr(model.config, "max_position_embeddings", MAX_PIECES + 2)
        self.max_pieces = min(MAX_PIECES, positions - 2)
        try:
            [sample] = self._tokenized([_SAMPLE])["input_ids"]
            self.width = model.config.hidden_size
            self.network = Network(model, self.tokenizer.pad_token_id, sample, use_gpu=use_gpu)
            first, second = (self.encode([line], "inner")[0] for line in _PROBES)
        except Exception as error:  # a model of images or sound fails in its own way
            raise unusable(name, f"it fails on plain text ({cause_of(error)})") from None
        if np.allclose(first, second, atol=1e-6):
            raise unusable(name, "it is a decoder, which does not see the words after a target")
        self._recent: dict[Layers, dict[Line, Array]] = defaultdict(dict)

    def __call__(self, lines: Sequence[Line], layers: Layers = "inner") -> Array:
        """Return (lines, dimensions). Lines that were encoded lately are not encoded again."""
        recent = self._recent[layers]
        if new := [line for line in dict.fromkeys(lines) if line not in recent]:
            recent.update(zip(new, self.encode(new, layers), strict=True))
        if len(recent) > REMEMBERED:
            self._recent[layers] = {}
        width = self.width * (1 + (layers == "both"))
        return np.array([recent[line] for line in lines], np.float32).reshape(len(lines), width)

    def encode(self, lines: Sequence[Line], layers: Layers) -> Array:
        """Return (lines, dimensions). A sentence is encoded once, however many targets it has."""
        lines, rows = self._fitted(list(map(_clean_line, lines))), defaultdict(list)
        for row, line in enumerate(lines):
            rows[line.text].append(row)
        pieces = self._tokenized(list(rows))
        spans = [
            [_pieces_of(lines[row], np.array(offsets).reshape(-1, 2)) for row in own]
            for own, offsets in zip(rows.values(), pieces["offset_mapping"], strict=True)
        ]
        sums = self.network(pieces["input_ids"], spans, layers)
        sums = sums[np.concatenate(list(rows.values())).argsort()]
        parts = sums.shape[1] // self.width
        return unit_rows(sums.reshape(-1, self.width)).reshape(sums.shape) / parts**0.5

    def _tokenized(self, texts: list[str]) -> Any:
        return self.tokenizer(
            texts, truncation=True, max_length=self.max_pieces, return_offsets_mapping=True
        )

    def _fitted(self, lines: list[Line]) -> list[Line]:
        """Return the lines, cut down around their targets to what the model takes."""
        room = self.max_pieces - self.tokenizer.num_special_tokens_to_add() - 2
        if not (texts := list({line.text for line in lines if len(line.text.encode()) >= room})):
            return lines
        found = self.tokenizer(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        pairs = zip(texts, found["offset_mapping"], strict=True)
        long = {text: np.array(offsets) for text, offsets in pairs if len(offsets) > room}
        return [_cut(x, long[x.text], room) if x.text in long else x for x in lines]


def _cut(line: Line, offsets: Array, size: int) -> Line:
    """Return `size` pieces of the line, around its target. `offsets` has each one's characters."""
    first = np.searchsorted(offsets[:, 1], line.start, side="right") - size // 2
    first = np.clip(first, 0, len(offsets) - size)
    left, right = offsets[first, 0], offsets[first + size - 1, 1]
    return Line(line.text[left:right], line.start - left, line.end - left)


def _pieces_of(line: Line, offsets: Array) -> slice:
    inside = np.flatnonzero((offsets[:, 0] < line.end) & (offsets[:, 1] > line.start))
    return slice(inside[0], inside[-1] + 1) if len(inside) else slice(0)


def _clean_line(line: Line) -> Line:
    return Line(_clean(line.text), *(len(_clean(line.text[:at])) for at in (line.start, line.end)))


def _clean(text: str) -> str:
    return compose(" ".join(f"|{text}|".split())[1:-1])
