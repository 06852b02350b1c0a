"""Keep an encoder's vectors on disk. Many models read the same lines, and encoding is slow."""

import hashlib
import sqlite3
from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np

from spacy_wsd_em.context.encoder import Encoder
from spacy_wsd_em.text import Line

FOLDER = Path.home() / ".cache" / "wsd-em-benchmarks"


def remember_encodings() -> None:
    Encoder.__call__ = _remembered


def _remembered(encoder: Encoder, lines, layers="inner") -> np.ndarray:
    if layers == "inner":  # it is the first half of "both"
        return np.hsplit(_remembered(encoder, lines, "both"), 2)[0] * 2**0.5
    db, known = _database(encoder, layers), {}
    for line in dict.fromkeys(lines):
        if row := db.execute("SELECT vector FROM vectors WHERE line = ?", [_key(line)]).fetchone():
            known[line] = np.frombuffer(row[0], np.float16)
    new = sorted(set(lines) - known.keys(), key=lambda line: (len(line.text), line))
    for part in batched(new, 1000, strict=False):
        known.update(zip(part, encoder.encode(part, layers).astype(np.float16), strict=True))
        with db:
            rows = ((_key(line), known[line].tobytes()) for line in part)
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
    width = encoder.width * (1 + (layers == "both"))
    return np.array([known[line] for line in lines], np.float32).reshape(len(lines), width)


@cache
def _database(encoder: Encoder, layers: str) -> sqlite3.Connection:
    """The file is named after a vector, so a change to the weights or the code starts a new one."""
    probe = encoder.encode([Line("Grad je uništio vinograde.", 0, 4)], layers)
    FOLDER.mkdir(parents=True, exist_ok=True)
    file = FOLDER / f"{hashlib.sha256(probe.round(3).tobytes()).hexdigest()[:16]}.sqlite"
    db = sqlite3.connect(file, timeout=600, check_same_thread=False)
    db.execute("CREATE TABLE IF NOT EXISTS vectors (line TEXT PRIMARY KEY, vector BLOB)")
    return db


def _key(line: Line) -> str:
    return f"{line.start} {line.end} {line.text}"
