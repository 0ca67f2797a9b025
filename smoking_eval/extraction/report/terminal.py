"""The summary as a terminal shows it."""

from smoking_eval.extraction.report.headline import Row, columns, headline, title
from smoking_eval.extraction.report.names import legend, short_names
from smoking_eval.extraction.report.remarks import findings, warnings
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.terminal import WIDTH, plain, table, wrap

_GAP = 2


def render_summary(summary: Summary) -> str:
    names = short_names(summary.providers)
    blocks = [
        "\n".join(map(wrap, [title(summary), *legend(names)])),
        *_panels(["", *map(plain, names.values())], headline(summary)),
        "\n".join(map(wrap, [*warnings(summary, names), *findings(summary, names)])),
    ]
    return "\n\n".join(blocks)


def _panels(heads: Row, sections: list[list[Row]]) -> list[str]:
    """As many providers side by side as fit; the rest go in further tables."""
    rows = [[head + " " * _GAP for head in heads], *(row for section in sections for row in section)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    panels = [[0]]
    for index in range(1, len(heads)):
        if len(panels[-1]) > 1 and sum(widths[i] + _GAP for i in panels[-1]) + widths[index] > WIDTH:
            panels.append([0])
        panels[-1].append(index)
    return [table([heads[index] for index in panel], columns(sections, panel)) for panel in panels]
