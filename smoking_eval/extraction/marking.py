"""Where a prediction first meets the answer key: its record, and what a pytest case is told of it."""

from msgspec.structs import asdict, replace

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.mistakes import expected
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.privacy import hide_record_text
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.results import MarkedAnswer
from smoking_eval.extraction.review import own_reasons
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.task import Task, TaskError
from smoking_eval.run.records import MISSING, Prediction, Record, Values


def normalized(task: Task, prediction: Prediction, revision: int | None = None) -> Values | None:
    """A cell that could not be read stays wrong, even where the other answers imply its value."""
    if prediction.raw is None:
        return None
    values = task.normalize_as_of(revision or task.normalization, prediction.raw)
    return {name: value for name, value in values.items() if name not in prediction.unreadable}


def make_record(
    spec: str,
    trial: int,
    labelled: LabelledNote,
    questions: Questions,
    prediction: Prediction,
    scoring: Scoring,
    *,
    private: bool,
) -> Record:
    note, task = labelled.note, scoring.task
    record = Record(
        provider=spec,
        patient_id=note.id,
        trial=trial,
        person=note.patient_id,
        inputs=note.inputs,
        key=labelled.key,
        accepted=labelled.accepted,
        audit=labelled.audit,
        candidates_cut=questions.proposal.cut,
        covered=not task.offers_options
        or task.covers(scoring, questions.options, labelled.key, labelled.accepted),
        **asdict(prediction),
    )
    record.review_reasons = own_reasons(prediction, questions.proposal, private=private)
    try:
        record.prediction = normalized(task, prediction)
        record.decisions = scoring.decisions(record)
    except TaskError as error:
        # The provider is not at fault, so the run is unfinished rather than the answer wrong.
        record = replace(record, outcome=MISSING, error=str(error), raw=None, choices={}, prediction=None)
        record.decisions = scoring.decisions(record)
    return hide_record_text(task, record, note) if private else record


def describe_result(case: Case, questions: Questions, scoring: Scoring, *, private: bool) -> MarkedAnswer:
    record, right = case.record, {name: case.right[name] for name in scoring.fields}
    wrong = [name for name, matched in right.items() if not matched]
    quoted = wrong and not private
    unreadable = "; ".join(f"{name}: {cause}" for name, cause in record.unreadable.items())
    return MarkedAnswer(
        provider=record.provider,
        patient_id=record.patient_id,
        trial=record.trial,
        note=None if private else questions.note.text,
        audit=record.audit,
        expected=record.key,
        predicted=record.prediction,
        right=right,
        outcome=record.outcome,
        error=record.error or unreadable or None,
        usd=record.usd,
        latency_s=record.latency_s,
        wanted={name: expected(record, name, scoring) for name in wrong},
        evidence=(record.audit.get("evidence") or " | ".join(questions.evidence())) if quoted else "",
        candidates={
            name: record.options[name]
            for name in wrong
            if name in record.options and not scoring.task.fields[name].options
        },
    )
