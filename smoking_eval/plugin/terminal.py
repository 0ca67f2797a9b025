"""What the plugin prints: lines while the run is going, and the table below everything else."""

import sys
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pytest

from smoking_eval.files.plain import printable
from smoking_eval.plugin.outcome import Outcome
from smoking_eval.plugin.verdicts import WRONG, verdict_of

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

MOST_CASES_SHOWN = 10


class Voice:
    """Lines wait for a moment when pytest is not capturing output, or a test would swallow them."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._waiting: deque[str] = deque()
        self._at_once = False

    def say(self, line: str) -> None:
        self._waiting.append(printable(line))
        if self._at_once:
            self.flush()

    @contextmanager
    def at_once(self) -> Iterator[None]:
        self.flush()
        self._at_once = True
        try:
            yield
        finally:
            self._at_once = False

    def flush(self) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        while self._waiting:
            line = self._waiting.popleft()
            if reporter:
                # write_line only ends a row of dots that has a file's name before it.
                mid_row = (
                    self._config.get_terminal_writer().width_of_current_line and not reporter.currentfspath
                )
                reporter.write_line("\n" + line if mid_row else line)
                reporter.flush()
            else:
                print(line, file=sys.stderr)

    def pytest_runtest_logfinish(self) -> None:
        if self._waiting:
            self.flush()


class Summary:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    # Around pytest's own summary, so that hundreds of wrong cases cannot bury the table.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> Generator[None, None, None]:
        if not self._outcome.conclusions:
            return (yield)
        stats = terminalreporter.stats
        most = None if terminalreporter.verbosity > 0 else MOST_CASES_SHOWN
        # A run that -x cut short has lost its gates since these were counted.
        counted = [*stats.pop("failed", ()), *stats.pop(WRONG, ())]
        wrong = [report for report in counted if self._outcome.excuses(report)]
        failed = [report for report in counted if not self._outcome.excuses(report)]
        ours = [report for report in failed if verdict_of(report)]
        stats["failed"] = [report for report in failed if not verdict_of(report)] + ours[:most]
        _show_wrong(terminalreporter, wrong[:most])
        try:
            return (yield)
        finally:
            del stats["failed"]
            stats.update({name: reports for name, reports in (("failed", failed), (WRONG, wrong)) if reports})
            if unshown := len(wrong) + len(ours) - len(wrong[:most]) - len(ours[:most]):
                terminalreporter.line(f"... and {unshown:,} more cases; -v shows them all")
            self._show_conclusions(terminalreporter)
            _recount(terminalreporter)

    def _show_conclusions(self, reporter: "TerminalReporter") -> None:
        for suite, conclusion in self._outcome.conclusions:
            reporter.section(suite.name)
            if conclusion.text:
                reporter.line(printable(conclusion.text))
            for gate in conclusion.gates:
                reporter.line(
                    printable(str(gate)), green=gate.passed, red=not gate.passed, bold=not gate.passed
                )
        for remark in self._outcome.remarks:
            reporter.line(remark, yellow=True)


def _show_wrong(reporter: "TerminalReporter", reports: list[pytest.TestReport]) -> None:
    if not reports or reporter.no_summary or reporter.config.option.tbstyle == "no":
        return
    reporter.section("wrong answers")
    for report in reports:
        reporter.line(f"{report.head_line} {report.longrepr}", yellow=True)
        for _, details in report.sections:
            reporter.line("\n".join(f"    {line}" for line in details.splitlines()))


def _recount(reporter: "TerminalReporter") -> None:
    """pytest settles the closing line's colour as reports arrive, and has no public way to do so again."""
    if recolour := getattr(reporter, "_set_main_color", None):
        recolour()
