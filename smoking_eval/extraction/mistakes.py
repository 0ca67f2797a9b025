"""Each wrong field, and why it went wrong."""

from dataclasses import dataclass

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Record

NO_SUCH_CANDIDATE = "no such candidate"
WRONG_CHOICE = "wrong choice"
NORMALIZED = "changed by normalization"
REFUSED = "refused"
CALL_FAILED = "call failed"
UNREADABLE = "unreadable cell"
CAUSES = (NO_SUCH_CANDIDATE, WRONG_CHOICE, NORMALIZED, REFUSED, CALL_FAILED, UNREADABLE)

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Mistake:
    record: Record
    field: str
    expected: str  # as people read it: `20`, `null`, `18 to 22`
    predicted: str  # likewise, or NO_ANSWER
    cause: str  # one of CAUSES
    detail: str  # the error, or the answer before normalization; may be empty


def mistakes(run: ScoredRun) -> list[Mistake]:
    return [
        _mistake(case.record, name, run.scoring)
        for case in run.cases
        for name in run.scoring.fields
        if not case.right[name]
    ]


def _mistake(record: Record, field: str, scoring: Scoring) -> Mistake:
    values = (expected(record, field, scoring), predicted(record, field))
    return Mistake(record, field, *values, *_why(record, field, scoring))


def expected(record: Record, field: str, scoring: Scoring) -> str:
    span = scoring.task.fields[field].accepted_range(record.accepted)
    if span and (span[0] != span[1] or record.key[field] is None):
        return " to ".join(dict.fromkeys(map(show, span)))
    return show(record.key[field])


def predicted(record: Record, field: str) -> str:
    return show((record.prediction or {}).get(field, NO_ANSWER))


def _why(record: Record, field: str, scoring: Scoring) -> tuple[str, str]:
    if record.prediction is None:
        cause = REFUSED if record.outcome == "refused" else CALL_FAILED
        return cause, record.error or record.outcome.replace("_", " ")
    if field in record.unreadable:
        return UNREADABLE, record.unreadable[field]
    if field not in record.prediction:
        return WRONG_CHOICE, "the provider did not supply this field"
    raw = record.raw or {}
    detail = ""
    if field in raw and raw[field] != record.prediction[field]:
        detail = f"{show(raw[field])} before normalization"
        if scoring.matches(field, raw[field], record.key, record.accepted):
            return NORMALIZED, detail
    # `covered` speaks of today's candidates, and a stale recording was offered others.
    in_doubt = record.options and (record.stale or not record.covered)
    lacked = in_doubt and scoring.task.lacked_candidate(scoring, record, field)
    return NO_SUCH_CANDIDATE if lacked else WRONG_CHOICE, detail
