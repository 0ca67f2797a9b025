"""How often the options allowed a right answer, and how many options that took."""

from collections.abc import Sequence

from smoking_eval.run.records import Json, Record
from smoking_eval.stats.descriptive import percentile

# The three number questions share their options.
_QUESTIONS = ("pack_years", "quit_date")


def candidate_coverage(records: Sequence[Record]) -> Json:
    """Counts each note once, however many providers and trials it had."""
    total = len({record.patient_id for record in records})
    missed = list(dict.fromkeys(record.patient_id for record in records if not record.covered))
    return {
        "value": (total - len(missed)) / total if total else None,
        "covered": total - len(missed),
        "total": total,
        "missed": missed,
        "cut": list(dict.fromkeys(record.patient_id for record in records if record.candidates_cut)),
        "options": {question: _option_counts(records, question) for question in _QUESTIONS},
    }


def _option_counts(records: Sequence[Record], question: str) -> Json | None:
    offered = {
        record.patient_id: len(record.options[question]) for record in records if question in record.options
    }
    counts = sorted(offered.values())
    return {"median": float(percentile(counts, 0.5)), "max": counts[-1]} if counts else None
