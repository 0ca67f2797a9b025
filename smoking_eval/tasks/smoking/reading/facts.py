"""The steps of a smoking history, as read from the patient's clauses."""

from typing import Literal

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.amounts import Amount
from smoking_eval.tasks.smoking.reading.clauses import Clause
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.quantities import Duration
from smoking_eval.tasks.smoking.reading.times import YEAR, Point

PLAIN, STRONG, LIKELY, HINT = 3.0, 2.0, 1.5, 0.8

Claim = Literal[
    "current",
    "former",
    "never",
    "unknown",
    "tried",  # a few cigarettes only
    "denied",  # a bare denial
    "not_now",
    "history",  # smoked at some time
    "past",  # "smoked", with no word on stopping
    "listed",  # named among diagnoses or risk factors
]
Vote = tuple[Claim, float]  # what a clause says of the status, and with what weight


class Link(Struct, frozen=True):
    """A quit dated by something else: "2 years after his stroke", "that year"."""

    tokens: list[Token]  # what names the event; empty for the time last spoken of
    offset: float = 0
    unit: float = YEAR


MeasureKind = Literal["total", "rate", "years", "factor", "whole"]


class Measure(Struct, frozen=True):
    """Pack-years, packs a day, years smoked, a multiplier of the rate, or the years of all periods."""

    kind: MeasureKind
    value: Amount
    clause: Clause


StepKind = Literal["start", "change", "end", "quit", "restart", "next"]


class Step(Struct, frozen=True):
    """A turn in the history, and its time if one is given. "next" only says that another period follows."""

    kind: StepKind
    value: Point | Link | None
    clause: Clause

    @property
    def point(self) -> Point | None:
        return self.value if isinstance(self.value, Point) else None


class Interval(Struct, frozen=True):
    """A "break" between periods, the time "later" than the last step, or time "idle": a break or a quit."""

    kind: Literal["break", "later", "idle"]
    value: Duration
    clause: Clause


class Status(Struct, frozen=True):
    kind: Literal["vote"]
    value: Vote
    clause: Clause


Fact = Measure | Step | Interval | Status


class History(Struct, frozen=True):
    """What the facts come to."""

    facts: list[Fact]
    steps: list[Step]  # the quits and restarts that still stand
    status: str
    inferred: bool  # no clause states the status
    contested: bool  # a clause of this visit states another
    stated: Amount | None
    calculated: Amount | None
    quit_at: Point | None

    @property
    def pack_years(self) -> Amount | None:
        return self.stated or self.calculated


def point_of(fact: Fact) -> Point | None:
    return fact.point if isinstance(fact, Step) else None
