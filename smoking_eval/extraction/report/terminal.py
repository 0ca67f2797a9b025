"""The summary as a terminal shows it."""

from smoking_eval.extraction.report.difficulty import by_difficulty
from smoking_eval.extraction.report.headline import Row, brief_headline, columns, headline, title
from smoking_eval.extraction.report.names import legend, short_names
from smoking_eval.extraction.report.remarks import findings, warnings
from smoking_eval.extraction.report.verdict import verdict
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.terminal import WIDTH, plain, table, wrap

_GAP = 2


def render_summary(summary: Summary, *, brief: bool = False) -> str:
    """`brief` keeps the headline scores, those that a gate names, and the notes that call for action."""
    names = short_names(summary.providers)
    sections, notes = (brief_headline if brief else headline)(summary), findings(summary, names, brief=brief)
    if brief:
        notes[0] += " -v gives every row and note."
    kinds = by_difficulty(summary)
    blocks = [
        "\n".join(map(wrap, [title(summary), *legend(names)])),
        *_panels(["", *map(plain, names.values())], sections),
        *(_panels(["All right, by difficulty", *map(plain, names.values())], [kinds]) if kinds else ()),
        "\n".join(map(wrap, notes)),
    ]
    return "\n\n".join(blocks)


def render_verdict(summary: Summary) -> str:
    """What the terminal ends with: the caveats, then the verdict."""
    caveats = warnings(summary, short_names(summary.providers))
    return "\n".join(map(wrap, [*caveats, " ".join(["Verdict:", *verdict(summary)])]))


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
