"""Each wrong field, and why it went wrong."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.folder import Run
from smoking_eval.run.records import Record
from smoking_eval.tasks.smoking.coverage import covered
from smoking_eval.tasks.smoking.fields import LABELS, PACK_YEAR_FIELDS, QUIT_DATE_FIELDS, show

NO_SUCH_CANDIDATE = "no such candidate"
WRONG_CHOICE = "wrong choice"
NORMALIZED = "changed by normalization"
REFUSED = "refused"
CALL_FAILED = "call failed"
CAUSES = (NO_SUCH_CANDIDATE, WRONG_CHOICE, NORMALIZED, REFUSED, CALL_FAILED)

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Mistake:
    record: Record
    field: str
    expected: str  # as people read it: `20`, `null`, `18 to 22`
    predicted: str  # likewise, or NO_ANSWER
    cause: str  # one of CAUSES
    detail: str  # the error, or the answer before normalization; may be empty


def mistakes(run: Run) -> Iterator[Mistake]:
    scoring = Scoring.of(run.manifest)
    for record in run.records:
        yield from mistakes_of(record, scoring)


def mistakes_of(record: Record, scoring: Scoring) -> list[Mistake]:
    verdicts = scoring.check(record.prediction, record.key, record.accepted)
    return [
        Mistake(record, name, expected(record, name), predicted(record, name), *_why(record, name, scoring))
        for name, right in verdicts.items()
        if not right
    ]


def expected(record: Record, field: str) -> str:
    span = record.accepted.get("quit_year" if field == "quit_date" else field)
    if span and (span[0] != span[1] or record.key[field] is None):
        return " to ".join(dict.fromkeys(map(show, span)))
    return show(record.key[field])


def predicted(record: Record, field: str) -> str:
    return show((record.prediction or {}).get(field, NO_ANSWER))


def _why(record: Record, field: str, scoring: Scoring) -> tuple[str, str]:
    if record.prediction is None:
        cause = REFUSED if record.outcome == "refused" else CALL_FAILED
        return cause, record.error or record.outcome.replace("_", " ")
    if field not in record.prediction:
        return WRONG_CHOICE, "the provider did not supply this field"
    raw = record.raw or {}
    detail = ""
    if field in raw and raw[field] != record.prediction[field]:
        detail = f"{show(raw[field])} before normalization"
        if scoring.matches(field, raw[field], record.key, record.accepted):
            return NORMALIZED, detail
    return NO_SUCH_CANDIDATE if _lacked_candidate(record, field, scoring) else WRONG_CHOICE, detail


def _lacked_candidate(record: Record, field: str, scoring: Scoring) -> bool:
    # `covered` speaks of today's candidates, and a stale recording was offered others.
    if not record.options or field == "smoking_status" or (record.covered and not record.stale):
        return False
    group = PACK_YEAR_FIELDS if field in PACK_YEAR_FIELDS else QUIT_DATE_FIELDS
    key, accepted = record.key, record.accepted
    if field not in LABELS:
        could_be_right = any(scoring.matches(field, value, key, accepted) for value in record.options[field])
    else:
        # Precision follows the date, and the other labels are forced once there is no value to describe.
        valued = (record.prediction or {}).get(group[0]) is not None
        could_be_right = valued and field != "quit_date_precision"
    if could_be_right:
        return False
    alone = dataclasses.replace(scoring, fields=tuple(name for name in group if name in scoring.fields))
    return not covered(alone, record.options, key, accepted)
