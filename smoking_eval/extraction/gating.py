"""Which gates apply to an extraction run, and how it fares against them."""

import dataclasses
from collections.abc import Iterable

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.privacy import hide_text
from smoking_eval.extraction.saved_runs.baseline import Baseline
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.settings import BASELINE, Settings
from smoking_eval.extraction.summary import Summary, measures
from smoking_eval.run.evaluation import Say
from smoking_eval.run.gates import AMOUNTS, MAX_DROP, Gate, GateResult, check_gates, judge


class Gating:
    def __init__(
        self, settings: Settings, scoring: Scoring, patients: Iterable[LabelledNote], say: Say
    ) -> None:
        task = settings.task
        self._scores = dataclasses.replace(scoring, fields=tuple(task.fields)).metrics
        shares = [*self._scores, *(["coverage"] if task.offers_options else [])]
        spellings = {name.lower(): name for name in shares}
        gates = [
            dataclasses.replace(gate, metric=spellings.get(gate.metric, gate.metric))
            for gate in settings.gates
        ]
        # The configured gates may be about another task's fields.
        check_gates(
            [gate for gate in gates if settings.configured_task or not gate.configured], shares, AMOUNTS
        )
        self._specs = list(dict.fromkeys(settings.provider))
        self.gates = [gate for gate in gates if self._applies(gate, settings, say)]
        self._baseline = None
        if settings.baseline and any(gate.kind == MAX_DROP for gate in self.gates):
            patients = [
                dataclasses.replace(each, key=hide_text(task, each.key, each.note))
                if settings.private
                else each
                for each in patients
            ]
            self._baseline = Baseline(settings.baseline, self._specs, [each.note.id for each in patients])
            self._baseline.check(scoring, patients)
        elif settings.baseline not in (None, settings.calls.configuration.value(BASELINE)):
            raise InputError("--baseline needs a gate to apply, such as --max-drop=complete=0.02")
        if problems := [
            f"{gate}: {problem}" for gate in self.gates if (problem := self._problem(gate, scoring))
        ]:
            raise InputError(*problems)
        if self._baseline and (
            unpaired := [spec for spec in self._specs if spec not in self._baseline.specs]
        ):
            say(f"--max-drop leaves out {', '.join(unpaired)}: the baseline has no such provider")

    def judge(self, run: ScoredRun, summary: Summary) -> list[GateResult]:
        drops = self._baseline.drops(run) if self._baseline else {}
        measured = {spec: measures(summary, spec) for spec in self._specs}
        results = []
        for gate in self.gates:
            values = drops if gate.kind == MAX_DROP else measured
            results += [
                judge(gate, spec, values[spec][gate.metric])
                for spec in values
                if gate.provider in (None, spec)
            ]
        return results

    def _applies(self, gate: Gate, settings: Settings, say: Say) -> bool:
        if gate.configured and not settings.configured_task:
            say(f"skipping the configured gate {gate}: its task is not this run's")
        elif gate.configured and not settings.configured_dataset:
            say(f"skipping the configured gate {gate}: its dataset is not in this run")
        elif gate.configured and gate.provider not in (None, *self._specs):
            say(f"skipping the configured gate {gate}: its provider is not in this run")
        else:
            return True
        return False

    def _problem(self, gate: Gate, scoring: Scoring) -> str | None:
        if gate.provider not in (None, *self._specs):
            return f"no cases are behind it: this run's providers are {', '.join(self._specs)}"
        if gate.metric in self._scores and gate.metric not in scoring.metrics:
            return f"no cases are behind it: this key supports {', '.join(scoring.metrics)}"
        if gate.kind != MAX_DROP:
            return None
        if self._baseline is None:
            return "it needs --baseline=DIR, an earlier run on the same patients"
        if gate.provider not in (None, *self._baseline.specs):
            return "the baseline has no such provider"
        return (
            None if gate.metric in self._scores else "only accuracy can drop; use --fail-under or --fail-over"
        )
