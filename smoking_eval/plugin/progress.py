"""Thins pytest's row of dots for our cases, so that thousands of them fit one line."""

import pytest

from smoking_eval.plugin.outcome import WRONG, Outcome, verdict_of

MOST_MARKS = 40
# By category, from the best outcome to the worst: its letter, word and colour.
_LOOKS = {
    "passed": (".", "PASSED", "green"),
    WRONG: ("w", "WRONG", "yellow"),
    "failed": ("F", "FAILED", "red"),
}
_ORDER = list(_LOOKS)


class Progress:
    """A mark stands for an equal share of the cases, and shows the worst outcome among them."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._done = 0
        self._worst = 0  # since the last mark
        self._latest: pytest.TestReport | None = None
        self._mark: str | None = None  # the category that the latest report shows, if any

    def count(self, report: pytest.TestReport) -> None:
        if category := self._category(report):
            total, self._done = len(self._outcome.cases), self._done + 1
            worst = max(self._worst, _ORDER.index(category))
            is_due = self._done * MOST_MARKS // total > (self._done - 1) * MOST_MARKS // total
            self._latest = report
            self._mark, self._worst = (_ORDER[worst], 0) if is_due else (None, worst)

    def status(self, report: pytest.TestReport, *, verbose: bool) -> pytest.TestShortLogReport | None:
        if not (category := self._category(report)):
            return None
        mark = self._mark if report is self._latest and not verbose else category
        letter, _, colour = _LOOKS[mark or category]
        # With no markup either, or each unseen case would still write colour codes.
        markup = {colour: True} if mark else {}
        return pytest.TestShortLogReport(category, letter if mark else "", (_LOOKS[category][1], markup))

    def _category(self, report: pytest.TestReport) -> str | None:
        """None for what pytest shows in its own way: other tests, errors, skips and expected failures."""
        if report.when != "call" or report.nodeid not in self._outcome.cases or hasattr(report, "wasxfail"):
            return None
        if verdict_of(report):
            return WRONG if self._outcome.excuses(report) else "failed"
        return "passed" if report.passed else None
