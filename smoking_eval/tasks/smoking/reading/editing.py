"""Rewrites a text while remembering where each part came from, so that evidence quotes the note itself."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str  # what replaces that span


class EditedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._passes: list[tuple[list[int], list[Edit]]] = []  # where each edit starts in the new text

    def apply(self, edits: Iterable[Edit]) -> None:
        """The edits are in order. One that overlaps the last is dropped."""
        pieces: list[str] = []
        starts, made = [], []
        position = growth = 0
        for edit in edits:
            if edit.start >= position:
                pieces += (self.text[position : edit.start], edit.text)
                starts.append(edit.start + growth)
                made.append(edit)
                growth += len(edit.text) - (edit.end - edit.start)
                position = edit.end
        if made:
            self.text = "".join(pieces) + self.text[position:]
            self._passes.append((starts, made))

    def replace(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> None:
        found = ((match, new(match)) for match in pattern.finditer(self.text))
        self.apply(Edit(*match.span(), text) for match, text in found if text != match[0])

    def sources(self, spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        """The spans of the first text that these came from, sorted, with overlapping ones joined."""
        joined: list[tuple[int, int]] = []
        for start, end in sorted(map(self._source, spans)):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            elif start < end:
                joined.append((start, end))
        return tuple(joined)

    def _source(self, span: tuple[int, int]) -> tuple[int, int]:
        start, end = span
        for starts, edits in reversed(self._passes):
            if (i := bisect_right(starts, start) - 1) >= 0:
                past = start - starts[i] - len(edits[i].text)
                start = edits[i].start if past < 0 else edits[i].end + past
            if (i := bisect_left(starts, end) - 1) >= 0:
                end = edits[i].end + max(end - starts[i] - len(edits[i].text), 0)
        return start, end
