"""i2b2 scores as JSON values, unrounded. `docs/reference/i2b2.md` describes the format."""

from collections.abc import Iterable, Sequence

from smoking_eval.providers.base import Json
from smoking_eval.run.gates import GateResult
from smoking_eval.suites.i2b2.measures import Counts, Summary, measure
from smoking_eval.suites.i2b2.scoring import DocumentScore, Scores, SystemScore
from smoking_eval.version import __version__

FORMAT = 1
# The command judges every gate, so `passed` tells its state.
_GATE_FIELDS = ("kind", "metric", "threshold", "provider", "value", "passed")


def json_report(scores: Scores, gates: Sequence[GateResult], *, documents: bool, errors: bool) -> Json:
    return {
        "format": FORMAT,
        "version": __version__,
        "track": scores.track.name,
        "compat": scores.track.compat,
        "filter": scores.track.filter._asdict(),
        "systems": [_system(system, documents, errors) for system in scores.systems],
        "gates": [{name: getattr(gate, name) for name in _GATE_FIELDS} for gate in gates],
        "warnings": scores.warnings,
    }


def _system(system: SystemScore, documents: bool, errors: bool) -> Json:
    report: Json = {
        "name": system.name,
        "sections": {
            name: _section(totals, len(system.documents)) for name, totals in system.sections.items()
        },
        "by_tag": {label: measured(counts) for label, counts in system.by_tag().items()},
    }
    if documents:
        report["documents"] = {
            document.name: _by_section(system.sections, document) for document in system.documents
        }
    if errors:
        report["errors"] = [
            {"document": document.name, **mistake._asdict()}
            for document in system.documents
            for mistake in document.mistakes
        ]
    return report


def _by_section(sections: Iterable[str], document: DocumentScore) -> Json:
    return dict(zip(sections, map(measured, document.counts), strict=True))


def _section(totals: Summary, documents: int) -> Json:
    macro, micro = totals.macro, totals.micro
    return {
        "documents": documents,
        **_named(totals.counts),
        "precision": {"macro": macro.precision, "sd": totals.precision_sd, "micro": micro.precision},
        "recall": {"macro": macro.recall, "sd": totals.recall_sd, "micro": micro.recall},
        "f1": {"macro": macro.f1, "micro": micro.f1},
    }


def measured(counts: Counts) -> dict[str, float]:
    return {**_named(counts), **measure(counts)._asdict()}


def _named(counts: Counts) -> dict[str, int]:
    return dict(zip(("tp", "fp", "fn"), counts, strict=True))
