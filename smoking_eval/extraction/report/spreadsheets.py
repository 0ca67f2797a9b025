"""`predictions.csv` and `errors.csv`. No cell can run as a formula."""

import csv
import functools
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal

from smoking_eval.extraction import review
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.mistakes import Mistake
from smoking_eval.files.plain import csv_text, printable
from smoking_eval.run.records import Record

# An empty cell would read back as null, which may be right.
_UNREADABLE = "(unreadable)"
_WHO = ("provider", "trial", "patient_id")


def predictions_csv(records: Sequence[Record], task_fields: Iterable[str]) -> str:
    """In the form that `file:` reads, where a row with an `error` and no values is a missing prediction."""
    by_note = _several_notes(records)
    # An empty cell reads back as null, so a field that no provider supplied gets no column.
    supplied = {name for record in records for name in (*(record.raw or ()), *record.unreadable)}
    fields = [name for name in task_fields if name in supplied]
    rows = (
        [
            *_who(record, by_note),
            *(
                _UNREADABLE if name in record.unreadable else (record.prediction or {}).get(name)
                for name in fields
            ),
            record.served_model,
            *_tokens(record.usage),
            *(amount and round(amount, 12) for amount in (record.usd, record.latency_s)),
            record.outcome,
            (record.error or record.outcome) if record.prediction is None else None,
            *review.as_columns(
                [review.NO_ANSWER] if record.prediction is None else record.review_reasons
            ).values(),
        ]
        for record in records
    )
    usage = ("model", "input_tokens", "output_tokens", "usd", "latency_s", "outcome", "error")
    return csv_table([*_who_heads(by_note), *fields, *usage, *review.COLUMNS], rows)


def errors_csv(records: Sequence[Record], mistakes: Iterable[Mistake]) -> str:
    by_note = _several_notes(records)
    rows = (
        [
            *_who(each.record, by_note),
            each.field,
            each.expected,
            each.predicted,
            each.cause,
            each.detail,
        ]
        for each in mistakes
    )
    return csv_table([*_who_heads(by_note), "field", "expected", "predicted", "cause", "detail"], rows)


def _several_notes(records: Sequence[Record]) -> bool:
    return any(record.person != record.patient_id for record in records)


def _who_heads(by_note: bool) -> tuple[str, ...]:
    return (*_WHO, "note_id") if by_note else _WHO


def _who(record: Record, by_note: bool) -> tuple[object, ...]:
    return (record.provider, record.trial, record.person, *([record.patient_id] if by_note else []))


def _tokens(usage: dict[str, int] | None) -> tuple[int | None, int | None]:
    if usage is None:
        return None, None
    return sum(usage.get(kind, 0) for kind in ("input", "cache_read", "cache_write")), usage.get("output", 0)


def csv_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(heads)
    writer.writerows(map(csv_cells, rows))
    return text.getvalue()


def csv_cells(row: Iterable[object]) -> list[object]:
    return [_cell(show(each)) if type(each) is list else _cell(each) for each in row]


@functools.lru_cache(maxsize=1024, typed=True)
def _cell(value: object) -> object:
    if isinstance(value, bool):
        return show(value)
    if isinstance(value, float):
        # Every digit, so that it reads back as the same number, and with no exponent.
        return format(Decimal(repr(value)).normalize(), "f")
    return csv_text(printable(value)) if isinstance(value, str) else value
