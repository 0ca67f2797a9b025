"""Numbers as notes give them: exact, approximate, bounded or a range, and arithmetic that keeps that."""

from collections.abc import Iterable

from msgspec import Struct

# When amounts combine, the result takes the first of these kinds that any of them has.
_KINDS = ("range", "lower_bound", "upper_bound", "approximate", "exact")


def _looser(first: str, second: str) -> str:
    return first if first == second else min(first, second, key=_KINDS.index)


class Amount(Struct, frozen=True, order=True):
    low: float
    high: float
    kind: str = "exact"

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def rounded(self) -> tuple[float, float, float]:
        """The low end, middle and high end as reported. The middle is that of the rounded ends."""
        low, high = round(float(self.low), 2), round(float(self.high), 2)
        return low, round((low + high) / 2, 2), high

    def hedged(self, kind: str) -> "Amount":
        return Amount(self.low, self.high, _looser(self.kind, kind))

    def scaled(self, factor: float) -> "Amount":
        return Amount(self.low * factor, self.high * factor, self.kind)

    def times(self, other: "Amount") -> "Amount":
        return Amount(self.low * other.low, self.high * other.high, _looser(self.kind, other.kind))

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.low + other.low, self.high + other.high, _looser(self.kind, other.kind))

    def minus(self, other: "Amount") -> "Amount":
        return Amount(self.low - other.high, self.high - other.low, _looser(self.kind, other.kind))

    def same_as(self, other: "Amount") -> bool:
        return abs(self.middle - other.middle) < 0.02

    def __str__(self) -> str:
        low, high = f"{round(self.low, 2):g}", f"{round(self.high, 2):g}"
        return low if low == high else f"{low}-{high}"


def exactly(number: float) -> Amount:
    return Amount(number, number)


def total(amounts: Iterable[Amount]) -> Amount:
    result = exactly(0)
    for amount in amounts:
        result = result.plus(amount)
    return result
