"""The rows that wait for calls: our two entry points, and other programs that send the same requests."""

import json
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from benchmarks.processes import CHECKOUT, Timing, expect, timed
from benchmarks.project import COMMAND, PYTEST, WORKERS, Project
from benchmarks.server import Tally
from benchmarks.table import SKIPPED, Row, ratio_row

CALL_S = 0.4
MOST_OF_IDEAL = {COMMAND: 1.04, PYTEST: 1.10}
# Past this, the stand-in or the machine is too slow for the other live rows to mean much.
MOST_FOR_THREADS = 1.03

# Name, module in benchmarks/rivals, and the distributions that it needs.
RIVALS = (
    ("OpenAI SDK loop", "sdk_loop", ("openai",)),
    ("pydantic-evals", "with_pydantic_evals", ("pydantic-evals", "pydantic-ai-slim", "openai")),
    ("Inspect AI", "with_inspect", ("inspect-ai", "openai")),
)
_VERSIONS = """import importlib.metadata, sys
try:
    print([importlib.metadata.version(name) for name in sys.argv[1:]][0])
except importlib.metadata.PackageNotFoundError:
    pass
"""


class Live:
    def __init__(self, project: Project, notes: int) -> None:
        self._project = project
        self._notes = notes

    def ours(self) -> Iterator[Row]:
        yield self._row("Bare threads, live", *self._run(sys.executable, "threads"), MOST_FOR_THREADS)
        for entry, most in MOST_OF_IDEAL.items():
            yield self._row(f"`{entry}`, live", *self._project.live(entry, self._notes, CALL_S), most)
        with_fixture = self._project.live_with_fixture(self._notes, CALL_S)
        yield self._row(f"`{PYTEST}`, live, autouse fixture", *with_fixture, MOST_OF_IDEAL[PYTEST])

    def rivals(self, python: str) -> Iterator[Row]:
        for name, module, needs in RIVALS:
            if version := timed([python, "-c", _VERSIONS, *needs], self._project.scratch, {}).output.strip():
                yield self._row(f"{name} {version}, live", *self._run(python, module))
            else:
                yield Row(f"{name}, live", None, "not installed", result=SKIPPED)

    def _row(self, work: str, timing: Timing, tally: Tally, most: float | None = None) -> Row:
        expect("calls", tally.calls, self._notes)
        expect("calls with a strict schema", tally.structured, self._notes)
        expect("most calls at once", tally.most_in_flight, min(WORKERS, self._notes))
        expect("checksum of the prompts", tally.prompts, self._reference[1].prompts)
        before = tally.first_call - timing.started
        after = timing.started + timing.wall_s - tally.last_call - CALL_S
        print(
            f"  {work}: {before:.2f} s before the first call, {after:.2f} s after the last", file=sys.stderr
        )
        return ratio_row(work, timing, self._notes * CALL_S / WORKERS, "ideal", most)

    def _run(self, python: str, module: str) -> tuple[Timing, Tally]:
        scores = _scores(self._reference[0])
        self._rival(python, module, 1, 0.0)  # leaves the bytecode that an installation has
        timing, tally = self._rival(python, module, self._notes, CALL_S)
        expect("scores", _scores(timing), scores)
        return timing, tally

    @cached_property
    def _reference(self) -> tuple[Timing, Tally]:
        """The stand-in's answers depend on the prompt alone, so every program must match this run's."""
        return self._rival(sys.executable, "threads", self._notes, 0.0)

    def _rival(self, python: str, module: str, notes: int, delay_s: float) -> tuple[Timing, Tally]:
        project, jobs = self._project, self._jobs(notes)
        command = [python, "-m", f"benchmarks.rivals.{module}", str(jobs), str(WORKERS), str(project.scratch)]
        project.server.reset(delay_s)
        # Inspect keeps traces and buffers in the user's data folder.
        folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_CACHE_HOME"), str(project.scratch))
        timing = timed(command, CHECKOUT, {**project.server.variables, **folders})
        return timing, project.server.reset()

    def _jobs(self, notes: int) -> Path:
        path = self._project.scratch / f"jobs-{notes}.jsonl"
        if not path.exists():
            self._project.python("-m", "benchmarks.jobs", self._project.cohort(notes), path, folder=CHECKOUT)
        return path


def _scores(timing: Timing) -> object:
    lines = [line for line in timing.output.splitlines() if line.startswith("{")]
    expect("lines of scores", len(lines), 1)
    return json.loads(lines[0])
