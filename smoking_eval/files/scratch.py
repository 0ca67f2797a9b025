"""Room on disk for rows that must be grouped or looked up, in memory that does not grow with them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from smoking_eval.errors import StorageError


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """SQLite keeps it in a 2 MB cache and a temporary file, which is gone even after a kill."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
            yield database
    except sqlite3.OperationalError as error:
        raise StorageError(
            f"cannot write a temporary file: {error}; set TMPDIR to a disk with room"
        ) from None
