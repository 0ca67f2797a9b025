"""`python -m benchmarks`: measures each target, prints the table, and exits 1 on a miss."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

from benchmarks import offline, streaming
from benchmarks.live import Live
from benchmarks.processes import CHECKOUT, NotDoneError, environment
from benchmarks.project import Project
from benchmarks.server import serving
from benchmarks.table import FAILED, MISSED, SKIPPED, Row, render, verdict

NOTES = 1000
PARTS = ("live", "rivals", "replay", "scale", "memory", "cores", "help", "i2b2", "reading")


def main() -> int:
    options = _options()
    load = os.getloadavg()[0]
    rows = []
    try:
        for row in _measure(options):
            print(f"  {row}", file=sys.stderr)
            rows.append(row)
    except KeyboardInterrupt:
        rows.append(Row("the rest", None, "interrupted", result=FAILED))
    print(
        f"\n{options.notes:,} notes; Python {platform.python_version()}, pytest {version('pytest')};"
        f" {platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {load:.1f} at the start.\n"
    )
    print(render(rows))
    if options.notes != NOTES:
        print(f"\nThe targets are set for {NOTES:,} notes. With fewer, starting Python outweighs the work.")
    return int(any(row.result in (MISSED, FAILED) for row in rows))


def _measure(options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch, serving() as server:
        project = Project(Path(scratch), server)
        live = Live(project, options.notes)
        parts: dict[str, Callable[[], Iterator[Row]]] = {
            "live": live.ours,
            "rivals": lambda: live.rivals(options.rivals_python),
            "replay": lambda: offline.replay(project, options.notes, options.rounds),
            "scale": lambda: offline.scale(project, options.notes, options.rounds),
            "memory": lambda: _on_linux(streaming.memory(Path(scratch), options.many_notes)),
            "cores": lambda: _on_linux(
                streaming.speed(Path(scratch), options.timed_notes, options.rivals_python)
            ),
            "help": lambda: offline.help_pages(project, options.rounds),
            "i2b2": lambda: _separate("i2b2"),
            "reading": lambda: _separate("reading"),
        }
        for name in dict.fromkeys(options.parts or PARTS):
            print(f"{name}:", file=sys.stderr)
            try:
                yield from parts[name]()
            except NotDoneError as error:
                print(f"error: {error}", file=sys.stderr)
                yield Row(name, None, "the work was not done", result=FAILED)


def _on_linux(rows: Iterator[Row]) -> Iterator[Row]:
    yield from rows if sys.platform == "linux" else [Row("streaming", None, "needs Linux", result=SKIPPED)]


def _separate(module: str) -> Iterator[Row]:
    """It has its own targets and output. In this process it would raise every later peak of memory."""
    program = f"from benchmarks.{module} import main; raise SystemExit(main())"
    status = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, env=environment()).returncode
    yield Row(f"`benchmarks/{module}.py`", None, f"exit status {status}", "its own", verdict(status == 0))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure each speed target.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--notes", type=int, default=NOTES, metavar="N", help=f"default {NOTES}")
    for name, part, size in (("many", "memory", streaming.MANY), ("timed", "cores", streaming.FULL_LENGTH)):
        parser.add_argument(
            f"--{name}-notes", type=int, default=size, metavar="N", help=f"for {part}; default {size}"
        )
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="short runs give their median of N (default 3)"
    )
    parser.add_argument(
        "--rivals-python",
        default=sys.executable,
        metavar="PATH",
        help="a Python that has the rivals installed",
    )
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part is named {unknown[0]!r}; choose from {', '.join(PARTS)}")
    if min(options.notes, options.many_notes, options.timed_notes, options.rounds) < 1:
        parser.error("numbers of notes and --rounds must be 1 or more")
    if not (python := shutil.which(options.rivals_python)):
        parser.error(f"--rivals-python: {options.rivals_python} is not a program")
    options.rivals_python = os.path.abspath(python)  # a resolved link would leave its virtual environment
    if not hasattr(os, "wait4"):
        parser.error("measuring a process's CPU time and memory needs Linux or macOS")
    return options


if __name__ == "__main__":
    sys.exit(main())
