"""One spending limit for a whole run. Each call reserves its worst case before it is sent."""

import math
import threading


class Budget:
    def __init__(self, limit_usd: float | None) -> None:
        self.limit_usd = limit_usd
        self._interrupted = False
        self._changed = threading.Condition()
        self._charged = 0.0
        self._billed = 0.0  # the part of it that is known to have been spent
        self._reserved: list[float] = []
        # A server that bills past our worst case raises every later reservation in proportion.
        self._scale = 1.0

    def interrupt(self) -> None:
        """No call may start from now on. Takes no lock, so that a signal handler can call it."""
        self._interrupted = True

    @property
    def interrupted(self) -> bool:
        return self._interrupted

    def reserve(self, worst_usd: float, wait_s: float | None = None) -> float | None:
        """The amount held, once there is room; None when there never will be. May raise TimeoutError."""
        if self.limit_usd is None or worst_usd == 0:
            return 0.0
        with self._changed:
            while True:
                amount = worst_usd * self._scale
                if self._charged + amount > self.limit_usd:
                    return None
                if self._charged + sum(self._reserved) + amount <= self.limit_usd:
                    self._reserved.append(amount)
                    return amount
                if not self._changed.wait(wait_s):
                    raise TimeoutError

    @property
    def room_usd(self) -> float:
        """The most that could be reserved without a wait."""
        if self.limit_usd is None:
            return math.inf
        with self._changed:
            return max(0.0, self.limit_usd - self._charged - sum(self._reserved)) / self._scale

    def hold(self, worst_usd: float) -> float:
        """Reserve with or without room, as for a batch that is already sent."""
        if self.limit_usd is None or worst_usd == 0:
            return 0.0
        with self._changed:
            self._reserved.append(worst_usd * self._scale)
            return self._reserved[-1]

    def settle(self, held_usd: float, cost_usd: float | None) -> float:
        """How much of the cost is past the limit. An unknown cost, None, keeps the whole reservation."""
        if held_usd == 0 or self.limit_usd is None:
            return 0.0
        with self._changed:
            self._reserved.remove(held_usd)
            self._charged += held_usd if cost_usd is None else cost_usd
            self._billed += cost_usd or 0
            self._scale *= max(1.0, (cost_usd or 0) / held_usd)
            self._changed.notify_all()
            return round(min(cost_usd or 0, max(0.0, self._billed - self.limit_usd)), 10)
