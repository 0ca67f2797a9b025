"""The tasks that come with the package, and the choice between them and a team's own."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.errors import InputError

if TYPE_CHECKING:
    from smoking_eval.extraction.task import Task


def find_task(file: Path | None, *, private: bool = False) -> "Task":
    """The task of a file, or smoking history for None. Only the one that is asked for is imported."""
    if file is None:
        return _smoking()
    from smoking_eval.extraction.task_file import load_task

    return load_task(file, private=private)


@functools.cache
def _smoking() -> "Task":
    """The generator joins the task only here, so that the rules which it tests cannot import it."""
    import dataclasses

    from smoking_eval.extraction.task import GeneratedCohort
    from smoking_eval.tasks.smoking.cohort.hard import SHA256SUMS
    from smoking_eval.tasks.smoking.task import SMOKING

    return dataclasses.replace(SMOKING, hard_cohort=GeneratedCohort(_hard_files, tuple(SHA256SUMS.values())))


def _hard_files() -> dict[str, str]:
    """Not nested, since a task is pickled to reach worker processes."""
    from smoking_eval.tasks.smoking.cohort.hard.tables import hard_files

    return hard_files()


def task_of_run(folder: Path, file: Path | None = None) -> "Task":
    """The task in a run's manifest. It has its functions only if the user names its `file`."""
    from smoking_eval.extraction.own_task import OwnTask
    from smoking_eval.extraction.saved_runs.stored_task import stored_definition
    from smoking_eval.run.folder import load_manifest

    manifest = load_manifest(folder)
    definition = stored_definition(manifest, folder)
    if file is None and manifest.dataset.as_of:
        return find_task(None).per_patient(manifest.dataset.as_of)
    if file is None:
        return OwnTask.of(definition) if definition else find_task(None)
    task = find_task(file, private=manifest.private)
    if not isinstance(task, OwnTask) or task.definition != definition:
        raise InputError(
            f"{file}: this is not the task that {folder} was run with, or it has been edited since"
        )
    return task
