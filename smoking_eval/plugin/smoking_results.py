"""What the smoking-history fixtures give to a test. docs/pytest.md lists what is public."""

from smoking_eval.files.plain import one_line
from smoking_eval.plugin.verdicts import Missing, Wrong
from smoking_eval.run.evaluation import Json
from smoking_eval.run.records import MISSING
from smoking_eval.tasks.smoking.fields import Value, show

_EVIDENCE_WIDTH = 400


class Result:
    """One provider's answer for one patient, beside the key."""

    def __init__(self, content: Json) -> None:
        self._content = content
        self.provider: str = content["provider"]
        self.patient_id: str = content["patient_id"]
        self.trial: int = content["trial"]
        self.note: str | None = content["note"]  # None under --private
        self.outcome: str = content["outcome"]
        self.error: str | None = content["error"]
        self.usd: float | None = content["usd"]
        self.latency_s: float | None = content["latency_s"]
        # Copies, since the cases of one patient share the content.
        self.audit: dict[str, str] = dict(content["audit"])
        self.expected: dict[str, Value] = dict(content["expected"])
        self.predicted: dict[str, Value] = dict(content["predicted"] or {})
        self.right: dict[str, bool] = dict(content["right"])

    def __repr__(self) -> str:
        """pytest prints this into JUnit XML, which must hold no note text."""
        return f"<Result of {self.provider} for {self.patient_id}>"

    def check(self, *fields: str) -> None:
        """Fail the test, as a wrong case, unless these fields are right. With none named: all of them."""
        __tracebackhide__ = True
        if unscored := [name for name in fields if name not in self.right]:
            raise ValueError(f"{unscored[0]!r} is not scored; this key has {', '.join(self.right)}")
        if self.outcome == MISSING:
            raise Missing(f"no answer from {self.provider}", self.error or "")
        if wrong := [name for name in fields or self.right if not self.right[name]]:
            raise Wrong("; ".join(map(self._difference, wrong)), "\n".join(self._details(wrong)))

    def _difference(self, field: str) -> str:
        got = show(self.predicted[field]) if field in self.predicted else "no answer"
        return f"{field}: expected {self._content['wanted'][field]}, got {got}"

    def _details(self, wrong: list[str]) -> list[str]:
        lines = [f"{self.outcome.replace('_', ' ')}: {one_line(self.error)}"] if self.error else []
        if evidence := self._content["evidence"]:
            lines.append(f"note: {one_line(evidence, _EVIDENCE_WIDTH)}")
        offered = (self._content["candidates"].get(name) for name in wrong)
        return lines + list(
            dict.fromkeys(f"candidates: {', '.join(map(show, each))}" for each in offered if each)
        )


class FieldCase:
    """One field of a `Result`."""

    def __init__(self, result: Result, field: str) -> None:
        self.result = result
        self.field = field
        self.expected = result.expected.get(field)
        self.predicted = result.predicted.get(field)
        self.right = result.right[field]

    def __repr__(self) -> str:
        return f"<{self.field} of {self.result.provider} for {self.result.patient_id}>"

    def check(self) -> None:
        """Fail the test, as a wrong case, unless the field is right."""
        __tracebackhide__ = True
        self.result.check(self.field)
