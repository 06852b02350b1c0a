"""Write a model and its workbenches over earlier ones, so that no kill loses anything.

A new workbench is first written beside the old one, as pending. Replacing the model then decides
for both: the next run installs a pending workbench or deletes it, by which model it finds.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..atomic import clear_abandoned, locked, replacing, updating
from ..errors import WsdError
from ..model.sense_model import SenseModel
from ..progress import logger
from ..workbench.database import is_workbench, move_database
from ..workbench.pairing import contains_model, synchronize_model
from ..workbench.store import Workbench
from .component import SenseTagger, read_model_file
from .format_1 import rescue_format_1
from .model_directory import MODEL_FILE, check_workbench_path, get_workbench_paths, list_taggers
from .replaced import find_lost_lineage, set_aside


@contextmanager
def writing_model(
    directory: Path,
    workbenches: Mapping[Path, Workbench],
    taggers: Mapping[str, SenseTagger] | None = None,
) -> Iterator[Path]:
    """Yield a draft, then install it as `directory`, with `workbenches` by path. Hold `locking`.

    Earlier decisions are first moved aside. With `taggers`, only their files are replaced, and
    decisions on their own model are either kept or raise `WsdError`.
    """
    unsaved = {path: bench for path, bench in workbenches.items() if not bench.is_stored_at(path)}
    successors = [bench for path, bench in workbenches.items() if taggers or path not in unsaved]
    paths = get_workbench_paths(directory)
    names = [name for name in paths if not taggers or name in taggers]
    old_paths = ({paths[name] for name in names} - workbenches.keys()) | unsaved.keys()
    old_paths = set(filter(is_workbench, old_paths))
    earlier_ids = {id for tagger in (taggers or {}).values() for id in tagger.earlier_ids}
    lost_lineages = {
        model.pairing.lineage
        for model in read_models(directory, names)
        if (model.holds_decisions or model.format_1_lines) and model.id not in earlier_ids
        if not any(contains_model(bench, model) for bench in successors)
    }.union(*(find_lost_lineage(path, successors) for path in old_paths))
    for tagger in (taggers or {}).values():
        if tagger.is_trained and tagger.senses.pairing.lineage in lost_lineages:
            raise WsdError(
                f"{directory} has changes that this pipeline lacks, and saving would lose them. "
                "Save to another folder, or load it again."
            )
    try:
        with (updating if taggers else replacing)(directory) as draft, ExitStack() as stack:
            yield draft
            for path, bench in unsaved.items():
                bench.save(stack.enter_context(replacing(_get_pending_path(path))))
            if lost_lineages or old_paths - unsaved.keys():
                set_aside(directory.resolve(), sorted(old_paths))
        for path in old_paths - unsaved.keys():
            path.unlink(missing_ok=True)
    finally:
        _install_pending(directory, unsaved)


@contextmanager
def saving_components(
    directory: Path, taggers: Mapping[str, SenseTagger], paths: Mapping[str, Path]
) -> Iterator[Path]:
    """Yield a draft for `to_disk`, and commit the components' changes to workbenches at `paths`."""
    trained = {paths[name]: tagger for name, tagger in taggers.items() if tagger.is_trained}
    used = [path for path, x in trained.items() if x.saves_workbench or path.exists()]
    with ExitStack() as stack:
        if used or list_taggers(directory):
            stack.enter_context(locking(directory, used))
        rescue_format_1(directory, taggers)
        workbenches = {}
        for path, tagger in trained.items():
            if bench := _find_own_workbench(tagger, path):
                tagger.senses = synchronize_model(tagger.senses, bench)
                workbenches[path] = bench
        yield stack.enter_context(writing_model(directory, workbenches, taggers))
    for path, bench in workbenches.items():
        if bench.path is None:
            logger.warning("Saved the workbench, which holds your text, to %s", path)
        tagger = trained[path]
        tagger.workbench = bench.copy() if bench.path and tagger.saves_workbench else bench


def _find_own_workbench(tagger: SenseTagger, path: Path) -> Workbench | None:
    """Return the file at `path` if the model came from it, or else an unsaved workbench."""
    pairing, is_unsaved = tagger.senses.pairing, tagger.saves_workbench
    if is_workbench(path):
        with (stored := Workbench.open(path)).transaction(writing=False):
            is_origin = not is_unsaved and stored.head == pairing.branched_from
            if is_origin or stored.has_revision(pairing.revision):
                return stored
    elif is_unsaved:
        check_workbench_path(path)
    return tagger.workbench if is_unsaved else None


@contextmanager
def locking(directory: Path, paths: Collection[Path]) -> Iterator[None]:
    """Be the only writer of a model and the workbenches at `paths`, and clear up after a kill."""
    with ExitStack() as stack:
        for path in (directory, *sorted(paths)):
            stack.enter_context(locked(path))
        paths = {*get_workbench_paths(directory).values(), *paths}
        for parent in {directory, *(path.resolve().parent for path in paths)}:
            clear_abandoned(parent)
        _install_pending(directory, paths)
        yield


def finish_interrupted_write(directory: Path, workbench: Path | None) -> None:
    paths = {*get_workbench_paths(directory).values(), *filter(None, [workbench])}
    if pending := [path for path in paths if _get_pending_path(path).exists()]:
        with locking(directory, pending):
            pass


def _get_pending_path(path: Path) -> Path:
    return path.resolve().with_name(f".{path.resolve().name}.new")


def _install_pending(directory: Path, paths: Iterable[Path]) -> None:
    """Install each pending workbench whose model is in `directory`, and delete any other."""
    for path in paths:
        if (pending := _get_pending_path(path)).exists():
            revisions = [
                x.pairing.revision for x in read_models(directory, list_taggers(directory))
            ]
            if Workbench.open(pending).head not in revisions:
                pending.unlink()
                continue
            try:
                move_database(pending, path.resolve())
            except WsdError as error:
                raise WsdError(
                    f"{directory} is saved, but its workbench is still {pending}, since {path} "
                    f"cannot be written ({error.__cause__}). The next command moves it there."
                ) from error


def read_models(directory: Path, names: Iterable[str]) -> Iterator[SenseModel]:
    """Yield the trained models of these components in `directory`, except damaged ones."""
    for name in names:
        with suppress(WsdError):
            if model := read_model_file(directory / name / MODEL_FILE):
                yield model
