"""Messages on stderr, and progress bars for work that takes over a second."""

import logging
import os
from collections.abc import Iterable, Iterator, Sized
from functools import cache
from threading import RLock
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("spacy_wsd_em")


def progress_bar(
    action: str, unit: str, total: int | None = None, *, shown: bool = True
) -> tqdm[Any]:
    return _bar_type()(
        desc=action,
        total=total,
        unit=f" {unit}",
        unit_scale=total is None,
        delay=1,
        mininterval=0.2 if os.isatty(2) else 10,  # a log should not fill up
        disable=not shown,
    )


@cache
def _bar_type() -> type[tqdm[Any]]:
    from tqdm import tqdm

    bar = type("Bar", (tqdm,), {})
    bar.set_lock(RLock())  # type: ignore[attr-defined]  # tqdm's own lock starts a process
    return bar


def counting_tokens[S: Sized](docs: Iterable[S], action: str, *, shown: bool = True) -> Iterator[S]:
    with progress_bar(action, "tokens", shown=shown) as bar:
        for doc in docs:
            yield doc
            bar.update(len(doc))
