"""Room on disk for rows that must be grouped or looked up, in memory that does not grow with them.

Every run imports this module and few use it, so pickle and sqlite3 are imported on use.
"""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Generic, TypeVar

from smoking_eval.errors import StorageError

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")
_IN_MEMORY = 1 << 20


class Spool(Generic[T]):
    """A list that moves to a file with no name once it is large, so that not even a kill leaves it behind."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._length = 0
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        import pickle

        try:
            self._file.seek(0, os.SEEK_END)
            self._file.write(pickle.dumps(item))
            self._file.flush()
        except OSError as error:
            raise _no_room(error) from None
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        import pickle

        place = 0
        for _ in range(self._length):
            self._file.seek(place)
            item, place = pickle.load(self._file), self._file.tell()
            yield item


@contextmanager
def scratch_database(schema: str) -> Iterator["sqlite3.Connection"]:
    """SQLite keeps it in a 2 MB cache and a temporary file, which is gone even after a kill."""
    import sqlite3

    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
            yield database
    except sqlite3.OperationalError as error:
        raise _no_room(error) from None


def _no_room(error: Exception) -> StorageError:
    return StorageError(f"cannot write a temporary file: {error}; set TMPDIR to a disk with room")
