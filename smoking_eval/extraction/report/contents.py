"""What several reports take from the records, worked out once."""

from dataclasses import dataclass

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.mistakes import Mistake, WrongDecision
from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.paper import cohort, prompts
from smoking_eval.extraction.summary import Summary


@dataclass(frozen=True)
class Contents:
    wrong: list[Mistake]
    decided: list[WrongDecision]
    cohort: Table
    prompts: list[Block]
    draft: Draft

    @classmethod
    def of(cls, run: ScoredRun, summary: Summary, draft: Draft) -> "Contents":
        shown = summary.presentation
        return cls(run.mistakes, draft.decided, cohort(run, shown), list(prompts(run.manifest, shown)), draft)

    @property
    def for_paper(self) -> dict[str, list[Block]]:
        """Heading -> blocks."""
        return {"Cohort": [self.cohort], **({"Prompt": self.prompts} if self.prompts else {})}
