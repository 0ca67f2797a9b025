"""Writes every report of a run into its folder."""

from collections.abc import Mapping
from pathlib import Path

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.page import render_html
from smoking_eval.extraction.report.plots import remove_plots, saved_plots, write_plots
from smoking_eval.extraction.report.text import text_reports
from smoking_eval.extraction.summary import Summary
from smoking_eval.files.atomic import write_atomic
from smoking_eval.run.folder import SUMMARY, write_json


def write_reports(
    folder: Path,
    run: ScoredRun,
    summary: Summary,
    questions_by_id: Mapping[str, Questions] | None,
    *,
    plots: bool,
    same_scores: bool = False,
) -> None:
    """`questions_by_id` holds the notes by patient id; it is None when they are private or not at hand.

    `same_scores` says that any plots already in the folder still show this run.
    """
    write_json(folder / SUMMARY, summary.as_json())
    contents = Contents.of(run, summary)
    for name, text in text_reports(run, summary, contents).items():
        write_atomic(folder / name, text)
    try:
        # First, so that a failure part of the way through leaves no plot of an earlier result.
        if not same_scores:
            remove_plots(folder)
        if plots:
            write_plots(folder, summary)
    finally:
        page = render_html(run, summary, contents, questions_by_id, saved_plots(folder))
        write_atomic(folder / "report.html", page)
