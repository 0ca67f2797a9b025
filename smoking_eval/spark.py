"""`rules` on a Spark DataFrame with a row a note. It uses `mapInPandas` and no RDD.

Every worker needs this package, pandas and pyarrow. Columns are recognized as in `extract_frame`.
"""

import warnings
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from smoking_eval.errors import InputError

if TYPE_CHECKING:
    from smoking_eval.extraction.dataset import ReadOptions

__all__ = ["extract", "screen"]

_SQL = {"int64": "bigint", "bool": "boolean", "date32": "date"}


def extract(df: Any, *, columns: Mapping[str, str] | None = None, date_order: str | None = None) -> Any:
    """The rows of `smoking_eval.extract_frame`. Join them to the notes by id."""
    from smoking_eval.extraction.frames import frame_types

    notes, options, found = _notes(df, columns, date_order)
    if found.isdisjoint(("patient_id", "note_id")):
        raise InputError("Spark keeps no order of rows, so the frame needs a note_id or patient_id column")
    types = frame_types(notes.columns, options)
    return notes.mapInPandas(partial(_extract, options, types), _schema(types))


def screen(
    df: Any, as_of: date | str, *, columns: Mapping[str, str] | None = None, date_order: str | None = None
) -> Any:
    """The work list of `smoking-eval screen`, in its order. Join birth and death dates to the notes first."""
    from smoking_eval.run.options import day
    from smoking_eval.tasks.smoking.history.writing import TYPES

    try:
        when = day(str(as_of)[:10] if isinstance(as_of, date) else as_of)
    except ValueError as error:
        raise InputError(f"as_of {error}") from None
    notes, options, found = _notes(df, columns, date_order)
    if not found.issuperset(("patient_id", "note_id")):
        raise InputError("the frame needs both a patient_id and a note_id column")
    findings = notes.mapInPandas(partial(_findings, options, when), "patient_id string, finding string")
    # Many patients a batch: `applyInPandas` would build a frame for each.
    by_patient = findings.groupBy("patient_id").agg({"finding": "collect_list"})
    rows = by_patient.mapInPandas(partial(_work_list, when), _schema({**TYPES, "priority": "string"}))
    return rows.orderBy("priority").drop("priority")


def _notes(
    df: Any, columns: Mapping[str, str] | None, order: str | None
) -> "tuple[Any, ReadOptions, set[str]]":
    """As text, since pandas would round a long id in a column that has a gap."""
    from smoking_eval.extraction.frames import frame_options, meanings
    from smoking_eval.tasks import find_task

    options = frame_options(find_task(None), columns, order)
    found = meanings(df.columns, options)
    return df.select([df[_quoted(name)].cast("string").alias(name) for name in df.columns]), options, found


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _schema(types: Mapping[str, str]) -> str:
    return ", ".join(f"{_quoted(name)} {_SQL.get(kind, kind)}" for name, kind in types.items())


def _extract(options: "ReadOptions", types: dict[str, str], frames: Iterator[Any]) -> Iterator[Any]:
    from smoking_eval.extraction.chunks import Chosen, read_chunk
    from smoking_eval.extraction.findings import note_row
    from smoking_eval.extraction.frames import as_frame, extracted_rows, frame_notes
    from smoking_eval.extraction.notes import Note

    for frame in frames:
        rows = frame_notes(frame, options, warnings.warn)
        notes = [Chosen(row) for _, row in rows if isinstance(row, Note)]
        found = read_chunk(options.task, None, partial(note_row, private=False), notes)
        yield as_frame(extracted_rows(rows, found), types)


def _findings(options: "ReadOptions", as_of: date, frames: Iterator[Any]) -> Iterator[Any]:
    import dataclasses

    import msgspec

    from smoking_eval.extraction.chunks import Chosen, read_chunk
    from smoking_eval.extraction.frames import frame_notes, require_pandas
    from smoking_eval.extraction.notes import Note
    from smoking_eval.tasks.smoking.history.finding import finding_of, lost_note

    for frame in frames:
        notes, lost = [], []
        for ids, row in frame_notes(frame, options, warnings.warn):
            if isinstance(row, Note):
                notes.append(Chosen(dataclasses.replace(row, id=str(ids.get("note_id", row.id)))))
            elif row.patient_id and not row.empty:
                lost.append(lost_note(row.patient_id, f"the row of note_id {ids.get('note_id')}"))
        found = [*read_chunk(options.task, None, finding_of, notes), *lost]
        kept = [each for each in found if (each.day or as_of) <= as_of]
        cells = [(each.patient_id, msgspec.json.encode(each).decode()) for each in kept]
        yield require_pandas().DataFrame(cells, columns=["patient_id", "finding"], dtype=object)


def _work_list(as_of: date, frames: Iterator[Any]) -> Iterator[Any]:
    import msgspec

    from smoking_eval.extraction.frames import as_frame
    from smoking_eval.tasks.smoking.history.finding import Finding
    from smoking_eval.tasks.smoking.history.row import priority, work_list_row
    from smoking_eval.tasks.smoking.history.writing import TYPES

    decode = msgspec.json.Decoder(Finding).decode
    for frame in frames:
        rows = (work_list_row(name, map(decode, found), as_of) for name, found in frame.to_numpy().tolist())
        ranked = ({**msgspec.structs.asdict(row), "priority": priority(row)} for row in rows)
        yield as_frame(ranked, {**TYPES, "priority": "string"})
