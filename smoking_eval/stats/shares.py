"""A count of right cases out of a total."""

from msgspec import Struct


class Share(Struct):
    correct: int
    total: int
    value: float | None  # None with no cases


class Score(Share):
    ci95: list[float] | None = None


def share(correct: int, total: int) -> Share:
    return Share(correct, total, correct / total if total else None)
