"""A long job's results so far, in numbered parts, kept beside its output until that is written."""

import glob
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError, StorageError

FORMAT = 1
# The lock keeps a second command out. A commit survives a kill without waiting for the disk.
_OPEN = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; COMMIT;"
_SCHEMA = f"""
DROP TABLE IF EXISTS parts;
CREATE TABLE parts (number INTEGER PRIMARY KEY, source TEXT, results TEXT);
PRAGMA user_version = {FORMAT};
"""


class Checkpoint:
    """A part's `source` is a hash of all that went into it, so no other input or option is given it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_OPEN)
        if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
            database.executescript(_SCHEMA)

    def find(self, number: int, source: str) -> list[Any] | None:
        query = "SELECT results FROM parts WHERE number = ? AND source = ?"
        found = self._database.execute(query, (number, source)).fetchone()
        return list(json.loads(found[0])) if found else None

    def keep(self, number: int, source: str | None, results: list[Any]) -> None:
        """With no `source`, a later run does the part again."""
        self._database.execute("REPLACE INTO parts VALUES (?, ?, ?)", (number, source, json.dumps(results)))

    def end_at(self, parts: int) -> None:
        self._database.execute("DELETE FROM parts WHERE number >= ?", (parts,))

    def __iter__(self) -> Iterator[Any]:
        for (results,) in self._database.execute("SELECT results FROM parts ORDER BY number"):
            yield from json.loads(results)

    @property
    def worth_keeping(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM parts WHERE source NOT NULL").fetchone())


def checkpoint_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


@contextmanager
def open_checkpoint(out: Path | None) -> Iterator[Checkpoint]:
    """Removed if the block ends well. With no `out`, it is a temporary file that no later run finds."""
    path, needless = out and checkpoint_path(out), False
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path or "", timeout=0, isolation_level=None)) as database:
            try:
                checkpoint = Checkpoint(database)
            except sqlite3.Error as error:
                raise InputError(
                    f"{path}: {error}; unless another command is writing {out}, delete it to start over"
                ) from None
            # What a kill left of an earlier attempt to write the output.
            for left in out.parent.glob(f".{glob.escape(out.name)}.*-*.tmp") if out else ():
                left.unlink()
            try:
                yield checkpoint
                needless = True
            finally:
                needless = needless or not checkpoint.worth_keeping
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"cannot write {path or 'the results'}: {error}") from None
    finally:
        if path and needless:
            path.unlink()
