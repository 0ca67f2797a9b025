"""The tests' loopback stand-in, in a process of its own, with a tally of what it was asked."""

import importlib
import multiprocessing
import signal
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from benchmarks.processes import CHECKOUT


@dataclass(frozen=True)
class Tally:
    calls: int
    most_in_flight: int
    structured: int  # calls that asked for a strict JSON schema
    prompts: int  # a checksum of all the messages, in any order
    first_call: float
    last_call: float


class Server:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.variables: dict[str, str] = connection.recv()  # point every provider at it

    def reset(self, delay_s: float = 0.0) -> Tally:
        """Sets the time that a call takes, and gives the tally since the last reset."""
        self._connection.send(delay_s)
        tally: Tally = self._connection.recv()
        return tally


@contextmanager
def serving() -> Iterator[Server]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Server(ours)
    finally:
        process.terminate()
        process.join()


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent ends it
    sys.path.insert(0, str(CHECKOUT / "tests"))
    arrivals: list[float] = []
    # The stand-in asks for a fault as each request arrives, and None means that there is none.
    with importlib.import_module("support.standin").StandIn(
        fault=lambda *_: arrivals.append(time.time())
    ) as server:
        connection.send(server.env())
        while True:
            server.delay = connection.recv()
            tally = Tally(
                len(server.requests),
                server.max_in_flight,
                sum(map(_is_strict, server.requests)),
                sum(zlib.crc32(request.text.encode()) for request in server.requests),
                min(arrivals, default=0.0),
                max(arrivals, default=0.0),
            )
            server.requests, server.paid, server.max_in_flight = [], [], 0
            arrivals.clear()
            connection.send(tally)


def _is_strict(request: Any) -> bool:
    return request.body.get("response_format", {}).get("json_schema", {}).get("strict") is True
