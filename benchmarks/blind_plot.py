"""Draws the README's plot from results/published/blind/scores.csv: `python -m benchmarks.blind_plot`."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

from smoking_eval.extraction.report.plots.canvas import house_style
from smoking_eval.stats.intervals import clopper_pearson

FOLDER = Path(__file__).parent.parent / "results" / "published" / "blind"
STUDY_NOTES = 1000


def draw(rows: list[dict[str, str]]) -> Figure:
    figure = Figure(figsize=(6.5, 2.6), layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        right, total = int(row["right"]), int(row["total"])
        ends = [100 * end for end in clopper_pearson(right, total)]
        (ours,) = axes.plot(ends, [place] * 2, color="#0072B2", marker="|", markersize=4)
        axes.plot(100 * right / total, place, "o", color="#0072B2", clip_on=False)
        axes.text(101, place, f"{right} of {total}", va="center")
        if row["study_lowest"]:
            low, high = (100 * int(row[name]) / STUDY_NOTES for name in ("study_lowest", "study_highest"))
            study = axes.barh(place + 0.28, high - low, 0.16, low, color="#E69F00")
    axes.set_yticks(range(len(rows)), [row["notes"] for row in rows])
    axes.set(xlim=(75, 100.3), ylim=(len(rows) - 0.5, -0.5), xlabel="Notes with all three fields right, %")
    axes.grid(axis="x")
    labels = ["rules at fd6ac45, with its 95% interval", "The study's five models, on all 1,000 notes"]
    figure.legend([ours, study], labels, loc="outside upper center", ncols=2)
    return figure


if __name__ == "__main__":
    with (FOLDER / "scores.csv").open(encoding="utf-8") as stream, house_style():
        draw(list(csv.DictReader(stream))).savefig(FOLDER / "scores.png", dpi=200)
