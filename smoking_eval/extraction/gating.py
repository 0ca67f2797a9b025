"""Which gates apply to an extraction run, and how it fares against them."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.extractors.specs import unknown_provider
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.privacy import hide_text
from smoking_eval.extraction.saved_runs.baseline import Baseline, holds_finished_run
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.settings import BASELINE, Settings
from smoking_eval.extraction.summary import Summary, measures, unknown_values
from smoking_eval.run.gates import (
    AMOUNTS,
    MAX_DROP,
    UNFINISHED,
    Gate,
    GateResult,
    check_gates,
    judge,
    not_judged,
)
from smoking_eval.run.manifest import ProviderInfo


class Gating:
    def __init__(
        self,
        settings: Settings,
        scoring: Scoring,
        patients: Iterable[LabelledNote],
        providers: Mapping[str, ProviderInfo],
        folder: Path,
    ) -> None:
        """`folder` is where the run will be written."""
        self._settings, self._providers = settings, providers
        self._scores = dataclasses.replace(scoring, fields=tuple(settings.task.fields)).metrics
        self._all = self._checked()
        self.gates = [gate for gate in self._all if not self._why_set_aside(gate)]
        baseline = settings.baseline
        self.creates_baseline = bool(
            baseline and baseline.resolve() == folder.resolve() and not holds_finished_run(baseline)
        )
        self._baseline = None
        if baseline and any(gate.kind == MAX_DROP for gate in self.gates):
            self._baseline = None if self.creates_baseline else self._load(baseline, scoring, patients)
        elif baseline not in (None, settings.calls.configuration.value(BASELINE)):
            raise InputError("--baseline needs a gate to apply, such as --max-drop=complete=0.02")
        if problems := [
            f"{gate}: {problem}" for gate in self.gates if (problem := self._problem(gate, scoring))
        ]:
            raise InputError(*problems)

    def skipped(self) -> Iterator[str]:
        """To say before any money is spent."""
        for gate in self._all:
            if not gate.replaced and (reason := self._why_set_aside(gate)):
                yield f"skipping the configured gate {gate}: {reason}"

    def judge(self, run: ScoredRun, summary: Summary) -> list[GateResult]:
        """Every typed and configured gate, once for each provider that it holds."""
        if not run.manifest.finished:
            return self.not_judged(UNFINISHED, required=True)
        pairings = self._baseline.pair_with(run) if self._baseline else {}
        results = []
        for gate, spec, reason in self._each():
            if reason or spec is None:
                results.append(self._set_aside(gate, spec, reason))
            elif gate.kind == MAX_DROP:
                results.append(Baseline.judge(gate, spec, pairings[spec]))
            elif unknown := unknown_values(summary, spec, gate.metric):
                results.append(dataclasses.replace(judge(gate, spec, None), reason=unknown))
            else:
                results.append(judge(gate, spec, measures(summary, spec)[gate.metric]))
        return results

    def not_judged(self, reason: str, *, required: bool = False) -> list[GateResult]:
        """The same gates, for a run that can judge none."""
        required = required or self._settings.strict_gates
        return [
            self._set_aside(gate, spec, own) if own else not_judged(gate, spec, reason, required=required)
            for gate, spec, own in self._each()
        ]

    def _each(self) -> Iterator[tuple[Gate, str | None, str]]:
        """Each gate and provider, with the reason if even a whole run cannot judge it."""
        for gate in self._all:
            if reason := self._why_set_aside(gate):
                yield gate, gate.provider, reason
                continue
            for spec in self._held(gate):
                if gate.kind != MAX_DROP or (self._baseline and spec in self._baseline.specs):
                    yield gate, spec, ""
                elif self.creates_baseline:
                    yield gate, spec, "this run creates the baseline"
                else:
                    yield gate, spec, "the baseline has no such provider"

    def _set_aside(self, gate: Gate, spec: str | None, reason: str) -> GateResult:
        required = self._settings.strict_gates and not gate.replaced and bool(self._held(gate))
        return not_judged(gate, spec, reason, required=required)

    def _why_set_aside(self, gate: Gate) -> str | None:
        settings = self._settings
        if gate.replaced:
            advice = "" if settings.strict_gates else "; --strict-gates keeps both"
            return f"the command line's gates replace the configured one{advice}"
        if gate.configured and not settings.configured_task:
            return "its task is not this run's"
        if gate.configured and not settings.configured_dataset:
            return "its dataset is not in this run"
        return "its provider is not in this run" if gate.configured and not self._held(gate) else None

    def _held(self, gate: Gate) -> list[str]:
        """The providers that a gate names: by any spelling or, failing that, as `openai` names `openai:X`."""
        if gate.provider is None:
            return list(self._providers)
        wanted = self._in_full(gate.provider)
        same = [spec for spec in self._providers if self._in_full(spec) == wanted]
        return same or [spec for spec in self._providers if spec.partition(":")[0] == gate.provider]

    def _in_full(self, spec: str) -> str:
        kind, _, rest = spec.partition(":")
        if kind == "file" and rest:
            return f"file:{os.path.abspath(rest)}"
        model = self._providers[spec].model if spec in self._providers else None
        return f"{kind}:{rest.strip() or model or ''}"

    def _checked(self) -> list[Gate]:
        settings = self._settings
        shares = [*self._scores, *(["coverage"] if settings.task.offers_options else [])]
        spellings = {name.lower(): name for name in shares}
        gates = [
            dataclasses.replace(gate, metric=spellings.get(gate.metric, gate.metric))
            for gate in settings.gates
        ]
        # The configured gates may be about another task's fields and providers.
        ours = [gate for gate in gates if settings.configured_task or not gate.configured]
        check_gates(ours, shares, AMOUNTS)
        if problems := [
            f"{gate}: {problem}"
            for gate in ours
            if gate.provider
            and not self._held(gate)
            and (problem := unknown_provider(gate.provider, settings))
        ]:
            raise InputError(*problems)
        return gates

    def _load(self, folder: Path, scoring: Scoring, patients: Iterable[LabelledNote]) -> Baseline:
        settings = self._settings
        patients = [
            dataclasses.replace(each, key=hide_text(settings.task, each.key, each.note))
            if settings.private
            else each
            for each in patients
        ]
        baseline = Baseline(folder, list(self._providers), [each.note.id for each in patients])
        baseline.check(scoring, patients)
        return baseline

    def _problem(self, gate: Gate, scoring: Scoring) -> str | None:
        if not (held := self._held(gate)):
            return f"no cases are behind it: this run's providers are {', '.join(self._providers)}"
        if gate.metric in self._scores and gate.metric not in scoring.metrics:
            return f"no cases are behind it: this key supports {', '.join(scoring.metrics)}"
        if gate.kind != MAX_DROP:
            return None
        if self._settings.baseline is None:
            return "it needs --baseline=DIR, an earlier run on the same patients"
        if self._baseline and set(held).isdisjoint(self._baseline.specs):
            return "the baseline has no such provider"
        return (
            None if gate.metric in self._scores else "only accuracy can drop; use --fail-under or --fail-over"
        )
