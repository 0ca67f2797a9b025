"""A saved SymptomCheck run, as `show` and its Python equivalent give it."""

import os
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.run.formats import some
from smoking_eval.suites.symptomcheck.report.text import render_run
from smoking_eval.suites.symptomcheck.report.transcript import render_transcript
from smoking_eval.suites.symptomcheck.result_files import load_run
from smoking_eval.suites.symptomcheck.summary import summarize


class Results:
    """A result file's figures, worked out again from its consultations. `str()` gives the report."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._run = load_run(Path(path))
        self.summary: dict[str, Any] = summarize(self._run)
        self.n_correct: int = self.summary["n_correct"]
        self.total: int = self.summary["total"]
        self.average_position: float | None = self.summary["average_position"]
        self.vignette_indices: list[int] = [vignette.index for vignette in self._run.vignettes]
        self.positions: list[list[int | None]] = [each["positions"] for each in self.summary["experiments"]]

    def __str__(self) -> str:
        return render_run(self._run, self.summary)

    def transcript(self, vignette: int, experiment: int = 1) -> str:
        """`vignette` is one of `vignette_indices`. Experiments count from 1."""
        if vignette not in self.vignette_indices:
            held = some(list(map(str, self.vignette_indices)), 20)
            raise InputError(f"this run has no vignette {vignette}; its indices are {held}")
        experiments = self._run.experiments()
        if experiment not in experiments:
            raise InputError(f"this run has no experiment {experiment}; they go from 1 to {len(experiments)}")
        return render_transcript(experiments[experiment][self.vignette_indices.index(vignette)])


def load(path: str | os.PathLike[str]) -> Results:
    """Raises InputError for a file that is neither ours nor the original's."""
    return Results(path)


def show(path: str | os.PathLike[str], vignette: int | None = None, experiment: int = 1) -> None:
    """Print the results or, given a vignette's index, one transcript."""
    results = load(path)
    print(results if vignette is None else results.transcript(vignette, experiment))
