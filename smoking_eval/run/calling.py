"""How a run calls providers: its settings, and the callers made from them. Any suite can use it."""

import contextlib
import io
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.caller import Caller
from smoking_eval.calls.cassettes import Cassettes
from smoking_eval.calls.context import CallContext
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.calls.pricing import load_prices
from smoking_eval.errors import InputError
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.endpoints import resolve_endpoint
from smoking_eval.run.evaluation import Say
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE

DEFAULT_WORKERS = 12
_NAME = re.compile(r"[\w.-]+", re.ASCII)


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
    allowed_hosts: Sequence[str] | None = None  # None unless pytest's --block-network is on
    in_flight: InFlight = field(default_factory=InFlight)

    @cached_property
    def budget(self) -> Budget:
        """One for all the suites that run with these settings."""
        return Budget(self.max_cost)

    @classmethod
    def of(cls, typed: Mapping[str, Any], configuration: Configuration) -> "CallSettings":
        values = settle((*CALL_OPTIONS, RECORD_MODE), typed, configuration)
        return cls(configuration, **{"cassettes": configuration.root / "cases" / "cassettes", **values})


class Calling:
    """One run's call context, prices and keys."""

    def __init__(self, settings: CallSettings, say: Say, *, private: bool = False) -> None:
        self.settings = settings
        self.prices = load_prices(settings.pricing)
        self.context = CallContext(
            Cassettes(settings.cassettes),
            settings.record_mode,
            settings.budget,
            settings.workers or DEFAULT_WORKERS,
            partial(_say_if_possible, say),
            private,
            settings.allowed_hosts,
            settings.in_flight,
        )
        if settings.env_file:
            _ = self.environment  # a file that was asked for must exist, even if nothing needs it

    @cached_property
    def environment(self) -> dict[str, str]:
        """The env file beneath the process's own variables. Blank values count as unset."""
        default = self.settings.configuration.root / ".env"
        file = self.settings.env_file or (default if default.is_file() else None)
        sources = (_read_env_file(file) if file else {}, os.environ)
        return {name: value.strip() for source in sources for name, value in source.items() if value.strip()}

    def caller(self, spec: str, model: str | None = None) -> Caller | None:
        """None when `spec` names no model provider. `model` applies when the spec has none."""
        settings = self.settings
        endpoint = resolve_endpoint(
            spec,
            model,
            settings.configuration.providers,
            self.environment,
            self.prices,
            settings.call_timeout,
        )
        return Caller(endpoint, self.context) if endpoint else None


def _say_if_possible(say: Say, line: str) -> None:
    """A closed pipe or a log on a full disk must not come between a paid reply and its cassette."""
    with contextlib.suppress(OSError):
        say(line)


def _read_env_file(file: Path) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = read_text(file, MEGABYTE)
    problems = []
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and (binding.value is None or not _NAME.fullmatch(binding.key))):
            # The line itself is never quoted: it may hold a key.
            written = binding.original.string
            line = binding.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            problems.append(f"{file}, line {line}: expected NAME=value")
    if problems:
        raise InputError(*problems)
    values = dotenv_values(stream=io.StringIO(text))
    return {
        **{name.upper(): value or "" for name, value in values.items()},
        **{n: v or "" for n, v in values.items()},
    }
