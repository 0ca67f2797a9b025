"""Finds the doctor's final list in a message, however the model has dressed it."""

import re
from collections.abc import Iterator

from smoking_eval.suites.symptomcheck.records import MOST_DIAGNOSES

LONGEST_LIST = 5_000  # characters read after the marker
_MOST_MARKERS = 20

_MARKER = re.compile(r"diagnos[ie]s[ _-]{1,3}ready(?![a-z])[*_`\"' \t]{0,9}([:：=–—-]?)", re.IGNORECASE)
_UNMARKED = re.compile(r"\[|^[ *]{0,9}(?:1[.)]|[-•*]) |(?<=: )1[.)] ", re.MULTILINE)
_BULLET = re.compile(r"[ \t*_]{0,9}(?:\(?\d{1,2}[.):](?!\d)|[-•*](?= ))[ \t]*")
_INLINE_NUMBER = re.compile(r"(?<![\w-])(?<!type )\(?([1-9])[.)] ", re.IGNORECASE)
_QUOTED = re.compile(r"""\s*(?:"([^"]*)"|“([^”]*)”|'(.*?)')\s*(?:,|$)""")
# The form itself, echoed back.
_PLACEHOLDER = re.compile(
    r"(?:(?:first|second|third|fourth|fifth) )?(?:d|dx|diagnosis|condition)?[ _]?\d?|none|n/a|unknown|etc",
    re.IGNORECASE,
)
# What follows a comma inside one name, as in "Diabetes mellitus, type 2".
_TAIL = re.compile(
    r"(?:type|stage|grade) \w{1,3}|unspecified|acute|chronic|recurrent"
    r"|left|right|bilateral|mild|moderate|severe",
    re.IGNORECASE,
)
_DRESSING = " \t\r\n*_`\"'“”‘’.,;…"


def read_diagnoses(message: str, *, cut_off: bool = False, demanded: bool = False) -> tuple[str, ...]:
    """The first five names of the last list; none if the doctor has not finished.

    When the list was `demanded`, it needs no marker: small models forget it.
    """
    for entries, open_ended in _lists(message, demanded):
        # A name that the token cap cut short may read as another disease.
        names = _names(entries[:-1] if cut_off and open_ended else entries)
        if names:
            return tuple(names[:MOST_DIAGNOSES])
    return ()


def _lists(message: str, demanded: bool) -> Iterator[tuple[list[str], bool]]:
    for marker in reversed(list(_MARKER.finditer(message))[-_MOST_MARKERS:]):
        rest = message[marker.end() : marker.end() + LONGEST_LIST]
        yield _entries(rest, announced=bool(marker[1]), shouted=marker[0].isupper())
    if demanded and (start := _UNMARKED.search(message[:LONGEST_LIST])):
        rest = message[start.start() : start.start() + LONGEST_LIST]
        entries, open_ended = _entries(rest, announced=True, shouted=False)
        if len(entries) > 1 and not any("?" in entry for entry in entries):
            yield entries, open_ended


def _entries(rest: str, *, announced: bool, shouted: bool) -> tuple[list[str], bool]:
    """The raw entries, and whether they run to the very end of the message."""
    text = re.sub(r"\A[\s*_]*(?:```\w*|`)?\s*(?=\[)", "", rest)
    if text.startswith("["):
        inside, closed = _bracketed(text)
        return _split(inside), not closed
    lines = [line for line in rest.lstrip("*_").splitlines() if line.strip(_DRESSING)]
    if not lines or not (announced or shouted):
        return [], False
    if lines[0].rstrip(_DRESSING).endswith(":") and len(lines) > 1:
        lines = lines[1:]  # "Here are my five:"
    if lines[0].lstrip().startswith("["):
        return _entries("\n".join(lines), announced=announced, shouted=shouted)
    if _BULLET.match(lines[0]) and len(_numbered(lines[0])) < 2:
        return _bulleted(lines)
    # "I will say DIAGNOSIS READY when I know. Does it hurt?" is not a list.
    if "?" in lines[0] or re.match(r"[\s*_]*(?:no|not)\b", lines[0], re.IGNORECASE) or not announced:
        return [], False
    if len(entries := _split(lines[0])) > 1:
        return entries, len(lines) == 1
    paragraph = re.split(r"\n\s*\n", rest.strip(_DRESSING))[0]
    return _split(paragraph), paragraph == rest.strip(_DRESSING)


def _bracketed(text: str) -> tuple[str, bool]:
    """What the brackets hold. `[a], [b]` counts as one list."""
    depth, start, groups = 0, 0, []
    for bracket in re.finditer(r"[\[\]]", text):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 1 and bracket[0] == "[":
            start = bracket.end()
        elif depth == 0:
            groups.append(text[start : bracket.start()])
            if not re.match(r"[\s,;]*\[", text[bracket.end() :]):
                return "\n".join(groups), True
    return "\n".join([*groups, re.split(r"\n\s*\n", text[start:])[0]]), False


def _bulleted(lines: list[str]) -> tuple[list[str], bool]:
    indent = len(lines[0]) - len(lines[0].lstrip())
    numbered: bool | None = None  # as the first bullet is
    entries: list[str] = []
    for line in lines:
        bullet = _BULLET.match(line)
        if len(line) - len(line.lstrip()) > indent + 1:
            continue  # the reasons for the entry above
        if not bullet:
            return entries, False
        has_number = any(character.isdigit() for character in bullet[0])
        if numbered in (None, has_number):
            numbered = has_number
            entries.append(line)
    return entries, True


def _split(text: str) -> list[str]:
    text = text.strip()
    quoted = list(_QUOTED.finditer(text)) if text.startswith(('"', "'", "“")) else []
    if len(quoted) > 1 and sum(len(match[0]) for match in quoted) == len(text):
        return [match[1] or match[2] or match[3] or "" for match in quoted]
    if len(numbered := _numbered(text)) > 1:
        return numbered
    if len(by_semicolon := list(_outside_brackets(text, ";\n"))) >= MOST_DIAGNOSES:
        return by_semicolon
    entries: list[str] = []
    for part in _outside_brackets(text, ",，、;\n"):
        if entries and _TAIL.fullmatch(part.strip(_DRESSING)):
            entries[-1] += f",{part}"
        else:
            entries.append(part)
    return entries


def _numbered(text: str) -> list[str]:
    """The entries of `1. a 2. b`, if that is how the text begins."""
    marks: list[re.Match[str]] = []
    for mark in _INLINE_NUMBER.finditer(text):
        if int(mark[1]) == len(marks) + 1:
            marks.append(mark)
    if not marks or text[: marks[0].start()].strip(_DRESSING):
        return []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return [text[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]


def _outside_brackets(text: str, separators: str) -> Iterator[str]:
    # One unclosed bracket must not swallow the rest of the list.
    nests = sum(map(text.count, "([")) == sum(map(text.count, ")]"))
    depth = start = 0
    for at, character in enumerate(text):
        if nests and character in "([)]":
            depth = max(0, depth + (1 if character in "([" else -1))
        elif character in separators and not depth:
            yield text[start:at]
            start = at + 1
    yield text[start:]


def _names(entries: list[str]) -> list[str]:
    names = []
    for entry in entries:
        bullet = _BULLET.match(entry.lstrip())
        name = " ".join(entry.lstrip()[bullet.end() if bullet else 0 :].replace("**", "").split())
        # A reason after the name could mention other diseases, and get credit for them.
        label, *reason = re.split(r": | [-–—] ", name, maxsplit=1)
        name = reason[0] if reason and _PLACEHOLDER.fullmatch(label) else label if _balanced(label) else name
        name = re.sub(r"\A(?:and|or) ", "", name.strip(_DRESSING))
        if name.startswith(("[", "<")) and name.endswith(("]", ">")):
            name = name[1:-1].strip(_DRESSING)
        if any(map(str.isalpha, name)) and not _PLACEHOLDER.fullmatch(name):
            names.append(name)
    return names


def _balanced(text: str) -> bool:
    return text.count("(") == text.count(")")
