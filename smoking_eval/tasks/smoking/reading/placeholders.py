"""What de-identification leaves in a note. A number inside a placeholder is mostly only its serial number."""

import re

from smoking_eval.tasks.smoking.reading.editing import EditedText

_HIDDEN = "___"  # a number or date that was removed
_WORD = "redacted"

# MIMIC-III writes [**2139-4-12**] and [**Hospital3 1994**]; De-ID writes **DATE[Apr 12 2009] and **PLACE.
_BRACKETED = re.compile(r"\[\*\*([^\[\]]{0,80}?)\*\*\]|\*\*([A-Z-]{3,15}\[[^\[\]\n]{0,40})\]")
_NAMED = re.compile(
    r"(?:\[{1,2}|<{1,2}|\{{1,2})\*{0,3}((?:redacted|removed|phi|date|year|age|number|name|patient|person"
    r"|doctor|location|hospital)(?:[_ :-]?(?:time|name|redacted|removed|[0-9]{1,6})){0,2})"
    r"\*{0,3}(?:\]{1,2}|>{1,2}|\}{1,2})",
    re.IGNORECASE,
)
_MASKED = re.compile(
    r"(?<![\w*/])(?:(?:[0-9]{1,2}|XX|xx|\*\*|__)/){0,2}(?:[Xx]{4}|\*{4,5}|█{2,12}|(?:19|20)(?:[Xx]{2}|[0-9][Xx]|__)|(?<=_/)_{2,4})(?![\w*])"
)
_UNFILLED_LIST = re.compile(r"\{[^{}\n:]{1,60}: ?[0-9]{3,12}(?:::[^{}\n]{0,400})?\}")  # Epic's {Status:21012}
_DATE = re.compile(r"[0-9]{4}(?:[-/][0-9]{1,2}){0,2}|[0-9]{1,2}-?/[0-9]{4}|[0-9]{2}")
_PAIR = re.compile(r"([0-9]{1,2})([-/])([0-9]{1,2})")
_UNIT = re.compile(
    r"\s{0,3}(?:of a |a )?(?:(ppd|p(?:ac)?ks?\b(?![ -]?y))|cig|cpd|p(?:ac)?k|py\b|y(?:ea)?r|month|week)", re.I
)
_OF_TIME = re.compile(r"date|year|month|day|holiday|age|num|redacted|removed|phi", re.IGNORECASE)
_OF_PERSON = re.compile(r"name|patient|person|doctor|initial", re.IGNORECASE)
_YEAR_FOLLOWS = re.compile(r"[ ,]{1,2}(?:of )?(?:\[\*\*)?[0-9]{4}\b")
_YEARS_OLD = re.compile(r"[ -]{0,2}(?:y/?o|y\.o|y(?:ea)?rs?[ -]old|[mf]\b)", re.IGNORECASE)
_MOST_PACKS = 4


def _kind(name: str) -> str:
    return "" if _OF_PERSON.search(name) else _HIDDEN if _OF_TIME.match(name) else _WORD


def _pair(pair: re.Match[str], unit: re.Match[str] | None) -> str:
    """ "2-3 packs" is often mistaken for a date and shifted, so it is kept only if it still makes sense."""
    low, high = int(pair[1]), int(pair[3])
    if unit is None:
        return _HIDDEN
    return pair[0] if low < high <= (_MOST_PACKS if unit[1] else max(2 * low, low + 3)) else _HIDDEN


def _bracketed(match: re.Match[str]) -> str:
    inside = (match[1] or match[2] or "").strip()
    if inside.startswith("DATE["):
        return inside[5:]
    if _DATE.fullmatch(inside):
        return re.sub(r"^([0-9]{4})-([0-9]{1,2})$", r"\2/\1", inside.replace("-/", "/"))
    if pair := _PAIR.fullmatch(inside):
        return _pair(pair, _UNIT.match(match.string, match.end()))
    if inside.lower().startswith("age over 90"):
        return "90" if _YEARS_OLD.match(match.string, match.end()) else _HIDDEN
    if inside.lower().startswith("month") and _YEAR_FOLLOWS.match(match.string, match.end()):
        return ""
    return _kind(inside) if inside[:1].isalpha() else _HIDDEN


def resolve_placeholders(note: EditedText) -> None:
    text = note.text
    if "**" in text:
        note.replace(_BRACKETED, _bracketed)
    if "{" in text:
        note.replace(_UNFILLED_LIST, lambda match: "***")
    if "[" in text or "<" in text or "{" in text:
        note.replace(_NAMED, lambda match: _kind(match[1]))
    lower = text.lower()
    if any(mask in lower for mask in ("xx", "****", "█", "0__", "9__", "_/_")):
        note.replace(_MASKED, lambda match: _HIDDEN)
