"""What is true of a patient, before any of it is put into words."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction

PACKS_A_DAY = {
    "packs_a_day": Fraction(1),
    "cigarettes_a_day": Fraction(1, 20),
    "packs_a_week": Fraction(1, 7),
    "cartons_a_week": Fraction(10, 7),
}


@dataclass(frozen=True)
class Person:
    sex: str
    age: int
    visit: date
    born: date
    birth_date_shown: bool


@dataclass(frozen=True)
class Quantity:
    """A number with one of the policy's kinds. The ends differ only in a range."""

    kind: str
    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, value: Fraction | int, kind: str = "exact") -> "Quantity":
        return cls(kind, Fraction(value), Fraction(value))


@dataclass(frozen=True)
class Rate:
    amount: Quantity
    unit: str

    @property
    def packs(self) -> Fraction:
        """A day. For a range, its low end."""
        return self.amount.low * PACKS_A_DAY[self.unit]


@dataclass(frozen=True)
class Period:
    """Smoking at one rate, from `began` until `ended` years before the visit."""

    rate: Rate
    years: Quantity
    began: int
    ended: int

    @classmethod
    def of(cls, rate: Rate, began: int, ended: int) -> "Period":
        return cls(rate, Quantity.of(began - ended), began, ended)


@dataclass(frozen=True)
class Exposure:
    """The amounts that the note gives. `frame` tells periods as durations, ages or calendar years."""

    total: Quantity | None = None
    periods: tuple[Period, ...] = ()
    frame: str = "durations"
    lone_rate: Rate | None = None
    lone_years: Quantity | None = None


@dataclass(frozen=True)
class Quit:
    """The last quit. `day` is the truth, of which the note shows only `precision`, if anything.

    `count` is the number in a relative form: units ago, an age, or years after an operation.
    `spread` is the width of a span that starts at `count` years ago.
    """

    form: str
    day: date
    precision: str | None
    count: int = 0
    spread: int = 0


@dataclass(frozen=True)
class Relapse:
    """An earlier quit that did not last."""

    stopped: int
    resumed: int


@dataclass(frozen=True)
class StaleEntry:
    """What an old chart entry claims: `never`, `current`, `former` or a lower `total`."""

    claim: str
    year: int
    total: int = 0


@dataclass(frozen=True)
class History:
    status: str
    scenario: str
    exposure: Exposure
    quit: Quit | None
    relapse: Relapse | None
    stale: StaleEntry | None
    distractors: tuple[str, ...]
