"""Who would go unscreened, and who would be flagged though the answer key does not make them eligible."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.records import Decision, Inputs, Record, Values
from smoking_eval.stats.shares import Share, share
from smoking_eval.tasks.smoking.eligibility import decide

RATES = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV"}  # name -> label


class Screening(Struct):
    agreement: Share
    eligible: int
    missed: int
    wrongly_flagged: int
    missed_ids: list[str]
    wrongly_flagged_ids: list[str]
    undecided: int  # answers that `extract` would call insufficient, where the answer key decides
    undecided_ids: list[str]
    not_scored: int  # notes that lack the age or visit date that a decision needs


def decide_at_visit(values: Values, inputs: Inputs) -> dict[str, str]:
    visit = inputs["encounter_date"]
    return decide(values, inputs["age"], int(visit[:4]) if visit else None)


def score_decisions(record: Record, decisions: Mapping[str, Decision], *, raw: bool) -> dict[str, bool]:
    """Agreement rests on the scored fields. The rates rest on the whole answer, as `extract` would decide."""
    outcomes = {}
    values = record.raw if raw else record.prediction
    extracted = decide_at_visit(values, record.inputs) if values and decisions else {}
    for name, decision in decisions.items():
        right = decision["right"]
        if not _can_be_decided(name, record, right):
            continue
        outcomes[name] = (decision["raw"] if raw else decision["predicted"]) in right
        outcomes |= rate_outcomes(name, extracted.get(name), right)
    return outcomes


def rate_outcomes(guideline: str, decision: str | None, right: Sequence[str]) -> dict[str, bool]:
    """Each rate whose denominator holds this decision. None is no answer, which is wrong."""
    outcomes, flagged = {}, decision == "eligible"
    if set(right) == {"eligible"}:
        outcomes[f"{guideline}_sensitivity"] = flagged
    elif "eligible" not in right:
        outcomes[f"{guideline}_specificity"] = decision is not None and not flagged
    if flagged:
        outcomes[f"{guideline}_ppv"] = "eligible" in right
    return outcomes


def screening(cases: Sequence[Case], scoring: Scoring) -> dict[str, Screening]:
    return {name: _screening(name, cases, scoring) for name in scoring.decision_names}


def _screening(guideline: str, cases: Sequence[Case], scoring: Scoring) -> Screening:
    def wrong(rate: str) -> list[str]:
        return [case.record.patient_id for case in cases if case.right.get(f"{guideline}_{rate}") is False]

    scored = [case for case in cases if guideline in case.right]
    missed, flagged = wrong("sensitivity"), wrong("ppv")
    undecided = [
        record.patient_id
        for record in (case.record for case in scored)
        if record.prediction
        and scoring.task.derive(record.prediction, record.inputs).get(guideline) == "insufficient"
        and "insufficient" not in scoring.decisions(record)[guideline]["right"]
    ]
    return Screening(
        agreement=share(sum(case.right[guideline] for case in scored), len(scored)),
        eligible=sum(f"{guideline}_sensitivity" in case.right for case in scored),
        missed=len(missed),
        wrongly_flagged=len(flagged),
        missed_ids=list(dict.fromkeys(missed)),
        wrongly_flagged_ids=list(dict.fromkeys(flagged)),
        undecided=len(undecided),
        undecided_ids=list(dict.fromkeys(undecided)),
        not_scored=len(cases) - len(scored),
    )


def _can_be_decided(guideline: str, record: Record, right: Sequence[str]) -> bool:
    """For want of an input, right and wrong answers alike come out `insufficient`, and would agree."""
    if record.accepted.get(guideline):
        return True  # the answer key states the decision itself
    if record.inputs["age"] is None:
        return False
    needs_visit = guideline == "uspstf2021" and "insufficient" in right and record.key.get("quit_date")
    return not (needs_visit and record.inputs["encounter_date"] is None)
