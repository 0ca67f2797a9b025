"""Turns a note as an EHR stores it into the plain lines that the reader knows."""

from smoking_eval.tasks.smoking.reading.boxes import unify_boxes
from smoking_eval.tasks.smoking.reading.editing import EditedText
from smoking_eval.tasks.smoking.reading.flattening import restore_lines
from smoking_eval.tasks.smoking.reading.picklists import reword_picklists
from smoking_eval.tasks.smoking.reading.placeholders import resolve_placeholders
from smoking_eval.tasks.smoking.reading.tables import rewrite_tables


def prepare(text: str) -> EditedText:
    note = EditedText(text)
    for step in (restore_lines, rewrite_tables, resolve_placeholders, unify_boxes, reword_picklists):
        step(note)
    return note
