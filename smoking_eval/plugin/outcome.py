"""What became of a session's evaluations, and which wrong cases their gates stand in for."""

from collections.abc import Collection

import pytest

from smoking_eval.plugin.suite import Suite
from smoking_eval.plugin.verdicts import WRONG, verdict_of
from smoking_eval.run.evaluation import Conclusion


class Outcome:
    def __init__(self) -> None:
        self.gated: set[str] = set()  # node ids
        self.wrong: list[pytest.TestReport] = []
        self.conclusions: list[tuple[Suite, Conclusion]] = []
        self.remarks: list[str] = []

    @property
    def excused(self) -> int:
        return sum(map(self.excuses, self.wrong))

    @property
    def passed(self) -> bool:
        return all(conclusion.passed for _, conclusion in self.conclusions)

    def excuses(self, report: pytest.TestReport) -> bool:
        return verdict_of(report) == WRONG and report.nodeid in self.gated

    def add(self, suite: Suite, conclusion: Conclusion, nodeids: Collection[str], *, partial: bool) -> None:
        self.conclusions.append((suite, conclusion))
        if partial:
            self.gated.difference_update(nodeids)
            self.remarks.append(
                "Partial run: only some cases ran, so no gate applies and no file is written."
            )
        elif not conclusion.gates and not {report.nodeid for report in self.wrong}.isdisjoint(nodeids):
            self.remarks.append(
                "No gate applies, so each wrong case fails. To pass at a level that you choose, set one:"
                f" --fail-under={suite.example_gate}"
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if verdict_of(report) == WRONG:
            self.wrong.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> pytest.TestShortLogReport | None:
        if self.excuses(report):
            return pytest.TestShortLogReport(WRONG, "w", ("WRONG", {"yellow": True}))
        return None
