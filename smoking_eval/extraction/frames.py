"""pandas frames in and out. A row is a note, read as a file's row is, and a bad one gets an `error`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.dataset import BadRow, ReadOptions, parse_columns
from smoking_eval.extraction.dataset.columns import IDS, NOTE, NOTES, Vocabulary
from smoking_eval.extraction.dataset.notes import EmptyNoteError, note_text
from smoking_eval.extraction.dataset.patients import open_register
from smoking_eval.extraction.dataset.pieces import Pieces
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.report.extracted import column_types, typed
from smoking_eval.extraction.review import NO_ANSWER, as_columns
from smoking_eval.extraction.task import Task
from smoking_eval.files.table import Table
from smoking_eval.run.evaluation import Say
from smoking_eval.run.records import Values

Frame = Any  # a pandas.DataFrame; pandas is optional
_DTYPES = {"int64": "Int64", "double": "float64", "bool": "boolean"}


def require_pandas() -> ModuleType:
    try:
        import pandas
    except ImportError:
        raise InputError("frames need pandas: pip install pandas") from None
    module: ModuleType = pandas
    return module


def frame_options(task: Task, columns: Mapping[str, str] | None, date_order: Any) -> ReadOptions:
    if date_order not in (None, "mdy", "dmy"):
        raise InputError(f"date_order must be 'mdy' or 'dmy', not {date_order!r}")
    specs = [f"{ours}={theirs}" for ours, theirs in (columns or {}).items()]
    return ReadOptions(task, parse_columns(specs, task), date_order)


def meanings(titles: Iterable[object], options: ReadOptions) -> set[str]:
    """Our names for the columns that are read. Raises InputError if they cannot be a table of notes."""
    table = Table("the frame", "parquet", [str(title) for title in titles])
    table.add(1, ["1"] * len(table.header))
    sheet = Sheet(table, Vocabulary(NOTES, options), options, "")
    if NOTE not in sheet:
        raise InputError(f"the frame has no column of notes; name it, as in columns={{'{NOTE}': 'NAME'}}")
    if absent := [name for name in options.columns if name not in sheet]:
        raise InputError(f"columns: the frame has no column {options.columns[absent[0]]}")
    if Pieces.of(sheet):
        raise InputError("the frame has notes in lines or versions; make each one row, or use the command")
    return set(sheet.positions)


def frame_notes(frame: Frame, options: ReadOptions, warn: Say) -> list[tuple[Values, Note | BadRow]]:
    """Each row's ids, and its note."""
    if not len(frame):
        return []
    table = Table("the frame", "parquet", [str(title) for title in frame.columns])
    for number, cells in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy().tolist(), 1):
        table.add(number, [_text(cell) for cell in cells])
    sheet = Sheet(table, Vocabulary(NOTES, options), options, "")
    ids, inputs, people = sheet.ids, sheet.inputs, sheet.people
    texts, errors = sheet.try_to_read(NOTE, note_text)
    sheet.checked(NOTE, texts, errors)
    if refusals := sheet.refusals:
        raise InputError(*refusals, "in Python, --column and --date-order are columns= and date_order=")
    bad, new = sheet.bad_rows, tuple(name for name in inputs if sheet.is_new(name))
    names = ids.get("note_id", ids.get("patient_id", []))
    # Answers are fetched by the note's id.
    names = names if len(set(names)) == len(frame) else [str(number) for number in table.numbers]
    rows: list[tuple[Values, Note | BadRow]] = []
    with open_register(options) as register:
        for at, (text, age, sex, visit) in enumerate(zip(texts, *inputs.values(), strict=True)):
            own: Values = {name: column[at] for name, column in ids.items()}
            patient = ids.get("patient_id", names)[at]
            if row := bad.get(at + 1):
                empty = isinstance(errors.get(at), EmptyNoteError)
                rows.append((own, BadRow(row.place, row.cause, row.kind, patient, empty)))
            else:
                note = Note(text or "", age, sex, visit, str(names[at]), str(patient), inferred=new)
                rows.append((own, register.complete(note, people[at], partial(sheet.place, at))))
        for warning in (*map(str, sheet.doubts[:1]), *register.warnings()):
            warn(warning)
    return rows


def frame_types(titles: Iterable[object], options: ReadOptions) -> dict[str, str]:
    """The result's columns. They depend on the input's alone, as Spark needs them before any row."""
    absent = {"skipped", *IDS} - meanings(titles, options)
    absent |= set() if options.task.quotes_evidence else {"evidence"}
    return {name: kind for name, kind in column_types(options.task).items() if name not in absent}


def extracted_rows(rows: Iterable[tuple[Values, Note | BadRow]], found: Iterable[Values]) -> Iterator[Values]:
    """`found` has a row for each note among `rows`."""
    answers = iter(found)
    for ids, row in rows:
        answer = next(answers) if isinstance(row, Note) else {"error": row.cause, **as_columns([NO_ANSWER])}
        yield {**answer, **dict.fromkeys(IDS), **ids}


def as_frame(rows: Iterable[Values], types: dict[str, str], index: object = None) -> Frame:
    frame = require_pandas().DataFrame([typed(row, types) for row in rows], index, [*types], dtype=object)
    frame = frame.where(frame.notna(), None)
    return frame.astype({name: _DTYPES[kind] for name, kind in types.items() if kind in _DTYPES})


def run_frame(run: ScoredRun) -> Frame:
    fields = run.scoring.fields
    return require_pandas().DataFrame(
        {
            "provider": record.provider,
            "trial": record.trial,
            "patient_id": record.person,
            "note_id": record.patient_id,
            **record.inputs,
            **{name: (record.prediction or {}).get(name) for name in fields},
            **{name: decision["predicted"] for name, decision in record.decisions.items()},
            **{f"expected_{name}": record.key.get(name) for name in fields},
            **{f"right_{name}": right for name, right in case.right.items()},
            **{name: getattr(record, name) for name in ("outcome", "error", "usd", "latency_s")},
        }
        for record, case in zip(run.records, run.cases, strict=True)
    )


def _text(cell: object) -> str:
    """pandas makes floats of whole numbers in a column that has a gap."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
