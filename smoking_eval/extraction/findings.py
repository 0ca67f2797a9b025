"""What `extract` says of one note: the fields, the task's decisions, their evidence and review flags."""

from typing import cast

from smoking_eval.extraction.fields import Rules
from smoking_eval.extraction.marking import normalized
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.privacy import disguise, hide_text
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.review import DIFFERS, NO_ANSWER, as_columns, own_reasons
from smoking_eval.extraction.task import PLAIN_KEY, TaskError
from smoking_eval.run.records import Prediction, Values

_SAME_NUMBER = 0.1  # a difference in rounding is no disagreement
SKIPPED = "not sent to the provider; read by rules"


def note_row(questions: Questions, prediction: Prediction, skipped: bool = False, *, private: bool) -> Values:
    """With both ids. Under `private`, the patient's is still to be replaced."""
    note = questions.note
    shown = disguise([LabelledNote(note, {})], None)[0].note if private else note
    return {
        "patient_id": note.patient_id,
        "note_id": shown.id,
        **cast(Values, shown.inputs),
        **findings(prediction, questions, private=private),
        **({"skipped": SKIPPED} if skipped else {}),
    }


def findings(prediction: Prediction, questions: Questions, *, private: bool = False) -> Values:
    """A note that got no usable answer has an `error` in place of values."""
    found = _answer(prediction, questions, private=private)
    reasons = [NO_ANSWER] if "error" in found else _reasons(prediction, questions, private=private)
    return {**found, **as_columns(reasons)}


def _reasons(prediction: Prediction, questions: Questions, *, private: bool) -> list[str]:
    task, proposal = questions.task, questions.proposal
    reasons = [*(own_reasons(prediction, proposal, private=private) or ()), *proposal.note_reasons]
    if proposal.answer and prediction.raw != proposal.answer:
        values = normalized(task, prediction) or {}
        rules = Rules(PLAIN_KEY, tolerance=_SAME_NUMBER)
        compared = [name for name in task.main_fields if name in values]
        if not all(
            task.fields[name].matches(values[name], proposal.answer[name], {}, rules) for name in compared
        ):
            reasons.append(DIFFERS)
    return list(dict.fromkeys(reasons))


def _answer(prediction: Prediction, questions: Questions, *, private: bool) -> Values:
    task, note = questions.task, questions.note
    if prediction.unreadable:
        # An empty cell in the output would pass for null.
        return {"error": "; ".join(f"{name}: {cause}" for name, cause in prediction.unreadable.items())}
    try:
        if (values := normalized(task, prediction)) is None:
            return {"error": prediction.error or prediction.outcome}
        decisions = task.derive(values, questions.proposal.inputs or note.inputs)
    except TaskError as error:
        return {"error": str(error)}
    if private:
        return {**hide_text(task, values, note), **decisions}
    quotes = " | ".join(" ".join(text.split()) for text in questions.evidence())
    return {**values, **decisions, **({"evidence": quotes} if task.quotes_evidence else {})}
