"""Write files and folders whole or not at all, and clear what a killed run left behind."""

import ctypes
import errno
import glob
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from .progress import logger

DRAFT = ".wsd-em-draft-"  # the prefix of the folders that unfinished files are written in
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be the only writer of `path`. Waits for any other writer to finish."""
    from filelock import Timeout

    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_name(f".{path.name}.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(_holding(lock, wait=False))
        except Timeout:
            logger.warning("Waiting for another run to finish with %s.", path.name)
            stack.enter_context(_holding(lock, wait=True))
        yield


@contextmanager
def scratch_folder(parent: Path, prefix: str = DRAFT, name: Path | None = None) -> Iterator[Path]:
    """Yield a private folder that is deleted afterwards or, after a kill, by the next run.

    If the disk fills up, the error names `name`, or else `parent`.
    """
    parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(parent, prefix)
    folder = parent.resolve() / f"{prefix}{uuid4().hex}"
    lock = folder.with_name(f"{folder.name}.lock")
    with _naming(name or parent, folder), _holding(lock, wait=True):
        try:
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(parent: Path, prefix: str = DRAFT) -> None:
    """Delete the scratch folders whose processes have died, and so hold no lock."""
    for lock in parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 32}.lock"):
        # A folder in use raises Timeout, and another user's PermissionError.
        with suppress(OSError), _holding(lock, wait=False):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a path to write a file or folder to. It becomes `path` if the block succeeds.

    The draft is made under `scratch`, or else beside `path`.
    """
    if path.exists() and not (path.is_file() or path.is_dir()):
        with _naming(path, path):
            yield path  # A pipe or a device, such as /dev/stdout, must not be replaced.
        return
    name, path = path, path.resolve()
    with scratch_folder(scratch or path.parent, name=name) as folder:
        draft = folder / path.name
        yield draft
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        if not (path.is_dir() and draft.is_dir()):
            os.replace(draft, path)
        elif not _exchange(draft, path):
            kept = {path / file.relative_to(draft) for file in draft.rglob("*")}
            _move_files(draft, path)
            for stale in sorted(set(path.rglob("*")) - kept, reverse=True):
                (os.rmdir if stale.is_dir() else os.unlink)(stale)


@contextmanager
def updating(folder: Path) -> Iterator[Path]:
    """Yield a folder to write files to. If the block succeeds, each moves whole into `folder`."""
    with scratch_folder(folder) as draft:
        yield draft
        _flush(draft)
        _move_files(draft, folder)


@contextmanager
def _naming(name: Path, draft: Path) -> Iterator[None]:
    """Name the file in the error of a full disk, which names none, or only a draft."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in NO_ROOM or " requested and " in str(error)  # NumPy's short write
        if not is_full or not str(error.filename or draft).startswith(str(draft)):
            raise
        number = error.errno or errno.ENOSPC
        raise OSError(number, os.strerror(number), str(name)) from error


@contextmanager
def _holding(lock: Path, *, wait: bool) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(lock, blocking=wait):
        try:
            yield
        finally:
            # Safe while it is held: a waiter that gets a deleted file's lock tries again.
            with suppress(OSError):
                lock.unlink()


def _flush(draft: Path) -> None:
    for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())


def _move_files(draft: Path, folder: Path) -> None:
    # Deepest first, so that a pipeline's config never names a component that has no files yet.
    for path in sorted(draft.rglob("*"), key=lambda path: -len(path.parts)):
        target = folder / path.relative_to(draft)
        (target if path.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            os.replace(path, target)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step. Returns False where the system cannot."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "renameat2"):
        return False
    at_fdcwd, rename_exchange = -100, 2
    return not libc.renameat2(at_fdcwd, bytes(first), at_fdcwd, bytes(second), rename_exchange)
