"""An earlier run that `--max-drop` holds this one to."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.saved_runs import comparison
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary.pairs import Pairing
from smoking_eval.run.folder import MANIFEST, load_manifest, load_run
from smoking_eval.run.gates import Gate, GateResult, judge


def holds_finished_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and load_manifest(folder).finished


class Baseline:
    """Refuses another key or other scoring rules. Trial counts may differ: each patient weighs the same."""

    def __init__(self, folder: Path, specs: Sequence[str], patient_ids: Sequence[str]) -> None:
        self._where = f"--baseline={folder}"
        if not folder.exists():
            raise InputError(f"{self._where}: not a run folder yet; create it by running with --out={folder}")
        self._run = load_run(folder)
        if not self._run.manifest.finished:
            raise InputError(
                f"{self._where}: that run is unfinished, and its gaps would hide a drop; finish it first"
            )
        comparison.require_same_patients(self._run, patient_ids, self._where)
        self.specs = list(comparison.partners(self._run.manifest.providers, specs, self._where))

    def check(self, scoring: Scoring, patients: Iterable[LabelledNote]) -> None:
        """Raise now, before any call, what `pair_with` would raise for another answer key or rules."""
        keys = {patient.note.id: (patient.key, patient.accepted) for patient in patients}
        comparison.require_same_marking(self._run, scoring, keys, self._where)

    def pair_with(self, run: ScoredRun) -> dict[str, Pairing]:
        """By the later run's spec."""
        return {spec: each for (_, spec), each in comparison.pair_up(self._run, run, self._where).items()}

    @staticmethod
    def judge(gate: Gate, spec: str, pairing: Pairing) -> GateResult:
        gain = pairing.test(gate.metric).difference
        return dataclasses.replace(
            judge(gate, spec, None if gain is None else 0.0 - gain),
            baseline=pairing.first_score(gate.metric),
            broke=[note for note, change in pairing.gains(gate.metric).items() if change < 0],
        )
