"""This visit's account of the smoking history, as the passages that a note may keep together or spread."""

from dataclasses import dataclass

from smoking_eval.tasks.smoking.cohort import figures
from smoking_eval.tasks.smoking.cohort.facts import Period, Person, Quit
from smoking_eval.tasks.smoking.cohort.hard.stories import Story
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer


@dataclass(frozen=True)
class Account:
    """Each passage names its own subject, so that it can stand in any section."""

    status: str = ""
    amounts: tuple[str, ...] = ()
    quit: str = ""
    tells_relapse: bool = False

    @property
    def passages(self) -> list[str]:
        return [text for text in (self.status, *self.amounts, self.quit) if text]


def tell(writer: Writer, story: Story, event: str) -> Account:
    """`event` is the operation that a quit may be tied to."""
    history = story.history
    total = history.exposure.total
    stated = [writer.say("tell_total", total=figures.quantity(writer, total))] if total else []
    if not story.life:
        silent = history.scenario in ("not_mentioned", "total_only")
        return Account("" if silent else writer.say(f"tell_{history.scenario}"), tuple(stated))
    relapse = bool(story.breaks)
    amounts = _amounts(writer, story) + stated
    if relapse and stated:
        stopped, resumed = (story.person.visit.year - ago for ago in story.breaks[0])
        amounts.insert(0, writer.say("tell_relapse", stopped=stopped, resumed=resumed))
    quit = ""
    if history.quit:
        wording = "tell_last_quit" if relapse else "tell_quit"
        quit = writer.say(wording, when=when(writer, history.quit, event))
    return Account(writer.say(f"tell_{history.status}"), tuple(amounts), quit, relapse)


def when(writer: Writer, quit: Quit, event: str = "") -> str:
    if quit.form == "quit_at_event":
        return writer.say(
            "after_event" if quit.count else "at_event", n=figures.number(writer, quit.count), event=event
        )
    if quit.form == "quit_vague":
        return writer.say("vague_time")
    if quit.form in ("quit_year", "quit_month", "quit_day"):
        return figures.calendar(writer, quit.form, quit.day)
    return writer.say(quit.form, n=quit.count)


def periods_told(
    writer: Writer, person: Person, periods: tuple[Period, ...], frame: str, *, ongoing: bool = False
) -> str:
    """A list of periods with any break between them, to follow the word "smoked"."""
    origin = person.age if frame == "ages" else person.visit.year
    text = ""
    for index, period in enumerate(periods):
        still = ongoing and index == len(periods) - 1
        told = writer.say(
            f"{'open' if still else 'closed'}_{frame}",
            rate=figures.rate(writer, period.rate),
            years=period.began - period.ended,
            start=origin - period.began,
            end=origin - period.ended,
        )
        if index:
            gap = periods[index - 1].ended - period.began
            link = "after_break" if gap else "next"
            text += writer.say(f"still_{link}" if still else link, gap=gap, period=told)
        else:
            text = told
    return text


def _amounts(writer: Writer, story: Story) -> list[str]:
    history, person, last = story.history, story.person, story.life[-1]
    exposure, status = history.exposure, history.status
    if history.scenario == "total":
        return []
    if history.scenario == "rate_only":
        return [writer.say(f"{status}_rate", rate=figures.rate(writer, last.rate))]
    if history.scenario == "total_and_rate":
        years = sum(period.began - period.ended for period in story.life)
        return [writer.say(f"{status}_last_rate", rate=figures.rate(writer, last.rate), years=years)]
    if len(exposure.periods) == 1 and writer.dice.chance(0.6):
        return [
            writer.say(f"{status}_steady_rate", rate=figures.rate(writer, exposure.periods[0].rate)),
            writer.say(
                f"{status}_{exposure.frame}",
                years=last.began - last.ended,
                start=(person.age if exposure.frame == "ages" else person.visit.year) - last.began,
            ),
        ]
    ongoing = status == "current"
    periods = periods_told(writer, person, exposure.periods, exposure.frame, ongoing=ongoing)
    has = ongoing and len(exposure.periods) == 1
    return [writer.say("tell_ongoing" if has else "tell_periods", periods=periods)]
