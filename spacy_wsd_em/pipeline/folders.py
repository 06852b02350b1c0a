"""Open a model folder together with its workbench, to read the two or to change them."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language

from ..atomic import replacing, updating
from ..corpus.reading import describe_lemmatizer
from ..errors import WsdError
from ..model.inventory import Edit
from ..model.storage import write_model
from ..progress import logger
from ..workbench.database import is_workbench
from ..workbench.pairing import bring_level, caught_up, contains_model, is_behind, verify_workbench
from ..workbench.store import Workbench
from .assembly import ensure_tagger, load_pipeline
from .component import SenseTagger, find_tagger, taggers_of
from .format_1 import rescue_format_1
from .model_directory import (
    MODEL_FILE,
    check_output,
    check_workbench_path,
    get_workbench_paths,
    list_configured_taggers,
    list_taggers,
)
from .provenance import is_stale
from .publishing import ensure_serializer
from .saving import finish_interrupted_write, locking, read_models, writing_model
from .workbenches import find_workbench, revising


@dataclass
class Opened:
    """A loaded model, and its workbench if it has one."""

    nlp: Language
    tagger: SenseTagger
    bench: Workbench | None

    def require_workbench(self) -> Workbench:
        if self.bench is None:
            raise WsdError(
                "The model has no workbench beside it. Name that with --workbench, or rebuild it "
                "with `wsd-em train CORPUS --from DIR -o DIR`."
            )
        return self.bench

    def level_workbench(self) -> Workbench:
        """Return a workbench that has all that the model has, to read. It may be temporary."""
        model, bench = self.tagger.senses, self.bench or find_workbench(self.nlp, self.tagger, None)
        if bench is not None:
            is_behind(model, bench, bench.path)  # it refuses another model's
            if contains_model(bench, model):
                return bench
        with (bench := bench.copy() if bench else Workbench.temporary()).transaction():
            bring_level(model, bench)
        return bench

    def with_contexts(self) -> Workbench:
        """Like `level_workbench`, but one with no text is an error."""
        if not (bench := self.level_workbench()).sentences:
            self.require_workbench()
            keeping = " --set examples=200" * (not self.tagger.senses.settings.examples)
            raise WsdError(
                "The workbench keeps no text, so it has no lines to show. Add some with "
                f"`wsd-em train CORPUS --from DIR -o DIR{keeping}`."
            )
        return bench

    def apply(self, edit: Edit) -> None:
        """Rename or merge. A model alone keeps the edit until it meets its workbench again."""
        holder = self.bench or self.tagger.senses
        holder.apply(holder.word(edit.word).with_ids(edit))


def load_model(directory: Path, component: str | None) -> tuple[Language, SenseTagger]:
    """Load a model to tag with. It gets any later decisions from the workbench beside it."""
    nlp, tagger = _load(directory, component)
    if (path := tagger.default_workbench_path) and is_stale(tagger.senses, path):
        with (bench := Workbench.open(path)).transaction(writing=False):
            _use_later_revision(tagger, bench, directory)
    return nlp, tagger


@contextmanager
def reading(
    directory: Path, component: str | None, workbench: Path | None, *, verify: bool = False
) -> Iterator[Opened]:
    """Yield a model with its workbench, if that is a file. The model has all of its decisions.

    With `verify`, the whole workbench is first checked for damage.
    """
    finish_interrupted_write(directory, workbench)
    nlp, tagger = _load(directory, component)
    path = workbench or tagger.default_workbench_path
    if not (path and (workbench or path.exists())):
        yield Opened(nlp, tagger, None)
        return
    with (bench := Workbench.open(path)).transaction(writing=False):
        if is_behind(tagger.senses, bench, path):
            _use_later_revision(tagger, bench, directory)
        if verify:
            bench.verify()
        yield Opened(nlp, tagger, bench)


def catch_up(directory: Path, component: str | None, workbench: Path | None) -> None:
    """Export a model again if it is behind its workbench, which is only read."""
    with locking(directory, []):
        nlp, tagger = _load(directory, component)
        bench = Workbench.open(path := _get_workbench_path(tagger, workbench, rebuilds=False))
        with bench.transaction(writing=False):
            if not is_behind(tagger.senses, bench, path):
                return
            bench.verify(text=False)
            tagger.senses = caught_up(tagger.senses, bench)
        with updating(directory) as draft:
            ensure_serializer(nlp).write_files(draft)


@contextmanager
def starting(
    nlp: Language, component: str | None, workbench: Path | None, output: Path
) -> Iterator[Opened]:
    """Yield a pipeline with an empty workbench to train in, then save the two as `output`."""
    tagger = ensure_tagger(nlp, component)
    check_output(output, workbench, nlp.component_names)
    with revising(nlp, tagger, None, None, fresh=True) as bench:
        bench.start_lineage()
        yield Opened(nlp, tagger, bench)
    save_new(nlp, tagger, output, workbench)


@contextmanager
def editing(
    directory: Path,
    component: str | None,
    workbench: Path | None,
    output: Path | None = None,
    *,
    rebuilds: bool = False,
) -> Iterator[Opened]:
    """Yield a model and its workbench to change, then save them in place or as `output`.

    In place, the change is committed to the workbench first, and the model follows. With
    `rebuilds`, a model that has no workbench gets an empty one.
    """
    fork = output if output and output.resolve() != directory.resolve() else None
    if not (fork or directory.is_dir()):
        raise WsdError(f"{directory} is not a model folder. `train --from` also takes a workbench.")
    finish_interrupted_write(directory, workbench)
    with nullcontext() if fork else locking(directory, []):
        nlp, tagger = _load(directory, component)
        path = _get_workbench_path(tagger, workbench, rebuilds)
        if fork:
            check_output(fork, None, nlp.component_names)
        else:
            check_workbench_path(path, directory)
        has_workbench = rebuilds or path.exists() or tagger.senses.format_1_lines
        with (
            revising(nlp, tagger, path, None if fork else path) if has_workbench else nullcontext()
        ) as bench:
            if not fork:
                _check_not_a_copy(path, tagger)
            yield Opened(nlp, tagger, bench)
        if fork:
            return save_new(nlp, tagger, fork, None)
        rescue_format_1(directory, taggers_of(nlp).keys() - {tagger.name})
        try:
            with updating(directory) as draft:
                ensure_serializer(nlp).write_files(draft)
        except OSError as error:
            kept = (
                f" The change is safe in {path}; the next one updates the model." if bench else ""
            )
            raise WsdError(f"Cannot write {directory}: {error.strerror or error}.{kept}") from None


@contextmanager
def restoring(
    nlp: Language, component: str | None, bench: Workbench, output: Path
) -> Iterator[Opened]:
    """Yield the model that a workbench stands for, in a new pipeline; then save it as `output`."""
    assert bench.path is not None
    tagger, path = ensure_tagger(nlp, component), bench.path.resolve()
    check_output(output, None, nlp.component_names)
    finish_interrupted_write(output, None)
    with bench.transaction(writing=False):
        verify_workbench(bench, next(read_models(output, [tagger.name]), None))
        tagger.take_model(nlp, model := bench.model())
    if model.lexicon.lemmatizer != describe_lemmatizer(nlp):
        raise WsdError(
            f"{path} was made with {model.lexicon.lemmatizer}. Name that again, with "
            "--lemmatizer or --pipeline."
        )
    in_place = path == get_workbench_paths(output, list(taggers_of(nlp)))[tagger.name]
    with revising(nlp, tagger, path, path if in_place else None) as bench:
        yield Opened(nlp, tagger, bench)
    save_new(nlp, tagger, output, None)


def repair_components(directory: Path, workbench: Path) -> str | None:
    """Export each unreadable component of a model again from its workbench.

    Returns the name of the one that `workbench` belongs to, or None unless that repairs the model.
    """
    paths = get_workbench_paths(directory, list_configured_taggers(directory))
    owners = [name for name, path in paths.items() if name and path == workbench.resolve()]
    damaged = [name for name in paths if not any(read_models(directory, [name]))]
    if not (owners and damaged):
        return None
    with locking(directory, []):
        for name in damaged:
            with (bench := Workbench.open(paths[name])).transaction(writing=False):
                bench.verify()
                with replacing(directory / name / MODEL_FILE) as draft, draft.open("wb") as stream:
                    write_model(bench.model(), stream)
    with suppress(WsdError):
        load_pipeline(directory)
        return owners[0]
    return None


def save_new(nlp: Language, tagger: SenseTagger, output: Path, workbench: Path | None) -> None:
    """Write a pipeline and its workbenches in place of whatever model `output` holds."""
    paths, workbenches = get_workbench_paths(output, list(taggers_of(nlp))), {}
    paths[tagger.name] = workbench or paths[tagger.name]
    for name, other in taggers_of(nlp).items():
        bench = other.workbench
        if other is not tagger and other.is_trained:
            bench = find_workbench(nlp, other, other.default_workbench_path)
        if bench:
            check_workbench_path(paths[name], output)
            workbenches[paths[name].resolve()] = bench
    with locking(output, workbenches):
        rescue_format_1(output, list_taggers(output))
        with writing_model(output, workbenches) as draft:
            ensure_serializer(nlp).write_files(draft)
            check_output(output, workbench, nlp.component_names, draft)


def _load(directory: Path, component: str | None) -> tuple[Language, SenseTagger]:
    try:
        nlp = load_pipeline(directory)
    except WsdError as error:
        [path, *_] = get_workbench_paths(directory).values()
        if not is_workbench(path):
            raise
        raise WsdError(
            f"{str(error).rstrip('.')}. To restore it from its workbench, run: "
            f"wsd-em train --from {path} -o {directory}"
        ) from None
    return nlp, find_tagger(nlp, component)


def _use_later_revision(tagger: SenseTagger, bench: Workbench, directory: Path) -> None:
    bench.verify(text=False)
    tagger.senses = caught_up(tagger.senses, bench)
    logger.warning(
        "The model is behind %s, so this uses the workbench's senses. To update the model, run: "
        "wsd-em train --from %s -o %s",
        *(bench.path, directory, directory),
    )


def _check_not_a_copy(path: Path, tagger: SenseTagger) -> None:
    """Raise `WsdError` if changing the model with `path` would strand the workbench beside it."""
    default = tagger.default_workbench_path
    if default and default != path.resolve() and is_workbench(default):
        with (bench := Workbench.open(default)).transaction(writing=False):
            if bench.has_revision(tagger.senses.pairing.revision):
                raise WsdError(
                    f"The model's workbench is {default}, which would lack a change made with "
                    f"{path}. Leave out --workbench, or move {default.name} away."
                )


def _get_workbench_path(tagger: SenseTagger, named: Path | None, rebuilds: bool) -> Path:
    """Return the workbench's path. One that is named must exist, unless it is to be made now."""
    default = tagger.default_workbench_path
    assert default is not None
    is_to_be_made = (rebuilds or tagger.senses.format_1_lines) and not default.exists()
    if named and not named.exists() and not is_to_be_made:
        raise WsdError(f"{named} does not exist. Name another file with --workbench.")
    return named or default
