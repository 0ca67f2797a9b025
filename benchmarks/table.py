"""Each measurement beside its target."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabulate import tabulate

from benchmarks.processes import Timing

MET, MISSED, FAILED, SKIPPED = "ok", "MISSED", "FAILED", "skipped"


@dataclass(frozen=True)
class Row:
    work: str
    timing: Timing | None = None
    measured: str = ""
    target: str = ""
    result: str = ""  # empty for a row that is only there to compare with

    def __str__(self) -> str:
        seconds = f"{self.timing.wall_s:.2f} s" if self.timing else ""
        return f"{self.work}: {', '.join(filter(None, (seconds, self.measured, self.result)))}"

    def cells(self) -> list[str]:
        timing = self.timing
        usage = (
            [f"{timing.wall_s:.2f}", f"{timing.cpu_s:.2f}", f"{timing.megabytes:.0f}"] if timing else [""] * 3
        )
        return [self.work, *usage, self.measured, self.target, self.result]


def verdict(met: bool) -> str:
    return MET if met else MISSED


def ratio_row(work: str, timing: Timing, base_s: float, base: str, most: float | None = None) -> Row:
    ratio = timing.wall_s / base_s
    measured = f"{ratio:.3f} × {base}"
    if most is None:
        return Row(work, timing, measured)
    return Row(work, timing, measured, f"at most {most:g}", verdict(ratio <= most))


def render(rows: Sequence[Row]) -> str:
    return tabulate(
        [row.cells() for row in rows],
        ["Work", "Wall s", "CPU s", "Peak MB", "Measured", "Target", "Result"],
        tablefmt="github",
        disable_numparse=True,
        colalign=["left", "right", "right", "right"],
    )
