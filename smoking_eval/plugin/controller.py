"""Sees the evaluations through a session: starts them, stops them and sets the exit status."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pytest

from smoking_eval.errors import InputError
from smoking_eval.files.plain import printable
from smoking_eval.plugin.host import Host
from smoking_eval.plugin.link import CHANNEL, serve
from smoking_eval.plugin.outcome import Outcome
from smoking_eval.plugin.suite import CASE
from smoking_eval.plugin.terminal import Voice
from smoking_eval.plugin.tuning import is_plain
from smoking_eval.run.evaluation import Conclusion
from smoking_eval.run.gates import judge
from smoking_eval.run.interrupts import NOTICE, Interrupts

Status = pytest.ExitCode


@contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise pytest.UsageError(printable(str(error))) from None


class Controller:
    def __init__(self, config: pytest.Config, host: Host, voice: Voice, outcome: Outcome) -> None:
        self._config = config
        self._host = host
        self._voice = voice
        self._outcome = outcome
        self._interrupts = Interrupts()
        self._cleanup = ExitStack()
        self._begun = False
        self._pending: set[str] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """What was typed is checked before anything is collected or a worker is started."""
        with as_usage_error():
            for suite in self._host.suites:
                if self._host.asked or self._host.typed_gates(suite):
                    self._host.open(suite)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[CHANNEL] = channel = node.gateway.newchannel()
        serve(channel, self._host)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._begin()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if self._config.pluginmanager.has_plugin("dsession"):
            return
        if self._config.getoption("tx", None) and self._host.selections:
            self._voice.say("warning: --tx does nothing without -d; running on this machine")
        broken = session.testsfailed and not self._config.option.continue_on_collection_errors
        if self._host.error or not broken:
            self._begin()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        """A team's tests patch HTTP, sockets and clocks, so no call is in flight while one runs."""
        if not self._host.started:
            return
        suite, case = item.stash.get(CASE, (None, None))
        if case and is_plain(item):
            self._host.in_flight.release()
            return
        if suite and case:
            with suppress(InputError):  # its fixture will say so
                self._host.result(suite, case.key)
        self._host.in_flight.hold()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "setup":
            self._pending.discard(report.nodeid)

    def pytest_keyboard_interrupt(self) -> None:
        """By session finish it would be too late: xdist first waits for its workers."""
        if self._interrupts.seen:
            self._voice.say(NOTICE)
            self._voice.flush()
            for evaluation in self._host.started.values():
                evaluation.cancel()

    # First, so that other plugins see the status that the gates decided, and can still fail the session.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        with self._cleanup:
            self._interrupts.hold()
            self._host.in_flight.release()
            for suite in self._host.suites:
                self._conclude(suite, exitstatus)
        self._voice.flush()
        if self._interrupts.seen:
            session.exitstatus = Status.INTERRUPTED
        elif self._outcome.conclusions:
            session.exitstatus = self._status(session, exitstatus)

    def _begin(self) -> None:
        """Never from collection itself, or --collect-only would spend money."""
        if self._begun:
            return
        self._begun = True
        with as_usage_error(), self._voice.at_once():
            if self._host.error:
                raise self._host.error
            if self._only_looking() or not self._host.selections:
                return
            self._cleanup.enter_context(self._interrupts)
            for suite, selection in self._host.selections.items():
                self._host.start(suite, None if selection["whole"] else selection["keys"])
                self._pending.update(selection["nodeids"])
                if selection["whole"] and self._host.started[suite].gates:
                    self._outcome.gated.update(selection["nodeids"])

    def _only_looking(self) -> bool:
        return any(self._config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))

    def _conclude(self, suite: str, exitstatus: int) -> None:
        selection = self._host.selections.get(suite, {"nodeids": (), "whole": False})
        usable = exitstatus not in (Status.USAGE_ERROR, Status.INTERNAL_ERROR)
        if suite in self._host.started:
            # Ctrl-C leaves an unfinished run, which is reported. -x leaves a partial one.
            cut_short = not self._interrupts.seen and not self._pending.isdisjoint(selection["nodeids"])
            partial = cut_short or not selection["whole"] or not usable
            conclusion = self._host.started[suite].finish(partial=partial)
            if usable:
                self._outcome.add(self._host.suites[suite], conclusion, selection["nodeids"], partial=partial)
        if usable and self._begun and not selection["nodeids"] and not self._only_looking():
            gates = [judge(gate, gate.provider, None) for gate in self._host.typed_gates(suite)]
            if gates:
                self._outcome.add(self._host.suites[suite], Conclusion("", gates, True), (), partial=False)

    def _status(self, session: pytest.Session, exitstatus: int) -> int:
        # xdist reports -x as an interruption.
        stopped_by_failures = 0 < (self._config.option.maxfail or 0) <= session.testsfailed
        if exitstatus == Status.INTERRUPTED and not stopped_by_failures:
            return exitstatus
        if session.testsfailed > self._outcome.excused or not self._outcome.passed:
            return Status.TESTS_FAILED
        if stopped_by_failures and (session.shouldfail or exitstatus == Status.INTERRUPTED):
            # Other tests may have been left unrun, and that must not pass.
            return Status.TESTS_FAILED
        return Status.OK if self._outcome.excused and exitstatus == Status.TESTS_FAILED else exitstatus
