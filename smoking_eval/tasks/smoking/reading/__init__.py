"""Reads a smoking history from a note. `docs/reference/smoking.md` describes the steps."""

from smoking_eval.tasks.smoking.reading.reader import read_note

__all__ = ["read_note"]
