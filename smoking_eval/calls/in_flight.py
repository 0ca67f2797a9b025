"""Keeps calls away from tests that run in the same process, which may patch HTTP or the clock."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_RECHECK_S = 0.01


class InFlight:
    def __init__(self) -> None:
        self.is_patched: Callable[[], bool] = lambda: False
        self._changed = threading.Condition()
        self._held = False
        self._awaited = 0
        self._in_flight = 0

    @contextmanager
    def track(self) -> Iterator[bool]:
        """Around each call. Waits out a patch, or gives False when it cannot: the call must not be sent."""
        with self._changed:
            while self._held or ((patched := self.is_patched()) and not self._awaited):
                self._changed.wait(None if self._held else _RECHECK_S)
            self._in_flight += 1
        try:
            yield not patched
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """Around a wait for replies, during which no hold or patch would ever end."""
        with self._changed:
            self._awaited += 1
            was_held = self._held
            self.release()
        try:
            yield
        finally:
            with self._changed:
                self._awaited -= 1
        if was_held:
            self.hold()

    def hold(self) -> None:
        """Returns once the calls in flight have ended. Others wait for `release`."""
        with self._changed:
            self._held = True
            self._changed.wait_for(lambda: not self._in_flight)

    def release(self) -> None:
        with self._changed:
            self._held = False
            self._changed.notify_all()
