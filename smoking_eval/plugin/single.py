"""The role without xdist: tests run in the process that makes the calls, and must not see or disturb them."""

from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import Any

import pytest

from smoking_eval.errors import InputError
from smoking_eval.plugin.cases import CASE, Result, Suite, function_id
from smoking_eval.plugin.controller import Controller
from smoking_eval.plugin.evaluations import Evaluations
from smoking_eval.plugin.patches import Patches
from smoking_eval.plugin.report import Messages
from smoking_eval.run.evaluation import JobId


class Single(Controller):
    """Calls go on during our cases, except those seen to patch, and pause for every other test.

    Pausing waits for the calls in flight, so only the first case of a kind is paused in order to be watched.
    """

    def __init__(self, config: pytest.Config, evaluations: Evaluations, messages: Messages) -> None:
        super().__init__(config, evaluations, messages)
        self._patches: Patches | None = None  # None when no call can be made
        # Whether cases patch, by test function and marks, which decide their fixtures.
        self._patching: dict[tuple[str, ...], bool] = {}

    def before_tests(self, session: pytest.Session) -> None:
        option = self._config.getoption
        if option("--tx", None) and self._selections:
            self.messages.say("warning: --tx does nothing without -d; running on this machine")
        looks_up = any("smoking_lookup" in getattr(item, "fixturenames", ()) for item in session.items)
        if (self._selections or looks_up) and option("--record-mode") != "none":
            self._patches = Patches()
            self._in_flight.is_patched = self._patches.active
        if self._error or not session.testsfailed or option("--continue-on-collection-errors"):
            self.begin()

    def around_test(self, item: pytest.Item) -> AbstractContextManager[object]:
        ours = CASE in item.stash and bool(self._evaluations.started)
        if not ours:
            self._in_flight.hold()
        self._handle_signals(ours)
        if not ours or self._patches is None or not isinstance(item, pytest.Function):
            return nullcontext()
        kind = (function_id(item), *(mark.name for mark in item.iter_markers()))
        patches = False if _only_checks(item) else self._patching.get(kind)
        if patches is False:
            self._in_flight.release()
        # Now, since no reply can come once a fixture has patched.
        suite, case = item.stash[CASE]
        with suppress(InputError):  # its fixture will say so
            self.result(suite, case.job)
        if patches is not False:
            self._in_flight.hold()
        if patches is None:
            return self._patches.watch(item.originalname, partial(self._patching.__setitem__, kind))
        return nullcontext()

    def _wait_for(self, suite: Suite[Any, Result], job: JobId) -> Result:
        """A lookup in a team's test lets calls run, and a signal must not lose their replies."""
        were_ours = self._handling_signals
        self._handle_signals(True)
        result = super()._wait_for(suite, job)
        self._handle_signals(were_ours)
        return result


def _only_checks(item: pytest.Function) -> bool:
    """A test that is just `fixture.check()`, with no other fixture, need not be watched."""
    return len(item.fixturenames) == 1 and item.function.__code__.co_names == ("check",)
