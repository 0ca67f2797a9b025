"""`extract` and `screen` with `rules`: memory at size, two cores against one, and against medspaCy."""

import csv
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.processes import CHECKOUT, NotDoneError, Timing, expect, timed
from benchmarks.table import SKIPPED, Row, verdict

MANY, FEW, FULL_LENGTH, FOR_MEDSPACY = 1_000_000, 10_000, 20_000, 200
MOST_MB, MOST_GROWTH, LEAST_SPEEDUP, LEAST_LEAD = 500, 1.5, 1.7, 40
NOTES_A_PATIENT, SHARE_ON_SMOKING = 10, 0.05
_SILENT = (
    "Refill of lisinopril {n} mg sent.",
    "Called with results; LDL {n}. No change.",
    "Nurse visit. BP 1{n}/80. Flu shot given.",
    "Knee pain for {n} days, improving with rest.",
)
_SMOKING = ("Smokes 1 ppd for {n} years.", "Former smoker, {n} pack-years, quit in 2012.", "Never smoker.")
_HEADS = ("note_id", "patient_id", "age", "sex", "encounter_date", "progress_note")


def memory(scratch: Path, many: int) -> Iterator[Row]:
    """On short notes, most of them silent about smoking, so that a million take minutes."""
    peaks = {}
    for command, notes in (("extract", FEW), ("extract", many), ("screen", many)):
        timing = _command(command, _written(scratch / f"short-{notes}.csv", _short(notes)), notes)
        peaks[command, notes] = timing.megabytes
        work = f"`{command}`, {notes:,} short notes, all processes"
        yield Row(work, timing, "", f"under {MOST_MB} MB", verdict(timing.megabytes < MOST_MB))
    growth = peaks["extract", many] / peaks["extract", FEW]
    measured = f"{growth:.2f} × {FEW:,} notes"
    yield Row("`extract`, memory", None, measured, f"at most {MOST_GROWTH}", verdict(growth <= MOST_GROWTH))


def speed(scratch: Path, notes: int, rivals_python: str) -> Iterator[Row]:
    """On the bundled cohort's notes, repeated. Our time is the whole command's."""
    file = _written(scratch / "full-length.csv", _full_length(notes))
    with _on_cores(1):
        one = _command("extract", file, notes)
    yield Row(f"`extract`, {notes:,} notes, one core", one, f"{notes / one.wall_s:,.0f} notes a second")
    if len(os.sched_getaffinity(0)) < 2:
        yield Row("`extract`, two cores", None, "only one core", result=SKIPPED)
    else:
        with _on_cores(2):
            two = _command("extract", file, notes)
        ratio = one.wall_s / two.wall_s
        target = f"at least {LEAST_SPEEDUP}"
        yield Row("`extract`, two cores", two, f"{ratio:.2f} × one", target, verdict(ratio >= LEAST_SPEEDUP))
    yield _against_medspacy(file, one.wall_s / notes, rivals_python)


def _against_medspacy(file: Path, ours_s: float, python: str) -> Row:
    probe = "import importlib.util as u; print(bool(u.find_spec('medspacy')))"
    if timed([python, "-c", probe], CHECKOUT, {}).output.strip() != "True":
        return Row("medspaCy, one core", None, "not installed", result=SKIPPED)
    with _on_cores(1):
        timing = timed(
            [python, "-m", "benchmarks.rivals.with_medspacy", file, str(FOR_MEDSPACY)], CHECKOUT, {}
        )
    read, mentioned, seconds = map(float, timing.output.splitlines()[-1].split())
    if mentioned < read / 2:
        raise NotDoneError(f"medspaCy found smoking in only {mentioned:g} of {read:g} notes")
    lead = seconds / read / ours_s
    measured = f"{1000 * seconds / read:.1f} ms a note; `extract` is {lead:.1f} × as fast"
    return Row("medspaCy, one core", timing, measured, f"at least {LEAST_LEAD}", verdict(lead >= LEAST_LEAD))


def _command(name: str, file: Path, notes: int) -> Timing:
    out, peaks = file.with_name("out.csv"), dict[str, int]()
    options = ["--as-of=2026-01-01"] if name == "screen" else []
    command = [sys.executable, "-m", "smoking_eval", name, file, "--out", out, "--force", *options]
    timing = timed(command, file.parent, {"PYTHONPATH": str(CHECKOUT)}, lambda pid: _note_peaks(pid, peaks))
    with out.open(encoding="utf-8-sig", newline="") as written:
        rows = sum(1 for _ in csv.reader(written)) - 1
    expect("rows", rows, notes if name == "extract" else _patients(notes))
    return replace(timing, megabytes=max(timing.megabytes, sum(peaks.values()) * 1024 / 1e6))


def _note_peaks(pid: int, peaks: dict[str, int]) -> None:
    """The highest resident size, in KiB, of the process and of each child. Shared pages count in each."""
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            status = dict(
                line.partition(":")[::2] for line in path.read_text("utf-8", "replace").splitlines()
            )
            if pid in (int(status["Pid"]), int(status["PPid"])):
                sizes = (int(status.get(name, "0").split()[0]) for name in ("VmHWM", "VmRSS"))
                peaks[status["Pid"]] = max(peaks.get(status["Pid"], 0), *sizes)


@contextmanager
def _on_cores(cores: int) -> Iterator[None]:
    """Child processes inherit it."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _patients(notes: int) -> int:
    return max(notes // NOTES_A_PATIENT, 1)


def _short(notes: int) -> Iterator[tuple[object, ...]]:
    """A patient's notes lie far apart in the file."""
    draw = random.Random(1)
    for number in range(notes):
        patient, year = number % _patients(notes), draw.randrange(2015, 2025)
        text = draw.choice(_SMOKING if draw.random() < SHARE_ON_SMOKING else _SILENT)
        visit = f"{year}-{draw.randrange(1, 13):02}-15"
        yield (
            number,
            f"P{patient}",
            year - 1945 - patient % 40,
            "F",
            visit,
            text.format(n=draw.randrange(10, 40)),
        )


def _full_length(notes: int) -> Iterator[tuple[object, ...]]:
    with (CHECKOUT / "data" / "model_inputs.csv").open(encoding="utf-8", newline="") as file:
        cohort = list(csv.DictReader(file))
    for number in range(notes):
        yield number, *(cohort[number % len(cohort)][name] for name in _HEADS[1:])


def _written(path: Path, rows: Iterator[tuple[object, ...]]) -> Path:
    if not path.exists():
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(_HEADS)
            csv.writer(file).writerows(rows)
    return path
