"""Arranges facts into accounts: each is one telling of the history, as a list of smoking periods."""

from dataclasses import dataclass, field

from smoking_eval.suites.smoking.reading.amounts import Amount
from smoking_eval.suites.smoking.reading.facts import Fact
from smoking_eval.suites.smoking.reading.times import Point, years_between

MOST_PERIODS = 8


@dataclass
class Period:
    rate: Amount | None = None
    years: Amount | None = None
    start: Point | None = None
    end: Point | None = None
    follows: str = ""  # the step that led to it from the period before: "next", "change" or "restart"
    stopped: bool = False
    pause: Amount | None = None  # years off after it, or within it if no period follows
    rate_from: Fact | None = None
    years_from: Fact | None = None

    @property
    def timed(self) -> bool:
        return bool(self.years or self.start or self.end)

    @property
    def empty(self) -> bool:
        return self.rate is None and not self.timed


@dataclass
class Account:
    passage: int
    stale: bool
    periods: list[Period] = field(default_factory=lambda: [Period()])

    def open(self, follows: str = "") -> Period:
        if not self.periods[-1].empty and len(self.periods) < MOST_PERIODS:
            self.periods.append(Period())
        last = self.periods[-1]
        if len(self.periods) > 1 and last.follows != "restart":
            last.follows = follows or last.follows
        return last

    @property
    def told(self) -> Period:
        """The last period of which anything is known."""
        return self.periods[-2] if self.periods[-1].empty and len(self.periods) > 1 else self.periods[-1]

    def add_rate(self, fact: Fact) -> None:
        period = self.periods[-1]
        if period.rate is not None:
            same_sentence = (
                period.rate_from is not None and period.rate_from.clause.sentence is fact.clause.sentence
            )
            if period.rate.same_as(fact.value) and (
                not period.timed or (same_sentence and fact.clause.opener == "OPEN")
            ):
                return
            if (
                fact.clause.opener == "OPEN"
                and same_sentence
                and abs(period.rate.middle - fact.value.middle) <= 0.11
            ):
                return
            period = self.open()
        period.rate, period.rate_from = fact.value, fact

    def add_years(self, fact: Fact) -> None:
        period = self.periods[-1]
        if period.years is not None:
            with_rate = period.rate_from is not None and period.rate_from.clause is fact.clause
            loose = period.years_from is not None and period.years_from.clause is not fact.clause
            if not (with_rate and loose):  # else the earlier figure was the whole span, not this period's
                if period.years.same_as(fact.value) and "THEN" not in fact.clause.tags:
                    return
                period = self.open("next" if "THEN" in fact.clause.tags else "")
        period.years, period.years_from = fact.value, fact

    def add_start(self, when: Point) -> None:
        period, first = self.periods[-1], self.periods[0]
        if period.start is not None:
            gap = years_between(period.start, when) or years_between(when, period.start)
            if gap is not None and gap.middle <= 1:
                return
            period = self.open()
        elif (
            first.start is None
            and first is not period
            and first.end
            and years_between(when, first.end)
            and first.end.day != when.day
        ):
            period = first
        period.start = when

    def add(self, fact: Fact) -> None:
        kind, value = fact.kind, fact.value
        when = value if isinstance(value, Point) else None
        if kind == "rate":
            self.add_rate(fact)
        elif kind == "years":
            self.add_years(fact)
        elif kind == "start" and when:
            self.add_start(when)
        elif kind in ("next", "change", "restart"):
            before = self.told
            period = self.open(kind)
            period.start = period.start or when
            if kind == "change" and when and before is not period:
                before.end = before.end or when
        elif kind in ("end", "quit"):
            self.told.end = self.told.end or when
            self.told.stopped |= kind == "quit"
        elif kind in ("break", "idle") or (kind == "later" and self.told.stopped):
            stopped = [period for period in self.periods if period.stopped]
            (stopped[-1] if stopped else self.told).pause = value.years
        elif kind == "factor" and len(self.periods) > 1 and (rate := self.periods[-2].rate):
            self.periods[-1].rate = rate.times(value)


def _repeats(period: Period, earlier: Period) -> bool:
    if period.rate and earlier.rate and not period.rate.same_as(earlier.rate):
        return False
    if period.years and earlier.years:
        return period.years.same_as(earlier.years)
    if period.start and earlier.start:
        return period.start.day == earlier.start.day
    return bool(
        period.rate and earlier.rate and period.timed and earlier.timed and not (period.start and earlier.end)
    )


def _retellings(account: Account) -> list[Account]:
    """Splits an account where it starts over."""
    parts = [Account(account.passage, account.stale, [])]
    for period in account.periods:
        if not period.follows and any(_repeats(period, earlier) for earlier in parts[-1].periods):
            parts.append(Account(account.passage, account.stale, []))
        if not period.empty or period.follows == "restart":
            parts[-1].periods.append(period)
    return [part for part in parts if part.periods]


def build_accounts(facts: list[Fact]) -> list[Account]:
    accounts: dict[tuple[int, bool], Account] = {}
    for fact in facts:
        if fact.kind not in ("vote", "total"):
            key = fact.clause.passage, fact.clause.stale
            accounts.setdefault(key, Account(*key)).add(fact)
    return [part for account in accounts.values() for part in _retellings(account)]
