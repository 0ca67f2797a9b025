"""What a suite's run looks like to the command and to pytest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from smoking_eval.run.gates import Gate, GateResult, none_judged

# Names one unit of work, such as (provider, patient, trial). Several cases may share it.
JobId = tuple[Any, ...]
# Shows the user a line while the run is going.
Say = Callable[[str], None]
Plan_co = TypeVar("Plan_co", covariant=True)
Result_co = TypeVar("Result_co", covariant=True)


@dataclass(frozen=True)
class Conclusion:
    text: str  # the table and its notes, without the gates
    gates: Sequence[GateResult]
    finished: bool
    title: str | None = None  # for a heading, where the suite's name would not fit
    strict: bool = False  # --strict-gates
    verdict: str = ""  # the result in words, shown last

    @property
    def lacks_gate(self) -> bool:
        return self.strict and none_judged(self.gates)

    @property
    def passed(self) -> bool:
        return self.finished and not self.lacks_gate and not any(gate.fails_run for gate in self.gates)


class Evaluation(Protocol[Plan_co, Result_co]):
    """Made in the controlling process alone. Making one reads and checks the inputs, and spends nothing.

    Plans and results are types that msgspec can encode, since under xdist they travel to the workers.
    """

    @property
    def gates(self) -> Sequence[Gate]:
        """Those that apply if the run is whole."""

    def not_judged(self, reason: str) -> Conclusion:
        """How the gates end when the run is never started."""

    def plan(self) -> Plan_co:
        """What the cases are made from."""

    def preview(self) -> str | None:
        """When the settings ask to see the run instead of making it (`--dry-run`), the text to show."""

    def start(self, jobs: Sequence[JobId] | None) -> None:
        """Begin on these jobs, or with None on the whole run. Raises InputError before any call."""

    def result(self, job: JobId) -> Result_co:
        """Wait for the scored result, begun now if `start` did not cover it. Called from any thread."""

    def cancel(self) -> None:
        """Make no new calls. Those in flight are still saved."""

    def finish(self, *, partial: bool) -> Conclusion:
        """Wait for the work begun, then report. A partial run judges no gate and writes no files."""
