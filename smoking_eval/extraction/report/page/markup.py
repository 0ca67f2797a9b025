"""HTML in which users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from smoking_eval.extraction.report.blocks import Block
from smoking_eval.files.plain import printable
from smoking_eval.run.formats import Json, Score

Rows = Sequence[Sequence[object]]


def text(value: object) -> str:
    return escape(printable(str(value)))


def items(lines: Iterable[str], kind: str) -> str:
    listed = "".join(f"<li>{text(line)}</li>\n" for line in lines)
    return f'<ul class="{kind}">\n{listed}</ul>' if listed else ""


def folded(heading: str, blocks: Iterable[Block]) -> str:
    return (
        f'<details class="part"><summary>{text(heading)}</summary>\n{"".join(map(block, blocks))}</details>'
    )


def block(content: Block) -> str:
    if isinstance(content, str):
        return f"<p>{text(content)}</p>\n"
    return table(content.heads, [content.rows], content.heads[0])


def table(heads: Sequence[str], sections: Iterable[Rows], label: str) -> str:
    """A wide table scrolls by itself, and takes the focus so that a keyboard can scroll it."""
    head = "".join(f'<th scope="col">{text(each)}</th>' for each in heads)
    bodies = "".join(f"<tbody>\n{''.join(map(_row, rows))}</tbody>" for rows in sections)
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{text(label)}">'
        f"<table><thead><tr>{head}</tr></thead>{bodies}</table></div>\n"
    )


def _row(cells: Sequence[object]) -> str:
    return f'<tr><th scope="row">{text(cells[0])}</th>{"".join(map(_cell, cells[1:]))}</tr>\n'


def _cell(value: object) -> str:
    if not isinstance(value, Score):
        return f"<td>{text(value)}</td>"
    share, rest = value.split(" ", 1)
    return f'<td class="score"><b>{share}</b> <span>{rest}</span>{_gauge(value.metric)}</td>'


def _gauge(metric: Json) -> str:
    """The score and its interval on a line from 0 to 100%."""
    low, high = metric["ci95"]
    return (
        '<svg aria-hidden="true"><rect class="track" y="3" width="100%" height="2"/>'
        f'<rect class="interval" x="{low:.1%}" y="1" width="{high - low:.1%}" height="6"/>'
        f'<circle cx="{metric["value"]:.1%}" cy="4" r="3"/></svg>'
    )
