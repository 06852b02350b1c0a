"""Copy a workbench, whole and verified."""

from pathlib import Path

from ..atomic import locked
from ..errors import WsdError
from ..model.sense_model import SenseModel
from .database import is_workbench
from .pairing import bring_level, contains_model, verify_workbench
from .store import Workbench


def write_backup(bench: Workbench, model: SenseModel | None, path: Path) -> None:
    """Write `bench`, with any edits that only its `model` has, to `path`.

    Call it inside a transaction. Raises `WsdError` if `bench` is damaged, or if `path` is any file
    but an earlier backup of it.
    """
    verify_workbench(bench, model)
    if model and not contains_model(bench, model):
        with (bench := bench.copy()).transaction():
            bring_level(model, bench)
            bench.finish()
    if path.exists() and not _is_earlier_copy(path, bench):
        raise WsdError(
            f"{path} exists, and is not an earlier backup of this workbench. Name another file."
        )
    with locked(path):
        bench.save(path)


def _is_earlier_copy(path: Path, bench: Workbench) -> bool:
    if not is_workbench(path) or bench.is_stored_at(path):
        return False
    with (old := Workbench.open(path)).transaction(writing=False):
        return bench.has_revision(old.pairing.revision)
