"""One spending limit for a whole run. Each call reserves its worst case before it is sent."""

import threading


class Budget:
    def __init__(self, limit_usd: float | None) -> None:
        self.limit_usd = limit_usd
        self._changed = threading.Condition()
        self._charged = 0.0
        self._reserved: list[float] = []
        # A server that bills past our worst case raises every later reservation in proportion.
        self._overrun = 1.0

    def reserve(self, worst_usd: float) -> float | None:
        """The amount held, once there is room for it; None when there never will be."""
        if self.limit_usd is None or worst_usd == 0:
            return 0.0
        with self._changed:
            while True:
                amount = worst_usd * self._overrun
                if self._charged + amount > self.limit_usd:
                    return None
                if self._charged + sum(self._reserved) + amount <= self.limit_usd:
                    self._reserved.append(amount)
                    return amount
                self._changed.wait()

    def settle(self, held_usd: float, cost_usd: float | None) -> None:
        """A cost of None, for a call that may have been billed, keeps the whole reservation."""
        if held_usd == 0:
            return
        with self._changed:
            self._reserved.remove(held_usd)
            self._charged += held_usd if cost_usd is None else cost_usd
            self._overrun *= max(1.0, (cost_usd or 0) / held_usd)
            self._changed.notify_all()
