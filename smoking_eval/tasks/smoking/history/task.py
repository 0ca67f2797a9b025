"""The work list as a task to score: a patient's row against an answer key with a row a patient."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields as parts_of
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, ClassVar

from msgspec import structs

from smoking_eval.extraction.dataset import audit_name
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.fields import BooleanField, Field, IntegerField, LabelField
from smoking_eval.extraction.per_patient import Answers, PatientTask
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.task import KeyColumns, Task
from smoking_eval.run.records import Decision, Inputs, Prediction, Record, Values
from smoking_eval.tasks.smoking.eligibility import DECISIONS, GUIDELINES
from smoking_eval.tasks.smoking.fields import CORE_FIELDS
from smoking_eval.tasks.smoking.history.finding import finding_of
from smoking_eval.tasks.smoking.history.row import latest_note_row, work_list_row
from smoking_eval.tasks.smoking.rules import Rules
from smoking_eval.tasks.smoking.screening import rate_outcomes
from smoking_eval.tasks.smoking.task import SMOKING, Smoking

if TYPE_CHECKING:
    from smoking_eval.extraction.report.presentation import Presentation

LATEST_NOTE = "latest-note"
# The years smoked between notes are estimated, so totals cannot be held to a note's tenth.
_PACK_YEARS = structs.replace(SMOKING.fields["pack_years"], tolerance=1.0)


class _Decision(LabelField, frozen=True, kw_only=True):
    nullable: ClassVar[bool] = False

    def synonyms(self) -> dict[str, str]:
        return {"ineligible": "not_eligible", "undecided": "insufficient"}


_FIELDS: tuple[Field, ...] = (
    IntegerField(name="age"),
    SMOKING.fields["smoking_status"],
    _PACK_YEARS,
    structs.replace(_PACK_YEARS, name="pack_years_projected"),
    SMOKING.fields["quit_date"],
    *(_Decision(name=name, values=DECISIONS) for name in GUIDELINES),
    BooleanField(name="needs_review"),
)


class _Notes(Smoking):
    def own_providers(self) -> Mapping[str, Callable[[], Extractor]]:
        """The baseline reads notes as `rules` does, and differs only in how it makes them a row."""
        return {**super().own_providers(), LATEST_NOTE: Rules}


class WorkList(PatientTask):
    @property
    def main_fields(self) -> Sequence[str]:
        return CORE_FIELDS

    def reduce(self, provider: str, answers: Answers) -> Prediction:
        make_row = latest_note_row if provider == LATEST_NOTE else work_list_row
        row = make_row("", [finding_of(*answer) for answer in answers], self.as_of)
        return Prediction(
            outcome="ok",
            raw={name: getattr(row, name) for name in self.fields},
            review_reasons=row.review_reasons.split("; ") if row.needs_review else [],
        )

    def derive(self, values: Values, inputs: Inputs) -> dict[str, str]:
        return {name: str(values[name]) for name in GUIDELINES if name in values}

    def score_decisions(
        self, record: Record, decisions: Mapping[str, Decision], *, raw: bool
    ) -> dict[str, bool]:
        outcomes = super().score_decisions(record, decisions, raw=raw)
        for name, decision in decisions.items():
            outcomes |= rate_outcomes(name, decision["predicted"], decision["right"])
        return outcomes

    def presentation(self, scoring: Scoring) -> "Presentation":
        from smoking_eval.tasks.smoking.history.presentation import WorkListPresentation

        return WorkListPresentation(scoring)

    def read_key(self, sheet: Sheet) -> KeyColumns:
        for position, title in enumerate(sheet.table.header):
            dates = set(sheet.cells_at(position)) if audit_name(title) == "as_of" else ()
            if any(cell and _is_other_day(cell, self.as_of) for cell in dates):
                sheet.complain(f"its {title} column has another date than --as-of={self.as_of}")
        return super().read_key(sheet)

    def key_warnings(
        self, sheet: Sheet, keys: Sequence[Values], visits: Sequence[date | None], profile: str
    ) -> Iterable[str]:
        if "timeline_tags" in sheet.table.header:
            yield "scores on generated timelines are circular: they and the rules come from one project"


def _is_other_day(cell: str, day: date) -> bool:
    """A date that a spreadsheet has rewritten in its own order proves nothing."""
    return cell[4:5] == "-" and not cell.startswith(str(day))


def work_list_task(as_of: date) -> Task:
    return WorkList(
        name="smoking work list",
        fields={field.name: field for field in _FIELDS},
        decisions=GUIDELINES,
        decision_rates=SMOKING.decision_rates,
        columns=replace(SMOKING.columns, accepted=()),
        note_task=_Notes(**{part.name: getattr(SMOKING, part.name) for part in parts_of(SMOKING)}),
        as_of=as_of,
    )
