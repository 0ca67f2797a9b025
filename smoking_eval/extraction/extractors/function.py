"""`python:module:callable`: a team's own extractor."""

import dataclasses
import time
from collections.abc import Callable, Mapping

from smoking_eval.extraction.dataset import coerce_values
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.questions import Questions
from smoking_eval.providers.function import check_signature, describe_exception, run_function
from smoking_eval.run.records import MISSING, Json
from smoking_eval.tasks.smoking.fields import Values


class Function:
    """Calls it with the note's text, and with whichever other inputs its signature names."""

    def __init__(self, function: Callable[..., object], *, private: bool) -> None:
        self._function = function
        self._private = private
        self._inputs = check_signature(function, "the note's text", INPUTS)

    def describe(self) -> Json:
        return {"kind": "python"}

    def waits(self, sheet: Questions, trial: int) -> bool:
        return True

    def answer(self, sheet: Questions, trial: int) -> Json:
        inputs = {name: getattr(sheet.note, name) for name in self._inputs}
        started = time.perf_counter()
        try:
            returned = run_function(self._function, sheet.note.text, **inputs)
            timed = {"latency_s": round(time.perf_counter() - started, 6)}
            fields = _as_dict(returned)
        except BaseException as error:  # Ctrl-C never arrives on this thread, so any kind is the function's
            return {"outcome": MISSING, "error": describe_exception(error, private=self._private)}
        try:
            return {"outcome": "ok", "raw": _values(fields), **timed}
        except ValueError as error:
            return {"outcome": "invalid", "error": str(error), **timed}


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


def _values(fields: object) -> Values:
    if not isinstance(fields, dict):
        raise ValueError(f"the function returned {type(fields).__name__}, not a dict of fields")
    values = coerce_values(fields)
    if fields and not values and any(value is not None for value in fields.values()):
        raise ValueError("the function returned none of the ten fields; name them as in smoking_status")
    return values
