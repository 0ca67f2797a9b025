"""The functions that `smoking_eval` exports. Each imports its work only when it is called."""

import sys
import warnings
from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smoking_eval.errors import InputError, NoAnswerError

if TYPE_CHECKING:
    from smoking_eval.extraction.notes import Note
    from smoking_eval.extraction.settings import Settings


def extract(
    note: str,
    *,
    age: int | None = None,
    sex: str | None = None,
    encounter_date: date | str | None = None,
    provider: str = "rules",
    task: str | Path | None = None,
) -> dict[str, Any]:
    """One note's ten fields, `uspstf2021`, `acs2023`, `evidence` and review flags. Not clinically validated.

    With `task`, the path of a task file, its fields and decisions instead.

    Relative dates need `encounter_date`, and the decisions need `age`. A provider other than `rules` keeps to
    the budget, record mode and cassettes of the run that it is in, or else of the nearest configuration.
    Raises InputError for bad input, and NoAnswerError when the
    provider gives no usable answer.
    """
    from smoking_eval.extraction.dataset.single import one_note
    from smoking_eval.extraction.findings import findings
    from smoking_eval.extraction.questions import Questions
    from smoking_eval.tasks import find_task

    checked = one_note(note, age, sex, encounter_date)
    if task is not None or provider != "rules":
        return _ask(provider, checked, task)
    questions = Questions(find_task(None), checked)
    return findings(questions.task.own_providers()[provider]().answer(questions, 1), questions)


def extract_frame(
    df: Any,
    *,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    provider: str = "rules",
    task: str | Path | None = None,
) -> Any:
    """A pandas frame of `smoking-eval extract`'s columns, with the rows and index of `df`.

    Its columns are recognized as a file's are; `columns` maps our names to others. A row with no usable note
    or answer has an `error`. `provider` and `task` are as in `extract`.
    """
    from smoking_eval.extraction import frames
    from smoking_eval.extraction.chunks import Chosen, read_chunk
    from smoking_eval.extraction.findings import note_row
    from smoking_eval.extraction.notes import Note
    from smoking_eval.tasks import find_task

    if not isinstance(df, frames.require_pandas().DataFrame):
        raise InputError(
            "extract_frame takes a pandas DataFrame; for Spark's, use smoking_eval.spark.extract"
        )
    settings = _settings(provider, task) if task is not None or provider != "rules" else None
    options = frames.frame_options(settings.task if settings else find_task(None), columns, date_order)
    types, rows = frames.frame_types(df.columns, options), frames.frame_notes(df, options, warnings.warn)
    notes = [row for _, row in rows if isinstance(row, Note)]
    finish = partial(note_row, private=bool(settings and settings.private))
    if settings:
        from smoking_eval.extraction.extract import Extraction

        found = [finish(*answer) for answer in Extraction(settings, notes, _say).ask_all()]
    else:
        found = read_chunk(options.task, provider, finish, map(Chosen, notes))
    return frames.as_frame(frames.extracted_rows(rows, found), types, df.index)


def load_run(folder: str | Path) -> Any:
    """A run folder as a pandas frame, with a row for each provider, trial and note.

    Beside each predicted field are `expected_FIELD` and `right_FIELD`, and `right_METRIC` for other metrics.
    """
    from smoking_eval.extraction.cases import score_run
    from smoking_eval.extraction.frames import run_frame
    from smoking_eval.run import folder as stored
    from smoking_eval.tasks import task_of_run

    return run_frame(score_run(stored.load_run(Path(folder)), task_of_run(Path(folder))))


def vcr_config() -> dict[str, Any]:
    """The settings with which stock vcrpy replays our cassettes."""
    from smoking_eval.calls import cassettes

    return cassettes.vcr_config()


def _ask(provider: str, note: "Note", task: str | Path | None) -> dict[str, Any]:
    from smoking_eval.extraction.extract import Extraction
    from smoking_eval.extraction.findings import findings

    settings = _settings(provider, task)
    ((questions, prediction),) = Extraction(settings, [note], _say).ask_all()
    row = findings(prediction, questions, private=settings.private)
    if "error" in row:
        raise NoAnswerError(f"{provider}: {row['error']}")
    return row


def _settings(provider: str, task: str | Path | None) -> "Settings":
    import dataclasses

    from smoking_eval.extraction.settings import settle_settings
    from smoking_eval.run.current import settings_for_extract
    from smoking_eval.tasks import find_task

    calls = settings_for_extract()
    if calls.dry_run:
        raise InputError("dry-run is set, so no provider is called")
    typed = {"smoking_provider": [provider], "smoking_task": str(task or "smoking")}
    return dataclasses.replace(settle_settings(typed, calls, find_task), limit=None)


def _say(line: str) -> None:
    from smoking_eval.files.plain import printable

    print(printable(line), file=sys.stderr)
