"""Puts back the line breaks that an export turned into spaces."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from smoking_eval.tasks.smoking.reading.editing import Edit, EditedText
from smoking_eval.tasks.smoking.reading.lexicon import WORDS

_LONGEST_LINE = 250  # on average, in a note that still has its line breaks
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_ITEM = re.compile(r"[-*•#>☐☑☒+]{1,3} |[•#\[]|\d\d?[.)] [A-Za-z]|[A-Za-z][\w/&()' -]{0,36}[:?]")
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n|\\\.br\\|\\X0D\\(?:\\X0A\\)?|¶")  # as JSON, HL7 and Word show one
_BULLET = re.compile(r"(?<=\S) (?=•|[-*] [A-Z][\w/ -]{1,30}:)")
_NUMBERED = re.compile(r"(?<!\S)([0-9]{1,2})[.)] (?=[A-Z])")
_ASIDE = re.compile(r" ?\([^()]*\)\Z")
_LABEL_END = re.compile(r"[:?](?=\s|$)")
_LABELS = frozenset(WORDS["field labels"])
_LEADS_INTO_LABEL = frozenset(WORDS["before a label"]) | {"", "-", "*", "•"}
_MOST_WORDS = 6


def _gap(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    before, after = text[start - 1], text[end]
    if not _ITEM.match(text, end):
        within = before == "," or after.islower() or (before.islower() and not after.isalpha())
        if before in ":?" or (within and before != "."):
            return " "
    return "\n\n" if end - start in (4, 5) else "\n"


def _label_length(words: list[str]) -> int:
    """How many of the last words are the label that a colon ends; 0 if that cannot be told."""
    for count in range(len(words), 0, -1):
        if " ".join(words[-count:]).lower().replace("-", " ") in _LABELS and not words[-count].islower():
            return count
    if words[-1].isupper():
        return next((n for n, word in enumerate(reversed(words)) if not word.isupper()), len(words))
    for count in range(1, min(len(words), 5)):
        if words[-count].istitle():  # a capital after a value, in the middle of what would be a sentence
            return count if words[-count - 1].islower() or words[-count - 1][-1:].isdigit() else 0
    return 0


def _before_numbers(text: str) -> Iterator[Edit]:
    """Only numbers that count up from 1 are a list's: "since age 20. He" is none."""
    items: list[re.Match[str]] = []
    for number in _NUMBERED.finditer(text):
        if number[1] == "1" or (items and int(number[1]) == int(items[-1][1]) + 1):
            items.append(number)
    for item, following in zip_longest(items, items[1:]):
        if item.start() and (item[1] != "1" or (following and following[1] == "2")):
            yield Edit(item.start() - 1, item.start(), "\n")


def _before_labels(text: str) -> Iterator[Edit]:
    for colon in _LABEL_END.finditer(text):
        line = text[max(colon.start() - 80, 0) : colon.start()].rpartition("\n")[2]
        label = _ASIDE.sub("", line)
        words = label.split(" ")[-_MOST_WORDS - 1 :]
        count = _label_length(words[1:]) if len(words) > 1 else 0
        if count and _label_length(words) <= count and words[-count - 1].lower() not in _LEADS_INTO_LABEL:
            start = colon.start() - len(line) + len(label) - len(" ".join(words[-count:]))
            yield Edit(start - 1, start, "\n")


def restore_lines(note: EditedText) -> None:
    breaks = note.text.strip().count("\n") + note.text.strip().count("\r")
    if breaks and len(note.text) < _LONGEST_LINE * breaks:
        return
    if not breaks:
        note.replace(_WRITTEN_BREAK, lambda match: "\n")
    if "  " in note.text:
        note.replace(_GAP, _gap)
    if not breaks:
        note.replace(_BULLET, lambda match: "\n")
        note.apply(_before_numbers(note.text))
        note.apply(_before_labels(note.text))
