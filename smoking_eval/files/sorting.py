"""Sorts more values than fit in memory, with DuckDB."""

import tempfile
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from smoking_eval.errors import StorageError

T = TypeVar("T")
MEMORY_LIMIT = "128MB"
_QUERY = (
    "SELECT item FROM read_json(?, format='newline_delimited', columns={rank: 'VARCHAR', item: 'JSON'})"
    " ORDER BY rank"
)


def sorted_on_disk(items: Iterable[T], kind: type[T], rank: Callable[[T], str]) -> Generator[T, None, None]:
    """In order of `rank`. Its folder is readable by this user alone, and goes when the iterator is closed."""
    import duckdb

    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(kind).decode
    try:
        with tempfile.TemporaryDirectory(prefix="smoking-eval-") as folder:
            spool = Path(folder, "items.jsonl")
            with spool.open("wb") as stream:
                stream.writelines(encode({"rank": rank(item), "item": item}) + b"\n" for item in items)
            settings = {"memory_limit": MEMORY_LIMIT, "threads": "1", "temp_directory": f"{folder}/spill"}
            with duckdb.connect(config={**settings, "autoinstall_known_extensions": "false"}) as database:
                database.execute("SET enable_progress_bar = false").execute(_QUERY, [str(spool)])
                while batch := database.fetchmany(2048):
                    yield from (decode(item) for (item,) in batch)
    except (OSError, duckdb.Error) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise StorageError(f"cannot sort in {tempfile.gettempdir()}: {cause}; TMPDIR names another") from None
