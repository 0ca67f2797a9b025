"""Sorts more values than fit in memory, with DuckDB."""

import tempfile
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from smoking_eval.errors import StorageError

T = TypeVar("T")
MEMORY_LIMIT = "128MB"
# DuckDB sorts only each item's rank and place in a file. With whole items, it runs out of so little memory.
_LOAD = (
    "CREATE TABLE places AS FROM"
    " read_json(?, format='newline_delimited', columns={rank: 'VARCHAR', start: 'BIGINT', size: 'BIGINT'})"
)


def sorted_on_disk(items: Iterable[T], kind: type[T], rank: Callable[[T], str]) -> Generator[T, None, None]:
    """In order of `rank`. Its folder is readable by this user alone, and goes when the iterator is closed."""
    import duckdb

    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(kind).decode
    try:
        # The file of items has no name, so not even a kill leaves it behind.
        with tempfile.TemporaryDirectory(prefix="smoking-eval-") as folder, tempfile.TemporaryFile() as spool:
            places, start = Path(folder, "places.jsonl"), 0
            with places.open("wb") as stream:
                for item in items:
                    size = spool.write(encode(item))
                    stream.write(encode({"rank": rank(item), "start": start, "size": size}) + b"\n")
                    start += size
            settings = {"memory_limit": MEMORY_LIMIT, "threads": "1", "temp_directory": f"{folder}/spill"}
            with duckdb.connect(config={**settings, "autoinstall_known_extensions": "false"}) as database:
                database.execute("SET enable_progress_bar = false").execute(_LOAD, [str(places)])
                database.execute("SELECT start, size FROM places ORDER BY rank")
                while batch := database.fetchmany(2048):
                    for start, size in batch:
                        spool.seek(start)
                        yield decode(spool.read(size))
    except (OSError, duckdb.Error) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise StorageError(f"cannot sort in {tempfile.gettempdir()}: {cause}; TMPDIR names another") from None
