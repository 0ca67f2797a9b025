"""An earlier run that `--max-drop` holds this one to."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.saved_runs import comparison
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.folder import load_run


class Baseline:
    """Refuses another key or other scoring rules. Trial counts may differ: each patient weighs the same."""

    def __init__(self, folder: Path, specs: Sequence[str], patient_ids: Sequence[str]) -> None:
        self._where = f"--baseline={folder}"
        self._run = load_run(folder)
        if not self._run.manifest.finished:
            raise InputError(
                f"{self._where}: that run is unfinished, and its gaps would hide a drop; finish it first"
            )
        comparison.require_same_patients(self._run, patient_ids, self._where)
        self.specs = list(comparison.partners(self._run.manifest.providers, specs, self._where))

    def check(self, scoring: Scoring, patients: Iterable[LabelledNote]) -> None:
        """Raise now, before any call, the InputError that `drops` would raise for another key or rules."""
        keys = {patient.note.id: (patient.key, patient.accepted) for patient in patients}
        comparison.require_same_marking(self._run, scoring, keys, self._where)

    def drops(self, run: ScoredRun) -> dict[str, dict[str, float | None]]:
        """Spec -> metric -> (newly wrong - newly right) / patients; None for a metric with no patients."""
        return {
            spec: {metric: _drop(pairing.test(metric).difference) for metric in run.scoring.metrics}
            for (_, spec), pairing in comparison.pair_up(self._run, run, self._where).items()
        }


def _drop(gain: float | None) -> float | None:
    return None if gain is None else 0.0 - gain
