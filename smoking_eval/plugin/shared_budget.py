"""Lets `smoking_eval.extract` on an xdist worker spend the controller's budget, and report to its ledger."""

import dataclasses
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.ledger import Ledger
from smoking_eval.run.settings import CallSettings

BUDGET_CHANNEL = "smoking_eval_budget"
# A wait for room is short, since the same channel must carry the worker's other calls' settlements.
_WAIT_S = 0.05
_NO_ROOM_YET = "no room yet"


class ControllerLink:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._lock = threading.Lock()

    def share(self, calls: CallSettings) -> CallSettings:
        return dataclasses.replace(calls, budget=_Budget(calls.max_cost, self), ledger=_Ledger(self))

    def ask(self, *request: object) -> Any:
        with self._lock:
            self._channel.send(request)
            return self._channel.receive()


class _Budget(Budget):
    def __init__(self, limit_usd: float | None, link: ControllerLink) -> None:
        super().__init__(limit_usd)
        self._link = link

    @property
    def interrupted(self) -> bool:
        return bool(self._link.ask("interrupted"))

    def reserve(self, worst_usd: float, wait_s: float | None = None) -> float | None:
        while (held := self._link.ask("reserve", worst_usd)) == _NO_ROOM_YET:
            pass
        return None if held is None else float(held)

    def settle(self, held_usd: float, cost_usd: float | None) -> float:
        return float(self._link.ask("settle", held_usd, cost_usd))


class _Ledger(Ledger):
    def __init__(self, link: ControllerLink) -> None:
        super().__init__()
        self._link = link

    def join(self, private: bool, began: str) -> tuple[bool, str]:
        private, began = self._link.ask("join", private, began)
        return private, began

    def add(self, work: Mapping[str, Mapping[str, float]], usd: float | None) -> None:
        self._link.ask("add", dict(work), usd)


def serve_budget(channel: Any, calls: Callable[[], CallSettings]) -> None:
    """The controller's end, for one worker."""
    held: list[float] = []

    def reserve(worst_usd: float) -> object:
        try:
            amount = calls().budget.reserve(worst_usd, _WAIT_S)
        except TimeoutError:
            return _NO_ROOM_YET
        if amount is not None:
            held.append(amount)
        return amount

    def settle(held_usd: float, cost_usd: float | None) -> float:
        held.remove(held_usd)
        return calls().budget.settle(held_usd, cost_usd)

    replies: dict[str, Callable[..., object]] = {
        "reserve": reserve,
        "settle": settle,
        "interrupted": lambda: calls().budget.interrupted,
        "join": lambda *told: calls().ledger.join(*told),
        "add": lambda *told: calls().ledger.add(*told),
    }

    def reply_to_all() -> None:
        with suppress(EOFError, OSError, channel.RemoteError):
            for name, *arguments in channel:
                channel.send(replies[name](*arguments))
        for amount in held:  # the worker died during a call, which may have been billed
            calls().budget.settle(amount, None)

    threading.Thread(target=reply_to_all, name="smoking-eval-budget", daemon=True).start()
