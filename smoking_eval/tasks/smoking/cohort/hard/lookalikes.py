"""Numbers and dates that look like the answer: older entries, relatives' smoking and other substances."""

from dataclasses import dataclass, replace
from datetime import date

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.answers import pack_years
from smoking_eval.tasks.smoking.cohort.dice import Dice
from smoking_eval.tasks.smoking.cohort.facts import Person, Quantity, Quit, Rate
from smoking_eval.tasks.smoking.cohort.hard.account import periods_told, when
from smoking_eval.tasks.smoking.cohort.hard.stories import (
    Story,
    draw_periods,
    draw_quit,
    draw_total,
    loosely,
    smoked_by,
)
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer, wordings


@dataclass(frozen=True, order=True)
class Operation:
    day: date
    name: str


@dataclass(frozen=True)
class OldEntry:
    """What the chart said on an earlier day: true then, or taken down wrongly."""

    day: date
    rate: Rate
    years: int
    total: int
    quit: date | None


def may_be_overridden(story: Story) -> bool:
    """Only an account with every value can override an old entry, which would otherwise fill its gap."""
    history = story.history
    if history.status in ("never", "unknown"):
        return history.scenario == "never_stated"
    return pack_years(history.exposure) is not None and not (history.quit and not history.quit.precision)


def draw_old_entry(dice: Dice, story: Story, years_ago: int) -> OldEntry | None:
    """None where it would fall in a year of change, or not clearly conflict with this visit's account."""
    visit = story.person.visit
    # A never smoker's entry is someone else's history.
    life = story.life or draw_periods(dice, dice.between(24, 32), dice.between(13, 18), 1)
    begun = [period for period in life if period.began > years_ago]
    if not begun or any(years_ago in (period.began, period.ended) for period in life):
        return None
    years = sum(period.began - max(period.ended, years_ago) for period in begun)
    rate, total, stopped = begun[-1].rate, smoked_by(life, years_ago), begun[-1].ended
    if years_ago < life[-1].ended or dice.chance(0.4):
        # The usual slips: one rate taken for a whole life, and years or a quit date misremembered.
        rate, years = dice.pick(begun).rate, max(2, years + dice.between(-9, 5))
        total = max(1, round(rate.packs * years))
        if years_ago < life[-1].ended:
            stopped = max(years_ago + 1, stopped + dice.pick((-4, -3, -2, 2, 3, 4, 5)))
    right = pack_years(story.history.exposure)
    if right and _allows(right, total):
        return None
    quit = dice.day_in(visit.year - stopped) if stopped > years_ago else None
    if quit and story.history.quit and quit.year == story.history.quit.day.year:
        return None
    return OldEntry(dice.day_in(visit.year - years_ago), rate, years, total, quit)


def _allows(right: Quantity, total: int) -> bool:
    """An old total that fits today's might be taken as its more exact form."""
    margin = right.low / 8 + 1 if right.kind == "approximate" else 1
    above, below = total > right.high + margin, total < right.low - margin
    return not ((above and right.kind != "lower_bound") or (below and right.kind != "upper_bound"))


def copied_text(writer: Writer, entry: OldEntry) -> str:
    return writer.say(
        "old_former" if entry.quit else "old_current",
        rate=figures.rate(writer, entry.rate),
        years=entry.years,
        total=figures.quantity(writer, Quantity.of(entry.total, writer.dice.pick(("exact", "approximate")))),
        when=figures.calendar(writer, writer.dice.pick(("quit_year", "quit_month")), entry.quit or entry.day),
    )


def ehr_table(writer: Writer, entry: OldEntry) -> list[str]:
    rows = wordings("hard")["tables"][writer.dice.pick(("table_fields", "table_columns", "table_flowsheet"))]
    return [
        writer.fill(
            row,
            status="Former" if entry.quit else "Every Day",
            ppd=f"{float(entry.rate.packs):.2f}",
            years=entry.years,
            total=entry.total,
            quit=figures.calendar(writer, "full_date", entry.quit) if entry.quit else "--",
            entered=figures.calendar(writer, "full_date", entry.day),
        )
        for row in rows
    ]


def relative(writer: Writer, person: Person, who: str, operation: Operation | None = None) -> str:
    """A history of someone of the patient's generation, drawn and worded as patients' are."""
    dice = writer.dice
    quit, told = _stopping(writer, person, operation)
    ended = person.visit.year - quit.day.year
    periods = draw_periods(
        dice, max(ended + 5, person.age - dice.between(15, 24)), ended, dice.pick((1, 2, 2, 3))
    )
    frame = dice.pick(("durations", "calendar"))
    return writer.say(
        "relative_smoked",
        exact_periods=periods_told(writer, person, periods, frame),
        who=who,
        periods=periods_told(writer, person, loosely(dice, periods), frame),
        total=figures.quantity(writer, draw_total(dice, smoked_by(periods, 0))),
        when=told,
    )


def other_substance(writer: Writer, person: Person, name: str, operation: Operation) -> str:
    quit, told = _stopping(writer, person, operation)
    end = quit.day.year
    years = writer.dice.between(4, max(4, end - person.born.year - 20))
    return writer.say(f"used_{name}", years=years, start=end - years, end=end, when=told)


def _stopping(writer: Writer, person: Person, operation: Operation | None) -> tuple[Quit, str]:
    """When someone gave something up, in any of the ways that a patient's last cigarette is dated."""
    quit = draw_quit(writer.dice, person)
    if operation and (quit.form == "quit_at_event" or writer.dice.chance(0.25)):
        day = operation.day
        later = writer.dice.pick((0, 0, 0, 2, 3)) if day.year + 3 < person.visit.year else 0
        quit = Quit("quit_at_event", day.replace(year=day.year + later), "year", later)
        return quit, when(writer, quit, operation.name)
    if quit.form == "quit_at_event":
        quit = replace(quit, form="quit_year")
    return quit, when(writer, quit)
