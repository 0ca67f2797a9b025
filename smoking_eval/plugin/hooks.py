"""Every hook. What differs between processes is left to the role: single, controller or worker."""

import itertools
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from typing import Any

import pytest

from smoking_eval.errors import InputError
from smoking_eval.extraction.settings import ALL_GATE_OPTIONS
from smoking_eval.files.plain import printable
from smoking_eval.plugin import extraction, i2b2, internals, report, symptomcheck
from smoking_eval.plugin.cases import CASE, ROLE, AnySuite, Case, function_id, selection_of
from smoking_eval.plugin.controller import Controller, as_usage_error
from smoking_eval.plugin.evaluations import Evaluations
from smoking_eval.plugin.outcome import Verdict, make_report
from smoking_eval.plugin.progress import Progress
from smoking_eval.plugin.shared_budget import BUDGET_CHANNEL, ControllerLink, serve_budget
from smoking_eval.plugin.single import Single
from smoking_eval.plugin.worker import CHANNEL, Worker, serve
from smoking_eval.run.current import enter_run, run_scope
from smoking_eval.run.options import CALL_OPTIONS, JOB_OF, JOBS, RECORD_MODE, SEED, STRICT_GATES, declare
from smoking_eval.run.settings import CallSettings
from smoking_eval.run.tuning import freeze_survivors, rare_collections, tuned

# The first is in the run unless only others are asked for.
SUITES: tuple[AnySuite, ...] = (extraction.SUITE, i2b2.SUITE, symptomcheck.SUITE)
OPTIONS = (
    *(option for suite in SUITES for option in suite.options),
    *ALL_GATE_OPTIONS,
    STRICT_GATES,
    SEED,
    *CALL_OPTIONS,
)
_SUITE_OF = {fixture: suite for suite in SUITES for fixture in suite.fixtures}
_CASES_BETWEEN_COLLECTIONS = 200
_RESTORE = pytest.StashKey[ExitStack]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    group = parser.getgroup("smoking-eval", "smoking-eval (write --option=PATH, not --option PATH)")
    groups = {job: parser.getgroup(f"smoking-eval: {job}") for job in JOBS}
    for option in OPTIONS:
        declare(groups.get(JOB_OF.get(f"--{option.name}", ""), group).addoption, [option])
    if not any(map(pluginmanager.has_plugin, ("recording", "pytest_recording.plugin"))):
        group.addoption("--record-mode", metavar=RECORD_MODE.metavar, help=RECORD_MODE.help)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    """--dry-run and --show-request answer without a session."""
    if config.option.help or not (config.option.smoking_dry_run or config.option.smoking_show_request):
        # Added first so as to run last, after the full garbage collections with which pytest ends.
        config.add_cleanup(config.stash.setdefault(_RESTORE, ExitStack()).close)
        return None
    evaluations = Evaluations(config, SUITES, lambda line: print(printable(line), file=sys.stderr))
    evaluations.warn_of_unused_options()
    with as_usage_error(), run_scope():
        enter_run(evaluations.calls)
        for suite in evaluations.suites:
            preview = evaluations.open(suite).preview()
            print(printable(preview or f"{suite.name}: the inputs are valid; no call is needed"))
    return pytest.ExitCode.OK


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    evaluations = Evaluations(config, SUITES, (messages := report.Messages(config)).say)
    if workerinput := getattr(config, "workerinput", None):
        config.stash[ROLE] = Worker(workerinput[CHANNEL])
        link = ControllerLink(workerinput[BUDGET_CHANNEL])
        _enter_run(config, lambda: link.share(evaluations.calls()))
    else:
        # Before the role is made, which may import the team's code.
        _enter_run(config, evaluations.calls)
        role = Controller if internals.is_distributed(config) else Single
        config.stash[ROLE] = controller = role(config, evaluations, messages)
        config.pluginmanager.register(RunHooks(controller))
    config.pluginmanager.register(CaseHooks())


def _enter_run(config: pytest.Config, calls: Callable[[], CallSettings]) -> None:
    scope = ExitStack()
    scope.enter_context(run_scope())
    config.add_cleanup(scope.close)
    enter_run(calls)
    with suppress(InputError):  # whatever needs the settings will say so
        calls()  # now, since their paths are relative and a test may change directory


def _tune(config: pytest.Config) -> None:
    is_command = list(config.invocation_params.args) == sys.argv[1:]  # and not a program's pytest.main([...])
    if restore := config.stash.get(_RESTORE, None):
        then_exit = is_command or hasattr(config, "workerinput")
        restore.enter_context(tuned(then_exit=then_exit))
        if then_exit:
            config.pluginmanager.register(GarbageHooks())


class GarbageHooks:
    """A long garbage collection stalls the calls, and pytest ends with one. Many short ones replace them."""

    def __init__(self) -> None:
        self._finished = itertools.count(1)

    def pytest_runtest_logfinish(self) -> None:
        if next(self._finished) % _CASES_BETWEEN_COLLECTIONS == 0:
            freeze_survivors()


class CaseHooks:
    """Make the cases and their reports, in whichever process collects."""

    def __init__(self) -> None:
        self._made: dict[str, int] = {}  # how many cases, by test function
        self._making = ExitStack()  # open from our first case until collection ends

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        fixtures = [name for name in metafunc.fixturenames if name in _SUITE_OF]
        if len(fixtures) > 1:
            both = " and ".join(fixtures)
            pytest.fail(f"{metafunc.definition.nodeid}: {both} each make cases; ask for one", pytrace=False)
        for fixture in fixtures:
            self._making.enter_context(rare_collections())
            plan = metafunc.config.stash[ROLE].plan(_SUITE_OF[fixture])
            cases = [] if plan is None else list(_SUITE_OF[fixture].fixtures[fixture](plan))
            self._made[metafunc.definition.nodeid] = len(cases)
            if cases:
                metafunc.parametrize(fixture, cases, ids=[case.id for case in cases], indirect=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, object, object]:
        """A suite that is not in the run adds no case, not even a skipped one."""
        made = yield
        if isinstance(made, list) and 0 in self._made.values():
            return [node for node in made if self._made.get(function_id(node)) != 0]
        return made

    # Before xdist tells the controller that this worker is ready.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        network_blocked = session.config.getoption("--block-network", False)
        ours: dict[str, list[pytest.Item]] = {}
        for item in session.items if self._made else ():
            for fixture, case in item.callspec.params.items() if hasattr(item, "callspec") else ():
                if fixture in _SUITE_OF and isinstance(case, Case) and isinstance(item, pytest.Function):
                    item.stash[CASE] = (_SUITE_OF[fixture], case)
                    ours.setdefault(_SUITE_OF[fixture].name, []).append(item)
                    if not network_blocked:
                        internals.skip_unused_recording_fixtures(item)
        alone = 0 < sum(map(len, ours.values())) == len(session.items)
        selections = {name: selection_of(items, self._made) for name, items in ours.items()}
        session.config.stash[ROLE].select(selections, alone)
        self._making.close()
        if alone:
            _tune(session.config)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if call.excinfo and call.when == "call" and isinstance(call.excinfo.value, Verdict):
            return make_report(item, call, call.excinfo.value)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        report.drop_unnumbered_frames(excinfo.tb)


class RunHooks:
    """Start, stop and report the run, in any process but a worker."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._outcome = controller.outcome
        self._progress = Progress(controller.outcome)
        self._has_workers = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self._has_workers = True
        node.workerinput[CHANNEL] = channel = node.gateway.newchannel()
        serve(channel, self._controller, SUITES)
        node.workerinput[BUDGET_CHANNEL] = channel = node.gateway.newchannel()
        serve_budget(channel, self._controller.calls)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A signal may reach a worker alone, and xdist then waits for the others before it says so."""
        output = getattr(node, "workeroutput", {})
        if output.get("exitstatus") == pytest.ExitCode.INTERRUPTED and not output.get("shouldstop"):
            self._controller.stop_calls()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        if self._controller.alone and not self._controller.begun:
            _tune(node.config)
        self._controller.begin()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if not self._has_workers and isinstance(self._controller, Single):
            self._controller.before_tests(session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        assert isinstance(self._controller, Single), "xdist's controller runs no test"
        with self._controller.around_test(item):
            return (yield)

    # Before the terminal asks for the report's mark.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcome.count(report)
        self._progress.count(report)

    def pytest_runtest_logfinish(self) -> None:
        self._controller.messages.flush()

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport, config: pytest.Config
    ) -> pytest.TestShortLogReport | None:
        return self._progress.status(report, verbose=config.option.verbose > 0)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist raise subclasses for -x and for errors in collection.
        if excinfo.type is KeyboardInterrupt:
            self._controller.interrupt()

    # First, so that other plugins see the status that the gates decided, and can still fail the session.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._controller.finish(session, exitstatus)

    # After pytest has written the file: only now is it known whether the gates applied.
    @pytest.hookimpl(trylast=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_junit(self, session: pytest.Session) -> None:
        if (path := session.config.getoption("--junitxml", None)) and self._outcome.conclusions:
            report.amend_junit(path, self._outcome)

    # Around pytest's own summary, so that hundreds of wrong cases cannot bury the table.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter
    ) -> Generator[None, None, None]:
        if not self._outcome.conclusions:
            return (yield)
        with report.around_summary(terminalreporter, self._outcome):
            return (yield)
