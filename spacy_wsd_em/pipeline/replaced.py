"""Keep a copy of reviewed work that is about to be overwritten."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from ..atomic import replacing
from ..errors import WsdError
from ..progress import logger
from ..workbench.database import DamagedWorkbenchError, copy_database
from ..workbench.store import Workbench


def find_lost_lineage(path: Path, successors: Iterable[Workbench] = ()) -> set[str]:
    """Return the lineage of the workbench at `path` if it has decisions that `successors` lack.

    An unreadable file may have some, and gives {""}. Otherwise the set is empty.
    """
    try:
        with (bench := Workbench.open(path)).transaction(writing=False):
            is_kept = any(other.has_revision(bench.pairing.revision) for other in successors)
            return {bench.pairing.lineage} if bench.log.size and not is_kept else set()
    except WsdError:
        return {""} if path.exists() else set()


def set_aside(directory: Path | None, workbenches: list[Path]) -> None:
    """Copy a model directory and workbenches to the first free NAME.replaced-N."""
    paths = [directory, *workbenches] if directory and directory.exists() else workbenches
    candidates = ([_number_path(path, directory, n) for path in paths] for n in count(1))
    copies = next(names for names in candidates if not any(map(Path.exists, names)))
    damaged = []
    with ExitStack() as stack:  # all are written before any appears
        for path, copy in zip(paths, copies, strict=True):
            draft = stack.enter_context(replacing(copy))
            try:
                (shutil.copytree if path.is_dir() else copy_database)(path, draft)
            except DamagedWorkbenchError:  # SQLite can neither copy nor overwrite it
                shutil.copy(path, draft)
                damaged.append(path)
    for path in damaged:
        path.unlink()
    logger.warning("The earlier work was moved aside, to %s", " and ".join(map(str, copies)))


def _number_path(path: Path, directory: Path | None, number: int) -> Path:
    """Insert `number` so that a model and its workbenches still find each other by name."""
    is_paired = directory and f"{path.name}.".startswith(f"{directory.name}.")
    stem = directory.name if directory and is_paired else path.stem
    return path.with_name(f"{stem}.replaced-{number}{path.name.removeprefix(stem)}")
