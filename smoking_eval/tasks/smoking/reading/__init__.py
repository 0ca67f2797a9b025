"""Reads a smoking history from a note. `docs/reference/smoking.md` describes the steps."""

from smoking_eval.tasks.smoking.reading.reader import read_note
from smoking_eval.tasks.smoking.reading.result import Candidate, Reading

__all__ = ["Candidate", "Reading", "read_note"]
