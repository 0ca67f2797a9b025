"""How well a provider's review flags pick out its errors."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.review import NO_ANSWER
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.stats.shares import Share, share


class Review(Struct):
    flagged: Share
    accuracy_of_rest: Share  # every scored field right, among the notes not flagged
    errors_flagged: Share
    reasons: dict[str, int]  # notes for each, commonest first


def review(cases: Sequence[Case]) -> Review | None:
    """None for a provider that gives no flags."""
    if all(case.record.review_reasons is None for case in cases):
        return None
    reasons = [
        [NO_ANSWER] if case.record.prediction is None else case.record.review_reasons or [] for case in cases
    ]
    marked = [(bool(own), case.right[COMPLETE]) for own, case in zip(reasons, cases, strict=True)]
    return Review(
        flagged=_share([flagged for flagged, _ in marked]),
        accuracy_of_rest=_share([right for flagged, right in marked if not flagged]),
        errors_flagged=_share([flagged for flagged, right in marked if not right]),
        reasons=dict(Counter(reason for own in reasons for reason in own).most_common()),
    )


def _share(outcomes: Sequence[bool]) -> Share:
    return share(sum(outcomes), len(outcomes))
