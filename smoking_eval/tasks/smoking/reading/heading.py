"""Finds where a note's own text gives the date of the visit, and of the patient's birth."""

import re
from collections.abc import Iterator
from itertools import islice

MOST_TRIED = 20
_GAP = r"[^a-z0-9]{0,30}"
_BIRTH = (
    rf"\b(?:dob|d\.o\.b|date of birth|birth ?date|(?:patient|pt)(?: was)? born(?: in| on)?)\b{_GAP}",
    r"(?m)(?:^|[.,(] ?|\b(?:s?he) was )born (?:in |on )?",
)
_OCCASION = (
    r"service|visit|encounter|exam(?:ination)?|note|record|consult(?:ation)?|admission|admit|evaluation"
    r"|clinic|appointment|report|dictation|entry"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?"
_DAY = (
    r"(?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}|(?:[0-9]{1,2} )?[a-z]{3,9}\.? (?:[0-9]{1,2},? )?[0-9]{4})"
)
_ENDS_HEADING = r"(?:[ *]{0,9}(?:\n|\Z)|[ t][0-9]{1,2}:[0-9]{2}|[ :—-]{1,3}(?:[a-z-]+ ){0,3}(?:note|visit)\b)"
_TITLE = r"(?:(?!quit|stop|start|birth|dob|smok|tobacco)[^\n]){0,60}"
_VISIT = (  # the surest first
    rf"\b(?:dos|date of (?:the )?(?:{_OCCASION})|(?:{_OCCASION}|today's) date)(?:/time)?\b{_GAP}{_WEEKDAY}",
    rf"(?m)(?:^|  |\| )date(?:/time)?\b{_GAP}{_WEEKDAY}(?=[a-z0-9])(?![0-9]{{4}}(?![-/0-9]))",
    rf"\b(?:seen (?:today )?on|today(?: is|,| \()|discharge date|date of discharge){_GAP}{_WEEKDAY}",
    # A date that heads the note, on a line of its own or after the title.
    rf"\A\s{{0,20}}(?:{_TITLE}\n){{0,4}}?[ #*]{{0,9}}{_WEEKDAY}(?={_DAY}{_ENDS_HEADING})",
    rf"\A{_TITLE}?\b(?:note|visit|consult|consultation|encounter|letter|summary)(?: on| of)?[ :,(|—-]{{1,4}}",
)
_ANOTHER_DAY = re.compile(
    r"\b(?:last|prior|previous|previously|next|first|from|return|copied|quit|stop|start)\b[a-z ]{0,14}\Z"
)
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bdr)\.\s|\n")


def sentence_before(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[max(position - 150, 0) : position])[-1]


def _labels(text: str, patterns: tuple[str, ...]) -> Iterator[re.Match[str]]:
    for pattern in patterns:  # compiled on first use, as most notes come with their dates
        yield from islice(re.finditer(pattern, text), MOST_TRIED)


def visit_dates(text: str) -> Iterator[int]:
    """The positions at which the visit's date may start, likeliest first. `text` is simplified."""
    for label in _labels(text, _VISIT):
        if not _ANOTHER_DAY.search((sentence_before(text, label.start()) or label[0]).strip(" :,(-")):
            yield label.end()


def birth_dates(text: str) -> Iterator[int]:
    return (label.end() for label in _labels(text, _BIRTH))
