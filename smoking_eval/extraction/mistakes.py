"""Each wrong field, and why it went wrong."""

from msgspec import Struct

from smoking_eval.extraction.fields import show
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Record

NO_SUCH_CANDIDATE = "no such candidate"
WRONG_CHOICE = "wrong choice"
NORMALIZED = "changed by normalization"
REFUSED = "refused"
INVALID = "invalid"
CALL_FAILED = "call failed"
UNREADABLE = "unreadable cell"
# Each cause, and what it means.
CAUSES = {
    NO_SUCH_CANDIDATE: "The right value was not among the options offered, so no model could choose it.",
    WRONG_CHOICE: "The provider could have given the right value, and gave another or none.",
    NORMALIZED: "The raw answer was right, and making it agree with the other fields overrode it.",
    REFUSED: "The model declined to answer.",
    INVALID: "An answer came, but not in the form or among the values asked for.",
    CALL_FAILED: "No answer came, or it was cut off.",
    UNREADABLE: "A saved prediction's cell is not of the field's type.",
}

NO_ANSWER = "no answer"


class Mistake(Struct, frozen=True):
    record: Record
    field: str
    expected: str  # as people read it: `20`, `null`, `18 to 22`
    predicted: str  # likewise, or NO_ANSWER
    cause: str  # one of CAUSES
    detail: str  # the error, or the answer before normalization; may be empty


class WrongDecision(Struct, frozen=True):
    record: Record
    name: str
    kind: str  # such as "missed", where the task tells its errors apart
    expected: str
    predicted: str


def explain(record: Record, field: str, scoring: Scoring) -> Mistake:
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
        cause = {"refused": REFUSED, "invalid": INVALID}.get(record.outcome, CALL_FAILED)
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
