"""How often the options allowed a right answer, and how many options that took."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from smoking_eval.run.records import Record
from smoking_eval.stats.descriptive import percentile


class OptionCounts(Struct):
    median: float
    max: int


class Coverage(Struct):
    value: float | None
    covered: int
    total: int
    missed: list[str]
    cut: list[str]
    options: dict[str, OptionCounts | None]  # by field; None where no provider was offered any


def candidate_coverage(records: Sequence[Record], questions: Iterable[str]) -> Coverage:
    """Counts each note once, however many providers and trials it had."""
    total = len({record.patient_id for record in records})
    missed = list(dict.fromkeys(record.patient_id for record in records if not record.covered))
    return Coverage(
        value=(total - len(missed)) / total if total else None,
        covered=total - len(missed),
        total=total,
        missed=missed,
        cut=list(dict.fromkeys(record.patient_id for record in records if record.candidates_cut)),
        options={question: _option_counts(records, question) for question in questions},
    )


def _option_counts(records: Sequence[Record], question: str) -> OptionCounts | None:
    offered = {
        record.patient_id: len(record.options[question]) for record in records if question in record.options
    }
    counts = sorted(offered.values())
    return OptionCounts(float(percentile(counts, 0.5)), counts[-1]) if counts else None
