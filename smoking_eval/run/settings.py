"""How a run may call providers. `--help` imports this, so it loads no library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE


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
    blocked_by: Callable[[str], str | None] | None = None  # the pytest option, if any, that blocks a host
    in_flight: InFlight = field(default_factory=InFlight)

    @cached_property
    def budget(self) -> Budget:
        """One for all the suites that run with these settings."""
        return Budget(self.max_cost)

    @classmethod
    def of(cls, typed: Mapping[str, Any], configuration: Configuration) -> "CallSettings":
        values = settle((*CALL_OPTIONS, RECORD_MODE), typed, configuration)
        return cls(configuration, **{"cassettes": configuration.root / "cases" / "cassettes", **values})
