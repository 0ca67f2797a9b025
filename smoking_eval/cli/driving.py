"""Sees a run through from the command line: progress, interruption, gates and the exit status."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from smoking_eval.cli.arguments import say
from smoking_eval.errors import Exit
from smoking_eval.files.plain import printable
from smoking_eval.run.evaluation import Evaluation, JobId
from smoking_eval.run.gates import NONE_JUDGED
from smoking_eval.run.interrupts import NOTICE, Interrupts

Item = TypeVar("Item")
QUIET_START_S = 2
LOG_INTERVAL_S = 15


def drive(
    evaluation: Evaluation[object, object], jobs: Sequence[JobId], wait: Callable[..., object], unit: str
) -> int:
    """Run it whole. `wait(job)` returns once that job is done."""
    if (preview := evaluation.preview()) is not None:
        print(printable(preview))
        if evaluation.gates:
            say("No gate is judged, since nothing is run.")
        return Exit.PASSED
    with awaited(lambda: evaluation.start(None), evaluation.cancel, jobs, wait, unit) as interrupts:
        conclusion = evaluation.finish(partial=False)
    gates = [*map(str, conclusion.gates), *([NONE_JUDGED] if conclusion.lacks_gate else [])]
    print(printable("\n".join([conclusion.text, *gates])))
    if interrupts.seen:
        return Exit.INTERRUPTED
    return Exit.PASSED if conclusion.passed else Exit.FAILED


@contextmanager
def awaited(
    start: Callable[[], None],
    cancel: Callable[[], None],
    items: Sequence[Item],
    wait: Callable[[Item], object],
    unit: str,
) -> Iterator[Interrupts]:
    """Enters once every item is done, or the work is cancelled. One interrupt cannot break into the body."""
    with Interrupts() as interrupts:
        try:
            start()
            for item in _with_progress(items, unit):
                wait(item)
            interrupts.hold()
        except KeyboardInterrupt:
            cancel()
            say(NOTICE)
        yield interrupts


def _with_progress(items: Sequence[Item], unit: str) -> Iterator[Item]:
    """A bar on a terminal and an occasional line in a log, once a run has proved to be long."""
    started = last_shown = time.monotonic()
    for done, item in enumerate(items):
        if sys.stderr.isatty() and time.monotonic() - started > QUIET_START_S:
            from tqdm import tqdm

            yield from tqdm(items[done:], initial=done, total=len(items), unit=unit, leave=False, smoothing=0)
            return
        if time.monotonic() - last_shown > LOG_INTERVAL_S:
            last_shown = time.monotonic()
            say(f"{done:,} of {len(items):,} {unit}s done ({done / len(items):.0%})")
        yield item
