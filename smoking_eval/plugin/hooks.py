"""Declares the options, and gives each process its role: controller, worker, or both without xdist."""

import sys

import pytest

from smoking_eval.extraction.settings import ALL_GATE_OPTIONS
from smoking_eval.files.plain import printable
from smoking_eval.plugin.collector import Collector
from smoking_eval.plugin.controller import Controller, as_usage_error
from smoking_eval.plugin.host import Host
from smoking_eval.plugin.junit import JUnit
from smoking_eval.plugin.link import CHANNEL, Remote
from smoking_eval.plugin.outcome import Outcome
from smoking_eval.plugin.suite import SOURCE, Source
from smoking_eval.plugin.suites import SUITES
from smoking_eval.plugin.terminal import Summary, Voice
from smoking_eval.run.options import CALL_OPTIONS, RECORD_MODE, SEED, declare

OPTIONS = (*(option for suite in SUITES for option in suite.options), *ALL_GATE_OPTIONS, SEED, *CALL_OPTIONS)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    group = parser.getgroup("smoking-eval", "smoking-eval (write --option=PATH, not --option PATH)")
    declare(group.addoption, OPTIONS)
    if not any(map(pluginmanager.has_plugin, ("recording", "pytest_recording.plugin"))):
        group.addoption("--record-mode", metavar=RECORD_MODE.metavar, help=RECORD_MODE.help)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    """--dry-run and --show-request answer without a session."""
    if config.option.help or not (config.option.smoking_dry_run or config.option.smoking_show_request):
        return None
    host = Host(config, SUITES, lambda line: print(printable(line), file=sys.stderr))
    with as_usage_error():
        for suite in host.suites:
            print(
                printable(host.open(suite).preview() or f"{suite}: the inputs are valid; no call is needed")
            )
    return pytest.ExitCode.OK


def pytest_configure(config: pytest.Config) -> None:
    source: Source
    if worker := getattr(config, "workerinput", None):
        source = Remote(worker[CHANNEL])
    else:
        voice, outcome = Voice(config), Outcome()
        source = host = Host(config, SUITES, voice.say)
        for part in (
            voice,
            outcome,
            Controller(config, host, voice, outcome),
            Summary(outcome),
            JUnit(outcome),
        ):
            config.pluginmanager.register(part)
    config.stash[SOURCE] = source
    config.pluginmanager.register(Collector(SUITES, source))
