"""Sees a run through from the command line: progress, interruption, gates and the exit status."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    with Interrupts() as interrupts:
        try:
            evaluation.start(None)
            for job in with_progress(jobs, len(jobs), unit):
                wait(job)
            interrupts.hold()  # so that one interrupt cannot break into the writing of the results
        except KeyboardInterrupt:
            evaluation.cancel()
            say(NOTICE)
        conclusion = evaluation.finish(partial=False)
    gates = [*map(str, conclusion.gates), *([NONE_JUDGED] if conclusion.lacks_gate else [])]
    print(printable("\n".join([conclusion.text, *gates, *filter(None, [conclusion.verdict])])))
    if interrupts.seen:
        return Exit.INTERRUPTED
    return Exit.PASSED if conclusion.passed else Exit.FAILED


def with_progress(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    """A bar on a terminal and an occasional line in a log, once a run has proved to be long."""
    started = last_shown = time.monotonic()
    remaining, on_terminal = iter(items), sys.stderr.isatty()
    for done, item in enumerate(remaining, 1):
        yield item
        if on_terminal and time.monotonic() - started > QUIET_START_S:
            from tqdm import tqdm

            yield from tqdm(remaining, initial=done, total=total, unit=unit, leave=False, smoothing=0)
        elif time.monotonic() - last_shown > LOG_INTERVAL_S:
            last_shown = time.monotonic()
            say(
                f"{done:,} of {total:,} {unit}s done ({done / total:.0%})"
                if total
                else f"{done:,} {unit}s done"
            )
