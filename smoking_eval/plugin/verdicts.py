"""How a case fails: with one line that holds no note text, and details that only the terminal shows."""

import pytest

from smoking_eval.files.plain import one_line, printable

WRONG, MISSING = "wrong", "missing"


class Verdict(AssertionError):
    kind: str

    def __init__(self, headline: str, details: str = "") -> None:
        super().__init__(f"{self.kind}: {one_line(headline, 400)}")
        self.details = printable(details)


class Wrong(Verdict):
    """The answer is not the key's. Gates, when there are any, decide whether the run fails."""

    kind = WRONG


class Missing(Verdict):
    """No answer came. No gate excuses it."""

    kind = MISSING


def make_report(item: pytest.Item, call: pytest.CallInfo[None], verdict: Verdict) -> pytest.TestReport:
    """A traceback would say nothing here, and takes pytest about 14 ms a case to make."""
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
