"""What `extract` says of one note: the fields, both screening decisions and the text behind them."""

from smoking_eval.extraction.questions import Questions
from smoking_eval.run.records import Json
from smoking_eval.tasks.smoking.eligibility import decide
from smoking_eval.tasks.smoking.fields import Values
from smoking_eval.tasks.smoking.normalize import normalize


def findings(raw: Values, sheet: Questions, *, evidence: bool = True) -> Json:
    values, note = normalize(raw), sheet.note
    decisions = decide(values, note.age, note.encounter_date.year if note.encounter_date else None)
    quoted = {"evidence": " | ".join(" ".join(text.split()) for text in sheet.evidence())} if evidence else {}
    return {**values, **decisions, **quoted}
