"""Commit a change to a component's workbench, and export the model from it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from spacy.language import Language

from ..atomic import locked
from ..errors import WsdError
from ..progress import logger
from ..workbench.pairing import bring_level, is_behind, verify_workbench
from ..workbench.store import Workbench
from .component import SenseTagger, taggers_of
from .format_1 import build_workbench
from .model_directory import check_workbench_path
from .replaced import find_lost_lineage, set_aside


def find_workbench(nlp: Language, tagger: SenseTagger, path: Path | None) -> Workbench | None:
    """Open the file at `path` if there is one. A format 1 model gives one from its own lines."""
    return Workbench.open(path) if path and path.exists() else build_workbench(nlp, tagger)


@contextmanager
def revising(
    nlp: Language,
    tagger: SenseTagger,
    source: Path | None,
    file: Path | None,
    *,
    fresh: bool = False,
) -> Iterator[Workbench]:
    """Yield a workbench, commit the block as one revision, and give `tagger` the resulting model.

    It starts empty if `fresh`, and else as the model's workbench: that in memory, or `source`. The
    result goes to `file`, or stays in memory.
    """
    from ..training.erasing import erase_all_text

    with locked(file) if file else nullcontext():
        bench = Workbench.temporary() if fresh else _open_for_change(nlp, tagger, source, file)
        with bench.transaction():
            if not fresh:
                if bench.head and is_behind(tagger.senses, bench, source):
                    logger.warning("The model was behind %s, and now has its changes.", source)
                bring_level(tagger.senses, bench)
            elif file:
                bench.start_lineage()
            had_text = bool(bench.sentences)
            yield bench
            bench.put("lang", nlp.lang)  # for a model that is restored from the workbench alone
            if not bench.settings.examples:
                erase_all_text(bench)
                if had_text:
                    logger.warning("With examples = 0, the stored text is erased. Decisions stay.")
            model = bench.finish()
            if source and source != file and bench.sentences:  # `erase` looks there too
                bench.put("ancestors", sorted({*bench.get("ancestors", ()), str(source.resolve())}))
        if file and bench.path is None:
            if fresh and find_lost_lineage(file):
                set_aside(None, [file])
            bench.save(file)
    tagger.take_model(nlp, model)
    tagger.workbench = bench
    if fresh:
        tagger.earlier_ids.clear()


@contextmanager
def training_workbench(
    nlp: Language, tagger: SenseTagger, file: Path | None, *, retrain: bool
) -> Iterator[Workbench]:
    """Yield the workbench to train in from Python. It is in memory unless `file` names one.

    A retraining goes on in the file that was named before, or in a copy of that beside the model.
    """
    if file := file or (tagger.workbench_file if retrain else None):
        check_workbench_path(file)
        for name, other in taggers_of(nlp).items():
            if other is not tagger and file.resolve() == other.workbench_file:
                raise WsdError(f"{file} is the workbench of {name!r}. Each needs its own.")
    source = file if file and file.exists() else tagger.default_workbench_path
    with revising(nlp, tagger, source if retrain else None, file, fresh=not retrain) as bench:
        yield bench
    tagger.workbench_file = file and file.resolve()
    tagger.saves_workbench = retrain and file is None


def _open_for_change(
    nlp: Language, tagger: SenseTagger, source: Path | None, file: Path | None
) -> Workbench:
    """Return the verified workbench if it is to change in place, and else a temporary copy."""
    in_place = file is not None and source == file
    bench = (None if in_place else tagger.workbench) or find_workbench(nlp, tagger, source)
    if bench is None:
        return Workbench.temporary()
    with bench.transaction(writing=False):
        verify_workbench(bench, tagger.senses)
        # With examples = 0 no text may reach the file, even for a moment.
        is_direct = bench.path is None or (in_place and bench.settings.examples > 0)
    return bench if is_direct else bench.copy()
