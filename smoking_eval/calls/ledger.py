"""What a run and the `smoking_eval.extract` calls made inside it tell each other."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_NOTE_COSTS: ContextVar[list[float | None]] = ContextVar("note_costs")


class Ledger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._private = False
        self._began: str | None = None
        self._work: dict[str, Counter[str]] = defaultdict(Counter)
        self._for_no_note = 0

    def join(self, private: bool, began: str) -> tuple[bool, str]:
        """Whether any part of the run is private, and when the first began."""
        with self._lock:
            self._private |= private
            self._began = min(self._began or began, began)
            return self._private, self._began

    def add(self, work: Mapping[str, Mapping[str, float]], usd: float | None) -> None:
        """`work` is what each provider spent this time, and `usd` what the answer cost when it was bought."""
        with self._lock:
            for spec, amounts in work.items():
                self._work[spec].update(amounts)
            if (costs := _NOTE_COSTS.get(None)) is None:
                self._for_no_note += 1
            else:
                costs.append(usd)

    def take(self) -> dict[str, Counter[str]]:
        """By provider, the work that has not yet been reported."""
        with self._lock:
            work, self._work = self._work, defaultdict(Counter)
        return work

    @contextmanager
    def costs_of_note(self) -> Iterator[list[float | None]]:
        """Those added from this thread. One from an unknown thread meanwhile may be this note's too."""
        costs: list[float | None] = []
        before, token = self._for_no_note, _NOTE_COSTS.set(costs)
        try:
            yield costs
        finally:
            _NOTE_COSTS.reset(token)
            if self._for_no_note != before:
                costs.append(None)
