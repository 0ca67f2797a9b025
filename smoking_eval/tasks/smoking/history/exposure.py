"""A patient's pack-years: the highest total, and what was smoked since. Findings come in order of date."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from smoking_eval.tasks.smoking.eligibility import LEAST_PACK_YEARS
from smoking_eval.tasks.smoking.history.finding import Finding, Total, day_of
from smoking_eval.tasks.smoking.history.spans import Span, years_between
from smoking_eval.tasks.smoking.history.status import Status, daily_status

# Stands in for a rate that no note gives, only to ask whether the threshold is within reach.
HEAVY_PACKS_A_DAY = 2.0


@dataclass
class Exposure:
    total: Total | None = None
    projected: float | None = None
    words: str = "no pack-years"
    sources: list[Finding] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # each would change a decision, if age allows one


@dataclass(frozen=True)
class _Stretch:
    """The time between two notes that give a status."""

    start: date
    smoked_until: date  # as the notes show
    maybe_until: date  # as they allow
    closing: Finding


def enough(total: Total | None) -> bool | None:
    if total is None:
        return None
    return True if total.low >= LEAST_PACK_YEARS else False if total.top < LEAST_PACK_YEARS else None


def pack_years(findings: Sequence[Finding], status: Status, as_of: date) -> Exposure:
    # Of equal totals the earliest counts: the others may be copies of it, made while smoking went on.
    totals: dict[Total, Finding] = {}
    for each in findings:
        if each.total and (each.total not in totals or totals[each.total].day is None):
            totals[each.total] = each
    if not totals:
        return Exposure()
    smoking = _Smoking(findings)
    # "Under 30" may be nothing at all, so it is the highest only among its like.
    stated = max(totals, key=lambda each: (each.value if each.low else 0, each.low, each.top))
    source = totals[stated]
    carried = smoking.carried(stated, source.day)
    total = Total(carried.value, max(carried.low, *(each.low for each in totals)), carried.high)
    result = Exposure(total, None, f"{total} pack-years", [source])
    if carried != stated:
        result.words += f" ({stated} on {source.day}, and the smoking documented since)"
        last = smoking.shown_since(day_of(source))[-1].closing
        result.sources += [last, *smoking.rated(day_of(last))]
    _flag_rival(result, source, findings, smoking)
    if status.value == "current" and status.last_smoking and status.last_smoking.day:
        _project(result, smoking, max(status.last_smoking.day, day_of(source)), as_of)
    if enough(total) is False and source.day and not result.flags:
        most = total.top + smoking.unaccounted(source.day)
        if most >= LEAST_PACK_YEARS:
            result.flags.append(
                f"smoking since {source} that the notes leave open could bring {total} pack-years to"
                f" {LEAST_PACK_YEARS}"
            )
    return result


def _flag_rival(result: Exposure, source: Finding, findings: Sequence[Finding], smoking: "_Smoking") -> None:
    """The latest other total that, carried forward likewise, decides otherwise."""
    assert result.total
    ours = enough(result.total)
    # Between a total's first note and its last, copies of it can show nothing new.
    ends = {
        each for order in (findings, findings[::-1]) for each in {one.total: one for one in order}.values()
    }
    for each in findings[::-1]:
        if each.total is None or each is source or each not in ends:
            continue
        later = day_of(each) >= day_of(source)
        carried = smoking.carried(each.total, each.day)
        theirs = enough(carried)
        lower = later and theirs is not True and carried.top < result.total.low
        if theirs != ours and (lower or theirs is True or (later and theirs is None and ours is False)):
            result.sources.append(each)
            since = "" if carried == each.total else f", or {carried} with the smoking since"
            result.flags.append(f"{each} gives {each.total} pack-years{since}, against {result.total} here")
            return


def _project(result: Exposure, smoking: "_Smoking", since: date, as_of: date) -> None:
    assert result.total
    rate = smoking.rate(as_of)
    added = round(years_between(since, as_of) * (rate or HEAVY_PACKS_A_DAY), 1)
    result.projected = round(result.total.value + added, 2) if rate else None
    reach = (result.total.top if enough(result.total) is False else result.total.low) + added
    if not enough(result.total) and reach >= LEAST_PACK_YEARS:
        result.sources += smoking.rated(as_of)
        result.flags.append(
            f"has {result.projected:g} pack-years if still smoking as on {since} ({rate:g} ppd)"
            if rate
            else f"may have reached {LEAST_PACK_YEARS} pack-years since {since}: no note gives packs a day"
        )


class _Smoking:
    """When the notes show that the patient smoked, and how much."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._stretches = list(_stretches(findings))
        rates = [each for each in findings if each.packs_per_day]
        self._rates = sorted(rates, key=lambda each: (day_of(each), each.packs_per_day))
        self._days = [day_of(each) for each in self._rates]

    def rated(self, day: date) -> list[Finding]:
        """The note with the last rate up to that day, or else the first; none if no note gives one."""
        end = max(bisect.bisect_right(self._days, day), 1)
        return self._rates[end - 1 : end]

    def rate(self, day: date) -> float | None:
        return next((each.packs_per_day for each in self.rated(day)), None)

    def shown_since(self, day: date) -> list[_Stretch]:
        return [each for each in self._stretches if each.smoked_until > max(each.start, day)]

    def carried(self, total: Total, day: date | None) -> Total:
        """With the years smoked since. With no rate they can only widen it."""
        if day is None:
            return total
        smoked = sum(
            years_between(max(each.start, day), each.smoked_until)
            * (self.rate(day_of(each.closing)) or HEAVY_PACKS_A_DAY)
            for each in self.shown_since(day)
        )
        added = round(smoked, 1)
        if not added:
            return total
        if not self._rates:
            return Total(total.value, total.low, None) if total.top + added >= LEAST_PACK_YEARS else total
        high = None if total.high is None else round(total.high + added, 2)
        return Total(round(total.value + added, 2), round(total.low + added, 2), high)

    def unaccounted(self, day: date) -> float:
        """The most that `carried` may leave out: years that may have been smoked, and cutting down late."""
        most = 0.0
        for each in self._stretches:
            start, counted = max(each.start, day), self.rate(day_of(each.closing)) or 0
            rate = max(counted, self.rate(start) or HEAVY_PACKS_A_DAY)
            most += years_between(start, each.maybe_until) * rate
            most -= years_between(start, each.smoked_until) * counted
        return most


def _stretches(findings: Sequence[Finding]) -> Iterator[_Stretch]:
    days = [each for each in daily_status(findings) if each.day]
    # A "never" between two notes of smoking is a wrong entry, not a pause.
    last = next((day_of(each) for each in days[::-1] if each.status == "current"), date.min)
    days = [each for each in days if each.status != "never" or day_of(each) > last]
    quits = {Span.of(each.quit_date): day_of(each) for each in findings if each.quit_date}
    for before, after in itertools.pairwise([None, *days]):
        assert after
        start, end = day_of(before) if before else date.min, day_of(after)
        was_smoking = before is not None and before.status == "current"
        if after.status == "current":
            yield _Stretch(start, end if was_smoking else start, end, after)
            continue
        # Any later note may be the one that dates this quit.
        dated = [
            span for span, day in quits.items() if day >= end and span.last >= start and span.first <= end
        ]
        if dated:
            quit = max(dated)
            yield _Stretch(start, quit.first if was_smoking else start, min(quit.last, end), after)
        elif was_smoking or before is None:
            yield _Stretch(start, start, end, after)
