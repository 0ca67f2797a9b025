"""Notices when a test has replaced something that a call goes through."""

import inspect
import operator
import os
import pkgutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

# A patch of any function or class in these could read a request, or answer it.
_TRANSPORT = """
    socket socket.socket ssl.SSLContext ssl.SSLSocket http.client http.client.HTTPResponse
    urllib3.util.connection urllib3.connection.HTTPConnection urllib3.connection.HTTPSConnection
    urllib3.HTTPConnectionPool urllib3.HTTPSConnectionPool urllib3.HTTPResponse urllib3.PoolManager
    requests requests.Request requests.PreparedRequest requests.Response requests.adapters.HTTPAdapter
"""
_STOPWATCHES = ("perf_counter", "monotonic")  # they time the latency that is recorded
_CLOCK_JUMP_S = 60


class Patches:
    """Made before any test runs. What was patched by then, as by a tracing library, is taken as meant."""

    def __init__(self) -> None:
        watched = [(owner, _functions(owner)) for owner in map(pkgutil.resolve_name, _TRANSPORT.split())]
        self._originals = [
            (owner, (read := operator.attrgetter(*names)), read(owner))
            for owner, names in (*watched, (time, _STOPWATCHES))
        ]

    def active(self) -> bool:
        try:
            return any(any(map(operator.is_not, read(owner), was)) for owner, read, was in self._originals)
        except AttributeError:  # deleted, as pytest's docs suggest for keeping tests off the network
            return True

    @contextmanager
    def watch(self, test_name: str, tell: Callable[[bool], None]) -> Iterator[None]:
        """Tells whether one test patched, or changed the folder or date; nothing if the test did not run.

        A patch may last for only a `with` block, so this looks as each is entered, and as the test returns.
        """
        seen: set[tuple[str, bool]] = set()
        folder, epoch = os.getcwd(), time.time() - time.monotonic()

        def look(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code.co_name in ("__enter__", test_name):
                seen.add((frame.f_code.co_name, self.active() or _moved(folder, epoch)))

        if sys.getprofile() is None:  # a profiler is left alone, and then every case pauses the calls
            sys.setprofile(look)
        try:
            yield
        finally:
            if sys.getprofile() is look:
                sys.setprofile(None)
        if (patched := any(changed for _, changed in seen)) or (test_name, False) in seen:
            tell(patched)


def _functions(owner: object) -> list[str]:
    """Without class methods, which are new objects at each reading."""
    members = inspect.getmembers(owner, lambda each: callable(each) and not inspect.ismethod(each))
    return [name for name, each in members if getattr(owner, name) is each]


def _moved(folder: str, epoch: float) -> bool:
    try:
        return os.getcwd() != folder or abs(time.time() - time.monotonic() - epoch) > _CLOCK_JUMP_S
    except (OSError, TypeError):  # the folder is gone, or the clock is a mock
        return True
