"""`smoking-eval screen`: a lung cancer screening work list, with a row a patient."""

import dataclasses
import itertools
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from smoking_eval.cli.arguments import check_out, parse_run, say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction import settings as declared
from smoking_eval.files.atomic import open_atomic
from smoking_eval.files.plain import printable
from smoking_eval.files.writing import require_writer
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE, day, path
from smoking_eval.tasks import find_task

if TYPE_CHECKING:
    from smoking_eval.extraction.notes import Note

_OPTIONS = (
    *(option for option in declared.PROVIDER_OPTIONS if option is not declared.TASK),
    *declared.READ_OPTIONS,
    *declared.named("private"),
    *CALL_OPTIONS,
    RECORD_MODE,
)
_FORMATS = {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl", ".parquet": "parquet", ".ndjson": "fhir"}


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    typed, calls = parse_run(parser, _OPTIONS, argv)
    from smoking_eval.cli.streaming import running, usable_notes
    from smoking_eval.extraction.dataset import Tally, stream_notes
    from smoking_eval.extraction.extract import Extraction
    from smoking_eval.extraction.selection import read_options
    from smoking_eval.files.scratch import Spool
    from smoking_eval.tasks.smoking.history.finding import Finding, finding_of
    from smoking_eval.tasks.smoking.history.structured import (
        history_task,
        stream_history,
        under_the_notes_ids,
    )
    from smoking_eval.tasks.smoking.history.work_list import Counts, may_be_screened, noting_losses, work_list
    from smoking_eval.tasks.smoking.history.writing import WRITERS

    here = parser.parse_args(argv)
    as_of, out = _as_of(here.as_of), here.out
    # Notes leave the machine only for a provider that is named here, whatever the configuration evaluates.
    asked = {"notes": str(here.notes), "provider": here.smoking_provider or [], "task": "smoking"}
    typed |= {f"smoking_{name}": value for name, value in asked.items()}
    settings = dataclasses.replace(declared.settle_settings(typed, calls, find_task), limit=None)
    check_out(
        out, {"notes": here.notes, "history": here.history, "patients": settings.patients}, force=here.force
    )
    if not (form := here.format or _FORMATS.get(out.suffix.lower())):
        raise InputError(f"--out {out}: end the name in one of {', '.join(_FORMATS)}, or give --format")
    require_writer(form)
    named = dataclasses.replace(settings, task=history_task(settings.task)) if here.history else settings
    options = dataclasses.replace(read_options(named), task=settings.task, by_patient=True)
    counts, bad, mapped = Counts(), Tally(), set[str]()
    warnings: list[str] = []
    others = Spool(
        stream_history(here.history, here.notes, options, warnings, mapped) if here.history else ()
    )
    options = dataclasses.replace(options, mapped_elsewhere=frozenset(mapped))
    notes = usable_notes(noting_losses(stream_notes(here.notes, options, say), others), bad)
    for warning in warnings:
        say(f"warning: {warning}")

    def matters(note: "Note") -> bool:
        return settings.task.may_matter(note) and may_be_screened(note, as_of)

    joined = under_the_notes_ids if here.history else itertools.chain
    # No provider is paid for a note that the list would ignore.
    extraction = Extraction(
        settings,
        notes,
        say,
        wanted=lambda note: counts.admits(note.encounter_date, as_of),
        matters=matters if here.only_relevant else None,
    )
    if calls.dry_run:
        print(printable(extraction.preview()))
        return Exit.PASSED
    with (
        running(extraction, partial(finding_of, private=settings.private), Finding, out) as (pipeline, found),
        # `others` comes second, as reading the notes adds to it.
        closing(work_list(joined(found, others), as_of, counts, private=settings.private)) as rows,
        open_atomic(out) as stream,
    ):
        WRITERS[form](rows, stream)
    if pipeline.first_error:
        say(f"the first note with no answer: {pipeline.first_error}")
    say(f"Wrote {'US Core Observations' if form == 'fhir' else 'the work list'} to {out}")
    for line in counts.warnings(as_of):
        say(line)
    print("\n".join(counts.totals(as_of)))
    lost = bad.lost or extraction.calling.context.lost_replies
    return Exit.FAILED if counts.failed or lost else Exit.PASSED


def _as_of(text: str) -> date:
    try:
        return day(text)
    except ValueError as error:
        raise InputError(f"--as-of {error}") from None


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval screen",
        description="Write a lung cancer screening work list: a row a patient, as of one date, from all of"
        " their notes. Not clinically validated; see docs/screening.md.",
    )
    add = parser.add_argument
    add("notes", metavar="NOTES", type=path, help="a table, or a folder such as a FHIR bulk export")
    add("--as-of", required=True, metavar="YYYY-MM-DD", help="the date of the list; later notes are ignored")
    add("--history", type=path, metavar="FILE", help="dated rows of structured smoking fields")
    suffixes = ".csv, .xlsx, .jsonl or .parquet; or .ndjson for US Core smoking Observations (FHIR)"
    add("-o", "--out", required=True, type=path, metavar="FILE", help=suffixes)
    add("--format", type=str.lower, choices=_FORMATS.values(), help="default: by the name of --out")
    skipped = "send the provider no note that is silent on smoking, or whose patient age or death rules out"
    add("--only-relevant", action="store_true", help=skipped)
    add("--force", action="store_true", help="overwrite --out")
    return parser
