"""Fills the page's template."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.html_page import load_template, page_pieces
from smoking_eval.extraction.labelling import EDITOR_SCRIPT, EDITOR_STYLE
from smoking_eval.extraction.own_task import OwnTask
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.details import causes, decision_table, details
from smoking_eval.extraction.report.headline import brief_headline, headline, title
from smoking_eval.extraction.report.method import method
from smoking_eval.extraction.report.names import full_names, legend, short_names
from smoking_eval.extraction.report.remarks import caveats, findings, gate_lines, gate_verdict
from smoking_eval.extraction.report.verdict import verdict
from smoking_eval.extraction.summary import Summary

_ASSETS = Path(__file__).parent
_SCRIPTS = ("data.js", "note.js", "corrections.js", "case.js", "report.js")
_FILES = {
    "summary.json": "every figure",
    "predictions.csv": "every answer",
    "errors.csv": "every wrong field",
    "table.tex": "the scores, for a paper",
    "cohort.tex": "the cohort, for a paper",
    "report.md": "this report, for a pull request",
    "manifest.json": "the inputs and settings",
}


def prepare() -> None:
    """Compile the templates now, while there is time to spare."""
    for name in ("report.html", "parts.html"):
        load_template(_ASSETS / name)


def render_html(
    run: ScoredRun,
    summary: Summary,
    contents: Contents,
    plots: Mapping[str, bytes],
) -> Iterator[str]:
    names, heads, dataset = (
        short_names(summary.providers),
        full_names(summary.providers),
        run.manifest.dataset,
    )
    wrong, decided = contents.wrong, contents.decided
    values = {
        "title": title(summary),
        "verdict": verdict(summary),
        "warnings": caveats(summary, run.manifest),
        "heads": ["Score", *heads.values()],
        "headline": brief_headline(summary),
        "every_score": headline(summary),
        "gates": (gates := [*summary.gates, *summary.gates_set_aside]),
        "gate_verdict": gate_verdict(gates),
        "gate_lines": list(gate_lines(gates, names)),
        "findings": [*findings(summary, names), *legend(names)],
        # Not in base64, so that a search of the page for a name also covers its plots.
        "plots": {name: quote(svg, safe=" =,;()") for name, svg in plots.items()},
        "details": details(summary, heads, brief=False),
        "causes": [*causes(wrong, heads), *decision_table(decided, summary, heads)],
        "private": run.manifest.private,
        "part_of_key": bool(dataset.limit or dataset.sample),
        "has_functions": isinstance(task := run.scoring.task, OwnTask)
        and (task.runs_team_code or task.lacks_functions),
        "method": method(summary, run.manifest),
        "paper": contents.for_paper,
        "files": _FILES,
    }
    data = contents.draft.browser.data(run, summary, heads)
    styles = [_ASSETS / "report.css", EDITOR_STYLE]
    scripts = [EDITOR_SCRIPT, *(_ASSETS / name for name in _SCRIPTS)]
    return page_pieces(_ASSETS / "report.html", styles, scripts, data, values)
