"""A run's numbers: the whole of `summary.json`, which `docs/reports.md` describes."""

from collections.abc import Sequence

from msgspec import to_builtins

from smoking_eval.extraction.privacy import dataset_name
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary import accuracy, calls
from smoking_eval.extraction.summary.candidates import candidate_coverage
from smoking_eval.extraction.summary.cases import Case, describe_clusters, score, shares
from smoking_eval.extraction.summary.confidence import confidence
from smoking_eval.extraction.summary.pairs import between_providers
from smoking_eval.extraction.summary.subgroups import subgroup_columns, subgroups
from smoking_eval.run.folder import Run
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Json

FORMAT = 1


def summarize(run: Run) -> Json:
    """A pure function of the run. What differs between a recording and its replay is under `execution`."""
    manifest = run.manifest
    scoring = Scoring.of(manifest)
    cases = score(run.records, scoring, manifest.cluster_by)
    by_provider: dict[str, list[Case]] = {spec: [] for spec in manifest.providers}
    for case in cases:
        by_provider[case.record.provider].append(case)
    columns = subgroup_columns(run.records, manifest.cluster_by)
    return {
        "format": FORMAT,
        "finished": manifest.finished,
        "dataset": {
            "name": dataset_name(manifest),
            **{name: getattr(manifest.dataset, name) for name in ("notes", "profile", "fields", "bundled")},
        },
        "scoring": to_builtins(manifest.scoring),
        "method": manifest.method,
        "trials": manifest.trials,
        "clusters": describe_clusters(cases, manifest.cluster_by),
        "candidate_coverage": candidate_coverage(run.records),
        "providers": {
            spec: _provider(spec, own, manifest, scoring, columns) for spec, own in by_provider.items()
        },
        "comparisons": between_providers(by_provider, scoring.metrics),
        "gates": to_builtins(manifest.gates),
        "execution": to_builtins(manifest.execution),
    }


def measures(summary: Json, spec: str) -> dict[str, float | None]:
    """Everything of one provider that a gate can name."""
    provider = summary["providers"][spec]
    return {
        **{name: metric["value"] for name, metric in provider["metrics"].items()},
        **{name: provider["cost"][name] for name in ("usd", "usd_per_1000")},
        **{f"latency_{name}": provider["latency_s"][name] for name in ("mean", "median", "p95")},
        "coverage": summary["candidate_coverage"]["value"],
        "stale": provider["stale"],
    }


def _provider(
    spec: str, cases: Sequence[Case], manifest: Manifest, scoring: Scoring, columns: Sequence[str]
) -> Json:
    records = [case.record for case in cases]
    return {
        "kind": manifest.providers[spec].kind,
        "records": len(records),
        **calls.failures(records),
        "metrics": shares(cases, scoring.metrics),
        "cost": {**calls.cost(records), "from_tokens": bool(manifest.providers[spec].from_tokens)},
        "latency_s": calls.latency(records),
        "tokens": calls.tokens(records),
        "with_tokens": sum(record.usage is not None for record in records),
        **calls.provenance(records),
        "screening": accuracy.screening(cases, scoring),
        **accuracy.normalization(cases, scoring),
        "labels": accuracy.labels(cases, scoring),
        "pack_year_error": accuracy.pack_year_error(records) if "pack_years" in scoring.fields else None,
        "subgroups": subgroups(cases, columns, scoring.fields),
        "calibration": confidence(cases, scoring),
        "trials": accuracy.trials(cases, scoring, manifest.trials) if manifest.trials > 1 else None,
    }
