"""What the tests of reading and of writing dictionaries share. Its text is model-written."""

from pathlib import Path

from spacy_wsd_em.corpus.dictionary import read_dictionary
from spacy_wsd_em.notes import Notes


def sense(id, definition, *examples, **more):
    examples = [{"text": x} if isinstance(x, str) else x for x in examples]
    return {"id": id, "definitions": [{"text": definition}], "examples": examples} | more


def entry(id, headword, pos, *senses):
    return {"id": id, "headword": headword, "partsOfSpeech": [pos], "senses": list(senses)}


def read(path, content=None, notes=None):
    if content is not None:
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dictionary(Path(path), "hr", "utf-8", notes or Notes())
