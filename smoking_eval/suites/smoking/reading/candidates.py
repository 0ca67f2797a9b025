"""The values that a model may choose from: every reading that the note makes plausible, right or not."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

from smoking_eval.suites.smoking.reading.amounts import Amount
from smoking_eval.suites.smoking.reading.clauses import ABOUT_SMOKING, Clause
from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.pack_years import Sum
from smoking_eval.suites.smoking.reading.result import Candidate
from smoking_eval.suites.smoking.reading.times import Anchor, Point, years_between

MOST = 24  # a note with more keeps the likelier ones
_MOST_FACTORS = 4


def near_smoking(sentences: list[list[Clause]]) -> list[Token]:
    """The tokens of every sentence about anyone's smoking or quitting, the patient's first."""
    chosen = [
        clauses
        for clauses in sentences
        if any(
            clause.ours or "QUIT" in clause.tags or not clause.tags.isdisjoint(ABOUT_SMOKING)
            for clause in clauses
        )
        or any(token.text == "quit" for clause in clauses for token in clause.tokens)
    ]
    ordered = sorted((clause for clauses in chosen for clause in clauses), key=lambda clause: not clause.ours)
    return [token for clause in ordered for token in clause.label + clause.tokens]


def _distinct(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    kept: dict[float | str, Candidate] = {}
    for candidate in candidates:
        kept.setdefault(candidate.value, candidate)
        if len(kept) == MOST:
            break
    return tuple(kept[value] for value in sorted(kept))


def _values(amount: Amount, derivation: str) -> Iterator[Candidate]:
    if amount.low == amount.high:
        yield Candidate(round(float(amount.low), 2), derivation)
    else:
        yield Candidate(round(amount.middle, 2), f"midpoint of {derivation}")
        yield Candidate(round(float(amount.low), 2), f"low end of {derivation}")
        yield Candidate(round(float(amount.high), 2), f"high end of {derivation}")


def _first(amounts: Iterable[Amount | None]) -> list[Amount]:
    return list({amount[:2]: amount for amount in amounts if amount and amount.high > 0}.values())[
        :_MOST_FACTORS
    ]


def pack_year_candidates(
    total: Amount | None, sums: list[Sum], tokens: list[Token], ends: list[Point]
) -> tuple[Candidate, ...]:
    def generate() -> Iterator[Candidate]:
        totals = [token.value for token in tokens if token.tag == "TOTAL"]
        for amount in ([total] if total else []) + totals[:_MOST_FACTORS]:
            yield from _values(amount, f"{amount} pack-years in the note")
        for found in sums:
            yield from _values(found.amount, str(found))
        for amount in totals:
            yield from _values(amount, f"{amount} pack-years in the note")
        for found in sums:
            for term in found.terms:
                yield from _values(Sum((term,)).amount, str(Sum((term,))))
        rates = _first(token.value for token in tokens if token.tag in ("RATE", "QUANTITY", "COUNT"))
        lengths = _first(
            token.value.years for token in tokens if token.tag == "DURATION" and token.value.unit >= 30
        )
        points = [token.value for token in tokens if token.tag == "POINT"][:_MOST_FACTORS]
        spans = _first(years_between(start, end) for start in points for end in (*ends, *points))
        for term in product(rates, lengths + spans):
            yield from _values(Sum((term,)).amount, str(Sum((term,))))

    return _distinct(generate())


def quit_date_candidates(quits: list[Point], tokens: list[Token], anchor: Anchor) -> tuple[Candidate, ...]:
    def generate() -> Iterator[Point]:
        yield from quits
        yield from (token.value for token in tokens if token.tag == "POINT")
        for before, token in pairwise(tokens):
            if token.tag == "DURATION" and before.tag in ("FOR", "IN", "RECENT", "QUIT", "IS", "SMOKING"):
                yield anchor.before_visit(*token.value)

    return _distinct(Candidate(str(point.day), point.derivation) for point in generate() if point.day)
