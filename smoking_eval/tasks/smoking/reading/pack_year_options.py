"""The pack-year totals that a model may choose from: the rules' own, then looser readings of the figures."""

from collections.abc import Iterable, Iterator
from itertools import product

from smoking_eval.tasks.smoking.reading.amounts import Amount
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.pack_years import Sum, Term
from smoking_eval.tasks.smoking.reading.result import Candidate
from smoking_eval.tasks.smoking.reading.times import MONTH, Point, years_between

_MOST_FACTORS = 4
_MOST_TERMS = 6
_RATES = ("RATE", "QUANTITY", "COUNT")


def _values(amount: Amount, derivation: str) -> Iterator[Candidate]:
    low, middle, high = amount.rounded
    if low == high:
        yield Candidate(low, derivation)
    elif low >= 0:
        yield Candidate(middle, f"midpoint of {derivation}")
        yield Candidate(low, f"low end of {derivation}")
        yield Candidate(high, f"high end of {derivation}")


def _first(amounts: Iterable[Amount | None]) -> list[Amount]:
    distinct = {(amount.low, amount.high): amount for amount in amounts if amount and amount.high > 0}
    return list(distinct.values())[:_MOST_FACTORS]


def _in_turn(figures: Iterable[Token]) -> tuple[Term, ...]:
    """Each rate with the first duration after it, whoever and whatever they were said of."""
    terms: dict[Term, None] = {}
    rate = None
    for token in figures:
        if token.tag in _RATES:
            rate = token.value
        elif rate:
            terms[rate, token.value.years] = None
            rate = None
    return tuple(terms)[:_MOST_TERMS]


def _sums(sums: list[Sum], tokens: list[Token], ends: list[Point]) -> Iterator[tuple[Term, ...]]:
    figures = [
        token
        for token in tokens
        if (token.tag in _RATES and token.value.high < 10)
        or (token.tag == "DURATION" and token.value.unit >= MONTH)
    ]
    yield from (found.terms for found in sums)
    if not any(token.tag in _RATES for token in figures):
        return
    in_turn = _in_turn(figures)
    yield in_turn
    if figures[0].tag == "DURATION":
        yield _in_turn(reversed(figures))[::-1]
    for terms in (*(found.terms for found in sums[:1]), in_turn):
        yield from (terms[:-1], terms[1:])
        yield from ((term,) for term in terms)
    if len(in_turn) > 1 and sums and len(sums[0].terms) > 1:
        return  # the periods are plain, and crossing their figures would only add noise
    rates = _first(token.value for token in figures if token.tag in _RATES)
    lengths = _first(token.value.years for token in figures if token.tag == "DURATION")
    points = [token.value for token in tokens if token.tag == "POINT"][:_MOST_FACTORS]
    spans = _first(years_between(start, end) for start in points for end in (*ends, *points))
    yield from (((rate, years),) for rate, years in product(rates, lengths + spans))
    if len(rates) == 1 and len(lengths) > 1:  # one rate, over two periods or around a break
        yield ((rates[0], lengths[0].plus(lengths[-1])),)
    for years, pause in product(spans[:1] or lengths[:1], lengths) if len(rates) == 1 else ():
        if pause.high < years.low:
            yield ((rates[0], years.minus(pause)),)


def _may_be_total(token: Token) -> bool:
    """A stated total, or so many packs that "years" may have been left out: "a 30 pack history"."""
    in_packs = token.tag == "QUANTITY" and token.text == "PACKS"
    return token.tag == "TOTAL" or (in_packs and 5 <= token.value.low < 200)


def pack_year_options(
    total: Amount | None, sums: list[Sum], tokens: list[Token], ends: list[Point]
) -> Iterator[Candidate]:
    """The likelier come first. `ends` are the times at which smoking may have ended."""
    totals = [token.value for token in tokens if _may_be_total(token)]
    stated = ([total] if total else []) + totals
    for amount in stated[:_MOST_FACTORS]:
        yield from _values(amount, f"{amount} pack-years in the note")
    seen: set[tuple[Term, ...]] = {()}
    for terms in _sums(sums, tokens, ends):
        if terms not in seen:
            seen.add(terms)
            yield from _values(Sum(terms).amount, str(Sum(terms)))
    for amount in stated[_MOST_FACTORS:]:
        yield from _values(amount, f"{amount} pack-years in the note")
