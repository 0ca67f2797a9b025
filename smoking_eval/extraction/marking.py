"""Where an answer first meets the key: its record, and what a pytest case is told of it."""

from smoking_eval.extraction.mistakes import expected
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.questions import Questions, inputs_of
from smoking_eval.extraction.results import MarkedAnswer
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Json, Record
from smoking_eval.tasks.smoking.coverage import covered
from smoking_eval.tasks.smoking.fields import LABELS
from smoking_eval.tasks.smoking.normalize import normalize


def make_record(
    spec: str, patient: LabelledNote, trial: int, sheet: Questions, answer: Json, scoring: Scoring
) -> Record:
    raw = answer.get("raw")
    return Record(
        provider=spec,
        patient_id=patient.id,
        trial=trial,
        person=patient.person,
        inputs=inputs_of(patient.note),
        key=patient.key,
        accepted=patient.accepted,
        audit=patient.audit,
        candidates_cut=sheet.reading.cut,
        covered=covered(scoring, sheet.options, patient.key, patient.accepted),
        prediction=None if raw is None else normalize(raw),
        **{"options": {}, **answer},
    )


def describe_result(
    record: Record, patient: LabelledNote, sheet: Questions, scoring: Scoring, *, private: bool
) -> MarkedAnswer:
    right = scoring.check(record.prediction, record.key, record.accepted)
    wrong = [name for name, matched in right.items() if not matched]
    quoted = wrong and not private
    return MarkedAnswer(
        provider=record.provider,
        patient_id=record.patient_id,
        trial=record.trial,
        note=None if private else patient.note.text,
        audit=record.audit,
        expected=record.key,
        predicted=record.prediction,
        right=right,
        outcome=record.outcome,
        error=record.error,
        usd=record.usd,
        latency_s=record.latency_s,
        wanted={name: expected(record, name) for name in wrong},
        evidence=(patient.audit.get("evidence") or " | ".join(sheet.evidence())) if quoted else "",
        candidates={
            name: record.options[name] for name in wrong if name in record.options and name not in LABELS
        },
    )
