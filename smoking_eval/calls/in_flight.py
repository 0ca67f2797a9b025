"""Lets the main thread have the process to itself for a while, with no call in flight."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class InFlight:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held = False
        self._in_flight = 0

    @contextmanager
    def track(self) -> Iterator[None]:
        """Around each call."""
        with self._changed:
            self._changed.wait_for(lambda: not self._held)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def hold(self) -> None:
        """Returns once the calls in flight have ended. Others wait for `release`."""
        with self._changed:
            self._held = True
            self._changed.wait_for(lambda: not self._in_flight)

    def release(self) -> bool:
        """Says whether it was held."""
        with self._changed:
            was_held, self._held = self._held, False
            self._changed.notify_all()
        return was_held
