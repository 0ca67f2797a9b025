"""Splits a note into sentences. Every step keeps character positions, so spans refer to the original."""

import re
from itertools import pairwise

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.lexicon import MONTHS, WORDS

# Work within a sentence may be quadratic, so longer ones are cut.
LONGEST = 900
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 132
_WIDEST_FORM = 60  # in text this narrow, a field and a capital on the next line are two entries

_TITLES = tuple(WORDS["titles"])
_ABBREVIATIONS = frozenset(MONTHS).union(WORDS["abbreviations"])
_UNITS = frozenset(WORDS["abbreviated units"])
_AFTER_UNIT = re.compile(rf"(?:{'|'.join(WORDS['after a unit'])})\b")
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("‘’′`", "'")
    | dict.fromkeys("\xa0\u2002\u2003\u2009\u202f\u200b\ufeff", " ")
    | dict.fromkeys("\x85\u2028\u2029", "\n")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("✔✅✗✘⊠▣◉🗹", "☒")
    | dict.fromkeys("❏❑⬜▢◻◯", "☐")
    | {"⁄": "/", "：": ":", "İ": "i", "―": "—"}
)
# One set of first characters lets the search skip ahead, which alternatives would not.
_END = re.compile(r"[\n.!?](?:(?<=\n)|(?<=[.!])[\"')\]*_]{0,3}(?=\s)|(?<=\?)[\"')]{1,3}(?=\s))")
_LEADER = re.compile(r"\.{5,}")  # from a form's label to its value
# Some exports turn a line break into a comma, or drop the space after a full stop.
_LOST_BREAK = re.compile(r"\.(?: {0,2},(?=[A-Z0-9])|(?<=[a-z]{4}\.)(?=[A-Z][a-z]))")
_NOT_LETTER = re.compile(r"[^a-z]")
_NEW_ITEM = re.compile(r"\s*(?:[-+*•#>\[|☐☑☒]+\s|[•#\[]|\d\d?[.)]\s|$)")
_NUMBER_ALONE = re.compile(r" {0,20}[0-9]{1,4}(?:\.[0-9]{1,2})? {0,20}")
_LABEL = re.compile(r"\s*[a-z0-9][a-z0-9/&()' -]{0,36}:")
_UNFINISHED = frozenset(WORDS["no end of a sentence"])


class Sentence(Struct, frozen=True, order=True):
    start: int
    end: int
    text: str  # in lower case, with plain punctuation
    line: int  # where its line starts
    paragraph: int


def simplify(text: str) -> str:
    """Lower case with plain dashes, quotes and line ends, and of the same length."""
    if not text.isascii():
        text = text.translate(_PLAIN)
    text = text.replace(":,", ": ").replace(": ,", ":  ").replace(":  ,", ":   ")
    text = _LOST_BREAK.sub(lambda stop: ".\n"[-len(stop[0]) :].ljust(len(stop[0])), text)
    if "....." in text:
        text = _LEADER.sub(lambda dots: ":".ljust(len(dots[0])), text)
    return text.replace("\r\n", " \n").replace("\r", "\n").lower()


def _continues(line: str, following: str, width: int, in_lower_case: bool) -> bool:
    """Whether the break between two lines falls inside a sentence."""
    if not line or line[-1] in ".!":
        return False
    if line[-1].isalpha() and _NUMBER_ALONE.fullmatch(following):  # a form's value under its label
        return True
    if _NEW_ITEM.match(following):
        return False
    if len(line) > 20 and (line[-1] == "," or line[-8:].rpartition(" ")[2].lstrip("(") in _UNFINISHED):
        return True
    if _LABEL.match(following):
        return False
    if line[-1] in ":?":
        return len(following) < 25 or len(line) > 30
    if width < _WIDEST_FORM and not in_lower_case and _LABEL.match(line) and following[0].isalpha():
        return False
    next_word = following.split(None, 1)[0]
    full = _NARROWEST_WRAP <= width <= _WIDEST_WRAP and len(line) + 1 + len(next_word) >= width
    return full or (in_lower_case and len(line) > 50)


def _unwrap(simple: str, original: str) -> str:
    lines = simple.split("\n")
    widths = [len(line.rstrip()) for line in lines]
    width = max(widths)
    if sum(other > width - 15 for other in widths) < 2 and len(lines) > 2:
        width = 0
    pieces: list[str] = []
    position = 0
    for line, following in pairwise(lines):
        position += len(line) + 1
        joined = (
            line
            and following
            and _continues(line.rstrip(), following, width, original[position].islower())
            and not original.startswith(("He ", "She "), position)
        )
        pieces += (line, " " if joined else "\n")
    return "".join(pieces) + lines[-1]


def _is_abbreviation(simple: str, original: str, dot: int) -> bool:
    following = original[dot + 2 : dot + 3]
    if following.isupper() and not simple.endswith(_TITLES, 0, dot):
        return False
    word = _NOT_LETTER.split(simple[max(dot - 10, 0) : dot])[-1]
    if word in _UNITS:  # shorthand notes start sentences in lower case
        return following.islower() and _AFTER_UNIT.match(simple, dot + 2) is not None
    return word in _TITLES or (word in _ABBREVIATIONS and (following.islower() or following.isdigit()))


def _cut(simple: str, start: int) -> int:
    """Where to end a sentence that is too long: at a semicolon or comma, or else at a space."""
    found = (simple.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ";, ")
    return next((at + 1 for at in found if at > 0), start + LONGEST)


def split(simple: str, text: str) -> list[Sentence]:
    """`simple` is the simplified `text`."""
    simple = _unwrap(simple, text) + "\n"
    sentences: list[Sentence] = []
    start = paragraph = line_start = 0
    for match in _END.finditer(simple):
        end = match.end()
        mark = simple[end - 1]
        if mark == "." and simple[end] != "\n" and _is_abbreviation(simple, text, end - 1):
            continue
        while start < end:
            stop = end if end - start <= LONGEST else _cut(simple, start)
            if words := simple[start:stop].strip():
                first = simple.index(words[0], start)
                sentences.append(Sentence(first, first + len(words), words, line_start, paragraph))
            start = stop
        if mark == "\n":
            paragraph += simple[line_start:end].isspace()
            line_start = end
    return sentences
