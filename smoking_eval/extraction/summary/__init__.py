"""A run's numbers: the whole of `summary.json`, which `docs/reference/reports.md` describes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET, Struct, UnsetType, to_builtins

from smoking_eval.extraction.cases import Case, ScoredRun
from smoking_eval.extraction.privacy import dataset_name
from smoking_eval.extraction.summary import accuracy, calls
from smoking_eval.extraction.summary.candidates import Coverage
from smoking_eval.extraction.summary.cascades import Curve, Routing, curves, routing
from smoking_eval.extraction.summary.clusters import Clusters, describe_clusters, shares
from smoking_eval.extraction.summary.confidence import Confidence, confidence
from smoking_eval.extraction.summary.pairs import PairTests, between_providers
from smoking_eval.extraction.summary.review import Review, review
from smoking_eval.extraction.summary.subgroups import Subgroups, subgroup_columns, subgroups
from smoking_eval.run.gates import GateResult
from smoking_eval.run.manifest import Execution, Manifest, ScoringInfo
from smoking_eval.stats.classes import ClassScores, Retrieval
from smoking_eval.stats.deviations import NumberError
from smoking_eval.stats.shares import Score, Share

if TYPE_CHECKING:
    from smoking_eval.extraction.report.presentation import Presentation

FORMAT = 1


class DatasetSummary(Struct):
    name: str
    notes: int
    profile: str
    fields: list[str]
    bundled: bool | UnsetType = UNSET


class ProviderSummary(Struct):
    kind: str
    records: int
    missing: int
    missing_ids: list[calls.MissingAnswer]
    refused: int
    cut_off: int
    invalid: int
    unreadable: list[calls.UnreadableCell] | UnsetType
    stale: int
    retries: int
    metrics: dict[str, Score]
    cost: calls.Cost
    latency_s: calls.Latency
    tokens: dict[str, int] | None
    with_tokens: int
    served_models: dict[str, int]
    mixed_models: bool
    called: calls.Called | None
    decisions: Mapping[str, Struct] | UnsetType  # the task's own account of its derived decisions
    before_normalization: dict[str, Share]
    overrides: accuracy.Overrides
    labels: dict[str, ClassScores]
    numbers: dict[str, NumberError]
    lists: dict[str, Retrieval]
    subgroups: Subgroups
    calibration: Confidence | None
    review: Review | None
    trials: accuracy.Trials | None
    cascade: Routing | UnsetType = UNSET


class Summary(Struct):
    finished: bool
    dataset: DatasetSummary
    scoring: ScoringInfo
    method: str
    trials: int
    clusters: Clusters
    candidate_coverage: Coverage
    providers: dict[str, ProviderSummary]
    comparisons: list[PairTests]
    gates: list[GateResult]
    gates_set_aside: list[GateResult]
    execution: Execution  # all that differs between a recording and its replay
    presentation: "Presentation"
    cascade_curves: list[Curve] | UnsetType = UNSET

    def as_json(self) -> dict[str, object]:
        content = to_builtins(self, enc_hook=str)
        del content["presentation"]
        providers = {spec: self.presentation.as_stored(each) for spec, each in content["providers"].items()}
        return {"format": FORMAT, **content, "providers": providers}


def summarize(run: ScoredRun) -> Summary:
    manifest, dataset, scoring, cases = run.manifest, run.manifest.dataset, run.scoring, run.cases
    presentation = scoring.task.presentation(scoring)
    by_provider: dict[str, list[Case]] = {spec: [] for spec in manifest.providers}
    for case in cases:
        by_provider[case.record.provider].append(case)
    columns = subgroup_columns(run.records, manifest.cluster_by)
    return Summary(
        finished=manifest.finished,
        dataset=DatasetSummary(
            dataset_name(manifest), dataset.notes, dataset.profile, dataset.fields, dataset.bundled
        ),
        scoring=manifest.scoring,
        method=manifest.method,
        trials=manifest.trials,
        clusters=describe_clusters(cases, manifest.cluster_by),
        candidate_coverage=presentation.coverage(run.records),
        providers={
            spec: _provider(spec, own, manifest, presentation, columns) for spec, own in by_provider.items()
        },
        comparisons=between_providers(by_provider, scoring.metrics, scoring.task.decision_rates),
        gates=manifest.gates,
        gates_set_aside=manifest.gates_set_aside,
        execution=manifest.execution,
        presentation=presentation,
        cascade_curves=curves(by_provider, manifest) or UNSET,
    )


def measures(summary: Summary, spec: str) -> dict[str, float | None]:
    """Everything of one provider that a gate can name."""
    provider = summary.providers[spec]
    return {
        **{name: metric.value for name, metric in provider.metrics.items()},
        "usd": provider.cost.usd,
        "usd_per_1000": provider.cost.usd_per_1000,
        "latency_mean": provider.latency_s.mean,
        "latency_median": provider.latency_s.median,
        "latency_p95": provider.latency_s.p95,
        "coverage": summary.candidate_coverage.value,
        "stale": provider.stale,
    }


def unknown_values(summary: Summary, spec: str, metric: str) -> str | None:
    """What a cost or latency lacks. The known part must not pass a gate for the whole."""
    cost, time = summary.providers[spec].cost, summary.providers[spec].latency_s
    if metric in ("usd", "usd_per_1000") and cost.unpriced:
        return f"{cost.unpriced:,} of {cost.priced + cost.unpriced:,} requests have no known cost"
    if metric in ("latency_mean", "latency_median", "latency_p95") and time.untimed:
        return f"{time.untimed:,} of {time.timed + time.untimed:,} answers have no known latency"
    return None


def _provider(
    spec: str, cases: Sequence[Case], manifest: Manifest, presentation: "Presentation", columns: Sequence[str]
) -> ProviderSummary:
    scoring, records = presentation.scoring, [case.record for case in cases]
    described = manifest.providers[spec]
    outcomes = Counter(record.outcome for record in records)
    missing, served = calls.missing(records), calls.served_models(records)
    before_normalization, overrides = accuracy.normalization(cases, scoring)
    return ProviderSummary(
        kind=manifest.providers[spec].kind,
        records=len(records),
        missing=len(missing),
        missing_ids=missing,
        refused=outcomes["refused"],
        cut_off=outcomes["cut_off"],
        invalid=outcomes["invalid"],
        unreadable=calls.unreadable(records) or UNSET,
        stale=sum(record.stale for record in records),
        retries=sum(record.retries for record in records),
        metrics=shares(cases, scoring.metrics),
        cost=calls.cost(records, any(each.from_tokens for each in (described, *described.stages.values()))),
        latency_s=calls.latency(records),
        tokens=calls.tokens(records),
        with_tokens=sum(record.usage is not None for record in records),
        served_models=served,
        mixed_models=len(served) > max(1, sum(bool(each.model) for each in described.stages.values())),
        called=calls.called(records),
        decisions=presentation.decision_errors(cases),
        before_normalization=before_normalization,
        overrides=overrides,
        labels=accuracy.labels(cases, scoring),
        numbers=presentation.number_errors(records),
        lists=accuracy.lists(records, scoring),
        subgroups=subgroups(cases, columns, scoring.fields, presentation.age_bands),
        calibration=confidence(cases, scoring),
        review=review(cases),
        trials=accuracy.trials(cases, scoring, manifest.trials) if manifest.trials > 1 else None,
        cascade=routing(manifest.providers[spec], records) or UNSET,
    )
