"""A fictional patient's smoking over a lifetime, drawn before anything is written about it."""

from dataclasses import dataclass
from datetime import date, timedelta

from smoking_eval.tasks.smoking.cohort.dice import Dice

YEAR = 365.25
_PACKS = (0.25, 0.5, 0.5, 1.0, 1.0, 1.5, 2.0)


@dataclass(frozen=True)
class Spell:
    """Smoking at one rate. The next spell starts on the day that this ends if only the rate changed."""

    start: date
    end: date  # the first day without it
    packs: float


@dataclass(frozen=True)
class Life:
    born: date
    sex: str
    spells: tuple[Spell, ...]
    died: date | None

    def age(self, day: date) -> int:
        return (int(f"{day:%Y%m%d}") - int(f"{self.born:%Y%m%d}")) // 10_000

    def begun(self, day: date) -> list[Spell]:
        return [spell for spell in self.spells if spell.start <= day]

    def status(self, day: date) -> str:
        begun = self.begun(day)
        return "never" if not begun else "current" if day < begun[-1].end else "former"

    def pack_years(self, day: date) -> float:
        return sum((min(each.end, day) - each.start).days / YEAR * each.packs for each in self.begun(day))


def later(dice: Dice, day: date, least_years: float, most_years: float) -> date:
    return day + timedelta(dice.between(int(least_years * YEAR), int(most_years * YEAR)))


def draw_life(dice: Dice, today: date) -> Life:
    born = later(dice, today, -86, -45)
    spells: list[Spell] = []
    start, packs = later(dice, born, 15, 28), dice.pick(_PACKS)
    smokes = dice.chance(0.8)
    while smokes and start < today:
        end = later(dice, start, 2, 20) if spells else later(dice, start, 10, 55)
        spells.append(Spell(start, end, packs))
        then = dice.weighted({"quits for good": 5, "relapses": 3, "changes rate": 2})
        smokes = then != "quits for good"
        start = later(dice, end, 1, 6) if then == "relapses" else end
        packs = dice.pick([each for each in _PACKS if each != packs]) if then == "changes rate" else packs
    died = later(dice, today, -2, -0.1) if dice.chance(0.04) else None
    return Life(born, dice.pick(("female", "male")), tuple(spells), died)
