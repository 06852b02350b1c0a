"""Read models of format 1, which held sentences, readable aliases and paths."""

import hashlib
import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import srsly

from ..arrays import Array, offsets
from ..text import compose, normalise
from .inventory import SenseLine, Word
from .near_duplicates import MIN_SENTENCES, DistinctSentenceCounter
from .schema import ALIAS, DECIDED, Finding

# For the settings and the sense fields that format 1 lacks, the values that keep its behaviour
_MISSING_SETTINGS = {
    "teacher": None,
    "encoder_layers": "last",
    "names": True,
    "source": None,
    "endings_weight": 0.0,
    "neighbours_weight": 0.0,
}
_MISSING_SENSE_FIELDS = {"ili": "", "prior": 0.0, "hints": [], "aliases": []}


@dataclass
class Format1Lines:
    """The sentences of a format 1 model. They stay packed, since unpacking all is slow."""

    packed: dict[str, bytes]

    def of(self, word: Word) -> list[SenseLine]:
        lines = (SenseLine(*line[:7]) for line in srsly.msgpack_loads(self.packed[word.lemma]))
        return [line._replace(sense=word.current_id(line.sense)) for line in lines]


def upgrade(
    record: dict[str, Any], arrays: dict[str, Array], word_keys: Callable[[Iterable[str]], Array]
) -> Format1Lines:
    """Migrate a record and its arrays in place. Returns the sentences that it held."""
    lines = Format1Lines({word["lemma"]: word.pop("packed_examples") for word in record["words"]})
    content = arrays["bias"].tobytes() + srsly.msgpack_dumps(record["words"])
    lineage = hashlib.sha256(content).hexdigest()[:16]
    record["pairing"] = {
        "lineage": lineage,
        "revision": (0, lineage),
        "branched_from": None,
        "edits": [],
    }
    record["view_weights"] = {}  # they were only folded into the classifiers
    record["revisions"] = {}
    for word in record["words"]:
        word["senses"] = [_MISSING_SENSE_FIELDS | sense for sense in word["senses"]]
        word["clarity"] = 0.0

    settings = record["settings"]
    settings |= _MISSING_SETTINGS
    # The papers' configs were the ones that neither calibrated nor dropped repeated sentences.
    settings["hold_decisions"] = settings["calibrate"] or settings["deduplicate"]
    if isinstance(settings["stop_words"], str):  # a path; the list is in `stop_keys`
        settings["stop_words"] = None
    if isinstance(settings["words"], str) and not _names_words(settings["words"], lines):
        settings["words"] = list(lines.packed)

    arrays |= Finding()._asdict()
    arrays["dense_rows"] = np.arange(len(arrays["bias"]), dtype=np.int64)
    if "vectors_keys" in arrays:
        arrays["vectors_narrow"] = np.zeros((len(arrays["vectors_keys"]), 0), np.float32)
    aliases = record.pop("aliases")
    arrays["aliases"] = np.zeros(len(aliases), ALIAS)
    for name, values in zip(ALIAS.names or (), zip(*aliases, strict=True), strict=False):
        arrays["aliases"][name] = values if name == "tagged" else word_keys(values)
    arrays["decided"] = np.zeros(0, DECIDED)
    return lines


def without_rare_words(word: Word, lines: list[SenseLine]) -> Word:
    """Drop the telling words and collocations that the word's lines show to be rare.

    If `lines` is only a sample of the word's contexts, a low count proves nothing, so an entry is
    dropped only if near-duplicates keep it below `MIN_SENTENCES`.
    """
    sentences = [re.findall(r"\w+", compose(line.text)) for line in lines]
    tokens = [token for sentence in sentences for token in sentence]
    forms = list(map(normalise, tokens))
    bounds = offsets(list(map(len, sentences)))
    counter = DistinctSentenceCounter(
        form_keys=np.array([zlib.crc32(form.encode()) for form in forms], np.uint32),
        is_word=np.array([form.isalpha() for form in forms], bool),
        is_capitalised=np.array([token.istitle() for token in tokens], bool),
        sentence_bounds=bounds,
    )
    text = " ".join(forms)
    token_offsets = offsets([len(form) + 1 for form in forms])

    def is_common(phrase: str) -> bool:
        phrase = " ".join(re.findall(r"\w+", normalise(phrase)))
        stem = phrase[: max(len(phrase) - 2, 3)]  # a telling word is a lemma
        starts = [match.start() for match in re.finditer(rf"\b{re.escape(stem)}", text)]
        positions = token_offsets.searchsorted(starts, side="right") - 1
        required = MIN_SENTENCES
        if len(lines) < word.contexts:
            required = min(required, len(np.unique(bounds.searchsorted(positions, side="right"))))
        [count] = counter.count_sentences(np.zeros_like(positions), positions, 1)
        return bool(count >= required)

    senses = [
        replace(
            sense,
            telling_words=list(filter(is_common, sense.telling_words)),
            collocations=list(filter(is_common, sense.collocations)),
        )
        for sense in word.senses
    ]
    return replace(word, senses=senses)


def _names_words(setting: str, lines: Format1Lines) -> bool:
    """Whether the `words` setting is a list of targets, and not the path of a file of them."""
    named = {re.split("[/:]", normalise(part).strip())[0] for part in re.split("[,;]", setting)}
    return bool(named & lines.packed.keys()) and not re.search(r"\.[a-z]+$", setting, re.I)
