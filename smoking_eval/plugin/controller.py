"""The role that owns the run: it starts the evaluations, hands out results, and sets the exit status."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from smoking_eval.errors import InputError
from smoking_eval.files.plain import printable
from smoking_eval.plugin.cases import AnySuite, Plan, Result, Role, Selection, Suite
from smoking_eval.plugin.evaluations import Evaluations
from smoking_eval.plugin.network import MARKS
from smoking_eval.plugin.outcome import Outcome
from smoking_eval.plugin.report import Messages
from smoking_eval.run.evaluation import Conclusion, JobId
from smoking_eval.run.gates import FAILED, NO_CASES
from smoking_eval.run.interrupts import NOTICE, Interrupts
from smoking_eval.run.options import STRICT_GATES


@contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise pytest.UsageError(printable(str(error))) from None


class Controller(Role):
    """xdist's controller, which runs no test. `Single` adds what running tests needs."""

    def __init__(self, config: pytest.Config, evaluations: Evaluations, messages: Messages) -> None:
        super().__init__()
        self.messages = messages
        self.outcome = Outcome()
        self.alone = self.begun = False
        self._config = config
        self._evaluations = evaluations
        self._in_flight = evaluations.in_flight
        self.calls, self.stop_calls = evaluations.calls, evaluations.stop_calls
        self._selections: dict[str, Selection] = {}
        self._collected: set[AnySuite] = set()  # those whose fixtures some test asks for
        self._error: InputError | None = None  # met while collecting, where it cannot end the session
        self._interrupts = Interrupts(evaluations.stop_calls)
        self._handling_signals = False
        self._interrupted = False
        self._only_looking = any(config.getoption(name, False) for name in ("--collect-only", "--setup-only"))
        evaluations.warn_of_unused_options()
        # What was typed is checked before anything is collected or a worker is started.
        with as_usage_error():
            for suite in evaluations.suites:
                if evaluations.asked or evaluations.typed_gates(suite):
                    evaluations.open(suite)

    def plan(self, suite: Suite[Plan, Any]) -> Plan | None:
        if suite not in self._evaluations.suites or self._error:
            return None
        self._collected.add(suite)
        try:
            return self._evaluations.open(suite).plan()
        except InputError as error:
            self._error = error
            return None

    def select(self, selections: dict[str, Selection], alone: bool) -> None:
        # xdist sees to it that every worker collects the same cases.
        self._selections, self.alone = selections, alone
        self._config.stash[MARKS] = [mark for each in selections.values() for mark in each.blocking_marks]

    def begin(self) -> None:
        """Never from collection itself, or --collect-only would spend money."""
        if self.begun:
            return
        self.begun = True
        with as_usage_error(), self.messages.at_once():
            if self._error:
                raise self._error
            for suite in () if self._only_looking else self._evaluations.suites:
                if selection := self._selections.get(suite.name):
                    self._handle_signals(True)
                    evaluation = self._evaluations.start(suite, None if selection.whole else selection.jobs)
                    self.outcome.expect(selection.nodeids, gated=selection.whole and bool(evaluation.gates))

    def interrupt(self) -> None:
        """By session finish it would be too late: xdist first waits for its workers."""
        self._interrupted = True
        self.stop_calls()
        if self._evaluations.started:
            self.messages.say(NOTICE)
            self.messages.flush()
        for evaluation in self._evaluations.started.values():
            evaluation.cancel()

    def finish(self, session: pytest.Session, exitstatus: int) -> None:
        self._interrupts.hold()
        self._handle_signals(bool(self._evaluations.started))
        self._in_flight.release()
        try:
            with self._in_flight.awaited():
                for suite in self._evaluations.suites:
                    self._conclude(suite, exitstatus)
        finally:
            self._handle_signals(False)
        for line in self._evaluations.unreported_spending():
            self.messages.say(line)
        self.messages.flush()
        if self._interrupts.seen:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif self.outcome.conclusions and not self._interrupted:
            session.exitstatus = self.outcome.exit_status(session, exitstatus)

    def _wait_for(self, suite: Suite[Any, Result], job: JobId) -> Result:
        evaluation = self._evaluations.start(suite, ())
        with self._in_flight.awaited():
            return evaluation.result(job)

    def _handle_signals(self, ours: bool) -> None:
        if ours != self._handling_signals:
            self._handling_signals = ours
            (self._interrupts.__enter__ if ours else self._interrupts.__exit__)()

    def _conclude(self, suite: AnySuite, exitstatus: int) -> None:
        selection = self._selections.get(suite.name, Selection([], [], whole=False))
        usable = exitstatus not in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR)
        conclusion, partial = None, False
        if evaluation := self._evaluations.started.get(suite):
            # Ctrl-C leaves an unfinished run, which is reported. -x leaves a partial one.
            interrupted = self._interrupted or self._interrupts.seen
            cut_short = not interrupted and not self.outcome.pending.isdisjoint(selection.nodeids)
            partial = cut_short or not selection.whole or not usable
            conclusion = evaluation.finish(partial=partial)
        if usable and self.begun and not selection.nodeids and not self._only_looking:
            conclusion = self._without_cases(suite, conclusion)
        if usable and conclusion:
            self.outcome.add(suite, conclusion, selection.nodeids, partial=partial)

    def _without_cases(self, suite: AnySuite, looked_up: Conclusion | None) -> Conclusion | None:
        """None for a session of the team's other tests, which is left alone."""
        evaluations = self._evaluations
        typed = evaluations.typed_gates(suite)
        asked = evaluations.on_command_line([*suite.asked_by, STRICT_GATES])
        if not (looked_up or typed or asked or suite in self._collected):
            return None
        try:
            conclusion = looked_up or evaluations.open(suite).not_judged(NO_CASES)
        except InputError as error:
            return Conclusion(f"error: {error}", (), finished=False)
        if suite not in self._collected and not looked_up:
            fixture = next(iter(suite.fixtures))
            missing = (
                f"The case file of {suite.name} is missing, or outside the paths given: no test asks for"
                f" {fixture}. It needs only `def test_case({fixture}): {fixture}.check()`"
            )
            conclusion = dataclasses.replace(conclusion, text=missing)
        # A typed gate with no cases behind it always fails the run.
        if typed:
            subjects = {(gate.kind, gate.metric.lower(), gate.threshold) for gate in typed}
            gates = [
                dataclasses.replace(gate, required=True, state=FAILED, reason=None)
                if (gate.kind, gate.metric.lower(), gate.threshold) in subjects
                else gate
                for gate in conclusion.gates
            ]
            conclusion = dataclasses.replace(conclusion, gates=gates)
        return conclusion if conclusion.text or conclusion.gates or conclusion.strict else None
