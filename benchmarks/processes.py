"""Times one whole process, from its start to its exit."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# Without these, a process keeps its bytecode as an installation does, and takes no options from the shell.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS", "PYTEST_PLUGINS")
_PATIENCE_S = 1200  # a process that hangs must fail its row


class NotDoneError(Exception):
    """A process did not do the work that it was timed for, so its time means nothing."""


@dataclass(frozen=True)
class Timing:
    started: float  # by the clock that all processes share
    wall_s: float
    cpu_s: float
    megabytes: float
    output: str


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise NotDoneError(f"{what}: expected {wanted}, got {got}")


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _UNSET}
    return {name: value for name, value in kept.items() if not name.lower().endswith("_proxy")}


def timed(
    command: Sequence[str | Path],
    folder: Path,
    variables: Mapping[str, str],
    watch: Callable[[int], None] | None = None,
) -> Timing:
    """Raises NotDoneError unless it exits 0. `watch` is given its process id twice a second.

    A child's peak memory starts from its parent's, so this process must hold no dataset.
    """
    with tempfile.TemporaryFile() as log:
        started, clock = time.time(), time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=folder,
            env={**environment(), **variables},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process:
            watchdog = threading.Timer(_PATIENCE_S, process.kill)
            watchdog.daemon = True
            watchdog.start()
            ended = threading.Event()
            if watch:
                threading.Thread(target=_watch, args=(watch, process.pid, ended), daemon=True).start()
            _, status, usage = os.wait4(process.pid, 0)
            ended.set()
            watchdog.cancel()
            wall_s = time.perf_counter() - clock
        log.seek(0)
        output = log.read().decode(errors="replace")
    if wall_s >= _PATIENCE_S:
        raise NotDoneError(f"{' '.join(map(str, command))} did not end in {_PATIENCE_S} s")
    if code := os.waitstatus_to_exitcode(status):
        raise NotDoneError(f"exit status {code} from {' '.join(map(str, command))}\n{output[-2000:]}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Timing(started, wall_s, usage.ru_utime + usage.ru_stime, megabytes, output)


def _watch(watch: Callable[[int], None], pid: int, ended: threading.Event) -> None:
    while not ended.wait(0.5):
        watch(pid)


def middle(timings: Sequence[Timing]) -> Timing:
    """The run with the median wall time; of two, the slower."""
    return sorted(timings, key=lambda timing: timing.wall_s)[len(timings) // 2]
