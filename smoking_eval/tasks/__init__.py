"""The tasks that come with the package, and the choice between them and a team's own."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smoking_eval.extraction.task import Task


def find_task(file: Path | None, *, private: bool = False) -> "Task":
    """The task of a file, or smoking history for None. Only the one that is asked for is imported."""
    if file is None:
        from smoking_eval.tasks.smoking.task import SMOKING

        return SMOKING
    from smoking_eval.extraction.task_file import load_task

    return load_task(file, private=private)
