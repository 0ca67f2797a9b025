"""The content of a report, before Markdown or HTML lays it out. Every string is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    heads: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Verbatim:
    text: str


# A string is a paragraph.
Block = str | Table | Verbatim
