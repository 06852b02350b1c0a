"""Migrate the sentences and labels that a model of format 1 holds into a workbench."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language

from ..corpus.reading import Annotator
from ..model.storage import stored_format
from ..progress import logger
from ..workbench.database import is_workbench
from ..workbench.pairing import bring_level
from ..workbench.store import Workbench
from .assembly import load_pipeline
from .component import SenseTagger, taggers_of
from .model_directory import MODEL_FILE, check_workbench_path, get_workbench_paths
from .replaced import set_aside


def build_workbench(nlp: Language, tagger: SenseTagger) -> Workbench | None:
    """Return a temporary workbench with the model's lines, or None unless it has format 1."""
    if tagger.senses.format_1_lines is None:
        return None
    from ..training.collect.format_1 import collect_format_1
    from ..training.collect.inputs import Inputs
    from ..training.sources import Resources, Sources

    bench, annotator = Workbench.temporary(), Annotator.before(nlp, tagger)
    with Inputs(nlp, annotator, Sources(), Resources()) as inputs, bench.transaction():
        bring_level(tagger.senses, bench)
        bench.put("lang", nlp.lang)
        collect_format_1(bench, tagger.senses, inputs)
    return bench


def rescue_format_1(directory: Path, names: Iterable[str]) -> None:
    """Save the lines of these components as their workbenches, if they have model format 1."""
    paths = get_workbench_paths(directory)
    for name in paths.keys() & names:
        if stored_format(directory / name / MODEL_FILE) != 1:
            continue
        tagger = taggers_of(nlp := load_pipeline(directory))[name]
        if not tagger.is_trained or not tagger.senses.settings.examples:
            continue
        path = paths[name]
        if is_workbench(path) and Workbench.open(path).has_revision(tagger.senses.pairing.revision):
            continue
        check_workbench_path(path)
        if path.exists():
            set_aside(None, [path])
        if bench := build_workbench(nlp, tagger):
            bench.save(path)
            logger.warning("The sentences and labels of %s are now in %s", directory, path)
