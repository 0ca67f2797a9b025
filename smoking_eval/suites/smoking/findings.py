"""What `extract` says of one note: the fields, both screening decisions and the text behind them."""

from smoking_eval.results.records import Json
from smoking_eval.suites.smoking.eligibility import decide
from smoking_eval.suites.smoking.fields import Values
from smoking_eval.suites.smoking.normalize import normalize
from smoking_eval.suites.smoking.questions import Sheet


def findings(raw: Values, sheet: Sheet, *, evidence: bool = True) -> Json:
    values, note = normalize(raw), sheet.note
    decisions = decide(values, note.age, note.encounter_date.year if note.encounter_date else None)
    quoted = {"evidence": " | ".join(" ".join(text.split()) for text in sheet.evidence())} if evidence else {}
    return {**values, **decisions, **quoted}
