"""Rows that cannot be used, and many like problems told as one."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from smoking_eval.files.plain import one_line

_MOST_LISTED = 5
_ENCODED = re.compile(r"[A-Za-z0-9+/]{40}|^[A-Za-z0-9+/]{14,}==?$")


@dataclass(frozen=True)
class BadRow:
    place: str  # the file and the row
    cause: str
    kind: str = ""  # the cause without the cell, the same for like problems
    patient_id: str | None = None  # where it could be read
    empty: bool = False  # it only lacks a note, so no note was lost

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Tally:
    """Keeps the first few problems of each kind, and counts the rest."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: list[tuple[str, BadRow]] = []
        self.lost = 0  # rows that may have held a note

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, *problems: BadRow) -> "Tally":
        for problem in problems:
            kind = re.sub(r"\d[\d,]*", "", problem.kind) or str(problem)
            self._counts[kind] += 1
            self.lost += not problem.empty
            if self._counts[kind] <= _MOST_LISTED:
                self._first.append((kind, problem))
        return self

    def lines(self) -> list[str]:
        lines, told = [], set()
        for kind, problem in self._first:
            if self._counts[kind] <= _MOST_LISTED:
                lines.append(str(problem))
            elif kind not in told:
                told.add(kind)
                others = [each.place.rpartition(", ")[2] for own, each in self._first if own == kind][1:4]
                lines.append(
                    f"{problem} (and {self._counts[kind] - 1:,} more like it: {', '.join(others)}, ...)"
                )
        return lines


def counted(where: str, counts: Mapping[str, int]) -> list[str]:
    """One line on what was joined or left out, if anything was."""
    told = [f"{what}: {number:,}" for what, number in counts.items() if number]
    return [f"{where}: {'; '.join(told)}"] if told else []


def quoted(cell: str, width: int) -> str:
    """A cell as a message may show it. Encoded text may be a note."""
    return "(encoded text)" if _ENCODED.search(cell[:500].strip()) else one_line(cell[:500], width)
