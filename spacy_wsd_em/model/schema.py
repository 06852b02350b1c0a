"""What a model of format 5 saves. Changing anything here needs a new format, and a migration."""

from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from ..arrays import Array

FORMAT = 5

# A form that the lemmatizer misreads: with this lemma, and with or without a tag, it is `target`.
ALIAS = np.dtype([("form", "<u8"), ("lemma", "<u8"), ("tagged", "?"), ("target", "<u8")])
# What `context.grammar` tells apart. PREDICATE is an adjective as in "to je sigurno".
ROLES = ("NOUN", "VERB", "ADJ", "PREDICATE", "ADV")
CLUE = np.dtype([("key", "<u8"), ("log_odds", "<f4", len(ROLES))])
# A form that may or may not be a target, where it has this lemma and no tag
HOMOGRAPH = np.dtype(
    [
        ("form", "<u8"),
        ("lemma", "<u8"),
        ("target", "<u8", len(ROLES)),  # the likeliest one in each role, or 0
        ("own", "<f4", len(ROLES)),  # the odds of that target, before the context is seen
        ("other", "<f4", len(ROLES)),  # those of the words that are no targets
        ("name", "<f4", 3),  # those of a name, for each of `context.homographs.capital_places`
        ("is_namesake", "?"),  # whether that name is the target with a capital, like Zemlja
    ]
)
# A form, or a lemma, that one word of a phrase may have
PART = np.dtype(
    [
        ("target", "<u8"),
        ("slot", "u1"),
        ("key", "<u8"),
        ("is_lemma", "?"),
        ("is_doubtful", "?"),  # it is a verb's form, and more often another word's
        ("is_anchor", "?"),
        ("moves", "?"),
        ("tight", "?"),  # not even a clitic may follow it
    ]
)
LONGEST_SPAN = 12  # tokens
# A line that a person has labelled: the hashes of its context and its form, and its sense's place.
DECIDED = np.dtype([("context", "<u8"), ("form", "<u8"), ("word", "<i4"), ("column", "<i4")])


class Finding(NamedTuple):
    """The tables by which targets are found."""

    aliases: Array = np.zeros(0, ALIAS)
    homographs: Array = np.zeros(0, HOMOGRAPH)  # sorted by form
    clues: Array = np.zeros(0, CLUE)  # sorted
    parts: Array = np.zeros(0, PART)
    clitics: Array = np.zeros(0, "<u8")  # sorted


# Each is a .npy file in the archive.
CLASSIFIER_ARRAYS = {
    "keys": np.dtype("<u8"),
    "weights": np.dtype("<f4"),
    "dense": np.dtype("<f4"),  # or "<f2", where that loses nothing
    "dense_rows": np.dtype("<i8"),
    "bias": np.dtype("<f4"),
    "feature_counts": np.dtype("<i8"),
    "column_counts": np.dtype("<i8"),
}
# These are absent without word vectors.
VECTOR_ARRAYS = ("vectors_keys", "vectors_rarity", "vectors_table", "vectors_narrow")
ARRAYS = {
    "stop_keys": np.dtype("<u8"),
    "decided": DECIDED,
    **{name: table.dtype for name, table in Finding()._asdict().items()},
    **CLASSIFIER_ARRAYS,
}


class SenseRecord(TypedDict):
    id: str
    name: str
    induced: bool
    share: float
    gloss: str
    telling_words: list[str]
    collocations: list[str]
    former: list[str]
    ili: str
    prior: float
    hints: list[tuple[str, str, str]]  # words, gloss, ILI
    aliases: list[str]
    split_from: NotRequired[str]


class WordRecord(TypedDict):
    lemma: str
    senses: list[SenseRecord]
    columns: list[tuple[str, float, int]]  # sense id ("" for rejected lines), share, tags
    occurrences: int
    contexts: int
    labels: int
    retired: list[str]
    clarity: float


class PairingRecord(TypedDict):
    lineage: str
    revision: tuple[int, str]
    branched_from: tuple[int, str] | None
    edits: list[tuple[Literal["rename", "merge"], str, str, str]]


class ModelRecord(TypedDict):
    """`model.msgpack`. That of an untrained component holds only the first two keys."""

    format: int
    trained: bool
    settings: dict[str, Any]  # every one, whether it has its default or not
    view_weights: dict[str, float]
    lemmatizer: str
    pipeline_vectors: str | None
    revisions: dict[str, str]
    pairing: PairingRecord
    words: list[WordRecord]
