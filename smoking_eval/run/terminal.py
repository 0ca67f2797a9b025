"""Text and tables as a terminal shows them: ASCII, within 100 columns."""

import textwrap
from collections.abc import Sequence

from tabulate import SEPARATING_LINE, tabulate

from smoking_eval.files.plain import printable

WIDTH = 100


def plain(text: str) -> str:
    return printable(" ".join(text.split())).encode("ascii", "backslashreplace").decode("ascii")


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        plain(text), WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )


def table(heads: Sequence[str], sections: Sequence[Sequence[Sequence[str]]]) -> str:
    rows = [row for section in sections for row in (SEPARATING_LINE, *section)][1:]
    return tabulate(rows, heads, disable_numparse=True)
