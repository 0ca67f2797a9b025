"""The run that this process is in, whose limits `smoking_eval.extract` keeps to from any thread."""

import dataclasses
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.run.configuration import find_configuration
from smoking_eval.run.settings import THREAD_NAME, CallSettings


class _Run(NamedTuple):
    settings: Callable[[], CallSettings]
    folder: Path  # its relative paths start here


_runs: list[_Run] = []  # a test may start a run of its own, so the last one counts
_process_budgets: dict[tuple[Path, float | None], Budget] = {}


@contextmanager
def run_scope() -> Iterator[None]:
    """A run that is entered inside ends here."""
    depth = len(_runs)
    try:
        yield
    finally:
        del _runs[depth:]


def enter_run(settings: Callable[[], CallSettings]) -> None:
    _runs.append(_Run(settings, Path.cwd()))


def settings_for_extract() -> CallSettings:
    """The run's. Outside one, the nearest configuration's, whose budget lasts as long as the process."""
    nearest = CallSettings.of({}, find_configuration(Path()))
    root = nearest.configuration.root.resolve()
    budget = _process_budgets.setdefault((root, nearest.max_cost), nearest.budget)
    if not _runs:
        return dataclasses.replace(nearest, budget=budget, nested=True)
    run, folder = _runs[-1].settings(), _runs[-1].folder
    # The run's calls wait while a test runs, and so a test's own must not.
    in_flight = run.in_flight if threading.current_thread().name.startswith(THREAD_NAME) else InFlight()
    run = dataclasses.replace(run, nested=True, in_flight=in_flight)
    run_root = folder / run.configuration.root
    configured = nearest.configuration.options or nearest.configuration.providers
    if configured and Path.cwd() != folder and root != run_root.resolve():
        # A test has moved into another project. It gets that one's files, and the stricter limits.
        stricter = nearest if run.record_mode == "once" or nearest.record_mode == "none" else run
        return dataclasses.replace(
            nearest,
            budget=budget if run.max_cost is None else run.budget,
            record_mode=stricter.record_mode,
            dry_run=run.dry_run or nearest.dry_run,
            blocked_by=run.blocked_by,
            ledger=run.ledger,
            nested=True,
        )
    return dataclasses.replace(
        run,
        configuration=dataclasses.replace(run.configuration, root=run_root),
        cassettes=folder / run.cassettes,
        # Where such calls record outside a run, so that none is bought twice.
        fallback_cassettes=nearest.cassettes.absolute(),
        pricing=run.pricing and folder / run.pricing,
        env_file=run.env_file and folder / run.env_file,
    )
