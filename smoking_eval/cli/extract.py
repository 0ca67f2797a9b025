"""`smoking-eval extract`: a task's fields and decisions, for notes that have no answer key."""

import dataclasses
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smoking_eval.cli.arguments import check_out, parse_run, say
from smoking_eval.cli.driving import awaited
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction import settings as declared
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import printable
from smoking_eval.run.formats import count
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE, path
from smoking_eval.tasks import find_task

if TYPE_CHECKING:
    from smoking_eval.extraction.notes import Note

_OPTIONS = (
    *declared.PROVIDER_OPTIONS,
    *declared.READ_OPTIONS,
    *(option for option in declared.OPTIONS if option.name in ("limit", "private")),
    *CALL_OPTIONS,
    RECORD_MODE,
)
_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    typed, calls = parse_run(parser, _OPTIONS, argv)
    from smoking_eval.extraction.dataset import Tally, good_notes, stream_notes
    from smoking_eval.extraction.extract import Extraction, undecided
    from smoking_eval.extraction.report.extracted import render_extracted
    from smoking_eval.extraction.selection import read_options
    from smoking_eval.run.records import MISSING
    from smoking_eval.run.spending import spending_lines

    out, form = typed["out"], _format(typed)
    source = _source(typed["notes"])
    # Notes leave the machine only for a provider that is named here, whatever the configuration evaluates.
    here = parser.parse_args(argv)
    asked = {"smoking_notes": here.notes, "smoking_provider": here.smoking_provider or []}
    settings = declared.settle_settings({**typed, **asked}, calls, find_task)
    settings = settings if here.smoking_limit else dataclasses.replace(settings, limit=None)
    bad = Tally()
    notes = list(good_notes(stream_notes(source, read_options(settings), say), bad))
    notes = _with_inputs(notes, here.age, here.encounter_date)
    for problem in bad.lines():
        say(f"warning: {problem}")
    extraction = Extraction(settings, notes, say)
    if calls.dry_run:
        print(printable(extraction.answering.preview(extraction.jobs)))
        return Exit.PASSED
    extraction.resume()
    with awaited(extraction.start, extraction.cancel, extraction.jobs, extraction.wait, "note") as interrupts:
        rows = [extraction.row(job) for job in extraction.jobs]
        work = extraction.answering.close()
    _write(render_extracted(settings.task, rows, form), out, form)
    for line in spending_lines(work):
        say(line)
    failed = [row for row in rows if "error" in row]
    unfinished = interrupts.seen or any(extraction.wait(job).outcome == MISSING for job in extraction.jobs)
    if not unfinished:
        extraction.finish()
    if out:
        _mark(out, unfinished=unfinished)
    if failed:
        say(f"no answer for {len(failed):,} of {len(rows):,} notes; the first: {failed[0]['error']}")
    for warning in undecided(settings.task, rows):
        say(f"warning: {warning}")
    if bad:
        say(f"Left out {count(len(bad), 'row')} with no usable note, as listed above")
    if out:
        say(f"Wrote {count(len(rows), 'row')} to {out}")
    if interrupts.seen:
        return Exit.INTERRUPTED
    return Exit.FAILED if failed or bad.lost or extraction.lost_replies else Exit.PASSED


def _with_inputs(notes: "list[Note]", age: str | None, visit: str | None) -> "list[Note]":
    from smoking_eval.extraction.dataset.people import with_patient
    from smoking_eval.extraction.dataset.single import one_note
    from smoking_eval.extraction.notes import Patient

    if age is None and visit is None:
        return notes
    if len(notes) != 1:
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
        return typed["format"] or "csv"
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a .csv or .jsonl file")
    force = typed["force"] or (out.is_file() and _is_left_unfinished(out))
    check_out(out, {"notes": None if typed["notes"] == "-" else path(typed["notes"])}, force=force)
    if not (form := typed["format"] or _FORMATS.get(out.suffix.lower())):
        raise InputError(f"--out {out}: name a .csv or .jsonl file, or give --format")
    return str(form)


def _marker(out: Path) -> Path:
    """Holds the hash of an --out that lacks answers. The same command may replace it, until it is edited."""
    return out.with_name(f".{out.name}.unfinished")


def _mark(out: Path, *, unfinished: bool) -> None:
    if unfinished:
        write_atomic(_marker(out), digest(out.read_bytes()))
    else:
        _marker(out).unlink(missing_ok=True)


def _is_left_unfinished(out: Path) -> bool:
    return _marker(out).is_file() and _marker(out).read_bytes() == digest(out.read_bytes()).encode()


def _write(text: str, out: Path | None, form: str) -> None:
    if out:
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        write_atomic(out, "\ufeff" + text if form == "csv" and not text.isascii() else text)
    elif isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
    else:
        sys.stdout.write(text)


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
    add("-o", "--out", type=path, metavar="FILE", help="a .csv or .jsonl file (default: standard output)")
    add("--format", type=str.lower, choices=("csv", "jsonl"), help="default: by the name of --out, else csv")
    add("--age", metavar="YEARS", help="for a single note: the decisions need it")
    add("--encounter-date", metavar="YYYY-MM-DD", help="for a single note: relative dates need it")
    add("--force", action="store_true", help="overwrite --out")
    return parser


def _not_empty(text: str) -> str:
    path(text)
    return text
