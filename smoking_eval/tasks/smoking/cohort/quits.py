"""Draws the last quit of a former smoker."""

from datetime import date, timedelta

from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import Person, Quit

YOUNGEST_QUIT_AGE = 33
# Only holidays that are calendar dates: a movable feast could be read as an event, which changes the basis.
_HOLIDAYS = ((1, 1), (1, 1), (2, 14), (7, 4), (12, 25))
_PRECISIONS = {"quit_year": "year", "quit_month": "month", "quit_day": "day"}


def draw_quit(dice: Dice, person: Person, form: str) -> Quit:
    if form == "quit_months_ago":
        return quit_months_ago(person.visit, dice.pick((2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 18)))
    if form in ("quit_weeks_ago", "quit_days_ago"):
        return _recent(dice, person.visit, form)
    years = _years_since(dice, person)
    if form in _PRECISIONS:
        days = dice.between(40, 360) if form != "quit_year" and dice.chance(0.12) else None
        day = person.visit - timedelta(days) if days else _day_in(dice, person.visit.year - years)
        return Quit(form, day, _PRECISIONS[form])
    years = max(years, 2)
    year = person.visit.year - years
    day = _day_in(dice, year)
    match form:
        case "quit_season":
            # Never winter, which spans two years.
            return Quit(form, date(year, dice.pick((4, 7, 10)), 15), "year")
        case "quit_holiday":
            return Quit(form, date(year, *dice.pick(_HOLIDAYS)), "day")
        case "quit_years_ago":
            return Quit(form, day, "year", years)
        case "quit_span_ago":
            years = max(years, 4)
            spread = dice.pick((1, 2, 2))
            return Quit(form, _day_in(dice, person.visit.year - years), "year", years - spread // 2, spread)
        case "quit_at_age":
            age = person.age - years
            return Quit(
                form, _day_in(dice, person.born.year + age) if person.birth_date_shown else day, "year", age
            )
        case "quit_at_event":
            return Quit(form, day, "year", dice.pick((0, 0, 2, 3)))
    return Quit(form, _day_in(dice, min(year, person.visit.year - 9)), None)


def quit_months_ago(visit: date, months: int) -> Quit:
    year, month = divmod(visit.year * 12 + visit.month - 1 - months, 12)
    return Quit("quit_months_ago", date(year, month + 1, 15), "month", months)


def _years_since(dice: Dice, person: Person) -> int:
    if dice.chance(0.2):
        return dice.pick((14, 15, 15, 16))
    return dice.between(1, min(person.age - YOUNGEST_QUIT_AGE, dice.pick((13, 25, 40))))


def _day_in(dice: Dice, year: int) -> date:
    return date(year, 1, 1) + timedelta(dice.between(0, 364))


def _recent(dice: Dice, visit: date, form: str) -> Quit:
    count, days_each = (dice.between(2, 10), 7) if form == "quit_weeks_ago" else (dice.between(4, 20), 1)
    return Quit(form, visit - timedelta(count * days_each), "day", count)
