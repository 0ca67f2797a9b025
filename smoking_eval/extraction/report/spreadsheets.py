"""`predictions.csv` and `errors.csv`. No cell can run as a formula."""

import csv
import functools
import io
import itertools
from collections.abc import Iterable, Sequence
from decimal import Decimal

from smoking_eval.extraction import review
from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.fields import show
from smoking_eval.files.plain import csv_text, printable
from smoking_eval.run.records import Record

# An empty cell would read back as null, which may be right.
_UNREADABLE = "(unreadable)"
_WHO = ("provider", "trial", "patient_id")
_USAGE = ("model", "input_tokens", "output_tokens", "usd", "latency_s", "outcome", "error")


class Spreadsheets:
    """Filled a case at a time. Each provider's rows go together."""

    def __init__(self, specs: Sequence[str], task_fields: Iterable[str], by_note: bool) -> None:
        """`by_note` is whether notes have ids of their own, beside their patients'."""
        self._fields = list(task_fields)
        self._who = (*_WHO, "note_id") if by_note else _WHO
        self._supplied: set[str] = set()
        self._predictions: dict[str, list[list[object]]] = {spec: [] for spec in specs}
        self._errors = {spec: io.StringIO() for spec in specs}

    def add(self, case: Case) -> None:
        record = case.record
        who = (record.provider, record.trial, record.person, record.patient_id)[: len(self._who)]
        self._supplied.update(record.raw or (), record.unreadable)
        self._predictions[record.provider].append(csv_cells([*who, *_prediction(record, self._fields)]))
        _write(
            self._errors[record.provider],
            (
                csv_cells([*who, each.field, each.expected, each.predicted, each.cause, each.detail])
                for each in case.mistakes
            ),
        )

    def predictions_csv(self) -> str:
        """As `file:` reads it: a row with an `error` and no values is a missing prediction."""
        heads = [*self._who, *self._fields, *_USAGE, *review.COLUMNS]
        # An empty cell reads back as null, so a field that no provider supplied gets no column.
        kept = [True] * len(heads)
        kept[len(self._who) : len(self._who) + len(self._fields)] = map(
            self._supplied.__contains__, self._fields
        )
        rows = itertools.chain([heads], *self._predictions.values())
        return _write(io.StringIO(), (itertools.compress(row, kept) for row in rows)).getvalue()

    def errors_csv(self) -> str:
        heads = _write(io.StringIO(), [[*self._who, "field", "expected", "predicted", "cause", "detail"]])
        return "".join(part.getvalue() for part in (heads, *self._errors.values()))


def _prediction(record: Record, fields: Sequence[str]) -> list[object]:
    answer = record.prediction
    return [
        *(_UNREADABLE if name in record.unreadable else (answer or {}).get(name) for name in fields),
        record.served_model,
        *_tokens(record.usage),
        *(amount and round(amount, 12) for amount in (record.usd, record.latency_s)),
        record.outcome,
        (record.error or record.outcome) if answer is None else None,
        *review.as_columns([review.NO_ANSWER] if answer is None else record.review_reasons).values(),
    ]


def _tokens(usage: dict[str, int] | None) -> tuple[int | None, int | None]:
    if usage is None:
        return None, None
    return sum(usage.get(kind, 0) for kind in ("input", "cache_read", "cache_write")), usage.get("output", 0)


def _write(text: io.StringIO, rows: Iterable[Iterable[object]]) -> io.StringIO:
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text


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
