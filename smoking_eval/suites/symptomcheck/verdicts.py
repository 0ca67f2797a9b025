"""Reads a judge's reply. One that could mean two things is unreadable, never a guess."""

import re

from smoking_eval.suites.symptomcheck.records import NO_MATCH, UNREADABLE

_LAST_CHARACTERS = 20_000
_VALUE = r"#?(-? ?\d{1,3}|none|no match)"
_LABELLED = re.compile(
    rf"\bposition ?(?::|=|is)\s*{_VALUE}(?!\w|[.,]\d| ?(?:-|/|,|or|and|to) ?-?\d)", re.IGNORECASE
)
_ALONE = re.compile(rf"(?:(?:final )?(?:position|answer) ?[:=]? ?)?{_VALUE}\.?", re.IGNORECASE)
_DRESSING = str.maketrans({"−": "-", "–": "-", "：": ":", **dict.fromkeys("*_`\"'[]{}<>")})


def read_position(reply: str, listed: int) -> int:
    """1 to `listed`, NO_MATCH or UNREADABLE."""
    lines = [" ".join(line.split()) for line in reply[-_LAST_CHARACTERS:].translate(_DRESSING).splitlines()]
    lines = [line for line in lines if line]
    last = _ALONE.fullmatch(lines[-1]) if lines else None
    # The closing line is what was asked for, and overrules the reasoning above it.
    if last and (len(lines) == 1 or last.start(1) > 1):
        stated = {_number(last[1])}
    else:
        stated = {_number(value) for value in _LABELLED.findall("\n".join(lines))}
    if len(stated) != 1:
        return UNREADABLE
    (position,) = stated
    return position if position == NO_MATCH or 1 <= position <= listed else UNREADABLE


def _number(value: str) -> int:
    return NO_MATCH if value[0].isalpha() else int(value.replace(" ", ""))
