"""Ctrl-C and SIGTERM: the first stops a run in good order, and a later one abandons it."""

import os
import signal
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from smoking_eval.errors import Exit

NOTICE = "interrupted: saving the replies in flight (interrupt again to abandon them)"
# make and timeout pass on a signal that the terminal has already sent to the whole process group.
_ECHO_S = 1.0


class Interrupts:
    """Raises KeyboardInterrupt in the main thread once, so that nothing can break into the clean-up."""

    def __init__(self, stop_calls: Callable[[], None] = lambda: None) -> None:
        """`stop_calls` runs in the handler, since the exception may take long to arrive. It must not lock."""
        self._stop_calls = stop_calls
        self._first_at: float | None = None
        self._held = False
        self._previous: dict[int, Any] = {}

    @property
    def seen(self) -> bool:
        return self._first_at is not None

    def __enter__(self) -> "Interrupts":
        if threading.current_thread() is threading.main_thread():
            numbers = [signal.SIGINT, signal.SIGTERM]
            # A closed terminal, unless nohup has asked for the run to go on. Windows has no such signal.
            if (sighup := getattr(signal, "SIGHUP", None)) and signal.getsignal(sighup) != signal.SIG_IGN:
                numbers.append(sighup)
            self._previous = {each: signal.signal(each, self._handle) for each in numbers}
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if self.seen:
            # CPython takes an interrupt that left code made from a string (a dataclass's, say) for unhandled,
            # and would end by SIGINT, not with our status. Running another string clears that.
            exec("")

    def hold(self) -> None:
        """The run is already winding up: from here a first signal is only noted."""
        self._held = True

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._first_at is None:
            self._first_at = time.monotonic()
            self._stop_calls()
            if not self._held:
                raise KeyboardInterrupt
        elif time.monotonic() - self._first_at > _ECHO_S:
            # Threads that wait on a socket cannot be ended any other way. Every write is atomic.
            os._exit(Exit.INTERRUPTED)
