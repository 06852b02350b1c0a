"""The files of a model directory, and the paths of its workbenches."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import srsly
from spacy.util import load_config

from ..atomic import DRAFT
from ..errors import WsdError
from ..workbench.database import is_workbench

MODEL_FILE = "senses.zip"
SUFFIX = ".workbench"
_PIPELINE_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab"}
# What spaCy's vocabulary and its components save in their directories
_SPACY_FILES = {
    *"strings.json key2row lookups.bin vectors vectors.cfg kb/contents kb/strings.json".split(),
    *"cfg model moves patterns patterns.jsonl trees lookups/lookups.bin".split(),
}


def list_components(directory: Path) -> list[str]:
    """Return the component names in meta.json, or none if it is missing or damaged."""
    with suppress(ValueError, KeyError, TypeError):
        return list(srsly.read_json(directory / "meta.json")["components"])
    return []


def list_taggers(directory: Path) -> list[str]:
    """Return the names of the saved `wsd_em` components, in the pipeline's order."""
    names = sorted(path.parent.name for path in directory.glob(f"[!.]*/{MODEL_FILE}"))
    order = names and (list_components(directory) or list_configured_taggers(directory))
    return [name for name in order if name in names] or names


def list_configured_taggers(directory: Path) -> list[str]:
    """Return the `wsd_em` components that config.cfg names, or none if it is unreadable."""
    with suppress(Exception):  # its parser raises many types
        config = load_config(directory / "config.cfg")
        return [
            x for x in config["nlp"]["pipeline"] if config["components"][x]["factory"] == "wsd_em"
        ]
    return []


def get_workbench_paths(directory: Path, names: Sequence[str] = ()) -> dict[str, Path]:
    """Return each component's workbench: DIR.workbench, then DIR.NAME.workbench for any others.

    `names` defaults to the saved components, or to [""] if there are none.
    """
    return {
        name: Path(f"{directory.resolve()}.{name}{SUFFIX}")
        if index
        else get_default_path(directory)
        for index, name in enumerate(names or list_taggers(directory) or [""])
    }


def get_default_path(directory: Path) -> Path:
    return Path(f"{directory.resolve()}{SUFFIX}")


def list_model_entries(directory: Path, components: Iterable[str] = ()) -> set[str]:
    """Return the top-level names that belong to a sense model, which may be damaged.

    `components` are further names to accept, in case meta.json is unreadable.
    """
    if not (list_taggers(directory) or list_configured_taggers(directory)):
        return set()
    names = {*list_components(directory), *list_taggers(directory), *components}
    return _PIPELINE_FILES | names | {f"{name}.json" for name in names}  # as `sentencizer` saves


def check_output(
    directory: Path, workbench: Path | None, components: Iterable[str], draft: Path | None = None
) -> None:
    """Raise `WsdError` if saving a pipeline of these `components` would remove unrelated files.

    Another package's component may save any name, so its files are compared with the new `draft`.
    """
    if directory.is_file():
        raise WsdError(f"{directory} is a file. Name a folder for the model.")
    entries, ours = list_model_entries(directory, components), ["vocab", *list_taggers(directory)]

    def is_unrelated(name: Path) -> bool:
        top, *rest = name.parts
        if name.name == ".DS_Store" or any(part.startswith(DRAFT) for part in name.parts):
            return False
        is_known = not rest or "/".join(rest) in (*_SPACY_FILES, MODEL_FILE)
        is_known |= top not in ours and (draft is None or (draft / name).exists())
        return top not in entries or not is_known

    files = (path for path in directory.rglob("*") if not path.is_dir() or path.is_symlink())
    names = filter(is_unrelated, (path.relative_to(directory) for path in files))
    if listed := list(map(str, islice(names, 3))):
        raise WsdError(
            f"{directory} holds files that are not part of a sense model, such as "
            f"{', '.join(listed)}, and saving would remove them. Move them, or name a new folder."
        )
    check_workbench_path(workbench or get_default_path(directory), directory)


def check_workbench_path(path: Path, directory: Path | None = None) -> None:
    """Raise `WsdError` if `path` is another kind of file, or is inside the model `directory`."""
    if directory and path.resolve().is_relative_to(directory.resolve()):
        raise WsdError(
            f"{path} is inside {directory}, and would be published with it. Name a file outside."
        )
    if path.exists() and not is_workbench(path):
        raise WsdError(f"{path} exists, and is not a workbench. Move it, or name another file.")
