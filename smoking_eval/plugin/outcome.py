"""How a case fails, which wrong cases the gates stand in for, and so the session's exit status."""

from collections.abc import Collection

import pytest

from smoking_eval.files.plain import one_line, printable
from smoking_eval.plugin.cases import AnySuite
from smoking_eval.run.evaluation import Conclusion

Status = pytest.ExitCode
WRONG, MISSING = "wrong", "missing"
# Ties a failure in pytest's JUnit XML to its case, until that file is amended.
JUNIT_PROPERTY = "smoking-eval.case"


class Verdict(AssertionError):
    """One line that holds no note text, and details that only the terminal shows."""

    kind: str

    def __init__(self, headline: str, details: str = "") -> None:
        super().__init__(f"{self.kind}: {one_line(headline, 400)}")
        self.details = printable(details)


class Wrong(Verdict):
    """The answer is not the answer key's. Gates, when there are any, decide whether the run fails."""

    kind = WRONG


class Missing(Verdict):
    """No answer came. No gate excuses it."""

    kind = MISSING


def make_report(item: pytest.Item, call: pytest.CallInfo[None], verdict: Verdict) -> pytest.TestReport:
    """A traceback would say nothing here, and takes pytest about 14 ms a case to make."""
    if item.config.getoption("--junitxml", None):
        item.user_properties.append((JUNIT_PROPERTY, ascii(item.nodeid)))
    sections = [("details", verdict.details)] if verdict.details else []
    return pytest.TestReport(
        item.nodeid,
        item.location,
        dict.fromkeys(item.keywords, 1),
        "failed",
        str(verdict),
        "call",
        sections,
        call.duration,
        call.start,
        call.stop,
        item.user_properties,
        smoking_verdict=verdict.kind,
    )


def verdict_of(report: object) -> str | None:
    """WRONG, MISSING, or None for any other report. An xfail mark can undo a verdict."""
    return getattr(report, "smoking_verdict", None) if getattr(report, "failed", False) else None


class Outcome:
    def __init__(self) -> None:
        self.cases: set[str] = set()  # node ids
        self.partial = False
        self.pending: set[str] = set()  # node ids of the cases that have not run
        self.gated: set[str] = set()  # node ids
        self.wrong: list[pytest.TestReport] = []
        self.conclusions: list[tuple[AnySuite, Conclusion]] = []
        self.remarks: list[str] = []

    def expect(self, nodeids: Collection[str], *, gated: bool) -> None:
        self.cases.update(nodeids)
        self.pending.update(nodeids)
        if gated:
            self.gated.update(nodeids)

    def count(self, report: pytest.TestReport) -> None:
        if report.when != "setup":
            self.pending.discard(report.nodeid)
        if verdict_of(report) == WRONG:
            self.wrong.append(report)

    def excuses(self, report: pytest.TestReport) -> bool:
        return verdict_of(report) == WRONG and report.nodeid in self.gated

    def add(
        self, suite: AnySuite, conclusion: Conclusion, nodeids: Collection[str], *, partial: bool
    ) -> None:
        self.conclusions.append((suite, conclusion))
        if partial:
            self.partial = True
            self.gated.difference_update(nodeids)
            self.remarks.append(
                "Partial run: only some cases ran, so no gate applies and no file is written."
            )
        elif not any(gate.required for gate in conclusion.gates) and not {
            report.nodeid for report in self.wrong
        }.isdisjoint(nodeids):
            self.remarks.append(
                "No gate applies, so each wrong case fails. To pass at a level that you choose, set one:"
                f" --fail-under={suite.example_gate}"
            )

    def exit_status(self, session: pytest.Session, status: int) -> int:
        # xdist reports -x as an interruption.
        stopped_by_failures = 0 < (session.config.getoption("--maxfail") or 0) <= session.testsfailed
        if status == Status.INTERRUPTED and not stopped_by_failures:
            return status
        excused = sum(map(self.excuses, self.wrong))
        if session.testsfailed > excused or not all(conclusion.passed for _, conclusion in self.conclusions):
            return Status.TESTS_FAILED
        if stopped_by_failures and (session.shouldfail or status == Status.INTERRUPTED):
            # Other tests may have been left unrun, and that must not pass.
            return Status.TESTS_FAILED
        return Status.OK if excused and status == Status.TESTS_FAILED else status
