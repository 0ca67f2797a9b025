"""`smoking-eval extract`: a task's fields and decisions, for notes that have no answer key."""

import dataclasses
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from smoking_eval.cli.arguments import check_out, parse_run, say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction import settings as declared
from smoking_eval.files.atomic import open_atomic, write_atomic
from smoking_eval.files.hashing import file_digest
from smoking_eval.files.plain import printable
from smoking_eval.files.writing import require_writer
from smoking_eval.run.formats import count
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE, path
from smoking_eval.tasks import find_task

if TYPE_CHECKING:
    from smoking_eval.extraction.notes import Note

_OPTIONS = (
    *declared.PROVIDER_OPTIONS,
    *declared.READ_OPTIONS,
    *declared.named("limit", "private"),
    *CALL_OPTIONS,
    RECORD_MODE,
)
_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    typed, calls = parse_run(parser, _OPTIONS, argv)
    from smoking_eval.cli.streaming import running, usable_notes
    from smoking_eval.extraction.dataset import Tally, stream_notes
    from smoking_eval.extraction.extract import Extraction
    from smoking_eval.extraction.findings import note_row
    from smoking_eval.extraction.report.extracted import Extracted, with_patients_disguised
    from smoking_eval.extraction.selection import read_options

    out, form = typed["out"], _format(typed)
    source = _source(typed["notes"])
    # Notes leave the machine only for a provider that is named here, whatever the configuration evaluates.
    here = parser.parse_args(argv)
    asked = {"smoking_notes": here.notes, "smoking_provider": here.smoking_provider or []}
    settings = declared.settle_settings({**typed, **asked}, calls, find_task)
    settings = settings if here.smoking_limit else dataclasses.replace(settings, limit=None)
    bad, extracted = Tally(), Extracted(settings.task)
    notes = usable_notes(stream_notes(source, read_options(settings), say), bad)
    matters = settings.task.may_matter if here.only_relevant else None
    extraction = Extraction(
        settings, _with_inputs(notes, here.age, here.encounter_date), say, matters=matters
    )
    if calls.dry_run:
        print(printable(extraction.preview()))
        return Exit.PASSED
    with running(extraction, partial(note_row, private=settings.private), dict, out) as (pipeline, results):
        for row in results:
            extracted.add(row)
        # Only now are the columns known, so the file is written from the checkpoint.
        rows = with_patients_disguised(pipeline.checkpoint) if settings.private else pipeline.checkpoint
        with open_atomic(out) if out else _standard_output() as stream:
            extracted.write(rows, form, stream, note_ids=extraction.several_notes, to_file=bool(out))
        if out:
            _mark(out, unfinished=pipeline.unfinished)
    for warning in extracted.warnings():
        say(warning)
    if bad:
        say(f"Left out {count(len(bad), 'row')} with no usable note, as listed above")
    if out:
        say(f"Wrote {count(extracted.rows, 'row')} to {out}")
    lost = bad.lost or extraction.calling.context.lost_replies
    return Exit.FAILED if extracted.failed or lost else Exit.PASSED


def _with_inputs(given: "Iterable[Note]", age: str | None, visit: str | None) -> "Iterable[Note]":
    from smoking_eval.extraction.dataset.people import with_patient
    from smoking_eval.extraction.dataset.single import one_note
    from smoking_eval.extraction.notes import Patient

    if age is None and visit is None:
        return given
    if len(notes := list(islice(given, 2))) != 1:
        raise InputError("--age and --encounter-date are for one note; give several theirs in a table")
    note = notes[0]
    told = one_note(note.text, age or note.age, note.sex, visit or note.encounter_date)
    typed = {"age": age, "encounter_date": visit}
    inferred = tuple(name for name in note.inferred if not typed.get(name))
    note = dataclasses.replace(note, age=told.age, encounter_date=told.encounter_date, inferred=inferred)
    try:
        return [with_patient(note, Patient(note.birth_date, note.sex, note.died))]
    except ValueError as error:
        raise InputError(f"--encounter-date: the patient {error}") from None


def _source(notes: str) -> Path | None:
    if notes != "-":
        return path(notes)
    if sys.stdin.isatty():
        say("reading a note from standard input; end it with Ctrl-D (Ctrl-Z on Windows)")
    return None


def _format(typed: dict[str, Any]) -> str:
    """Also refuses an --out that cannot be used, before anything is paid for."""
    out: Path | None = typed["out"]
    if out is None:
        if typed["format"] == "parquet":
            raise InputError("--format parquet needs --out")
        return typed["format"] or "csv"
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a .csv or .jsonl file")
    force = typed["force"] or (out.is_file() and _is_left_unfinished(out))
    check_out(out, {"notes": None if typed["notes"] == "-" else path(typed["notes"])}, force=force)
    if not (form := typed["format"] or _FORMATS.get(out.suffix.lower())):
        raise InputError(f"--out {out}: name a .csv or .jsonl file, or a .parquet one, or give --format")
    require_writer(form)
    return str(form)


def _marker(out: Path) -> Path:
    """Holds the hash of an --out that lacks answers. The same command may replace it, until it is edited."""
    return out.with_name(f".{out.name}.unfinished")


def _mark(out: Path, *, unfinished: bool) -> None:
    if unfinished:
        write_atomic(_marker(out), file_digest(out))
    else:
        _marker(out).unlink(missing_ok=True)


def _is_left_unfinished(out: Path) -> bool:
    return _marker(out).is_file() and _marker(out).read_bytes() == file_digest(out).encode()


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    """UTF-8 for a pipe or a file, and a terminal's own encoding for it."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        yield (held := io.BytesIO())
        sys.stdout.write(held.getvalue().decode())


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval extract",
        description="Write each note's fields (for smoking, with screening decisions and evidence), in a form"
        " that can be corrected and used as an answer key. Not clinically validated.",
    )
    add = parser.add_argument
    add(
        "notes",
        metavar="NOTES",
        nargs="?",
        default="-",
        type=_not_empty,
        help="a table, a folder, a .txt file, or - for standard input (default)",
    )
    add(
        "-o",
        "--out",
        type=path,
        metavar="FILE",
        help="a .csv, .jsonl or .parquet file (default: standard output)",
    )
    add(
        "--format",
        type=str.lower,
        choices=("csv", "jsonl", "parquet"),
        help="default: by the name of --out, else csv",
    )
    add("--age", metavar="YEARS", help="for a single note: the decisions need it")
    add("--encounter-date", metavar="YYYY-MM-DD", help="for a single note: relative dates need it")
    add("--only-relevant", action="store_true", help="send the provider no note that is silent on smoking")
    add("--force", action="store_true", help="overwrite --out")
    return parser


def _not_empty(text: str) -> str:
    path(text)
    return text
