"""How a run may call providers. `--help` imports this, so it loads no library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.calls.ledger import Ledger
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE

THREAD_NAME = "smoking-eval"  # begins the name of each thread that runs a job


@dataclass(frozen=True)
class CallSettings:
    configuration: Configuration
    cassettes: Path
    record_mode: str = "once"
    workers: int | None = None
    max_cost: float | None = None
    pricing: Path | None = None
    env_file: Path | None = None
    call_timeout: float | None = None
    dry_run: bool = False
    batch: bool = False
    blocked_by: Callable[[str], str | None] | None = None  # the pytest option, if any, that blocks a host
    in_flight: InFlight = field(default_factory=InFlight)
    # One of each for all the suites that run with these settings.
    budget: Budget = field(default_factory=lambda: Budget(None))
    ledger: Ledger = field(default_factory=Ledger)
    nested: bool = False  # for one call of `smoking_eval.extract`, which reports to the ledger
    fallback_cassettes: Path | None = None

    @classmethod
    def of(cls, typed: Mapping[str, Any], configuration: Configuration) -> "CallSettings":
        values = settle((*CALL_OPTIONS, RECORD_MODE), typed, configuration)
        values = {"cassettes": configuration.root / "cases" / "cassettes", **values}
        return cls(configuration, budget=Budget(values.get("max_cost")), **values)
