"""Check a command's paths before any work is done."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..atomic import replacing
from ..corpus.files import as_path, identity_of, list_files
from ..errors import WsdError
from ..notes import Notes

_STDIN, _STDOUT = 0, 1
# Every other option that is a path is read.
_WRITTEN = ("output", "plot", "copy", "work_dir")
_MAY_NAME_FILES = "words config pipeline encoder teacher settings vary wordnet".split()
_MODELS = ("model", "previous", "pipeline", "encoder", "teacher")


def expand_paths(command: Any) -> None:
    """Expand ~, which a shell leaves as it is in --labels=~/a.jsonl."""
    for name, value in vars(command).items():
        if isinstance(value, Path):
            setattr(command, name, as_path(value))
        elif isinstance(value, list):
            value[:] = [as_path(item) if isinstance(item, Path) else item for item in value]


def protect_inputs(command: Any) -> None:
    """Refuse a command that would write to a file that it reads, under whatever name."""
    outputs = [getattr(command, name, None) for name in _WRITTEN]
    written = {_identity(path): f"{path} is" for path in outputs if path}
    written[_identity(_STDOUT)] = "Standard output goes to a file that is"
    written.pop(None, None)
    for path in _inputs(command) if written else ():
        if what := written.get(_identity(path)):
            raise WsdError(f"{what} also an input. Name another file to write.")


def check_file(output: Path | None) -> None:
    """Refuse a path that cannot be written as a file, or that is a workbench."""
    if output is None:
        return
    from ..workbench.database import is_workbench

    if output.is_dir():
        raise WsdError(f"{output} is a folder. Name a file to write.")
    check_writable(output)
    if output.is_file() and is_workbench(output):
        raise WsdError(f"{output} is a workbench. Name another file to write.")


def check_writable(output: Path) -> None:
    if output.exists() and not (output.is_file() or output.is_dir()):
        return  # a device or a pipe
    parent = next(parent for parent in [*output.resolve().parents, Path("/")] if parent.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise WsdError(f"Cannot write {output}: {parent} is not a folder that you can write to.")


def copy_files(sources: dict[Path, Path]) -> None:
    """Copy each source to its key, unless any would replace another file."""
    for copy, source in sources.items():
        if copy.exists() and copy.read_bytes() != source.read_bytes():
            raise WsdError(f"{copy} exists, and differs. Move it, or name another folder.")
    for copy, source in sources.items():
        with replacing(copy) as draft:
            draft.write_bytes(source.read_bytes())
        print(copy)


def _identity(path: Path | int) -> object:
    """Return what all the names of a regular file share, or None for anything else."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG(os.stat(path).st_mode):
            return identity_of(path)
    return None


def _inputs(command: Any) -> Iterator[Path | int]:
    """Yield every file that the command may read."""
    yield _STDIN
    for name, value in vars(command).items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Path) and name not in _WRITTEN:
                yield from _files_of(item, is_model=name in _MODELS)
            elif isinstance(item, str) and name in _MAY_NAME_FILES:
                for path in _named_in(item, is_config=name == "config"):
                    yield from _files_of(path, is_model=True) if name in _MODELS else [path]


def _named_in(option: str, *, is_config: bool) -> list[Path]:
    """Return what may be paths in an option such as stop_words=a.txt,b.txt, or in its config."""
    from spacy.util import load_config, walk_dict

    texts = [option, (value := option.partition("=")[2]), *value.split(",")]
    if is_config:
        with suppress(Exception):  # the command itself says what is wrong with it
            texts += [x for _, x in walk_dict(load_config(as_path(option))) if isinstance(x, str)]
    return [as_path(text.strip('"')) for text in texts if text]


def _files_of(path: Path, *, is_model: bool) -> Iterator[Path]:
    from ..pipeline.model_directory import list_model_entries

    if not os.path.isdir(path):
        yield path
    elif not is_model:
        yield from (file.path for file in list_files([path], Notes()))
    else:
        for part in [path / name for name in list_model_entries(path)] or [path]:
            yield from [part, *part.rglob("*")]
