"""What a suite tells the plugin, and what its fixtures get back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import pytest

from smoking_eval.errors import InputError
from smoking_eval.files.plain import printable
from smoking_eval.run.evaluation import Evaluation, JobId, Json, Say
from smoking_eval.run.gates import Gate
from smoking_eval.run.options import Option
from smoking_eval.run.settings import CallSettings


class Case(NamedTuple):
    """A fixture's `request.param`."""

    id: str
    key: JobId
    detail: Any = None  # tells apart the cases that share a key


@dataclass(frozen=True)
class Suite:
    name: str
    options: Sequence[Option]  # its own; the gates, --seed and the options for calls are declared for all
    asked_by: Sequence[Option]  # typing any of these puts the suite in the run
    has_metric: Callable[[str], bool]  # shares out the gates when several suites run
    example_gate: str
    # (what was typed, by dest; how to call; its gates from the command line; say)
    open: Callable[[Mapping[str, Any], CallSettings, Sequence[Gate], Say], Evaluation[object, object]]
    fixtures: Mapping[str, Callable[[Json], Iterable[Case]]]  # fixture name -> its cases, from the plan


class Source(Protocol):
    """The evaluations, whether they are in this process or in xdist's controller."""

    def plan(self, suite: str) -> Json | None:
        """None when the suite is not in this run, or its input is bad."""

    def select(self, selections: Mapping[str, Json]) -> None:
        """By suite: the `keys` and `nodeids` that will run, and whether they are the `whole` of it."""

    def result(self, suite: str, key: JobId) -> Json:
        """Waits for it."""


SOURCE = pytest.StashKey[Source]()
CASE = pytest.StashKey[tuple[str, Case]]()  # on each item that a suite made, with the suite's name


def fetch(config: pytest.Config, suite: str, key: JobId) -> Json:
    """For fixtures: the result of one key, which all of its cases share."""
    if config.getoption("setuponly", False):
        pytest.skip("--setup-only makes no call")
    try:
        return config.stash[SOURCE].result(suite, key)
    except InputError as error:
        problem = printable(str(error))
    pytest.fail(problem, pytrace=False)
