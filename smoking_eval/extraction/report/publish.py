"""Writes every report of a run into its folder."""

from pathlib import Path

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.page.render import render_html
from smoking_eval.extraction.report.plots import remove_plots, saved_plots, write_plots
from smoking_eval.extraction.report.text import text_reports
from smoking_eval.extraction.summary import Summary
from smoking_eval.files.atomic import write_atomic, write_pieces
from smoking_eval.run.folder import SUMMARY, write_json


def write_reports(
    folder: Path,
    run: ScoredRun,
    summary: Summary,
    draft: Draft,
    *,
    plots: bool,
    same_scores: bool = False,
) -> None:
    """`same_scores` says that any plots already in the folder still show this run."""
    write_json(folder / SUMMARY, summary.as_json())
    contents = Contents.of(run, summary, draft)
    for name, text in text_reports(run, summary, contents).items():
        write_atomic(folder / name, text)
    try:
        # First, so that a failure part of the way through leaves no plot of an earlier result.
        if not same_scores:
            remove_plots(folder)
        if plots:
            write_plots(folder, summary)
    finally:
        write_pieces(folder / "report.html", render_html(run, summary, contents, saved_plots(folder)))
