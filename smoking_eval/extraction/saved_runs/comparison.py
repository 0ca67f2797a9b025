"""Two runs on the same patients: what was fixed, what broke, and what it cost."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import astuple

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import Case, ScoredRun, score
from smoking_eval.extraction.mistakes import expected, predicted
from smoking_eval.extraction.privacy import dataset_name
from smoking_eval.extraction.saved_runs.stored_task import require_same_task
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary import DatasetSummary, calls
from smoking_eval.extraction.summary.changes import (
    Comparison,
    FieldChange,
    MetricChange,
    Pair,
    PatientChange,
    Side,
)
from smoking_eval.extraction.summary.clusters import describe_clusters, shares
from smoking_eval.extraction.summary.pairs import Pairing, paired_tests
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.run.folder import Run
from smoking_eval.run.manifest import ARM_PARTS
from smoking_eval.run.records import Json, Record

_MOST_NAMED = 5

# patient id -> (key, accepted)
Keys = Mapping[str, tuple[Json, Json]]


def partners(before: Collection[str], after: Collection[str], where: str) -> dict[str, str]:
    """Later spec -> earlier spec. Providers pair up by name, or when each run has just one."""
    if len(before) == len(after) == 1:
        return dict(zip(after, before, strict=True))
    if paired := {spec: spec for spec in after if spec in before}:
        return paired
    raise InputError(
        f"{where}: no provider pairs up: the earlier run has {', '.join(before)}, and the later one "
        f"{', '.join(after)}. Providers pair up by name, or when each run has just one"
    )


def keys_of(records: Iterable[Record]) -> Keys:
    return {record.patient_id: (record.key, record.accepted) for record in records}


def require_same_patients(before: Run, patient_ids: Collection[str], where: str) -> None:
    earlier, later = {record.patient_id for record in before.records}, set(patient_ids)
    if earlier == later:
        return
    sides = (("earlier", earlier - later), ("later", later - earlier))
    only = "; ".join(f"{len(ids):,} only in the {side} run ({_some(ids)})" for side, ids in sides if ids)
    hint = "" if earlier & later else ", and --private for both or neither"
    raise InputError(
        f"{where}: the runs are on different patients: {only}. "
        f"Use the same dataset, --limit and --sample{hint}"
    )


def require_same_marking(before: Run, scoring: Scoring, keys: Keys, where: str) -> None:
    """A change of key or rules would pass for a change in the provider."""
    require_same_task(before.manifest, scoring.task, where)
    earlier = Scoring.of(before.manifest, scoring.task)
    if earlier != scoring:
        changes = "; ".join(
            f"{name.replace('_', ' ')} was {_plain(old)} and is now {_plain(new)}"
            for name, old in {"fields": earlier.fields, **vars(earlier.rules)}.items()
            if old != (new := scoring.fields if name == "fields" else getattr(scoring.rules, name))
        )
        raise InputError(f"{where}: the runs are scored differently: {changes}. Run both by the same rules")
    answers = keys_of(before.records)
    if changed := [patient for patient, key in keys.items() if _as_json(answers[patient]) != _as_json(key)]:
        raise InputError(
            f"{where}: the answer keys differ for {len(changed):,} of {len(keys):,} patients "
            f"({_some(changed)}). If these are the same notes with a corrected key, first score the earlier "
            "run against it with `smoking-eval report --out DIR --gold KEY`"
        )


def pair_up(before: Run, after: ScoredRun, where: str) -> dict[tuple[str, str], Pairing]:
    """Both sides take the later run's clusters."""
    scoring = after.scoring
    require_same_patients(before, {record.patient_id for record in after.records}, where)
    require_same_marking(before, scoring, keys_of(after.records), where)

    def pairing(earlier: str, later: str) -> Pairing:
        own = (record for record in before.records if record.provider == earlier)
        scored = [score(record, scoring, after.manifest.cluster_by) for record in own]
        return Pairing(scored, [case for case in after.cases if case.record.provider == later])

    return {
        (earlier, later): pairing(earlier, later)
        for later, earlier in partners(before.manifest.providers, after.manifest.providers, where).items()
    }


def compare(before: Run, after: ScoredRun, where: str) -> Comparison:
    scoring, dataset = after.scoring, after.manifest.dataset
    pairings = pair_up(before, after, where)
    leads = [later[0] for pairing in pairings.values() for _, later in pairing.notes]
    pairs = [
        Pair(
            _side(before, tests.first, [case for own, _ in pairing.notes for case in own], scoring),
            _side(after, tests.second, [case for _, own in pairing.notes for case in own], scoring),
            {metric: MetricChange(*astuple(test)) for metric, test in tests.metrics.items()},
            _patients(pairing, scoring),
        )
        for pairing, tests in zip(
            pairings.values(),
            paired_tests(pairings, scoring.metrics, scoring.task.decision_rates),
            strict=True,
        )
    ]
    return Comparison(
        dataset=DatasetSummary(dataset_name(after.manifest), dataset.notes, dataset.profile, dataset.fields),
        clusters=describe_clusters(leads, after.manifest.cluster_by),
        changed=[*_changed_settings(before, after), *_changed_providers(before, after, pairings)],
        unfinished=[
            side for side, run in (("before", before), ("after", after)) if not run.manifest.finished
        ],
        unpaired={
            "before": [spec for spec in before.manifest.providers if all(spec != old for old, _ in pairings)],
            "after": [spec for spec in after.manifest.providers if all(spec != new for _, new in pairings)],
        },
        pairs=pairs,
        presentation=scoring.task.presentation(scoring),
    )


def _side(run: Run, spec: str, cases: Sequence[Case], scoring: Scoring) -> Side:
    records = [case.record for case in cases]
    return Side(
        provider=spec,
        kind=run.manifest.providers[spec].kind,
        missing=len(calls.missing(records)),
        served_models=calls.served_models(records),
        metrics=shares(cases, scoring.metrics),
        cost=calls.cost(records),
        latency_s=calls.latency(records),
    )


def _patients(pairing: Pairing, scoring: Scoring) -> list[PatientChange]:
    """Those with a field that went from right to wrong or back."""
    fields = scoring.fields
    gains = {metric: pairing.gains(metric) for metric in (COMPLETE, *fields)}
    patients = []
    for before, after in pairing.notes:
        record = after[0].record
        moved = {
            name: FieldChange(
                _direction(gain),
                expected(record, name, scoring),
                [predicted(case.record, name) for case in before],
                [predicted(case.record, name) for case in after],
            )
            for name in fields
            if (gain := gains[name].get(record.patient_id))
        }
        overall = gains[COMPLETE].get(record.patient_id)
        if moved or overall:
            change = _direction(overall) if overall else "mixed"
            patients.append(PatientChange(record.patient_id, change, moved))
    return patients


def _direction(gain: int) -> str:
    return "fixed" if gain > 0 else "broke"


def _changed_settings(before: Run, after: Run) -> list[str]:
    def settings(run: Run) -> dict[str, object]:
        manifest = run.manifest
        sources = manifest.dataset.sources
        return {
            "notes": [source.sha256 for source in sources if source.role == "notes"],
            "task": manifest.task,
            "policy": manifest.policy.sha256,
            "prices": manifest.pricing.sha256,
            "method": manifest.method,
            "trials": manifest.trials,
            "normalization": manifest.normalization,
            "version": manifest.version,
        }

    earlier = settings(before)
    return [name for name, value in settings(after).items() if value != earlier[name]]


def _changed_providers(before: Run, after: Run, pairs: Iterable[tuple[str, str]]) -> list[str]:
    """What the same spec no longer stands for, and how two arms of different names are asked."""
    return [
        f"the {part} of {spec}"
        for earlier, spec in pairs
        for part, value in after.manifest.providers[spec].identity.items()
        if (earlier == spec or part in ARM_PARTS)
        and before.manifest.providers[earlier].identity[part] != value
    ]


def _as_json(value: Any) -> Any:
    """A value as it would come back from JSON, where a tuple is a list."""
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    return [_as_json(item) for item in value] if isinstance(value, list | tuple) else value


def _plain(setting: object) -> str:
    if setting is None:
        return "each field's own"
    return ", ".join(setting) if isinstance(setting, tuple) else str(setting)


def _some(ids: Collection[str]) -> str:
    return ", ".join(sorted(ids)[:_MOST_NAMED]) + (", ..." if len(ids) > _MOST_NAMED else "")
