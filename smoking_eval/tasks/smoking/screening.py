"""Who would go unscreened, and who would be flagged though the answer key does not make them eligible."""

from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.stats.shares import Share, share
from smoking_eval.tasks.smoking.fields import GUIDELINES


class Screening(Struct):
    agreement: Share
    eligible: int
    missed: int
    wrongly_flagged: int
    missed_ids: list[str]
    wrongly_flagged_ids: list[str]


def screening(cases: Sequence[Case], scoring: Scoring) -> dict[str, Screening]:
    if GUIDELINES[0] not in scoring.metrics:
        return {}
    decided = [(case, scoring.decisions(case.record)) for case in cases]
    result = {}
    for guideline in GUIDELINES:
        eligible, missed, flagged = 0, [], []
        for case, decisions in decided:
            predicted, true = decisions[guideline]["predicted"], decisions[guideline]["right"]
            if set(true) == {"eligible"}:
                eligible += 1
                if not case.right[guideline]:
                    missed.append(case.record.patient_id)
            elif predicted == "eligible" and predicted not in true:
                flagged.append(case.record.patient_id)
        result[guideline] = Screening(
            agreement=share(sum(case.right[guideline] for case in cases), len(cases)),
            eligible=eligible,
            missed=len(missed),
            wrongly_flagged=len(flagged),
            missed_ids=list(dict.fromkeys(missed)),
            wrongly_flagged_ids=list(dict.fromkeys(flagged)),
        )
    return result
