"""Puts back the line breaks that an export turned into spaces."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from smoking_eval.tasks.smoking.reading.editing import Edit, EditedText
from smoking_eval.tasks.smoking.reading.lexicon import WORDS

_LONGEST_LINE = 250  # on average, in a note that still has its line breaks
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_ITEM = re.compile(r"[-*•#>☐☑☒+]{1,3} |[•#\[]|\d\d?[.)] [A-Za-z]|(?:[A-Za-z]|\d{4})[\w/&()' -]{0,36}[:?]")
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n|\\\.br\\|\\X0D\\(?:\\X0A\\)?|¶")  # as JSON, HL7 and Word show one
_BULLET = re.compile(r"(?<=\S) (?=•|[-*] [A-Z][\w/ -]{1,30}:)")
_NUMBERED = re.compile(r"(?<!\S)([0-9]{1,2})[.)] (?=[A-Z])")
_HEADING = re.compile(  # in capitals, with no colon
    r"(?<![A-Z/] )(?<![\w/])(?:(?:SOCIAL|FAMILY|(?:PAST )?(?:MEDICAL|SURGICAL)) (?:HISTORY|HX)"
    r"|[SF]HX?|PMH|HPI|ROS|HABITS"
    r"|MEDICATIONS|ALLERGIES|ASSESSMENT|REVIEW OF SYSTEMS|PHYSICAL EXAM(?:INATION)?)"
    r"(?= [A-Za-z][a-z])(?! (?:of|is|was|and)\b)"
)
_BARE_FIELD = re.compile(r"(?<=[a-z0-9]) (?=(?:Tobacco|Smoking|Smokeless|Alcohol|EtOH|Drugs|Vaping)\b(?!/))")
_NEXT_ROW = re.compile(r"(?<=\|) {1,2}(?=\|)")
_NEW_SENTENCE = re.compile(
    r"(?<=[A-Za-z0-9]) (?=(?:He|She) [a-z]|(?:Do|Does|Did|Have|Has|Are) (?:you|any)|\+ [A-Z])"
    r"|(?<=[0-9]) (?=(?:Current|Former|Never) smoker)"
)
_ASIDE = re.compile(r" ?\([^()]*\)\Z")
_BETWEEN_WORDS = re.compile(r" |(?<=\S),(?=[A-Z])")  # some exports write a comma for a line break
_LABEL_END = re.compile(r"[:?](?=\s|$)")
_LABELS = frozenset(WORDS["field labels"])
_LEADS_INTO_LABEL = frozenset(WORDS["before a label"]) | {"", "-", "*", "•"}
_ANSWERS = frozenset(WORDS["ends of an answer"])
_MOST_WORDS = 6


def _gap(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    before, after = text[start - 1], text[end]
    if not _ITEM.match(text, end) or (before == ":" and after.islower()):
        within = before == "," or after.islower() or (before.islower() and not after.isalpha())
        if before in ":?" or (after.isdigit() if before == "." else within):
            return " "
    return "\n\n" if end - start in (4, 5) else "\n"


def _before_bare_field(match: re.Match[str]) -> str:
    """A capital marks a new field in "Tobacco never Alcohol socially", but not in "Denies Tobacco"."""
    word = match.string[max(match.start() - 20, 0) : match.start()].rpartition(" ")[2]
    return "\n" if word in _ANSWERS or word.isdigit() else " "


def _label_length(words: list[str]) -> int:
    """How many of the last words are the label that a colon ends; 0 if that cannot be told."""
    for count in range(len(words), 0, -1):
        if " ".join(words[-count:]).lower().replace("-", " ") in _LABELS and not words[-count].islower():
            return count
    if words[-1].isupper():
        return next((n for n, word in enumerate(reversed(words)) if not word.isupper()), len(words))
    for count in range(1, min(len(words), 5)):
        if words[-count][:1].isupper():  # a capital after a value, in the middle of what would be a sentence
            *earlier, value = words[:-count]
            answered = "".join(earlier).endswith((":", "?")) and value.lower() in _ANSWERS
            return count if answered or value.islower() or value[-1:].isdigit() else 0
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
        words = _BETWEEN_WORDS.split(label)[-_MOST_WORDS - 1 :]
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
    if not breaks and "|--" in note.text:
        note.replace(_NEXT_ROW, lambda match: "\n")
    if "  " in note.text:
        note.replace(_GAP, _gap)
    if not breaks:
        note.replace(_BULLET, lambda match: "\n")
        note.replace(_NEW_SENTENCE, lambda match: "\n")
        note.replace(_HEADING, lambda match: f"\n{match[0]}:")
        note.replace(_BARE_FIELD, _before_bare_field)
        note.apply(_before_numbers(note.text))
        note.apply(_before_labels(note.text))
