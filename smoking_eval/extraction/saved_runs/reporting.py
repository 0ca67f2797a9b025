"""Reports written again from a run folder, as it is or against a corrected key."""

from collections.abc import Mapping
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import score_run
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.publish import write_reports
from smoking_eval.extraction.report.terminal import render_summary, render_verdict
from smoking_eval.extraction.saved_runs.checking import Checked, check_run
from smoking_eval.extraction.saved_runs.rescoring import relocate, rescore
from smoking_eval.extraction.summary import summarize
from smoking_eval.extraction.task import Task
from smoking_eval.run.claim import Claim, check_target
from smoking_eval.run.evaluation import Say
from smoking_eval.run.folder import MANIFEST, Run, save_run
from smoking_eval.run.manifest import Manifest


def run_folders(folder: Path) -> list[Path]:
    """The folder itself or, as with results/published, the runs directly inside it."""
    inside = [] if (folder / MANIFEST).exists() else sorted(folder.glob(f"*/{MANIFEST}"))
    return [manifest.parent for manifest in inside] or [folder]


def report_again(
    folder: Path, task: Task, moved: Mapping[str, Path], *, plots: bool, verbose: bool = False
) -> str:
    checked = check_run(folder, task, moved)
    claim = Claim(folder)
    try:
        return _publish(checked, checked.run, folder, plots=plots, verbose=verbose)
    finally:
        claim.release()


def report_against(
    folder: Path,
    task: Task,
    gold: Path,
    target: Path | None,
    moved: Mapping[str, Path],
    say: Say,
    *,
    plots: bool,
    labelled_only: bool = False,
    verbose: bool = False,
) -> str:
    checked = check_run(folder, task, moved, gold)
    run = rescore(checked, gold, say, labelled_only=labelled_only)
    target = target or _beside(folder, run.manifest)
    if target.resolve() == folder.resolve():
        raise InputError(f"{target}: a run scored against another key needs a new folder")
    relocate(run.manifest, checked, gold, target)
    check_target(target, run.manifest)
    claim = Claim(target)
    try:
        save_run(target, run)
        return _publish(checked, run, target, plots=plots, verbose=verbose)
    finally:
        claim.release()


def _beside(folder: Path, manifest: Manifest) -> Path:
    assert manifest.dataset.corrected_key
    folder = folder if folder.name not in ("", "..") else folder.resolve()
    parent = folder.parent.parent if folder.parent.name == "published" else folder.parent
    return parent / f"{folder.name}-rescored-{manifest.dataset.corrected_key.sha256[:8]}"


def _publish(checked: Checked, run: Run, folder: Path, *, plots: bool, verbose: bool) -> str:
    scored = score_run(run, checked.task)
    summary = summarize(scored)
    draft = Draft.of(scored, checked.questions_by_id)
    write_reports(folder, scored, summary, draft, plots=plots, same_scores=run is checked.run)
    return "\n".join(
        [
            render_summary(summary, brief=not verbose),
            f"Checked: {'; '.join(checked.done)}.",
            *(f"Not checked: {check}." for check in checked.left_out),
            f"Run folder: {folder}",
            render_verdict(summary),
        ]
    )
