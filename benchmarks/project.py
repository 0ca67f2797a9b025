"""A scratch project, as `smoking-eval init` writes it, and checked runs through both entry points."""

import itertools
import json
import re
import shutil
import sys
from functools import cached_property
from pathlib import Path

from benchmarks.processes import Timing, expect, timed
from benchmarks.server import Server, Tally

COMMAND, PYTEST = "smoking-eval run", "pytest"
MODEL, RULES = "openai", "rules"
FIELDS = 10
WORKERS = 12

_ENTRY_POINTS = {COMMAND: ("smoking_eval", "run"), PYTEST: ("pytest", "-q", "cases")}
_EMPTY_CASES = """import pytest


@pytest.mark.parametrize("number", range({cases}))
def test_nothing(number):
    pass
"""
_AUTOUSE_FIXTURE = """import pytest


@pytest.fixture(autouse=True)
def nothing():
    pass
"""


class Project:
    def __init__(self, scratch: Path, server: Server) -> None:
        self.scratch = scratch
        self.server = server
        self._names = itertools.count()
        self._recorded: dict[int, tuple[Path, object]] = {}  # by notes: cassettes, and the metrics they gave
        self._warm: set[str] = set()

    def python(self, *arguments: str | Path, folder: Path | None = None) -> Timing:
        return timed([sys.executable, *arguments], folder or self.scratch, self.server.variables)

    @cached_property
    def folder(self) -> Path:
        self.python("-m", "smoking_eval", "init", "project")
        return self.scratch / "project"

    def cohort(self, notes: int) -> Path:
        folder = self.scratch / f"cohort-{notes}"
        if not folder.exists():
            self.python("-m", "smoking_eval", "generate", f"--patients={notes}", f"--out={folder}")
        return folder

    def empty_cases(self, cases: int) -> Timing:
        """Plain pytest, with every installed plugin but ours."""
        folder = self.scratch / f"empty-{cases}"
        if not folder.exists():
            folder.mkdir()
            (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
            (folder / "test_empty.py").write_text(_EMPTY_CASES.format(cases=cases), encoding="utf-8")
        timing = self.python("-m", "pytest", "-q", "-p", "no:smoking-eval-guard", folder=folder)
        expect("empty cases", _cases_run(timing), cases)
        return timing

    def live(self, entry: str, notes: int, delay_s: float) -> tuple[Timing, Tally]:
        """Calls for every note, and records into a new folder."""
        if entry not in self._warm:
            self._warm.add(entry)
            self.live(entry, 1, 0.0)  # leaves the bytecode that an installation has
        cassettes = self.scratch / f"cassettes-{next(self._names)}"
        self.server.reset(delay_s)
        timing, metrics = self._evaluate(entry, notes, MODEL, f"--cassettes={cassettes}")
        tally = self.server.reset()
        expect("calls", tally.calls, notes)
        expect("cassettes", sum(1 for _ in cassettes.rglob("*.json")), notes)
        self._recorded[notes] = cassettes, metrics
        return timing, tally

    def live_with_fixture(self, notes: int, delay_s: float) -> tuple[Timing, Tally]:
        """Under pytest, with an empty autouse fixture in the team's conftest.py."""
        conftest = self.folder / "cases/conftest.py"
        conftest.write_text(_AUTOUSE_FIXTURE, encoding="utf-8")
        try:
            return self.live(PYTEST, notes, delay_s)
        finally:
            conftest.unlink()

    def two_models(self, notes: int) -> Timing:
        """Replays one model, and calls a second for every note."""
        self.server.reset(0.0)
        options = (f"--cassettes={self._recorded[notes][0]}", "--provider=typesafe")
        timing, _ = self._evaluate(COMMAND, notes, MODEL, *options)
        expect("calls", self.server.reset().calls, notes)
        return timing

    def offline(self, entry: str, notes: int, provider: str) -> Timing:
        """Runs `rules`, or replays the model."""
        if entry not in self._warm:
            self.live(entry, 1, 0.0)
        if provider == MODEL and notes not in self._recorded:
            self.live(COMMAND, notes, 0.0)
        options = [f"--cassettes={self._recorded[notes][0]}"] if provider == MODEL else []
        timing, metrics = self._evaluate(entry, notes, provider, "--record-mode=none", *options)
        expect("calls", self.server.reset().calls, 0)
        if provider == MODEL:
            expect("replayed metrics", metrics, self._recorded[notes][1])
        return timing

    def _evaluate(self, entry: str, notes: int, provider: str, *options: str) -> tuple[Timing, object]:
        out = self.scratch / f"run-{next(self._names)}"
        # pytest reads the node ids of earlier sessions, which would tie each time to the runs before it.
        shutil.rmtree(self.folder / ".pytest_cache", ignore_errors=True)
        timing = self.python(
            "-m",
            *_ENTRY_POINTS[entry],
            f"--provider={provider}",
            f"--dataset={self.cohort(notes)}",
            f"--out={out}",
            f"--workers={WORKERS}",
            "--no-plots",
            # The stand-in's answers are mostly wrong. Under this gate, only a real failure exits 1.
            "--fail-under=complete=0",
            *options,
            folder=self.folder,
        )
        expect("reports", [name for name in ("summary.json", "report.html") if not (out / name).exists()], [])
        summary = json.loads((out / "summary.json").read_text("utf-8"))
        scores = summary["providers"][provider]
        expect("finished", summary["finished"], True)
        expect("fields", len(summary["dataset"]["fields"]), FIELDS)
        expect("notes scored", scores["metrics"]["complete"]["total"], notes)
        expect(
            "answers missing, invalid or stale", scores["missing"] + scores["invalid"] + scores["stale"], 0
        )
        if entry == PYTEST:
            expect("cases", _cases_run(timing), notes * FIELDS)
        return timing, scores["metrics"]


def _cases_run(timing: Timing) -> int:
    closing_line = timing.output.strip().rpartition("\n")[2]
    return sum(map(int, re.findall(r"(\d+) (?:passed|wrong)", closing_line)))
