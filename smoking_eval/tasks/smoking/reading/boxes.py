"""Writes the many kinds of tick box and filled-in blank in one way."""

import re

from smoking_eval.tasks.smoking.reading.editing import EditedText

_CIRCLES = re.compile(r"(?:[○●] ?(?:never|former|current|past|ex|non|yes|no|unknown)\b)", re.IGNORECASE)
_FILLED = re.compile(r"(?<![\w])_{1,12} ?([0-9][0-9./-]{0,9}) ?_{1,12}(?!_)")
_MARKED_BLANK = re.compile(r"(?<!\w)_{1,6} ?[xX✓✔] ?_{1,6}(?!_)")
_BLANK = re.compile(
    r"(?<!\w)_{2,12}(?= ?(?:never|former|current|past|ex|non|yes|no|smoker)\b)", re.IGNORECASE
)
_ROUND = re.compile(r"\([•●*]\)|\[[•●*+]\]")
_BOX = r"(?:[☐☑☒□■]|\[[ xX_]?\]|\([ xX]\))"
# A yes or a no on a line of its own belongs to the question above it.
_LONE_ANSWER = re.compile(
    rf"\r?\n[\s*•-]{{0,12}}(?={_BOX} ?(?:yes|no|y|n)\b(?! [a-z]{{3}})|(?:yes|no|y|n) ?{_BOX})", re.IGNORECASE
)


def unify_boxes(note: EditedText) -> None:
    text = note.text
    if "_" in text:
        note.replace(_FILLED, lambda match: f" {match[1]} ")
        if _MARKED_BLANK.search(text):
            note.replace(_MARKED_BLANK, lambda match: "[x]")
            note.replace(_BLANK, lambda match: "[ ]")
    if "○" in text and "●" in text:  # either alone is a bullet
        note.replace(_CIRCLES, lambda match: match[0].replace("○", "☐").replace("●", "☒"))
    if "( )" in text or "[ ]" in text:
        note.replace(_ROUND, lambda match: "[x]")
    if any(box in note.text for box in ("☐", "□", "[ ]", "[]", "( )")):
        note.replace(_LONE_ANSWER, lambda match: " ")
