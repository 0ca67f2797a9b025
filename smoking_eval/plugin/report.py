"""What the plugin adds to pytest's output: lines during the run, the table, and gates in JUnit XML."""

import copy
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from xml.etree import ElementTree

import pytest

from smoking_eval.errors import StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import printable
from smoking_eval.plugin import internals
from smoking_eval.plugin.outcome import JUNIT_PROPERTY, WRONG, Outcome, verdict_of
from smoking_eval.run.gates import NONE_JUDGED

MOST_CASES_SHOWN = 10
# After a whole run, failed cases get the lines that the result leaves of a screen.
_SCREEN_LINES = 50
_OTHER_LINES = 18  # pytest's header, progress, headings and closing line


class Messages:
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
        while self._waiting:
            line = self._waiting.popleft()
            if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
                reporter.write_line("\n" + line if internals.is_mid_row(reporter) else line)
                reporter.flush()
            else:
                print(line, file=sys.stderr)


@contextmanager
def around_summary(reporter: pytest.TerminalReporter, outcome: Outcome) -> Iterator[None]:
    """Shows pytest only the first few of our failed cases, and prints the tables after its summary."""
    stats = reporter.stats
    # A run that -x cut short has lost its gates since these were counted.
    counted = [*stats.pop("failed", ()), *stats.pop(WRONG, ())]
    wrong = [report for report in counted if outcome.excuses(report)]
    failed = [report for report in counted if not outcome.excuses(report)]
    ours = [report for report in failed if verdict_of(report)]
    if reporter.config.get_verbosity() > 0:
        shown = [*ours, *wrong]
    elif outcome.partial:
        shown = [*ours[:MOST_CASES_SHOWN], *wrong[:MOST_CASES_SHOWN]]
    else:
        # pytest gives a failed case three lines, and we give a wrong one a single line.
        shown = _fitted([*ours, *wrong], _spare_lines(outcome), 3 if ours else 1)
    stats["failed"] = [report for report in failed if not verdict_of(report)]
    stats["failed"] += [report for report in shown if not outcome.excuses(report)]
    _show_wrong(reporter, [report for report in shown if outcome.excuses(report)])
    try:
        yield
    finally:
        del stats["failed"]
        stats.update({name: reports for name, reports in (("failed", failed), (WRONG, wrong)) if reports})
        if unshown := len(wrong) + len(ours) - len(shown):
            reporter.line(f"... and {unshown:,} more cases; -v shows them all")
        _show_conclusions(reporter, outcome)
        internals.recolour_closing_line(reporter)


def _spare_lines(outcome: Outcome) -> int:
    used = (
        len(f"{each.text}\n{each.verdict}".splitlines()) + len(each.gates) for _, each in outcome.conclusions
    )
    return _SCREEN_LINES - _OTHER_LINES - sum(used) - len(outcome.remarks)


def _fitted(reports: list[pytest.TestReport], lines: int, each: int) -> list[pytest.TestReport]:
    """At least one. Only the first keeps its details, and only if they fit."""
    if lines < -_OTHER_LINES:  # the tables alone fill more than a screen, as i2b2's do: cutting gains nothing
        return reports[:MOST_CASES_SHOWN]
    shown = list(map(copy.copy, reports[:MOST_CASES_SHOWN]))
    for report in shown:
        details = sum(len(text.splitlines()) + 1 for _, text in report.sections)
        if report is shown[0] and details + each <= lines:
            lines -= details
        else:
            report.sections = []
    return shown[: max(lines // each, 1)]


def _show_wrong(reporter: pytest.TerminalReporter, reports: list[pytest.TestReport]) -> None:
    if not reports or reporter.config.getoption("--no-summary") or reporter.config.getoption("--tb") == "no":
        return
    reporter.section("wrong answers")
    for report in reports:
        reporter.line(f"{report.head_line} {report.longrepr}", yellow=True)
        for _, details in report.sections:
            reporter.line("\n".join(f"    {line}" for line in details.splitlines()))


def _show_conclusions(reporter: pytest.TerminalReporter, outcome: Outcome) -> None:
    for suite, conclusion in outcome.conclusions:
        reporter.section(conclusion.title or suite.name)
        if conclusion.text:
            reporter.line(printable(conclusion.text))
        for gate in conclusion.gates:
            colour = "green" if gate.passed else "red" if gate.required else "yellow"
            reporter.line(printable(str(gate)), bold=gate.fails_run, **{colour: True})
        if conclusion.lacks_gate:
            reporter.line(NONE_JUDGED, red=True, bold=True)
    for remark in outcome.remarks:
        reporter.line(remark, yellow=True)
    for _, conclusion in outcome.conclusions:
        if conclusion.verdict:
            reporter.line(conclusion.verdict, bold=True)


def amend_junit(written: str, outcome: Outcome) -> None:
    """So that a CI page fails on gates and real failures, and not on wrong cases."""
    path = Path(os.path.expandvars(written)).expanduser()
    root = ElementTree.parse(path).getroot()
    for suite in root.iter("testsuite"):
        _excuse_wrong(suite, outcome)
        _add_gates(suite, outcome)
        suite.set("tests", str(len(suite.findall("testcase"))))
        suite.set("failures", str(len(suite.findall("testcase/failure"))))
        suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    try:
        write_atomic(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
    except StorageError as error:
        pytest.exit(printable(str(error)), pytest.ExitCode.TESTS_FAILED)


def _excuse_wrong(suite: ElementTree.Element, outcome: Outcome) -> None:
    excused = {ascii(report.nodeid) for report in outcome.wrong if outcome.excuses(report)}
    for case in suite.findall("testcase"):
        for properties in case.findall("properties"):
            for ours in properties.findall(f"property[@name='{JUNIT_PROPERTY}']"):
                properties.remove(ours)
                if ours.get("value") in excused and (failure := case.find("failure")) is not None:
                    failure.tag = "skipped"
                    failure.set("type", "smoking-eval.wrong")
            if len(properties) == 0:
                case.remove(properties)


def _add_gates(suite: ElementTree.Element, outcome: Outcome) -> None:
    for evaluated, conclusion in outcome.conclusions:
        checks = [
            (
                f"gate[{gate.name}]",
                "system-out" if gate.passed else "failure" if gate.required else "skipped",
                str(gate),
            )
            for gate in conclusion.gates
        ]
        if not conclusion.finished:
            checks.append(("finished", "failure", "the run is unfinished"))
        if conclusion.lacks_gate:
            checks.append(("strict-gates", "failure", NONE_JUDGED))
        for name, tag, message in checks:
            case = ElementTree.SubElement(
                suite,
                "testcase",
                classname=f"gates.{conclusion.title or evaluated.name}",
                name=printable(name),
                time="0",
            )
            if tag == "system-out":
                ElementTree.SubElement(case, tag).text = printable(message)
            else:
                ElementTree.SubElement(case, tag, message=printable(message))


def drop_unnumbered_frames(traceback: TracebackType) -> None:
    """A signal can land on an instruction that belongs to no line, and pytest crashes on printing that."""
    while (inner := traceback.tb_next) is not None:
        if inner.tb_lineno is None:
            traceback.tb_next = inner.tb_next
        else:
            traceback = inner
