"""How lists and vectors pass into SQL, and back."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array

AMONG = "IN (SELECT value FROM json_each(?))"  # takes a JSON list, of any length


def as_blob(vector: Array) -> bytes:
    return vector.astype("<f2").tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Array:
    """Return (blobs, dimensions)."""
    halves = np.frombuffer(b"".join(blobs), "<f2")
    return halves.reshape(len(blobs), len(blobs[0]) // 2).astype(np.float32)
