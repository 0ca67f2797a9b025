"""`blind`: a control that answers from the options alone, so its score is what the options give away.

The rules were fitted to both bundled cohorts. To lower its score, change the cohort and never these rules.
"""

from collections.abc import Sequence

from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.task import Candidate
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import Prediction, Values
from smoking_eval.tasks.smoking.fields import FIELDS
from smoking_eval.tasks.smoking.normalize import normalize
from smoking_eval.tasks.smoking.rules import choose

_FEW_OPTIONS = 8
_MANY_NUMBERS = 13
_MOST_PERIODS = 3


class Blind:
    def describe(self) -> ProviderInfo:
        return ProviderInfo("blind")

    def waits(self, questions: Questions, trial: int) -> bool:
        return False

    def answer(self, questions: Questions, trial: int) -> Prediction:
        candidates = questions.proposal.candidates
        return choose(questions, guess(candidates["pack_years"], candidates["quit_date"]))


def guess(numbers: Sequence[Candidate], dates: Sequence[Candidate]) -> Values:
    """Ten answers from two lists of options, each in rising order and with its derivations."""
    numbers, dates = ([each for each in listed if each.value] for listed in (numbers, dates))
    status, date = _status_and_date(numbers, dates)
    answers: Values = {**dict.fromkeys(FIELDS), "smoking_status": status, **_total(numbers)}
    if date:
        answers |= {"quit_date": date.value, "quit_date_basis": "stated" if _stated(date) else "relative"}
    return normalize(answers)


def _status_and_date(numbers: list[Candidate], dates: list[Candidate]) -> tuple[str, Candidate | None]:
    events = [
        each for each in dates if each.derivation.startswith("an event's") and " - " not in each.derivation
    ]
    if len(numbers) + len(dates) > _FEW_OPTIONS:
        # With no periods to sum, or in a crowd, the numbers are often other people's.
        if all(_periods(each) == 1 for each in numbers):
            return "never", None
        if len(events) == 1:
            return "former", events[0]
        return "never" if len(numbers) > _MANY_NUMBERS else "current", None
    stated = list(filter(_stated, dates))
    if likely := events or [each for each in stated if "-" in str(each.value)]:
        return "former", likely[-1]
    if not numbers:
        return "never", None
    if stated and not any("packs/day" in each.derivation for each in numbers):
        return "former", stated[-1]
    return "current", None


def _total(numbers: list[Candidate]) -> Values:
    """In order: a stated range, the longest sum, a calculated range, the highest total or product."""
    middles = [each for each in numbers if each.derivation.startswith("midpoint") and _periods(each) == 1]
    plain = [each for each in numbers if not each.derivation.startswith(("midpoint", "low end", "high end"))]
    sums = sorted((each for each in plain if 1 < _periods(each) <= _MOST_PERIODS), key=_periods)
    best = list(filter(_stated, middles)) or sums or middles or list(filter(_stated, plain)) or plain
    if not best:
        return {"pack_years_kind": "unknown"}
    total = best[-1]
    basis = "stated" if _stated(total) else "calculated"
    answers: Values = {"pack_years": total.value, "pack_years_kind": "exact", "pack_years_basis": basis}
    ends = [
        (low.value, high.value)
        for low in numbers
        for high in numbers
        if total in middles and _is_midpoint(total, low, high)
    ]
    if ends:
        lower, upper = ends[0]
        answers |= {"pack_years_kind": "range", "pack_years_lower": lower, "pack_years_upper": upper}
    return answers


def _is_midpoint(middle: Candidate, low: Candidate, high: Candidate) -> bool:
    start, centre, end = (float(str(each.value)) for each in (low, middle, high))
    named = low.derivation.startswith("low end") or high.derivation.startswith("high end")
    return named and start < end and round((start + end) / 2, 2) == centre


def _stated(option: Candidate) -> bool:
    return option.derivation.endswith("in the note")


def _periods(option: Candidate) -> int:
    return option.derivation.count(" + ") + 1
