"""The functions that `smoking_eval` exports. Each imports its work only when it is called."""

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smoking_eval.errors import InputError, NoAnswerError

if TYPE_CHECKING:
    from smoking_eval.extraction.notes import Note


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


def vcr_config() -> dict[str, Any]:
    """The settings with which stock vcrpy replays our cassettes."""
    from smoking_eval.calls import cassettes

    return cassettes.vcr_config()


def _ask(provider: str, note: "Note", task: str | Path | None) -> dict[str, Any]:
    from smoking_eval.extraction.extract import Extraction
    from smoking_eval.extraction.findings import findings
    from smoking_eval.extraction.settings import settle_settings
    from smoking_eval.files.plain import printable
    from smoking_eval.run.current import settings_for_extract
    from smoking_eval.tasks import find_task

    calls = settings_for_extract()
    if calls.dry_run:
        raise InputError("dry-run is set, so no provider is called")
    settings = settle_settings(
        {"smoking_provider": [provider], "smoking_task": str(task or "smoking")}, calls, find_task
    )
    extraction = Extraction(settings, [note], lambda line: print(printable(line), file=sys.stderr))
    questions, prediction = extraction.ask_one()
    row = findings(prediction, questions, private=settings.private)
    if "error" in row:
        raise NoAnswerError(f"{provider}: {row['error']}")
    return row
