"""Turns pytest's options into the suites' evaluations. Workers have none, so there is one budget."""

import dataclasses
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import pytest

from smoking_eval.calls.context import DISABLED
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.errors import InputError
from smoking_eval.extraction.settings import typed_gates
from smoking_eval.plugin.cases import AnySuite, Plan, Result, Suite
from smoking_eval.plugin.network import blocked_by
from smoking_eval.run.configuration import Configuration, find_configuration, read_configuration
from smoking_eval.run.evaluation import Evaluation, JobId, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE, SEED, Option, repeated
from smoking_eval.run.settings import CallSettings
from smoking_eval.run.tuning import rare_collections


class Evaluations:
    """Nothing is read until a suite is opened."""

    def __init__(self, config: pytest.Config, suites: Sequence[AnySuite], say: Say) -> None:
        self._config = config
        self._say = say
        self._typed = {**vars(config.option), RECORD_MODE.dest: config.getoption("--record-mode", None)}
        self._all = suites
        self._arguments = list(map(str, config.invocation_params.args))
        self.asked = [suite for suite in suites if any(self._typed[each.dest] for each in suite.asked_by)]
        self.suites = self.asked or suites[:1]
        self.started: dict[AnySuite, Evaluation[Any, Any]] = {}
        self.in_flight = InFlight()
        self._opened: dict[AnySuite, Evaluation[Any, Any]] = {}
        self._lock = threading.RLock()
        self._calls_lock = threading.Lock()

    def open(self, suite: Suite[Plan, Result]) -> Evaluation[Plan, Result]:
        with self._lock:
            if suite not in self.suites:
                raise InputError(f"{suite.name} is not in this run, since only another suite was asked for")
            if suite not in self._opened:
                with rare_collections():
                    self._opened[suite] = suite.open(
                        self._typed, self.calls(), self.typed_gates(suite), self._say
                    )
            return self._opened[suite]

    def start(self, suite: Suite[Plan, Result], jobs: Sequence[JobId] | None) -> Evaluation[Plan, Result]:
        with self._lock:
            if suite not in self.started:
                evaluation = self.open(suite)
                if evaluation.preview() is not None:
                    raise InputError("under pytest, give --dry-run or --show-request on the command line")
                evaluation.start(jobs)
                self.started[suite] = evaluation
            return self.started[suite]

    def on_command_line(self, options: Iterable[Option]) -> list[str]:
        """Those given for this session in particular, and not by `addopts` for all of a team's tests."""
        flags = {argument.partition("=")[0] for argument in self._arguments}
        return [flag for option in options if (flag := f"--{option.name}") in flags]

    def warn_of_unused_options(self) -> None:
        options = [*(each for suite in self._all for each in suite.options), SEED, RECORD_MODE, *CALL_OPTIONS]
        single = {f"--{each.name}": each.dest for each in options if each.metavar and not each.repeats}
        for warning in dict.fromkeys(repeated(self._arguments, single)):
            self._say(warning)
        used = {each.name for suite in self.suites for each in suite.options}
        used.update(name for suite in self.suites for name in suite.borrows)
        for suite in self._all:
            for flag in self.on_command_line(each for each in suite.options if each.name not in used):
                self._say(f"warning: {flag} has no effect, since {suite.name} is not in this run")

    def typed_gates(self, suite: AnySuite) -> list[Gate]:
        """A gate that no suite knows goes to the first, which refuses it."""
        return [
            gate
            for gate in typed_gates(self._typed)
            if next((each for each in self.suites if each.has_metric(gate.metric)), self.suites[0]) is suite
        ]

    def calls(self) -> CallSettings:
        with self._calls_lock:
            return self._calls

    def stop_calls(self) -> None:
        """For a signal handler, so it takes no lock."""
        if calls := vars(self).get("_calls"):
            calls.budget.interrupt()

    def unreported_spending(self) -> list[str]:
        if not (calls := vars(self).get("_calls")):
            return []
        from smoking_eval.run.spending import nested_work, spending_lines

        return spending_lines(nested_work(calls.ledger))

    @cached_property
    def _calls(self) -> CallSettings:
        """pytest-recording's switches do nothing for background threads, so the transport honours them."""
        option = self._config.getoption
        calls = CallSettings.of(self._typed, _configuration(self._config))
        calls = dataclasses.replace(
            calls, in_flight=self.in_flight, blocked_by=partial(blocked_by, self._config)
        )
        if option("--disable-recording", False) and calls.record_mode != "none":
            calls = dataclasses.replace(calls, record_mode=DISABLED)
        return calls


def _configuration(config: pytest.Config) -> Configuration:
    """The file named by -c if it has our sections, else the one that `smoking-eval run` would find."""
    start, file = config.invocation_params.dir, config.inipath
    if file and config.getoption("--config-file") and file.suffix != ".toml":
        named = read_configuration(file)
        if named.options or named.providers:
            return named
    return find_configuration(start if file is None or start.is_relative_to(file.parent) else file.parent)
