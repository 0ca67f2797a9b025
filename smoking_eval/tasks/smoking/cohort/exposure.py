"""Draws how much a patient smoked, and which part of that the note gives."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from smoking_eval.tasks.smoking.cohort.answers import near_twenty
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import Exposure, Period, Person, Quantity, Quit, Rate
from smoking_eval.tasks.smoking.cohort.makeup import STATED_QUITS

_NEAR_THRESHOLD_SHARE = 0.14
_FEWEST_YEARS = 15


def _rates(unit: str, amounts: str) -> list[Rate]:
    return [Rate(Quantity.of(Fraction(amount)), unit) for amount in amounts.split()]


_PACKS = _rates("packs_a_day", "0.25 0.5 0.5 0.5 0.5 0.75 1 1 1 1 1 1 1 1.5 1.5 1.5 2 2")
_DAILY = _PACKS + _rates("cigarettes_a_day", "4 5 6 8 10 10 12 15 15 20 25 30")
_ANY = _DAILY + _rates("packs_a_week", "2 3 4") + _rates("cartons_a_week", "1")
_ROUND = _rates("packs_a_day", "0.5 0.5 1 1 1 1.5 2") + _rates("cigarettes_a_day", "10 10 20")
# Every midpoint is a multiple of 0.05 packs, so that no total falls on a rounding tie.
_RANGES = [
    Rate(Quantity("range", Fraction(low), Fraction(high)), unit)
    for unit, low, high in (
        ("packs_a_day", "0.5", "1"),
        ("packs_a_day", "1", "1.5"),
        ("packs_a_day", "1", "2"),
        ("cigarettes_a_day", "6", "10"),
        ("cigarettes_a_day", "8", "12"),
        ("cigarettes_a_day", "10", "20"),
    )
]


def draw_exposure(dice: Dice, person: Person, scenario: str, quit: Quit | None) -> Exposure:
    """Some totals are steered to the screening threshold, where a small error changes the decision."""
    for _ in range(40 if dice.chance(_NEAR_THRESHOLD_SHARE) else 1):
        exposure = _draw(dice, person, scenario, quit)
        if near_twenty(exposure):
            break
    return exposure


def _draw(dice: Dice, person: Person, scenario: str, quit: Quit | None) -> Exposure:
    ended = _years_since_quit(person, quit)
    latest_start = min(dice.pick((19, 22, 30)), person.age - ended - _FEWEST_YEARS)
    began = person.age - dice.between(14, latest_start)
    whole = Period.of(dice.pick(_ANY), began, ended)
    match scenario.split("_", 1):
        case ["stated", "with_rate"]:
            period = replace(whole, rate=dice.pick(_ROUND))
            return Exposure(Quantity.of(_total(period)), (period,))
        case ["stated", "overrides_rate"]:
            period = replace(whole, rate=dice.pick([rate for rate in _DAILY if rate.packs <= 0.5]))
            total = Quantity.of(int(_total(period)) + dice.between(6, 20))
            return Exposure(total, lone_rate=period.rate, lone_years=period.years)
        case ["stated", kind]:
            return Exposure(_stated(dice, _total(whole), kind))
        case ["total", "only"]:
            kind = dice.weighted({"exact": 4, "approximate": 1, "lower_bound": 1, "range": 1})
            return Exposure(_stated(dice, _total(whole), kind))
        case ["calculated", kind]:
            return _calculated(dice, whole, kind, quit)
        case ["several", "rates"]:
            return _several_rates(dice, began, ended, _frame(dice, quit))
        case ["smoking", "break"]:
            stopped = began - dice.between(5, began - ended - 10)
            resumed = stopped - dice.between(2, min(10, stopped - ended - 4))
            periods = (Period.of(whole.rate, began, stopped), Period.of(whole.rate, resumed, ended))
            return Exposure(periods=periods, frame=_frame(dice, quit))
        case ["rate", "only"]:
            return Exposure(lone_rate=dice.pick(_ANY + _RANGES))
        case ["duration", "only"]:
            return Exposure(lone_years=whole.years)
    return Exposure()


def _years_since_quit(person: Person, quit: Quit | None) -> int:
    if quit is None:
        return 0
    return person.age - quit.count if quit.form == "quit_at_age" else person.visit.year - quit.day.year


def _total(period: Period) -> Fraction:
    return period.rate.packs * period.years.low


def _frame(dice: Dice, quit: Quit | None) -> str:
    """An end age or year is itself a quit date, so it is used only where it repeats the quit's own form."""
    if quit is None:
        return dice.pick(("durations", "durations", "ages", "calendar"))
    if quit.form == "quit_at_age":
        return "ages"
    return dice.pick(("durations", "calendar")) if quit.form in STATED_QUITS else "durations"


def _stated(dice: Dice, total: Fraction, kind: str) -> Quantity:
    fives = max(5, int(total) // 5 * 5)
    if kind == "exact":
        return Quantity.of(total if total.denominator == 2 else max(2, int(total)))
    if kind == "range":
        return Quantity(kind, Fraction(fives), Fraction(fives + dice.pick((5, 10))))
    if kind == "upper_bound":
        return Quantity.of(min(fives + 5, dice.pick((10, 15, 20, 20, 30))), kind)
    return Quantity.of(fives, kind)


def _calculated(dice: Dice, period: Period, kind: str, quit: Quit | None) -> Exposure:
    if kind == "exact":
        frame = _frame(dice, quit)
        if quit and frame == "durations" and dice.chance(0.2):
            period = Period.of(period.rate, period.ended + dice.between(4, 14), period.ended)
        return Exposure(periods=(period,), frame=frame)
    rate = dice.pick(_ROUND)
    # Nobody who still smokes is described as having done so "for less than 40 years".
    if dice.chance(0.4) or (kind == "upper_bound" and quit is None):
        rate = (
            dice.pick(_RANGES) if kind == "range" else replace(rate, amount=replace(rate.amount, kind=kind))
        )
        return Exposure(periods=(replace(period, rate=rate),), frame=_frame(dice, quit))
    fives = period.years.low // 5 * 5
    years = Quantity(kind, Fraction(fives - 5 if kind == "range" else fives), Fraction(fives))
    if dice.chance(0.2):
        rate = replace(rate, amount=replace(rate.amount, kind="approximate"))
    return Exposure(periods=(replace(period, rate=rate, years=years),))


def _several_rates(dice: Dice, began: int, ended: int, frame: str) -> Exposure:
    changes = [dice.between(ended + 3, began - 8)]
    if dice.chance(0.3):
        changes.insert(0, dice.between(changes[0] + 3, began - 3))
    periods: list[Period] = []
    for start, end in pairwise([began, *changes, ended]):
        used = [period.rate.packs for period in periods]
        distinct = [rate for rate in _DAILY if all(abs(rate.packs - packs) * 4 >= 1 for packs in used)]
        periods.append(Period.of(dice.pick(distinct), start, end))
    if frame == "durations" and dice.chance(0.2):
        periods[0] = replace(periods[0], years=replace(periods[0].years, kind="approximate"))
    return Exposure(periods=tuple(periods), frame=frame)
