"""Sorts more values than fit in memory."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

import msgspec

from smoking_eval.files.scratch import scratch_database

T = TypeVar("T")


def sorted_on_disk(items: Iterable[T], kind: type[T], rank: Callable[[T], str]) -> Generator[T, None, None]:
    """In order of `rank`, by SQLite's merge sort."""
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(kind).decode
    with scratch_database("CREATE TABLE items (rank TEXT, item BLOB);") as database:
        database.executemany(
            "INSERT INTO items VALUES (?, ?)", ((rank(each), encode(each)) for each in items)
        )
        for (item,) in database.execute("SELECT item FROM items ORDER BY rank"):
            yield decode(item)
