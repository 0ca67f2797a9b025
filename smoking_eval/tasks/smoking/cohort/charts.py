"""A life charted over years of visits, with a record of what the notes have truly told."""

from calendar import monthrange
from dataclasses import dataclass, field
from datetime import date

from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.figures import month_name
from smoking_eval.tasks.smoking.cohort.lives import Life, Spell, later

_VISITS = (
    "Blood pressure check. Readings at home are at goal; medication unchanged.",
    "Sore right knee after gardening. No swelling. Ice, rest and review in a month.",
    "Yearly physical. Feels well. Lipids and glucose ordered.",
    "Itchy rash on both forearms for a week. Emollient and a mild steroid cream.",
    "Heartburn after late meals. Trial of omeprazole for eight weeks.",
    "Low back strain from lifting a box. Normal gait. Referred to physiotherapy.",
)
_WORDINGS = {
    "never": ("Has never smoked.", "Tobacco: never smoker.", "Lifelong non-smoker."),
    "current": (
        "Current smoker, {packs} ppd.",
        "Smokes {packs} packs per day.",
        "Still smoking {packs} ppd.",
    ),
    "former": ("Former smoker.", "Ex-smoker.", "No longer smokes."),
    "total": ("{total} pack-year history.", "Total of {total} pack-years.", "Pack-years: {total}."),
    "quit": ("Quit in {when}.", "Stopped smoking in {when}.", "Quit smoking {when}."),
}


@dataclass
class Chart:
    notes: list[tuple[date, str]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    told_on: date | None = None  # the last visit with a true smoking history
    has_total: bool = False
    last_smoking: date | None = None  # the last visit charted as smoking
    quit: str | None = None  # the last quit, as closely as any note gives it
    quit_window: tuple[date, date] | None = None  # the days that the notes allow for it


def draw_chart(dice: Dice, life: Life, today: date) -> Chart:
    chart, gives_totals = Chart(), dice.chance(0.9)
    told: tuple[str, list[Spell]] | None = None
    history = ""
    day = later(dice, today, -18, -3)
    while day <= (life.died or today):
        now = (life.status(day), life.begun(day))
        kind = dice.weighted({"asked": 5, "silent": 3, "copied": 2, "wrong": 1})
        if kind == "silent":
            text = ""
            chart.tags.add("silent_visit")
        elif kind == "wrong" and now == told and now[0] == "former":
            text = _wrong_entry(dice, life, day, chart)
        else:
            if kind == "copied" and now == told:
                chart.tags.add("copied_text")
            else:
                history = _ask(dice, life, day, chart, told, gives_totals)
            text, told, chart.told_on = history, now, day
            chart.last_smoking = day if now[0] == "current" else chart.last_smoking
        chart.notes.append((day, dice.pick(_VISITS) + (f"\nSocial history: {text}" if text else "")))
        day = later(dice, day, 0.3, 3.5)
    return chart


def _ask(
    dice: Dice, life: Life, day: date, chart: Chart, told: tuple[str, list[Spell]] | None, gives_totals: bool
) -> str:
    """A true history. After any change that dates and rates could not account for, it gives the total."""
    status, spells = life.status(day), life.begun(day)
    if not spells:
        return dice.pick(_WORDINGS["never"])
    parts = [dice.pick(_WORDINGS[status]).format(packs=f"{spells[-1].packs:g}")]
    new_spell = told is None or told[1] != spells
    if told and new_spell:
        chart.tags.add("rate_change" if spells[-1].start == spells[len(spells) - 2].end else "relapse")
    needs_total = new_spell
    if status == "current":
        chart.quit = chart.quit_window = None
    elif told != (status, spells):
        when = _tell_quit(dice, spells[-1].end, day, chart, new_spell)
        parts += [dice.pick(_WORDINGS["quit"]).format(when=when)] if when else []
        needs_total = needs_total or not when or when.isdigit()
        chart.tags.add("quit_while_charted" if told else "quit_before_chart")
    if gives_totals and (needs_total or dice.chance(0.2)):
        parts.append(dice.pick(_WORDINGS["total"]).format(total=round(life.pack_years(day))))
        chart.has_total = True
    return " ".join(parts)


def _tell_quit(dice: Dice, quit: date, day: date, chart: Chart, new_spell: bool) -> str | None:
    # After a relapse that no visit saw, only a date can show that there was a second quit.
    precision = dice.weighted({"month": 4, "year": 4, "none": 0 if new_spell and chart.told_on else 2})
    first, last, when = date.min, day, None
    chart.quit = None
    if precision == "year":
        chart.quit = when = str(quit.year)
        first, last = date(quit.year, 1, 1), date(quit.year, 12, 31)
    elif precision == "month":
        chart.quit, when = f"{quit:%Y-%m}", f"{month_name(quit)} {quit.year}"
        first, last = quit.replace(day=1), quit.replace(day=monthrange(quit.year, quit.month)[1])
    chart.quit_window = (max(first, chart.last_smoking or date.min), min(last, day))
    return when


def _wrong_entry(dice: Dice, life: Life, day: date, chart: Chart) -> str:
    if chart.has_total and dice.chance(0.4):
        chart.tags.add("wrong_total")
        return "Former smoker. " + dice.pick(_WORDINGS["total"]).format(
            total=round(life.pack_years(day) / 3) or 1
        )
    chart.tags.add("wrong_never")
    return dice.pick(_WORDINGS["never"])
