"""Every text report of a run. They are made from the archive alone, and hold no note text."""

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.latex import render_latex, render_table
from smoking_eval.extraction.report.markdown import render_markdown
from smoking_eval.extraction.summary import Summary


def text_reports(run: ScoredRun, summary: Summary, contents: Contents) -> dict[str, str]:
    """File name -> content."""
    return {
        "report.md": render_markdown(run, summary, contents),
        "table.tex": render_latex(summary),
        "cohort.tex": render_table(contents.cohort, f"{summary.dataset.name}: the cohort."),
        "predictions.csv": contents.draft.sheets.predictions_csv(),
        "errors.csv": contents.draft.sheets.errors_csv(),
    }
