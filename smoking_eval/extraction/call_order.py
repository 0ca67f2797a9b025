"""The order in which a model's requests are sent, so that the makers' prompt caches are read.

A request's schema is part of its cached prefix. An entry can be read only once the reply that wrote it has
begun, and lasts some minutes from its last use.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

Job = TypeVar("Job")

# A schema that one note in this many has comes up often enough to stay cached.
_COMMON = 12


def send_in_cache_order(
    jobs: Sequence[Job],
    schema_of: Callable[[Job], Hashable],
    send: Callable[[Job], "Future[Any]"],
    width: int,
) -> Iterator[None]:
    """Sends every job, `width` of which run at once. Yields after each note, for other providers' turns."""
    schemas: list[Hashable] = []
    unsent: dict[int, None] = {}
    writers: dict[Hashable, Future[Any]] = {}
    running: list[Future[Any]] = []
    # Finding a schema means reading the note. Until all are known, calls go out in the given order, except
    # those whose prefix is still being written.
    for latest, job in enumerate(jobs):
        schemas.append(schema_of(job))
        unsent[latest] = None
        running = [future for future in running if not future.done()]
        for index in list(itertools.islice(unsent, 2 * width if len(running) < width else 0)):
            writer = writers.get(schemas[index])
            if len(running) < width and (writer is None or writer.done()):
                running.append(send(jobs[index]))
                writers.setdefault(schemas[index], running[-1])
                del unsent[index]
        yield
    for index in cache_order(schemas, 2 * width):
        if index in unsent:
            send(jobs[index])


def cache_order(schemas: Sequence[Hashable], lead: int) -> list[int]:
    """Each schema's first request goes about `lead` places ahead of the rest. A rare one's go together.

    None goes much later than it would have, so results arrive steadily for those who wait in order.
    """
    counts = Counter(schemas)
    first = {schema: index for index, schema in reversed(list(enumerate(schemas)))}

    def place(index: int) -> int:
        schema = schemas[index]
        if index == first[schema]:
            return index
        common = counts[schema] * _COMMON >= len(schemas)
        return max(first[schema] + lead, index if common else 0)

    return sorted(range(len(schemas)), key=place)
