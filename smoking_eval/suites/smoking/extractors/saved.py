"""`file:PATH`: predictions that another system saved."""

from collections.abc import Mapping
from pathlib import Path

from smoking_eval.files.hashing import digest
from smoking_eval.files.text import read_bytes
from smoking_eval.results.records import MISSING, Json
from smoking_eval.suites.smoking.inputs import ReadOptions, load_predictions
from smoking_eval.suites.smoking.questions import Sheet


class Saved:
    def __init__(self, path: Path, sheets: Mapping[str, Sheet], options: ReadOptions) -> None:
        """`sheets` holds the whole dataset, by the ids that its files use."""
        self._path = path
        self._sha256 = digest(read_bytes(path))
        self._saved = {sheets[name]: saved for name, saved in load_predictions(path, sheets, options).items()}
        self.supplied = {field for saved in self._saved.values() for field in saved.values}

    def describe(self) -> Json:
        return {"kind": "file", "path": self._path.as_posix(), "sha256": self._sha256}

    def waits(self, sheet: Sheet, trial: int) -> bool:
        return False

    def answer(self, sheet: Sheet, trial: int) -> Json:
        saved = self._saved.get(sheet)
        if saved is None:
            return {"outcome": MISSING, "error": "the file has no prediction"}
        counted = saved.input_tokens is not None or saved.output_tokens is not None
        return {
            "outcome": "ok",
            "raw": saved.values,
            "served_model": saved.model,
            "usage": {"input": saved.input_tokens or 0, "output": saved.output_tokens or 0}
            if counted
            else None,
            "usd": saved.usd,
            "latency_s": saved.latency_s,
        }
