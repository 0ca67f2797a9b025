"""`python:module:callable`: a team's own extractor."""

import dataclasses
import time
from collections.abc import Callable, Mapping

from smoking_eval.calls.ledger import Ledger
from smoking_eval.extraction import review
from smoking_eval.extraction.dataset.columns import RESERVED
from smoking_eval.extraction.extractors.warning import warning_once
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.task import Task
from smoking_eval.files.plain import one_line
from smoking_eval.providers.function import check_signature, describe_exception, run_function
from smoking_eval.run.evaluation import Say
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import MISSING, Prediction, Values

_MOST_WARNINGS = 10


class Function:
    """Calls it with the note's text, and with whichever other inputs its signature names."""

    def __init__(
        self, spec: str, function: Callable[..., object], say: Say, ledger: Ledger, *, private: bool
    ) -> None:
        self._spec = spec
        self._function = function
        self._warn_once = warning_once(say, _MOST_WARNINGS)
        self._ledger = ledger
        self._private = private
        self._inputs = check_signature(function, "the note's text", INPUTS)

    def describe(self) -> ProviderInfo:
        return ProviderInfo("python")

    def waits(self, questions: Questions, trial: int) -> bool:
        return True

    def answer(self, questions: Questions, trial: int) -> Prediction:
        """Its cost is that of its calls to `smoking_eval.extract`, and unknown if it makes none."""
        with self._ledger.costs_of_note() as costs:
            prediction = self._predict(questions)
        if None in costs:
            prediction.unmeasured = ["usd"]
        elif costs:
            prediction.usd = round(sum(cost or 0 for cost in costs), 12)
        return prediction

    def _predict(self, questions: Questions) -> Prediction:
        inputs = {name: getattr(questions.note, name) for name in self._inputs}
        started = time.perf_counter()
        try:
            returned = run_function(self._function, questions.note.text, **inputs)
            latency_s = round(time.perf_counter() - started, 6)
            fields = _as_dict(returned)
        except BaseException as error:  # Ctrl-C never arrives on this thread, so any kind is the function's
            return Prediction(outcome=MISSING, error=describe_exception(error, private=self._private))
        try:
            if not isinstance(fields, dict):
                raise ValueError(f"the function returned {type(fields).__name__}, not a dict of fields")
            reasons = review.parse_flags(*map(fields.get, review.COLUMNS))
            values = self._values(questions.task, fields)
            return Prediction(outcome="ok", raw=values, review_reasons=reasons, latency_s=latency_s)
        except ValueError as error:
            # The error quotes the value, which may be a piece of the note.
            self._warn(
                f"an answer is invalid, and wrong in every field{'' if self._private else f': {error}'}"
            )
            return Prediction(outcome="invalid", error=str(error), latency_s=latency_s)

    def _values(self, task: Task, fields: dict[object, object]) -> Values:
        values = task.parse_values(fields)
        if fields and not values and any(value is not None for value in fields.values()):
            raise ValueError(
                f"the function returned none of the fields; name them as in {task.main_fields[0]}"
            )
        for name in map(str, fields):
            if not task.field_named(name) and name not in (*RESERVED, *task.decisions):
                shown = "a value" if self._private else f'"{one_line(name, 60)}"'
                self._warn(f"{shown} is returned and not scored, as the task has no such field")
        return values

    def _warn(self, cause: str) -> None:
        self._warn_once(f"{self._spec}: {cause}")


def _as_dict(returned: object) -> object:
    """A mapping, dataclass, pydantic model, named tuple or pandas row as a dict; anything else as it is."""
    if isinstance(returned, Mapping):
        return dict(returned)
    if dataclasses.is_dataclass(returned):
        return {field.name: getattr(returned, field.name) for field in dataclasses.fields(returned)}
    for method in ("model_dump", "_asdict", "to_dict"):
        if callable(dump := getattr(returned, method, None)):
            return dump()
    return returned
