"""How a run calls providers: its settings, and the callers made from them. Any suite can use it."""

import contextlib
import io
import os
import re
from functools import cached_property, partial
from pathlib import Path

from smoking_eval.calls.caller import Caller
from smoking_eval.calls.cassettes import Cassettes
from smoking_eval.calls.context import CallContext
from smoking_eval.calls.pricing import load_prices
from smoking_eval.errors import InputError
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.run.endpoints import resolve_endpoint
from smoking_eval.run.evaluation import Say
from smoking_eval.run.settings import CallSettings

DEFAULT_WORKERS = 12
_NAME = re.compile(r"[\w.-]+", re.ASCII)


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
