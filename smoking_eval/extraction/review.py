"""Review flags: why a person should check a note's answer. No reasons means that nobody need."""

from collections.abc import Sequence

from smoking_eval.extraction.fields import BooleanField
from smoking_eval.extraction.task import Proposal
from smoking_eval.run.records import Prediction, Values

COLUMNS = ("needs_review", "review_reasons")
NO_ANSWER = "no usable answer"
DIFFERS = "differs from the rule-based reading"
UNEXPLAINED = "flagged by the provider"
FLAG = BooleanField(name="needs_review")


def as_columns(reasons: Sequence[str] | None) -> Values:
    """Both are null for a provider that gives no flags."""
    if reasons is None:
        return dict.fromkeys(COLUMNS)
    return {"needs_review": bool(reasons), "review_reasons": "; ".join(reasons)}


def parse_flags(needs_review: object, reasons: object) -> list[str] | None:
    """What a function or a file supplied, if anything. Raises ValueError for a flag that is no yes or no."""
    try:
        flag = FLAG.coerce(needs_review)
    except ValueError as error:
        raise ValueError(f"needs_review {error}") from None
    if isinstance(reasons, str):
        reasons = reasons.split(";")
    if not isinstance(reasons, list | tuple):
        return None if flag is None else [UNEXPLAINED] if flag else []
    given = [text for each in reasons if (text := str(each).strip())]
    # A reviewer may clear the flag and leave its reasons.
    return [] if flag is False else given or ([UNEXPLAINED] if flag else [])


def own_reasons(prediction: Prediction, proposal: Proposal, *, private: bool) -> list[str] | None:
    """The provider's reasons. A team's own wording may quote the note, so `private` replaces it."""
    if not (private and prediction.review_reasons):
        return prediction.review_reasons
    ours = (*proposal.review_reasons, NO_ANSWER, DIFFERS)
    return list(dict.fromkeys(each if each in ours else UNEXPLAINED for each in prediction.review_reasons))
