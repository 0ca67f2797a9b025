"""Calculates pack-years as a sum over smoking periods, leaving out the breaks."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly, total
from smoking_eval.tasks.smoking.reading.facts import Fact, Interval, point_of
from smoking_eval.tasks.smoking.reading.periods import Account, Period
from smoking_eval.tasks.smoking.reading.times import YEAR, Point, is_before, years_between

_MOST_ACCOUNTS = 20
_YOUNGEST_SMOKER = 5
Term = tuple[Amount, Amount]  # packs a day, and years


class Sum(Struct, frozen=True):
    terms: tuple[Term, ...]

    @property
    def amount(self) -> Amount:
        return total(rate.times(years) for rate, years in self.terms)

    def __str__(self) -> str:
        return " + ".join(f"{rate} packs/day x {years} years" for rate, years in self.terms)


class Gaps(Struct, frozen=True):
    """The breaks that the note mentions anywhere."""

    dated: tuple[tuple[Point, Point], ...] = ()
    undated: Amount | None = None


def find_gaps(facts: list[Fact], is_current: bool) -> Gaps:
    dated: dict[object, tuple[Point, Point]] = {}
    lengths: dict[float, Amount] = {}
    quit_at, idle = None, None
    for fact in facts:
        when = point_of(fact)
        if fact.kind == "quit":
            quit_at, idle = when, None
        elif fact.kind == "break" or (fact.kind == "idle" and is_current):
            lengths[fact.value.years.middle] = fact.value.years
        elif isinstance(fact, Interval):
            idle = fact.value.years
        elif fact.kind == "restart":
            if quit_at and when and years_between(quit_at, when):
                dated[quit_at.day or quit_at.age] = quit_at, when
            elif idle:
                lengths[idle.middle] = idle
            quit_at, idle = None, None
    for pair in dated.values():
        lengths.pop((years_between(*pair) or exactly(0)).middle, None)
    return Gaps(tuple(dated.values())[:8], total(lengths.values()) if lengths else None)


def _later(when: Point, years: Amount) -> Point:
    step = years.middle
    day = when.day.shifted(step, YEAR) if when.day else None
    return replace(
        when, day=day, age=when.age and when.age + step, ago=None if when.ago is None else when.ago - step
    )


def _with_starts(periods: list[Period]) -> list[Period]:
    """Copies in which a period takes its start and, if it has none, its rate from the one before."""
    filled = periods[:1]
    for period in map(replace, periods[1:]):
        before = filled[-1]
        ended = before.end or (_later(before.start, before.years) if before.start and before.years else None)
        # Stated years cover any relapse that is told with no amount of its own.
        covered = before.years and not period.years
        overlaps = period.start and before.end and is_before(period.start, before.end)
        if period.rate is None and period.follows in ("next", "restart") and not (covered or overlaps):
            period.rate = before.rate
        if period.start is None and ended and (period.follows or period.end):
            if before.pause:
                period.start = _later(ended, before.pause)
            elif not before.stopped and (period.end is None or is_before(ended, period.end)):
                period.start = ended
        filled.append(period)
    return filled


def _span(period: Period, periods: list[Period], last: Point | None, gaps: Gaps) -> Amount | None:
    """The years from a period's start to its end, less the breaks within them."""
    start = period.start
    if start is None:
        return None
    end = period.end if period.end and years_between(start, period.end) else None
    if end is None:
        end = last
        for other in periods:
            if other.rate and other.start and is_before(start, other.start):
                end = other.start if end is None or is_before(other.start, end) else end
    years = years_between(start, end) if end else None
    if years is None or end is None:
        return None
    for stop, resume in gaps.dated:
        if is_before(start, stop) and is_before(resume, end):
            years = years.minus(years_between(stop, resume) or exactly(0))
    if gaps.undated and sum(bool(other.rate and other.timed) for other in periods) == 1:
        years = years.minus(gaps.undated)
    return years if years.low >= 0 else None


def _only_since_relapse(period: Period, last: Point | None) -> bool:
    """Whether a period that follows a restart leaves the smoking before it uncounted."""
    since = years_between(period.start, last) if period.start and last else None
    if period.years is None or (period.told_in and "RESTART" in period.told_in.tags):
        return True
    return since is not None and period.years.middle <= since.middle + 1


def add_up(periods: list[Period], last: Point | None, gaps: Gaps) -> Sum | None:
    """`last` is when smoking ended: the visit, or the final quit."""
    periods = _with_starts(periods)
    terms: list[Term] = []
    for period in periods:
        if period.rate is None:
            continue
        if not terms and period.follows == "restart" and _only_since_relapse(period, last):
            return None
        is_whole = period is periods[0] and period.years
        if not terms and period.follows == "change" and periods[0].rate and not is_whole:
            return None  # an earlier period is of unknown length
        years = period.years or _span(period, periods, last, gaps)
        if period.years and period.excepted and period.excepted.high < period.years.low:
            years = period.years.minus(period.excepted)
        if years and years.high > 0:
            terms.append((period.rate, years))
    return Sum(tuple(terms)) if terms else None


def _pooled(accounts: list[Account]) -> list[Period]:
    """One period from facts that stand apart, such as a rate in one section and the years in another."""
    # A year in an old entry with no rate is likelier that entry's date than a start.
    periods = [p for account in accounts for p in account.periods if p.rate or p.years or not account.stale]
    rates = [period.rate for period in periods if period.rate]
    if not rates or any(not rate.same_as(rates[0]) for rate in rates):
        return []
    return [
        Period(
            rates[0],
            next((period.years for period in periods if period.years), None),
            next(
                (period.start for period in periods if period.start and period.follows in ("", "next")), None
            ),
        )
    ]


def within_lifetime(found: Sum, age: int | None) -> Sum:
    """Drops the last periods while there are more years than the patient can have smoked."""
    terms = found.terms
    while age and len(terms) > 1 and sum(years.low for _, years in terms) > age - _YOUNGEST_SMOKER:
        terms = terms[:-1]
    return Sum(terms)


def calculate(accounts: list[Account], last: Point | None, gaps: Gaps) -> Sum | None:
    """The sum from the fullest account, preferring those that are not stale."""
    accounts = accounts[:_MOST_ACCOUNTS]
    for chosen in ([account for account in accounts if not account.stale], accounts):
        sums = [found for account in chosen if (found := add_up(account.periods, last, gaps))]
        if sums:
            best = max(sums, key=lambda found: len(found.terms))
            # Another section may tell of a different period.
            (rate, years), *others = best.terms
            for other in sums if not others else ():
                if not (other.terms[0][0].same_as(rate) or other.terms[0][1].same_as(years)):
                    return Sum(best.terms + other.terms)
            return best
        ends = [period.end for account in chosen for period in account.periods if period.end]
        if found := add_up(_pooled(chosen), last or (ends[-1] if ends else None), gaps):
            return found
    return None


def alternatives(accounts: list[Account], ends: list[Point], gaps: Gaps) -> Iterator[Sum | None]:
    """The sums under other readings: another account, another end, or no breaks."""
    if not any(period.rate for account in accounts for period in account.periods):
        return
    if gaps != Gaps() and ends:
        yield calculate(accounts, ends[0], Gaps())
    for account in accounts[:6]:
        dated = any(period.start for period in account.periods)
        if dated:
            yield from (add_up(account.periods, end, gaps) for end in ends)
        elif len(accounts) > 1:
            yield add_up(account.periods, None, gaps)
