"""`table.tex`: the headline table, for a paper. It needs only the `booktabs` package."""

import itertools
import unicodedata
from collections.abc import Iterable, Sequence
from operator import itemgetter

from smoking_eval.extraction.report.blocks import Table
from smoking_eval.extraction.report.headline import columns, headline, title
from smoking_eval.extraction.report.names import full_names, legend, short_names
from smoking_eval.extraction.report.remarks import intervals, warnings
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.terminal import plain

_SPECIAL = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        # After `\\` or `\midrule`, a bracket or star would be read as an argument.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\`{}",
        '"': "''",
    }
)
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c"}
# What fits on a page: two providers beside a label this long, and one beside a longer.
_SHORT_LABEL = 36
_MOST_ROWS = 44


def render_latex(summary: Summary) -> str:
    names = short_names(summary.providers)
    caption = [
        f"{title(summary)}.",
        intervals(summary.clusters, summary.trials),
        *(f"{line}." for line in legend(names)),
        *warnings(summary, names),
    ]
    heads, sections = ["", *full_names(summary.providers).values()], headline(summary)
    rows = [(number, row) for number, section in enumerate(sections) for row in section]
    across = (
        2
        if all(len(row[0]) <= _SHORT_LABEL for _, row in rows) and max(map(len, heads)) <= _SHORT_LABEL
        else 1
    )
    tables: list[str] = []
    for start, top in itertools.product(range(1, len(heads), across), range(0, len(rows), _MOST_ROWS)):
        chosen = [0, *range(start, min(start + across, len(heads)))]
        page = [
            [row for _, row in each]
            for _, each in itertools.groupby(rows[top : top + _MOST_ROWS], itemgetter(0))
        ]
        tables.append(
            _table("Continued." if tables else " ".join(caption), columns([[heads], *page], chosen))
        )
    return _document(tables)


def render_table(table: Table, caption: str) -> str:
    rows = [list(map(str, row)) for row in table.rows]
    return _document(
        _table("Continued." if top else caption, [[table.heads], rows[top : top + _MOST_ROWS]])
        for top in range(0, len(rows), _MOST_ROWS)
    )


def _document(tables: Iterable[str]) -> str:
    return "% Needs \\usepackage{booktabs}\n" + "\n\n".join(tables) + "\n"


def _table(caption: str, sections: Sequence[Sequence[Sequence[str]]]) -> str:
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{escape(caption)}}}",
        rf"\begin{{tabular}}{{{'l' * len(sections[0][0])}}}",
        r"\toprule",
        "\n\\midrule\n".join("\n".join(map(_row, section)) for section in sections),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def escape(text: str) -> str:
    """ASCII that any engine compiles. A character with no plain TeX form is spelled out as its code."""
    return "".join(map(_character, " ".join(text.split()))).replace("--", "-{}-")


def _character(character: str) -> str:
    if " " <= character <= "~":
        return character.translate(_SPECIAL)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return plain(character).translate(_SPECIAL)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
