"""Draws a person and a smoking history to fill a slot, with the traps that leave its answer clear."""

from datetime import date, timedelta

from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.exposure import draw_exposure
from smoking_eval.tasks.smoking.cohort.facts import Exposure, History, Person, Quit, Relapse, StaleEntry
from smoking_eval.tasks.smoking.cohort.makeup import Slot
from smoking_eval.tasks.smoking.cohort.quits import draw_quit

_FIRST_MONDAY = date(2024, 1, 8)
_WEEKS = 101
_CLINIC_CLOSED = ((1, 1), (7, 4), (11, 27), (11, 28), (12, 24), (12, 25))
_OLDEST_CHART_ENTRY = 2008
OTHER_PRODUCTS = ("vaping", "cannabis", "cigars", "smokeless")


def draw_person(dice: Dice, sex: str, birth_date_shown: bool) -> Person:
    visit = _FIRST_MONDAY + timedelta(weeks=dice.between(0, _WEEKS), days=dice.between(0, 4))
    if (visit.month, visit.day) in _CLINIC_CLOSED:
        visit -= timedelta(weeks=2)
    age = dice.between(50, 80)
    born = date(visit.year - age, visit.month, min(visit.day, 28)) - timedelta(dice.between(1, 355))
    return Person(sex, age, visit, born, birth_date_shown)


def draw_history(dice: Dice, person: Person, slot: Slot) -> History:
    quit = draw_quit(dice, person, slot.quit_form) if slot.quit_form else None
    exposure = draw_exposure(dice, person, slot.scenario, quit)
    relapse = stale = None
    if _may_have_paused(slot, exposure, quit) and dice.chance(0.16):
        resumed = (quit.day.year if quit else person.visit.year) - dice.between(2, 6)
        relapse = Relapse(resumed - dice.between(1, 5), resumed)
    elif dice.chance(0.13):
        stale = _stale_entry(dice, person, slot, exposure, quit)
    distractors = _distractors(dice, person, slot, quit)
    return History(slot.status, slot.scenario, exposure, quit, relapse, stale, distractors)


def _may_have_paused(slot: Slot, exposure: Exposure, quit: Quit | None) -> bool:
    """A duration might or might not include a pause, and a lone rate would invite a sum from its dates."""
    if exposure.periods or exposure.lone_years or exposure.lone_rate:
        return False
    return slot.status == "current" or (quit is not None and quit.precision is not None)


def _stale_entry(
    dice: Dice, person: Person, slot: Slot, exposure: Exposure, quit: Quit | None
) -> StaleEntry | None:
    """An old entry holds only what today's account contradicts, so nothing in it is left standing."""
    year = person.visit.year - dice.between(3, 9)
    if slot.status in ("never", "unknown"):
        return StaleEntry("current", year) if slot.scenario == "never_stated" else None
    if quit is None:
        claims = ["never", "former", "former"] if _may_have_paused(slot, exposure, quit) else ["never"]
    elif quit.day.year - 4 >= _OLDEST_CHART_ENTRY:
        year = quit.day.year - dice.between(2, 4)
        claims = ["current"]
    else:
        return StaleEntry("never", year)
    if exposure.total and exposure.total.kind in ("exact", "approximate") and exposure.total.low >= 15:
        claims += ["total", "total"]
        return StaleEntry(dice.pick(claims), year, int(exposure.total.low) - dice.between(4, 9))
    return StaleEntry(dice.pick(claims), year)


def _distractors(dice: Dice, person: Person, slot: Slot, quit: Quit | None) -> tuple[str, ...]:
    chances = {"relative": 0.13, "secondhand": 0.08, "alcohol_quit": 0.09}
    if slot.status != "unknown":
        chances["blank_template"] = 0.04
    if slot.status == "current":
        chances["future_quit_date"] = 0.13
    if quit and quit.precision and (person.visit - quit.day).days < 365 and quit.precision != "year":
        chances["nicotine_replacement"] = 0.5
    drawn = [name for name, chance in chances.items() if dice.chance(chance)]
    if slot.scenario == "other_products_only" or (slot.scenario == "never_stated" and dice.chance(0.22)):
        drawn.append(dice.pick(OTHER_PRODUCTS))
    elif slot.status in ("current", "former") and dice.chance(0.1):
        drawn.append(dice.pick(("vaping", "cannabis")))
    return tuple(drawn)
