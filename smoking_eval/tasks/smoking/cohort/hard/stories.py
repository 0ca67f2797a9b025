"""Draws what a patient really smoked, and how much of it this visit's account tells."""

from dataclasses import dataclass, replace
from fractions import Fraction

from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import Exposure, History, Period, Person, Quantity, Quit, Rate
from smoking_eval.tasks.smoking.cohort.history import draw_person
from smoking_eval.tasks.smoking.cohort.makeup import STATED_QUITS
from smoking_eval.tasks.smoking.cohort.quits import quit_months_ago

# Few never smokers and unknowns, since one guess gets all ten of their fields right.
_STATUSES = {"former": 48, "current": 32, "never": 11, "unknown": 9}
_SMOKERS = {"several_periods": 36, "one_period": 22, "total_and_rate": 22, "total": 14, "rate_only": 6}
_SCENARIOS = {
    "former": _SMOKERS,
    "current": _SMOKERS,
    "never": {"never_stated": 3, "only_tried": 1},
    "unknown": {"not_mentioned": 3, "not_asked": 2, "not_smoking_now": 2, "total_only": 2},
}
_QUITS = {
    "quit_at_event": 32,
    "quit_year": 20,
    "quit_month": 12,
    "quit_day": 5,
    "quit_years_ago": 10,
    "quit_months_ago": 6,
    "quit_at_age": 9,
    "quit_vague": 6,
}
_TOTAL_KINDS = {"exact": 5, "approximate": 3, "range": 2, "lower_bound": 2, "upper_bound": 1}
_RATES = (
    *(Rate(Quantity.of(Fraction(halves, 2)), "packs_a_day") for halves in (1, 2, 2, 3, 4)),
    *(Rate(Quantity.of(count), "cigarettes_a_day") for count in (5, 8, 10, 15, 30)),
)
_RANGED_RATES = (
    Rate(Quantity("range", Fraction(1), Fraction(2)), "packs_a_day"),
    Rate(Quantity("range", Fraction(10), Fraction(15)), "cigarettes_a_day"),
)


@dataclass(frozen=True)
class Story:
    """`life` is all that was smoked. `history` is what the note documents, and gives the answer key."""

    person: Person
    life: tuple[Period, ...]
    history: History

    @property
    def breaks(self) -> list[tuple[int, int]]:
        """Each quit that did not last, and its end, in years before the visit."""
        pairs = zip(self.life, self.life[1:], strict=False)
        return [(first.ended, second.began) for first, second in pairs if first.ended > second.began]


def draw_story(dice: Dice) -> Story:
    person = _person(dice)
    status = dice.weighted(_STATUSES)
    scenario = dice.weighted(_SCENARIOS[status])
    quit = draw_quit(dice, person) if status == "former" else None
    life: tuple[Period, ...] = ()
    exposure = Exposure()
    if status in ("current", "former"):
        counts = {"several_periods": (2, 2, 3), "total_and_rate": (2, 3), "total": (1, 2)}.get(scenario, (1,))
        ended = person.visit.year - quit.day.year if quit else 0
        life = draw_periods(dice, person.age - dice.between(14, 23), ended, dice.pick(counts))
        exposure = _exposure(dice, scenario, life, quit)
    elif scenario == "total_only":
        exposure = Exposure(draw_total(dice, dice.between(12, 48)))
    return Story(person, life, History(status, scenario, exposure, quit, None, None, ()))


def draw_periods(dice: Dice, began: int, ended: int, count: int) -> tuple[Period, ...]:
    """Up to `count` periods of two years or more, each at a new rate. A break may come before the last."""
    periods: list[Period] = []
    for left in range(min(count, (began - ended) // 6 or 1), 0, -1):
        rate = dice.pick([each for each in _RATES if not periods or each.packs != periods[-1].rate.packs])
        until = ended if left == 1 else dice.between(ended + 4 * (left - 1), began - 4)
        periods.append(Period.of(rate, began, until))
        began = until
        if left == 2 and dice.chance(0.55):
            began -= dice.between(2, min(8, until - ended - 2))
    return tuple(periods)


def smoked_by(life: tuple[Period, ...], years_ago: int) -> int:
    """Whole pack-years."""
    return max(1, round(sum(p.rate.packs * max(0, p.began - max(p.ended, years_ago)) for p in life)))


def _person(dice: Dice) -> Person:
    """One whose birthday has passed this year, so that ages and calendar years give the same answer."""
    while True:
        person = draw_person(dice, dice.pick(("female", "male")), birth_date_shown=True)
        if person.visit.year - person.born.year == person.age:
            return person


def draw_quit(dice: Dice, person: Person) -> Quit:
    form, visit = dice.weighted(_QUITS), person.visit
    if form == "quit_months_ago":
        return quit_months_ago(visit, dice.between(2, 18))
    ago = dice.between(2, min(dice.pick((9, 17, 24)), person.age - 38))
    day = dice.day_in(visit.year - ago)
    if form == "quit_at_event":
        later = dice.pick((0, 0, 0, 2, 3))
        return Quit(form, day, "month" if not later and dice.chance(0.4) else "year", later)
    precision = {"quit_month": "month", "quit_day": "day", "quit_vague": None}.get(form, "year")
    return Quit(form, day, precision, person.age - ago if form == "quit_at_age" else ago)


def _exposure(dice: Dice, scenario: str, life: tuple[Period, ...], quit: Quit | None) -> Exposure:
    if scenario == "rate_only":
        return Exposure(lone_rate=life[-1].rate)
    if scenario in ("total", "total_and_rate"):
        return Exposure(draw_total(dice, smoked_by(life, 0)))
    # A period's end, as a year or an age, could date an undated quit or state a relative one.
    frames = ["durations"]
    if not quit or quit.precision:
        frames.append("ages")
    if not quit or quit.form in STATED_QUITS:
        frames += ["calendar", "calendar"]
    return Exposure(periods=loosely(dice, life), frame=dice.pick(frames))


def loosely(dice: Dice, periods: tuple[Period, ...]) -> tuple[Period, ...]:
    """Now and then the first rate is only approximate, or a range."""
    rate = periods[0].rate
    if dice.chance(0.22):
        rate = replace(rate, amount=replace(rate.amount, kind="approximate"))
    elif len(periods) == 1 and dice.chance(0.2):
        rate = dice.pick(_RANGED_RATES)
    return (replace(periods[0], rate=rate), *periods[1:])


def draw_total(dice: Dice, total: int) -> Quantity:
    kind = dice.weighted(_TOTAL_KINDS) if total > 10 else "exact"
    below = (total - 1) // 5 * 5
    if kind == "range":
        return Quantity(kind, Fraction(below), Fraction(below + 10))
    return Quantity.of({"lower_bound": below, "upper_bound": total // 5 * 5 + 5}.get(kind, total), kind)
