"""Failures that users can act on, and the exit statuses that pytest and the command share."""

from enum import IntEnum

MOST_PROBLEMS_SHOWN = 50


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    INTERRUPTED = 2
    BAD_INPUT = 4


class InputError(Exception):
    """Bad usage or input. Each problem names its file, row and cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"  {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"  ... and {len(self.problems) - MOST_PROBLEMS_SHOWN:,} more")
        return "\n".join([f"{len(self.problems):,} problems:", *lines])


class AmbiguousError(ValueError):
    """A value has two readings, or does not fit --date-order: guessing could misread it."""


class StorageError(Exception):
    """A file could not be written: a full disk, or no permission."""


class NoAnswerError(Exception):
    """A provider gave no usable answer for a note."""
