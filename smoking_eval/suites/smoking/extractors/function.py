"""`python:module:callable`: a team's own extractor."""

import dataclasses
import inspect
import time
from collections.abc import Callable, Mapping
from typing import Any

from smoking_eval.providers.function import describe_exception, run_function
from smoking_eval.results.records import MISSING, Json
from smoking_eval.suites.smoking.inputs import coerce_values
from smoking_eval.suites.smoking.questions import Sheet

_INPUTS = ("age", "sex", "encounter_date")


class Function:
    """Calls it with the note's text, and with whichever other inputs its signature names."""

    def __init__(self, function: Callable[..., object], *, private: bool) -> None:
        self._function = function
        self._private = private
        self._inputs = _inputs_wanted(function)

    def describe(self) -> Json:
        return {"kind": "python"}

    def waits(self, sheet: Sheet, trial: int) -> bool:
        return True

    def answer(self, sheet: Sheet, trial: int) -> Json:
        inputs = {name: getattr(sheet.note, name) for name in self._inputs}
        started = time.perf_counter()
        try:
            returned = run_function(self._function, sheet.note.text, **inputs)
        except (Exception, SystemExit) as error:
            return {"outcome": MISSING, "error": describe_exception(error, private=self._private)}
        timed = {"latency_s": round(time.perf_counter() - started, 6)}
        try:
            return {"outcome": "ok", "raw": coerce_values(_as_mapping(returned)), **timed}
        except ValueError as error:
            return {"outcome": "invalid", "error": str(error), **timed}


def _inputs_wanted(function: Callable[..., object]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return []
    takes_any = any(each.kind is inspect.Parameter.VAR_KEYWORD for each in parameters.values())
    return [name for name in _INPUTS if takes_any or name in parameters]


def _as_mapping(returned: object) -> Mapping[Any, Any]:
    if isinstance(returned, Mapping):
        return returned
    if dataclasses.is_dataclass(returned) and not isinstance(returned, type):
        return dataclasses.asdict(returned)
    if callable(dump := getattr(returned, "model_dump", None)):  # pydantic
        return dict(dump())
    raise ValueError(f"the function returned {type(returned).__name__}, not a dict of fields")
