"""A run's plots. Importing this package does not import matplotlib."""

import contextlib
from pathlib import Path

from smoking_eval.errors import StorageError
from smoking_eval.extraction.summary import Summary
from smoking_eval.files.atomic import write_atomic

_FOLDER = "plots"
_NAMES = ("accuracy", "cost", "latency", "accuracy_vs_cost", "cascade")
_FORMATS = ("png", "svg", "pdf")


def write_plots(run_folder: Path, summary: Summary) -> None:
    from smoking_eval.extraction.report.plots import canvas, rows, thresholds, tradeoff

    charts = [rows.accuracy, rows.cost, rows.latency, tradeoff.accuracy_against_cost]
    if summary.cascade_curves:
        charts.append(thresholds.accuracy_by_threshold)
    with canvas.house_style():
        for name, chart in zip(_NAMES, charts, strict=False):
            for kind, content in canvas.render(chart(summary), _FORMATS):
                write_atomic(run_folder / _FOLDER / f"{name}.{kind}", content)


def saved_plots(run_folder: Path) -> dict[str, bytes]:
    """Name -> SVG, of those in the folder."""
    paths = {name: run_folder / _FOLDER / f"{name}.svg" for name in _NAMES}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def remove_plots(run_folder: Path) -> None:
    """Ours only: the folder stays if someone keeps files of their own there."""
    folder = run_folder / _FOLDER
    if not folder.is_dir():
        return
    for path in (folder / f"{name}.{kind}" for name in _NAMES for kind in _FORMATS):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"cannot remove the outdated {path}: {error.strerror or error}") from None
    with contextlib.suppress(OSError):
        folder.rmdir()
