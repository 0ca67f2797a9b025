"""Every text report of a run. They are made from the archive alone, and hold no note text."""

from collections.abc import Sequence

from smoking_eval.extraction.mistakes import Mistake
from smoking_eval.extraction.report.latex import render_latex
from smoking_eval.extraction.report.markdown import render_markdown
from smoking_eval.extraction.report.spreadsheets import errors_csv, predictions_csv
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.folder import Run


def text_reports(run: Run, summary: Summary, wrong: Sequence[Mistake]) -> dict[str, str]:
    """File name -> content."""
    return {
        "report.md": render_markdown(summary, run.manifest, wrong),
        "table.tex": render_latex(summary),
        "predictions.csv": predictions_csv(run.records, summary.presentation.scoring.task.fields),
        "errors.csv": errors_csv(run.records, wrong),
    }
