"""Whether a patient smokes, and when they last quit. Findings come in order of date."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from smoking_eval.tasks.smoking.eligibility import MOST_YEARS_SINCE_QUITTING
from smoking_eval.tasks.smoking.history.finding import Finding, day_of
from smoking_eval.tasks.smoking.history.spans import Span, years_before

# Of one day's notes, the one that keeps the patient in view of screening stands.
_PRECEDENCE = ("never", "former", "current")


@dataclass
class Status:
    value: str = "unknown"
    last_smoking: Finding | None = None
    sources: list[Finding] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


@dataclass
class Quit:
    date: str | None = None
    recent: bool | None = None  # whether it was within the guideline's 15 years
    words: str = "no quit date"
    sources: list[Finding] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # these matter only where the 15 years do


def daily_status(findings: Sequence[Finding]) -> list[Finding]:
    """For each day with a documented status, the note that stands."""
    days: dict[date, Finding] = {}
    for each in findings:
        if each.status in _PRECEDENCE:
            other = days.setdefault(day_of(each), each)
            if _PRECEDENCE.index(each.status) > _PRECEDENCE.index(other.status):
                days[day_of(each)] = each
    return list(days.values())


def latest_status(findings: Sequence[Finding]) -> Status:
    days = daily_status(findings)
    if not days:
        return Status()
    last = days[-1]
    status = Status(
        last.status, next((each for each in days[::-1] if each.status == "current"), None), [last]
    )
    for rival in findings:
        if rival.day == last.day and rival.status not in (last.status, "unknown"):
            status.sources.append(rival)
            status.flags.append(f"{last} says {last.status}, but {rival} says {rival.status}")
            break
    smoked = next((each for each in findings if each.shows_smoking), None)
    never = next((each for each in days[::-1] if each.status == "never"), None)
    # A latest "never" is also at odds with smoking that a later note shows without giving a status.
    if smoked and never and (never is last or day_of(never) >= day_of(smoked)):
        status.value = "former" if never is last else status.value
        status.sources += [smoked, never]
        status.flags.append(f'{never} says "never", but {smoked} documents smoking')
    return status


def last_quit(findings: Sequence[Finding], status: Status, as_of: date) -> Quit:
    """For a former smoker."""
    smoking = status.last_smoking
    since = day_of(smoking) if smoking else date.min
    after = [each for each in findings if not smoking or day_of(each) > since]
    dated = [(Span.of(each.quit_date), each) for each in after if each.quit_date]
    possible = [
        (span, each) for span, each in dated if span.last >= since and span.first <= (each.day or as_of)
    ]
    limit = years_before(as_of, MOST_YEARS_SINCE_QUITTING)
    if not possible:
        quit = _between_notes(after, smoking, limit)
        for span, each in dated[-1:]:
            cause = (
                f"{smoking} documents smoking after that" if span.last < since else "that is after the note"
            )
            quit.sources.append(each)
            quit.flags.append(f"{each} gives the quit date {each.quit_date}, but {cause}")
        return quit
    span, source = max(possible, key=lambda pair: (pair[0].first, len(pair[1].quit_date or "")))
    recent = _recent(Span(max(span.first, since), min(span.last, source.day or as_of)), limit)
    quit = Quit(source.quit_date, recent, f"quit {source.quit_date}", [source])
    # An earlier quit in an earlier note is a relapse between visits. Any other is a contradiction.
    for other, each in possible[::-1]:
        relapsed = each.day and each.day < span.first
        if other.last < span.first and not relapsed and _recent(other, limit) != recent:
            quit.sources.append(each)
            quit.flags.append(f"{source} says quit {source.quit_date}, but {each} says {each.quit_date}")
            break
    return quit


def _between_notes(after: Sequence[Finding], smoking: Finding | None, limit: date) -> Quit:
    stopped = [each for each in after if each.day and each.status in ("former", "never")]
    # A "never" from before anything shows smoking is no sign of having stopped.
    shown = next((day_of(each) for each in after if each.shows_smoking), date.max)
    first = next((each for each in stopped if smoking or day_of(each) >= shown), None)
    if first is None:
        return Quit()
    since = smoking.day if smoking else None
    words = f"quit between {since} and {first.day}" if since else f"quit by {first.day}"
    recent = _recent(Span(since or date.min, day_of(first)), limit)
    return Quit(None, recent, words, [smoking, first] if smoking else [first])


def _recent(quit: Span, limit: date) -> bool | None:
    return True if quit.first >= limit else False if quit.last < limit else None
