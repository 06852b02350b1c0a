"""Detect damage to a workbench's rows, which SQLite's own integrity check does not read.

A table's checksum is the sum of the CRCs of its rows in MessagePack. Triggers update it from the
changed rows alone, so a commit stays cheap, and never makes damage elsewhere look valid.
"""

import sqlite3
from collections import Counter
from collections.abc import Container
from zlib import crc32

from srsly.msgpack import Packer


class Checksums:
    """Keeps the table `checksums` up to date with the changes made through one connection."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._pack = pack = Packer(use_bin_type=True).pack
        self._differences = differences = Counter[str]()  # by table, in the current transaction

        def record_row(table: str, sign: int, *row: object) -> None:
            differences[table] += sign * crc32(pack(row))

        connection.create_function("record_row", -1, record_row)
        connection.execute("PRAGMA recursive_triggers = ON")  # REPLACE then reports its deletions

    def start_tracking(self) -> None:
        """Record changed rows from now on. Call it at the start of each write transaction."""
        self._differences.clear()
        for table in self._list_tables():
            columns = self.connection.execute("SELECT name FROM pragma_table_info(?)", [table])
            values = ", ".join(f'{{0}}."{name}"' for (name,) in columns)
            added = f"SELECT record_row('{table}', 1, {values.format('new')});"
            removed = f"SELECT record_row('{table}', -1, {values.format('old')});"
            for event, body in {
                "INSERT": added,
                "DELETE": removed,
                "UPDATE": removed + added,
            }.items():
                self.connection.execute(
                    f"CREATE TEMP TRIGGER IF NOT EXISTS {table}_{event} "
                    f"AFTER {event} ON {table} BEGIN {body} END"
                )

    def store_differences(self) -> None:
        """Add the recorded changes to the stored checksums. Call it before each commit."""
        self.connection.executemany(
            "UPDATE checksums SET value = value + ? WHERE name = ?",
            [(difference, table) for table, difference in self._differences.items() if difference],
        )

    def store_all(self) -> None:
        """Compute and store all checksums. This makes any damage look valid."""
        self.connection.executemany(
            "REPLACE INTO checksums VALUES (?, ?)", self._compute_checksums().items()
        )

    def verify(self, skipped: Container[str] = ()) -> None:
        """Raise `sqlite3.DatabaseError` if a table does not match its stored checksum."""
        stored = dict(self.connection.execute("SELECT name, value FROM checksums"))
        for table, checksum in self._compute_checksums(skipped).items():
            if stored.get(table) != checksum:
                raise sqlite3.DatabaseError(f"the table {table!r} does not match its checksum")

    def _compute_checksums(self, skipped: Container[str] = ()) -> dict[str, int]:
        checksums = {}
        for table in self._list_tables():
            if table not in skipped:
                rows = self.connection.execute(f'SELECT * FROM "{table}"')
                checksums[table] = sum(map(crc32, map(self._pack, rows)))
        return checksums

    def _list_tables(self) -> list[str]:
        query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'checksums'"
        names = [name for (name,) in self.connection.execute(query)]
        return [name for name in names if not name.startswith("sqlite_")]
