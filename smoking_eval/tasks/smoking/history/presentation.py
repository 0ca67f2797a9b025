"""The words that reports have for a scored work list."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, cast

from smoking_eval.extraction.per_patient import PatientTask
from smoking_eval.extraction.report.headline import all_fields, some_fields
from smoking_eval.extraction.report.presentation import Presentation, Section
from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.extraction.summary.candidates import Coverage
from smoking_eval.run.records import Record
from smoking_eval.tasks.smoking.eligibility import GUIDELINES
from smoking_eval.tasks.smoking.presentation import SmokingPresentation


class WorkListPresentation(SmokingPresentation):
    unit: ClassVar[str] = "patient"
    option_names: ClassVar[Mapping[str, str]] = {}

    def coverage(self, records: Sequence[Record]) -> Coverage:
        return Presentation.coverage(self, records)

    def scored_on(self) -> str:
        as_of = cast(PatientTask, self.scoring.task).as_of
        return f"scored on {some_fields(len(self.scoring.fields))} of the work list as of {as_of}"

    def asking(self, method: str | None) -> str:
        return f"{super().asking(method)}, then makes a patient's answers one row"

    def matching(self) -> str:
        return Presentation.matching(self)

    def metric_sections(self) -> list[Section]:
        fields = self.scoring.fields
        values = {name: name for name in fields if name not in GUIDELINES}
        complete = {"complete": all_fields(fields)} if len(fields) > 1 else {}
        labels = {name: label for each in super().metric_sections() for name, label in each.items()}
        screening = {name: label for name, label in labels.items() if name.startswith(GUIDELINES)}
        return self.supported(values | complete, screening)

    def caveat(self, name: str, provider: ProviderSummary, *, bundled: bool, brief: bool) -> str | None:
        if provider.kind != "rules" or "timeline_tags" not in provider.subgroups:
            return None
        return f"The score of {name} is circular: it and these timelines come from one project."
