"""The steps of a smoking history, as read from the patient's clauses."""

from typing import Any, NamedTuple

from smoking_eval.tasks.smoking.reading.clauses import Clause
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.times import YEAR, Point


class Fact(NamedTuple):
    """One step of a history.

    kind     value
    total    Amount of pack-years           rate     Amount of packs a day
    years    Amount of years smoked         factor   the change of rate, as a multiplier
    start    Point or None                  end      Point at which a period ended
    quit     Point, Link or None            restart  Point or None
    change   Point or None                  next     None: another period follows
    break    Duration, between periods      idle     Duration: a break, or the time since the last quit
    later    Duration from the last step    vote     (status, weight)
    """

    kind: str
    value: Any
    clause: Clause

    @property
    def point(self) -> Point | None:
        return self.value if isinstance(self.value, Point) else None


class Link(NamedTuple):
    """A quit dated by something else: "2 years after his stroke", "that year"."""

    tokens: list[Token]  # what names the event; empty for the time last spoken of
    offset: float = 0
    unit: float = YEAR
