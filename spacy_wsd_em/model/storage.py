"""Save and load a model: a zip of NumPy arrays and one msgpack record, with no pickle."""

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import srsly
from pydantic import TypeAdapter

from ..arrays import Array
from ..errors import WsdError, cause_of
from ..settings import read_settings
from . import format_1
from .classifier import Classifiers
from .inventory import Column, Edit, Sense, Word
from .schema import (
    ARRAYS,
    CLASSIFIER_ARRAYS,
    FORMAT,
    VECTOR_ARRAYS,
    Finding,
    ModelRecord,
    SenseRecord,
    WordRecord,
)
from .sense_model import Lexicon, Pairing, Revision, SenseModel, saved_vectors

WordKeys = Callable[[Iterable[str]], Array]
_RECORD = "model.msgpack"


def write_model(model: SenseModel | None, stream: IO[bytes]) -> None:
    """Write a model, or the fact that there is none yet."""
    record = _model_record(model) if model else {"format": FORMAT, "trained": False}
    # A bare ZipInfo has a fixed date, so equal models give equal bytes.
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_RECORD), srsly.msgpack_dumps(record))
        for name, array in _model_arrays(model).items() if model else ():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_model(stream: IO[bytes], source: str, word_keys: WordKeys) -> SenseModel | None:
    """Read a model of any format. `source` names it in errors, and `word_keys` hashes words."""
    try:
        with zipfile.ZipFile(stream) as archive:
            record = srsly.msgpack_loads(archive.read(_RECORD))
            if record["format"] not in (1, FORMAT):
                remedy = "Upgrade spacy-wsd-em" if record["format"] > FORMAT else "Retrain it"
                raise WsdError(
                    f"{source} has model format {record['format']}, and this release reads "
                    f"formats 1 and {FORMAT}. {remedy}."
                )
            if not record["trained"]:
                return None
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
                if name != _RECORD
            }
        lines = format_1.upgrade(record, arrays, word_keys) if record["format"] == 1 else None
        model = _read_trained(_validator().validate_python(record), arrays)
    except WsdError:
        raise
    except Exception as error:  # damage can surface as nearly anything in three parsers
        raise WsdError(
            f"{source} is damaged or cut short ({cause_of(error)}). Copy it again, or retrain."
        ) from error
    model.format_1_lines = lines
    return model


def stored_format(file: Path) -> int | None:
    """Return the format of a model file, or None if it is damaged."""
    try:
        with zipfile.ZipFile(file) as archive:
            return srsly.msgpack_loads(archive.read(_RECORD))["format"]
    except zipfile.BadZipFile, KeyError, ValueError:
        return None


def word_record(word: Word) -> WordRecord:
    senses: Any = [
        {name: getattr(sense, name) for name in SenseRecord.__annotations__}
        for sense in word.senses
    ]
    return WordRecord(
        lemma=word.lemma,
        senses=senses,
        columns=[(column.sense, column.share, column.pos_bits) for column in word.columns],
        occurrences=word.occurrences,
        contexts=word.contexts,
        labels=word.labels,
        retired=word.retired,
        clarity=word.clarity,
    )


def read_word(record: WordRecord) -> Word:
    senses: Any = record["senses"]
    return Word(
        record["lemma"],
        [Sense(**sense) for sense in senses],
        [Column(*column) for column in record["columns"]],
        record["occurrences"],
        record["contexts"],
        record["labels"],
        record["retired"],
        record["clarity"],
    )


def _model_record(model: SenseModel) -> ModelRecord:
    pairing, words = model.pairing, model.words
    if lines := model.format_1_lines:
        words = [format_1.without_rare_words(word, lines.of(word)) for word in words]
    return ModelRecord(
        format=FORMAT,
        trained=True,
        settings=asdict(model.settings),
        view_weights=model.view_weights,
        lemmatizer=model.lexicon.lemmatizer,
        pipeline_vectors=model.lexicon.pipeline_vectors,
        revisions=model.lexicon.revisions,
        pairing={
            "lineage": pairing.lineage,
            "revision": pairing.revision[:],
            "branched_from": pairing.branched_from and pairing.branched_from[:],
            "edits": [edit[:] for edit in pairing.edits],
        },
        words=list(map(word_record, words)),
    )


def _model_arrays(model: SenseModel) -> dict[str, Array]:
    return {
        "stop_keys": model.lexicon.stop_keys,
        **model.finding._asdict(),
        "decided": model.decided,
        **{name: getattr(model.classifiers, name) for name in CLASSIFIER_ARRAYS},
        **dict(zip(VECTOR_ARRAYS, model.lexicon.vectors or (), strict=False)),
    }


def _read_trained(record: ModelRecord, arrays: dict[str, Array]) -> SenseModel:
    types = ARRAYS | ({"dense": np.dtype("<f2")} if arrays["dense"].itemsize == 2 else {})
    if wrong := [name for name, dtype in types.items() if arrays[name].dtype != dtype]:
        raise ValueError(f"{wrong[0]} has the wrong type")
    words = list(map(read_word, record["words"]))
    classifiers = Classifiers(**{name: arrays[name] for name in CLASSIFIER_ARRAYS})
    if (
        classifiers.column_counts.tolist() != [len(word.columns) for word in words]
        or classifiers.first_feature[-1] != len(classifiers.keys)
        or classifiers.first_weight[-1] != len(classifiers.weights)
        or classifiers.dense_rows.shape != classifiers.bias.shape
        or classifiers.dense_rows.max() >= len(classifiers.dense)
    ):
        raise ValueError("its words and weights do not match")
    vectors = saved_vectors(*map(arrays.get, VECTOR_ARRAYS))
    pairing, made_with = record["pairing"], (record["lemmatizer"], record["pipeline_vectors"])
    return SenseModel(
        read_settings(record["settings"]),
        record["view_weights"],
        Lexicon(arrays["stop_keys"], vectors, *made_with, record["revisions"]),
        Finding(*(arrays[name] for name in Finding._fields)),
        words,
        classifiers,
        arrays["decided"],
        Pairing(
            pairing["lineage"],
            Revision(*pairing["revision"]),
            Revision(*pairing["branched_from"]) if pairing["branched_from"] else None,
            [Edit(*edit) for edit in pairing["edits"]],
        ),
    )


@cache
def _validator() -> TypeAdapter[ModelRecord]:
    return TypeAdapter(ModelRecord)
