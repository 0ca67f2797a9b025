"""Holds a session's evaluations. Only the controlling process has one, so there is one budget."""

import dataclasses
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property

import msgspec
import pytest

from smoking_eval.calls.context import DISABLED
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.errors import InputError
from smoking_eval.extraction.settings import typed_gates
from smoking_eval.plugin.suite import Suite
from smoking_eval.run.configuration import Configuration, find_configuration, read_configuration
from smoking_eval.run.evaluation import Evaluation, JobId, Json, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.options import RECORD_MODE
from smoking_eval.run.settings import CallSettings

# What pytest-recording's --allow-private-ips lets through.
_PRIVATE_HOSTS = r"localhost$|::1$|(10\.\d+|127\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$"


class Host:
    """Implements `Source`. Nothing is read until a suite is asked for or one of its cases is collected."""

    def __init__(self, config: pytest.Config, suites: Sequence[Suite], say: Say) -> None:
        self._config = config
        self._say = say
        self._typed = {**vars(config.option), RECORD_MODE.dest: config.getoption("--record-mode", None)}
        self.asked = [suite for suite in suites if any(self._typed[each.dest] for each in suite.asked_by)]
        self.suites = {suite.name: suite for suite in self.asked or suites[:1]}
        self.evaluations: dict[str, Evaluation[object, object]] = {}
        self.started: dict[str, Evaluation[object, object]] = {}
        self.selections: Mapping[str, Json] = {}
        self.in_flight = InFlight()
        self.error: InputError | None = None  # met while collecting, where it cannot end the session
        self._results: dict[tuple[str, JobId], Json] = {}
        self._lock = threading.RLock()

    def open(self, suite: str) -> Evaluation[object, object]:
        with self._lock:
            if suite not in self.suites:
                raise InputError(f"{suite} is not in this run, since only another suite was asked for")
            if suite not in self.evaluations:
                gates = self.typed_gates(suite)
                self.evaluations[suite] = self.suites[suite].open(self._typed, self._calls, gates, self._say)
            return self.evaluations[suite]

    def typed_gates(self, suite: str) -> list[Gate]:
        """A gate that no suite knows goes to the first, which refuses it."""
        suites = list(self.suites.values())
        return [
            gate
            for gate in typed_gates(self._typed)
            if next((each for each in suites if each.has_metric(gate.metric)), suites[0]).name == suite
        ]

    def start(self, suite: str, keys: Sequence[JobId] | None) -> None:
        with self._lock:
            if suite not in self.started:
                evaluation = self.open(suite)
                if evaluation.preview() is not None:
                    raise InputError("under pytest, give --dry-run or --show-request on the command line")
                evaluation.start(keys)
                self.started[suite] = evaluation

    def plan(self, suite: str) -> Json | None:
        if suite not in self.suites or self.error:
            return None
        try:
            return dict(msgspec.to_builtins(self.open(suite).plan()))
        except InputError as error:
            self.error = error
            return None

    def select(self, selections: Mapping[str, Json]) -> None:
        # xdist sees to it that every worker collects the same cases.
        self.selections = selections

    def result(self, suite: str, key: JobId) -> Json:
        if (suite, key) not in self._results:
            self.start(suite, ())
            with self.in_flight.awaited():
                self._results[suite, key] = msgspec.to_builtins(self.started[suite].result(key))
        return self._results[suite, key]

    @cached_property
    def _calls(self) -> CallSettings:
        """pytest-recording's switches do nothing for background threads, so the transport honours them."""
        option = self._config.getoption
        calls = CallSettings.of(self._typed, _configuration(self._config))
        calls = dataclasses.replace(calls, in_flight=self.in_flight)
        if option("--disable-recording", False) and calls.record_mode != "none":
            calls = dataclasses.replace(calls, record_mode=DISABLED)
        if option("--block-network", False):
            allowed = [pattern for pattern in (option("--allowed-hosts", None) or "").split(",") if pattern]
            allowed += [_PRIVATE_HOSTS] if option("--allow-private-ips", False) else []
            calls = dataclasses.replace(calls, allowed_hosts=allowed)
        return calls


def _configuration(config: pytest.Config) -> Configuration:
    """The file named by -c if it has our sections, else the one that `smoking-eval run` would find."""
    start, file = config.invocation_params.dir, config.inipath
    if file and config.option.inifilename and file.suffix != ".toml":
        named = read_configuration(file)
        if named.options or named.providers:
            return named
    return find_configuration(start if file is None or start.is_relative_to(file.parent) else file.parent)
