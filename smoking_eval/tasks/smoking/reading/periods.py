"""Arranges facts into accounts: each is one telling of the history, as a list of smoking periods."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.amounts import Amount, total
from smoking_eval.tasks.smoking.reading.clauses import Clause
from smoking_eval.tasks.smoking.reading.facts import Fact, Interval, Measure, Step
from smoking_eval.tasks.smoking.reading.times import Point, is_before, years_between

MOST_PERIODS = 10


class _Pair(Struct, frozen=True):
    """A rate with the years that its own clause gives."""

    kind: Literal["pair"]
    rate: Amount
    years: Amount
    clause: Clause


class Period(Struct):
    rate: Amount | None = None
    years: Amount | None = None
    start: Point | None = None
    end: Point | None = None
    follows: str = ""  # the step that led to it from the period before: "next", "change" or "restart"
    stopped: bool = False
    pause: Amount | None = None  # years off after it
    excepted: Amount | None = None  # years off within it
    told_in: Clause | None = None  # where its rate or years were last given

    @property
    def timed(self) -> bool:
        return bool(self.years or self.start or self.end)

    @property
    def empty(self) -> bool:
        return self.rate is None and not self.timed


class Account(Struct):
    passage: int
    stale: bool
    periods: list[Period] = field(default_factory=lambda: [Period()])
    whole: Amount | None = None  # years told before the periods that make them up

    def open(self, follows: str = "") -> Period:
        before = self.periods[-1]
        if not before.empty and len(self.periods) < MOST_PERIODS:
            self.periods.append(Period(follows="restart" if before.pause else ""))
        last = self.periods[-1]
        if last.follows != "restart" and (len(self.periods) > 1 or follows in ("restart", "change")):
            last.follows = follows or last.follows
        return last

    @property
    def told(self) -> Period:
        """The last period of which anything is known."""
        return self.periods[-2] if self.periods[-1].empty and len(self.periods) > 1 else self.periods[-1]

    def add_rate(self, rate: Amount, clause: Clause) -> None:
        period = self.periods[-1]
        if period.rate is not None:
            gap = abs(period.rate.middle - rate.middle)
            restated = (
                clause.opener == "OPEN" and period.told_in and period.told_in.sentence is clause.sentence
            )
            if (gap < 0.02 and not period.timed) or (restated and gap <= 0.11):
                return
            period = self.open()
        period.rate, period.told_in = rate, clause

    def add_years(self, years: Amount, clause: Clause) -> None:
        period = self.periods[-1]
        if clause.opener == "WHICH" and period.empty and self.told.rate and not self.told.timed:
            period = self.told  # "down from 2 ppd, which she smoked for 10 years"
        if period.years is not None:
            if period.years.same_as(years) and "THEN" not in clause.tags:
                return
            period = self.open("next" if "THEN" in clause.tags else "")
        period.years, period.told_in = years, clause

    def add_pair(self, rate: Amount, years: Amount, clause: Clause) -> None:
        """A rate with its own years. Years told before it with no rate were the whole span."""
        period = self.periods[-1]
        if period.rate is not None and (period.years or period.pause or not period.rate.same_as(rate)):
            period = self.open("next" if "THEN" in clause.tags else "")
        elif len(self.periods) == 1 and period.years:
            self.whole = period.years
        period.rate, period.years, period.told_in = rate, years, clause

    def fill_last(self) -> None:
        """In "30 years: 2 ppd for the first 10, and 1 ppd since", the last rate takes the years left."""
        *earlier, last = [period for period in self.periods if not period.empty] or self.periods
        if self.whole and last.rate and not last.timed and all(period.years for period in earlier):
            rest = self.whole.minus(total(period.years for period in earlier if period.years))
            last.years = rest if rest.low > 0 else None

    def add_start(self, when: Point) -> None:
        period, first = self.periods[-1], self.periods[0]
        if first.follows == "restart" and (first.start is None or is_before(when, first.start)):
            if (
                first.start or first.rate is None
            ):  # the relapse was told before the history that it is part of
                first.follows, first.start, first.end = "", when, None
                return
        elif period.start is not None:
            gap = years_between(period.start, when) or years_between(when, period.start)
            if gap is not None and gap.middle <= 1:
                return
            period = self.open()
        elif first.start is None and first is not period and first.end and is_before(when, first.end):
            period = first
        period.start = when

    def add_step(self, fact: Step) -> None:
        before, when = self.told, fact.point
        if fact.kind in ("end", "quit"):
            if not before.empty or fact.kind == "end":
                by_age = all(point and point.form == "age" for point in (before.start, when))
                replaces = before.stopped and (fact.kind == "end" or (by_age and not before.pause))
                before.end = (when if replaces else before.end) or when
                before.stopped |= fact.kind == "quit"
            return
        period = self.open(fact.kind)
        period.start = period.start or when
        if fact.kind == "change" and before is not period:
            before.end = before.end or when

    def add_interval(self, fact: Interval) -> None:
        if fact.kind == "break" and "EXCEPT" in fact.clause.tags:
            already_out = any(token.value == "outside" for token in fact.clause.tokens)
            self.told.excepted = None if already_out else fact.value.years
        elif fact.kind != "later" or self.told.stopped:
            stopped = [period for period in self.periods if period.stopped]
            (stopped[-1] if stopped else self.told).pause = fact.value.years

    def add(self, fact: Fact | _Pair) -> None:
        if fact.kind == "rate":
            self.add_rate(fact.value, fact.clause)
        elif fact.kind == "years":
            self.add_years(fact.value, fact.clause)
        elif fact.kind == "whole":
            self.whole = fact.value
        elif fact.kind == "pair":
            self.add_pair(fact.rate, fact.years, fact.clause)
        elif fact.kind == "factor" and len(self.periods) > 1 and (rate := self.periods[-2].rate):
            self.periods[-1].rate = rate.times(fact.value)
        elif isinstance(fact, Interval):
            self.add_interval(fact)
        elif isinstance(fact, Step) and fact.kind != "start":
            self.add_step(fact)
        elif fact.kind == "start" and fact.point:
            self.add_start(fact.point)


def _paired(facts: list[Fact]) -> Iterator[Fact | _Pair]:
    """Binds each rate to the years that its own clause gives."""
    for _, group in groupby(facts, key=lambda fact: id(fact.clause)):
        own = list(group)
        rates, years = ([f for f in own if isinstance(f, Measure) and f.kind == k] for k in ("rate", "years"))
        count = min(len(rates), len(years))
        if count and len(years) > count and own.index(years[0]) < own.index(rates[0]):
            yield replace(years[0], kind="whole")
            own, years = [fact for fact in own if fact is not years[0]], years[1:]
        partner = {id(rate): length for rate, length in zip(rates[len(rates) - count :], years, strict=False)}
        bound = {id(length) for length in partner.values()}
        for fact in own:
            if fact.kind == "rate" and id(fact) in partner:
                yield _Pair("pair", fact.value, partner[id(fact)].value, fact.clause)
            elif id(fact) not in bound:
                yield fact


def _told_together(first: Period, second: Period) -> bool:
    return bool(first.told_in and second.told_in and first.told_in.sentence is second.told_in.sentence)


def _sums_up(period: Period, parts: list[Period]) -> bool:
    """Whether a period has the years of all the parts, and the rate of one or of none."""
    if not (period.years and period.years.same_as(total(part.years for part in parts if part.years))):
        return False
    return period.rate is None or any(period.rate.same_as(part.rate) for part in parts if part.rate)


def _starts_over(period: Period, earlier: list[Period]) -> bool:
    """Whether a period tells again what has been told, or sums it up."""
    sized = [other for other in earlier if other.rate and other.timed]
    if not sized:
        return False
    lengths = [other.years for other in sized if other.years]
    together = _told_together(period, sized[-1])
    if period.follows == "next" and period.rate:
        return False
    if len(lengths) > 1 and _sums_up(period, sized):
        return not together
    for other in () if period.follows else sized[-1:] if together else sized:
        if period.rate and other.rate and period.rate.same_as(other.rate):
            if period.start and other.start:
                return period.start.day == other.start.day
            if other is sized[-1] or (period.years and other.years and period.years.same_as(other.years)):
                return not (period.start and other.end)
    return False


def _retellings(account: Account) -> list[Account]:
    parts = [Account(account.passage, account.stale, [])]
    first, *rest = account.periods
    # A form's rate and years, and then the periods that make them up.
    spelt_out = len(rest) > 1 and not (rest[0].follows or _told_together(first, rest[0])) and rest[1].follows
    for period in account.periods:
        if (spelt_out and period is rest[0] and _sums_up(first, rest)) or _starts_over(
            period, parts[-1].periods
        ):
            parts.append(Account(account.passage, account.stale, []))
        if not period.empty or period.follows == "restart":
            parts[-1].periods.append(period)
    return [part for part in parts if part.periods]


def build_accounts(facts: list[Fact]) -> list[Account]:
    accounts: dict[tuple[int, bool], Account] = {}
    for fact in _paired([fact for fact in facts if fact.kind not in ("vote", "total")]):
        key = fact.clause.passage, fact.clause.stale
        if key not in accounts:
            accounts[key] = Account(*key)
        accounts[key].add(fact)
    for account in accounts.values():
        account.fill_last()
    return [part for account in accounts.values() for part in _retellings(account)]


def last_rate(accounts: list[Account]) -> Amount | None:
    """The rate said to hold now or, failing that, that of the latest period."""
    periods = [p for a in accounts if not a.stale for p in a.periods if p.rate]
    periods = periods or [p for a in accounts for p in a.periods if p.rate]

    def recency(period: Period) -> tuple[bool, bool]:
        clause = period.told_in
        if clause is None:
            return False, True
        earlier = clause.opener == "EARLIER" or (not period.follows and "FORMER" in clause.tags)
        return not clause.tags.isdisjoint({"CURRENT", "SMOKES"}), not earlier

    return max(reversed(periods), key=recency).rate if periods else None
