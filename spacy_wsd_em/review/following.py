"""Keep the model on disk up to date with a live review."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from ..errors import WsdError
from ..progress import logger
from .desk import Desk

LOOK_SECONDS = 0.2
REST = 10  # times as long as a writing took, so that a large model does not slow the answers


@contextmanager
def following(desk: Desk) -> Iterator[None]:
    """Rewrite the model soon after each decision, and once more when the block ends."""
    stopped = Event()

    def follow() -> None:
        pause = LOOK_SECONDS
        while not stopped.wait(pause):
            start = time.monotonic()
            try:
                desk.update_model()
            except (WsdError, OSError) as error:
                logger.warning("The decisions are saved, but the model is not updated: %s", error)
            pause = LOOK_SECONDS + REST * (time.monotonic() - start)

    (thread := Thread(target=follow, daemon=True)).start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        desk.update_model()
