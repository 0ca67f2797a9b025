"""The summary as a terminal shows it: ASCII, within 100 columns."""

import textwrap
from collections.abc import Collection, Sequence

from tabulate import SEPARATING_LINE, tabulate

from smoking_eval.files.plain import printable
from smoking_eval.report.formats import Json
from smoking_eval.report.headline import Row, headline, title
from smoking_eval.report.remarks import remarks

WIDTH = 100
_LONGEST_NAME = 32
_GAP = 2


def render_summary(summary: Json) -> str:
    names = short_names(summary["providers"])
    legend = [f"{name} is {spec}" for spec, name in names.items() if name.startswith("[")]
    heads = [_heading(spec, name) for spec, name in names.items()]
    blocks = [
        "\n".join(map(wrap, [title(summary), *legend])),
        *_panels(["", *heads], headline(summary)),
        "\n".join(map(wrap, remarks(summary, names))),
    ]
    return "\n\n".join(blocks)


def short_names(specs: Collection[str]) -> dict[str, str]:
    """A spec too long to head a column goes by its number."""
    return {
        spec: spec if len(plain(spec)) <= _LONGEST_NAME else f"[{number}]"
        for number, spec in enumerate(specs, 1)
    }


def plain(text: str) -> str:
    return printable(" ".join(text.split())).encode("ascii", "backslashreplace").decode("ascii")


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        plain(text), WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )


def table(heads: Row, sections: Sequence[Sequence[Row]]) -> str:
    rows = [row for section in sections for row in (SEPARATING_LINE, *section)][1:]
    return tabulate(rows, heads, disable_numparse=True)


def _heading(spec: str, name: str) -> str:
    return plain(spec) if name == spec else f"{name} ...{plain(spec)[len(name) + 4 - _LONGEST_NAME :]}"


def _panels(heads: Row, sections: list[list[Row]]) -> list[str]:
    """As many providers side by side as fit; the rest go in further tables."""
    rows = [[head + " " * _GAP for head in heads], *(row for section in sections for row in section)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    panels = [[0]]
    for index in range(1, len(heads)):
        if len(panels[-1]) > 2 and sum(widths[i] + _GAP for i in panels[-1]) + widths[index] > WIDTH:
            panels.append([0])
        panels[-1].append(index)
    return [
        table(
            [heads[i] for i in panel], [[[row[i] for i in panel] for row in section] for section in sections]
        )
        for panel in panels
    ]
