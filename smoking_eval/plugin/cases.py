"""How a suite's plan becomes cases, and how their fixtures get results, in any process."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, cast

import pytest
from msgspec import Struct

from smoking_eval.errors import InputError
from smoking_eval.files.plain import printable
from smoking_eval.plugin.network import Marks, blocking_marks
from smoking_eval.run.evaluation import Evaluation, JobId, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.options import Option
from smoking_eval.run.settings import CallSettings

Plan = TypeVar("Plan")
Result = TypeVar("Result")


class Case(NamedTuple):
    """A fixture's `request.param`."""

    id: str
    job: JobId
    field: str = ""  # tells apart the cases that share a job


@dataclass(frozen=True, eq=False)
class Suite(Generic[Plan, Result]):
    name: str
    options: Sequence[Option]  # its own; the gates, --seed and the options for calls are declared for all
    asked_by: Sequence[Option]  # typing any of these puts the suite in the run
    has_metric: Callable[[str], bool]  # shares out the gates when several suites run
    example_gate: str
    # (what was typed, by dest; how to call; its gates from the command line; say)
    open: Callable[[Mapping[str, Any], CallSettings, Sequence[Gate], Say], Evaluation[Plan, Result]]
    plan_type: type[Plan]
    result_type: type[Result]
    fixtures: Mapping[str, Callable[[Plan], Iterable[Case]]]  # fixture name -> its cases
    borrows: Sequence[str] = ()  # the options of another suite that it heeds too


AnySuite = Suite[Any, Any]


class Selection(Struct, frozen=True):
    """The cases of one suite that will run."""

    jobs: list[JobId]
    nodeids: list[str]
    whole: bool
    blocking_marks: Marks = []


class Role(ABC):
    """What cases need of their process: the only one, xdist's controller, or a worker."""

    def __init__(self) -> None:
        self._results: dict[tuple[AnySuite, JobId], Any] = {}

    @abstractmethod
    def plan(self, suite: Suite[Plan, Any]) -> Plan | None:
        """None when the suite is not in this run, or its input is bad."""

    @abstractmethod
    def select(self, selections: dict[str, Selection], alone: bool) -> None:
        """By suite name. `alone` is whether the session has no other test."""

    def result(self, suite: Suite[Any, Result], job: JobId) -> Result:
        if (suite, job) not in self._results:
            self._results[suite, job] = self._wait_for(suite, job)
        return cast(Result, self._results[suite, job])

    @abstractmethod
    def _wait_for(self, suite: Suite[Any, Result], job: JobId) -> Result: ...


ROLE = pytest.StashKey[Role]()
CASE = pytest.StashKey[tuple[AnySuite, Case]]()  # on each item that a suite made


def fetch(config: pytest.Config, suite: Suite[Any, Result], job: JobId) -> Result:
    """For fixtures: the result of one job, which all of its cases share."""
    if config.getoption("--setup-only", False):
        pytest.skip("--setup-only makes no call")
    try:
        return config.stash[ROLE].result(suite, job)
    except InputError as error:
        problem = printable(str(error))
    pytest.fail(problem, pytrace=False)


def function_id(item: pytest.Item) -> str:
    """The node id without its parameters."""
    return f"{item.parent.nodeid if item.parent else ''}::{getattr(item, 'originalname', item.name)}"


def selection_of(items: Sequence[pytest.Item], made: Mapping[str, int]) -> Selection:
    """Leaving out a whole test function cuts no run down; leaving out some cases `made` for it does."""
    distinct = {(function_id(item), item.stash[CASE][1].id) for item in items}
    counts = Counter(function for function, _ in distinct)
    return Selection(
        jobs=list(dict.fromkeys(item.stash[CASE][1].job for item in items)),
        nodeids=[item.nodeid for item in items],
        whole=all(count == made.get(function) for function, count in counts.items()),
        blocking_marks=blocking_marks(items),
    )
