"""Open, identify and copy workbench files.

Only SQLite may access such a file. Closing any other descriptor of it releases all of the
process's POSIX locks on it, and a byte copy lacks the journal of an interrupted commit.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..atomic import scratch_folder
from ..errors import WsdError
from .schema import APPLICATION_ID

BUSY_TIMEOUT = 60  # seconds that a reader and a writer wait for each other
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedWorkbenchError(WsdError):
    """The file's content is not what was committed to it."""

    def __init__(self, path: Path | None, cause: object) -> None:
        super().__init__(
            f"{path or 'The temporary workbench'}: {cause}. The workbench is damaged, so the model "
            "was not changed. Restore a backup with `wsd-em train --from BACKUP -o DIR`. Without "
            "one, save its labels with `wsd-em export WORKBENCH --labels`, move it away, and run "
            "`wsd-em train CORPUS --from DIR --labels FILE -o DIR`."
        )


def connect_database(path: Path | None, timeout: float = BUSY_TIMEOUT) -> sqlite3.Connection:
    """Connect to the database at `path`, or to a new temporary one if it is None."""
    # SQLite rejects the `file://server/share` URI of a Windows network path, so this uses none.
    name = path.resolve() if path else ""
    return sqlite3.connect(name, timeout=timeout, isolation_level=None, check_same_thread=False)


def is_workbench(path: Path) -> bool:
    """Return True if `path` is a workbench, or a locked or damaged database that may be one."""
    if not path.is_file():
        return False
    try:
        with closing(connect_database(path, timeout=0)) as connection:
            return connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB


def write_database(source: sqlite3.Connection, path: Path) -> None:
    """Replace `path` with a copy of `source`, atomically. Only its owner can read a new file."""
    with translate_errors(path):
        if path.exists():
            # A transaction in the existing file respects other processes' connections to it.
            with closing(connect_database(path)) as target:
                source.backup(target)
            return
        with scratch_folder(path.resolve().parent) as directory:
            draft = directory / path.name
            draft.touch(0o600)
            write_database(source, draft)
            move_database(draft, path.resolve())


def copy_database(source: Path, path: Path) -> None:
    with translate_errors(source), closing(connect_database(source)) as connection:
        write_database(connection, path)


def move_database(source: Path, path: Path) -> None:
    """Move the database at `source`, which nothing has open, to `path`."""
    if path.exists():
        copy_database(source, path)
        source.unlink()
    else:
        remove_journal(path)  # SQLite would apply a deleted database's journal to this one
        os.replace(source, path)


def remove_journal(path: Path) -> None:
    Path(f"{path.resolve()}-journal").unlink(missing_ok=True)


@contextmanager
def translate_errors(path: Path | None) -> Iterator[None]:
    """Raise SQLite's errors, such as that of a full disk, as a `WsdError` that names `path`."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _CORRUPTION_CODES:
            raise DamagedWorkbenchError(path, error) from error
        name = path or "The temporary workbench (in SQLITE_TMPDIR, TMPDIR or /var/tmp)"
        raise WsdError(f"{name}: {error}. Nothing was changed.") from error
