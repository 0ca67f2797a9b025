"""Chooses among the pack-year totals that a note states."""

from collections import Counter

from smoking_eval.tasks.smoking.reading.amounts import Amount
from smoking_eval.tasks.smoking.reading.clauses import SUBJECTS
from smoking_eval.tasks.smoking.reading.facts import Fact, Measure
from smoking_eval.tasks.smoking.reading.lexicon import WORDS
from smoking_eval.tasks.smoking.reading.pack_years import Sum

_CUTOFFS = (20, 30)  # those of the screening guidelines
_SCREENING = WORDS["screening stems"]


def is_threshold(amount: Amount, tags: set[str]) -> bool:
    """The figure in "screening requires 20 pack-years" is not the patient's total.

    `tags` are those of its clause, in a sentence that speaks of a guideline.
    """
    if amount.low not in _CUTOFFS or amount.kind == "range":
        return False
    own = "HISTORY" in tags and tags & SUBJECTS and "GUIDELINE" not in tags
    quoted = amount.kind != "exact" or "GUIDELINE" in tags or "PLAN" in tags
    return quoted and not own


def _is_one_period(total: Amount, calculated: Sum | None) -> bool:
    """Whether a stated figure is only that of one among several periods."""
    terms = calculated.terms if calculated else ()
    return len(terms) > 1 and any(total.same_as(rate.times(years)) for rate, years in terms)


def _only_compares(total: Amount, calculated: Sum | None, facts: list[Fact]) -> bool:
    """Whether "over 20 pack-years" only says on which side of the screening cutoff the sum falls."""
    if calculated is None or "bound" not in total.kind or total.low not in _CUTOFFS:
        return False
    agrees = (calculated.amount.middle >= total.low) == (total.kind == "lower_bound")
    told = [fact.clause for fact in facts if fact.kind == "total"]
    return agrees and all(c.opener == "WHICH" or any(w in c.sentence.text for w in _SCREENING) for c in told)


def _stated_total(facts: list[Fact], stale: bool) -> Amount | None:
    totals = [f for f in facts if f.kind == "total" and f.clause.stale == stale and f.value.high > 0]
    if not totals:
        return None
    counts = Counter(fact.value.middle for fact in totals)
    whole = sum(counts)

    def rank(fact: Measure) -> tuple[float, ...]:
        amount, clause = fact.value, fact.clause
        is_sum = len(counts) > 2 and abs(2 * amount.middle - whole) < 0.02
        is_cutoff = amount.kind == "lower_bound" and amount.low in _CUTOFFS and len(counts) > 1
        return (
            is_sum,
            not is_cutoff,
            "TOTAL_WORD" in clause.tags,
            clause.fresh,
            counts[amount.middle],
            amount.middle,
        )

    return max(totals, key=rank).value


def chosen_total(facts: list[Fact], calculated: Sum | None, has_fresh_periods: bool) -> Amount | None:
    """The stated total that overrides a calculated one, if there is such a total."""
    total = _stated_total(facts, stale=False)
    if total is None and not (calculated and has_fresh_periods):
        total = _stated_total(facts, stale=True)
    is_partial = total and (_is_one_period(total, calculated) or _only_compares(total, calculated, facts))
    return None if is_partial else total
