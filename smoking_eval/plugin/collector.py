"""Makes the cases and says which were selected, in whichever process runs them."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence

import pytest

from smoking_eval.plugin.suite import CASE, Case, Source, Suite
from smoking_eval.plugin.tuning import lighten
from smoking_eval.plugin.verdicts import Verdict, make_report
from smoking_eval.run.evaluation import Json


class Collector:
    def __init__(self, suites: Sequence[Suite], source: Source) -> None:
        self._owners = {fixture: suite for suite in suites for fixture in suite.fixtures}
        self._source = source
        self._made: dict[str, int] = {}  # cases, by test function
        self._idle: set[str] = set()  # test functions of suites that are not in this run

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        fixtures = [name for name in metafunc.fixturenames if name in self._owners]
        if len(fixtures) > 1:
            both = " and ".join(fixtures)
            pytest.fail(f"{metafunc.definition.nodeid}: {both} each make cases; ask for one", pytrace=False)
        for fixture in fixtures:
            suite = self._owners[fixture]
            plan = self._source.plan(suite.name)
            cases = [] if plan is None else list(suite.fixtures[fixture](plan))
            if cases:
                metafunc.parametrize(fixture, cases, ids=[case.id for case in cases], indirect=True)
                self._made[metafunc.definition.nodeid] = len(cases)
            else:
                self._idle.add(metafunc.definition.nodeid)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, object, object]:
        """A suite that is not in the run adds no case, not even a skipped one."""
        made = yield
        if self._idle and isinstance(made, list):
            return [node for node in made if _function(node) not in self._idle]
        return made

    # Before xdist tells the controller that this worker is ready.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        selected: dict[str, list[tuple[pytest.Item, Case]]] = {}
        for item in session.items if self._made else ():
            for suite, case in self._cases_of(item):
                item.stash[CASE] = (suite.name, case)
                selected.setdefault(suite.name, []).append((item, case))
        self._source.select({suite: self._selection(cases) for suite, cases in selected.items()})
        if selected:
            lighten(session, [item for cases in selected.values() for item, _ in cases])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if call.excinfo and call.when == "call" and isinstance(call.excinfo.value, Verdict):
            return make_report(item, call, call.excinfo.value)
        return None

    def _cases_of(self, item: pytest.Item) -> Iterator[tuple[Suite, Case]]:
        callspec = getattr(item, "callspec", None)
        for fixture, case in callspec.params.items() if callspec else ():
            if fixture in self._owners and isinstance(case, Case):
                yield self._owners[fixture], case

    def _selection(self, cases: Sequence[tuple[pytest.Item, Case]]) -> Json:
        """Leaving out a whole test function cuts no run down; leaving out some of its cases does."""
        distinct = {(_function(item), case.id) for item, case in cases}
        counts = Counter(function for function, _ in distinct)
        return {
            "keys": list(dict.fromkeys(case.key for _, case in cases)),
            "nodeids": [item.nodeid for item, _ in cases],
            "whole": all(count == self._made.get(function) for function, count in counts.items()),
        }


def _function(item: pytest.Item) -> str:
    return f"{item.parent.nodeid if item.parent else ''}::{getattr(item, 'originalname', item.name)}"
