"""How many requests may be in flight to one provider: halved by a rate limit, regained by answers."""

import contextlib
import threading
from collections.abc import Iterator

# Until a provider has answered once, so that a wrong API key or schema wastes few calls.
UNPROVEN_LIMIT = 12


class Throttle:
    def __init__(self, workers: int, first: int = UNPROVEN_LIMIT) -> None:
        self._workers = workers
        self._limit = float(min(workers, first))
        self._proven = False
        self._in_flight = 0
        self._round = 0
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def slot(self) -> Iterator[int]:
        """Hold one place in flight. Yields the round to pass to `slow_down`."""
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self._limit))
            self._in_flight += 1
            sent_in = self._round
        try:
            yield sent_in
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def answered(self) -> None:
        with self._changed:
            self._limit = min(self._workers, self._limit + 1 / self._limit) if self._proven else self._workers
            self._proven = True

    def slow_down(self, sent_in: int) -> None:
        with self._changed:
            # Requests sent together are refused together, and count as one warning.
            if sent_in == self._round:
                self._round += 1
                self._limit = max(1.0, self._limit / 2)
                self._proven = True
