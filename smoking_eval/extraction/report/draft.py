"""The parts of the reports that come from one case each, so that a run can make them while it waits."""

from collections.abc import Iterable, Mapping

from smoking_eval.extraction.cases import Case, ScoredRun
from smoking_eval.extraction.mistakes import WrongDecision
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.page.errors import ErrorBrowser
from smoking_eval.extraction.report.spreadsheets import Spreadsheets
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.manifest import Manifest


class Draft:
    """Cases are added by trial, then note, then provider, which is how their answers arrive."""

    def __init__(
        self,
        manifest: Manifest,
        scoring: Scoring,
        questions_by_id: Mapping[str, Questions] | None,
        people: Iterable[tuple[str, str]],
    ) -> None:
        """`questions_by_id` is None without the notes. `people` pairs each id with its patient's."""
        specs = list(manifest.providers)
        self._presentation = scoring.task.presentation(scoring)
        self._decided: dict[str, list[WrongDecision]] = {spec: [] for spec in specs}
        self.sheets = Spreadsheets(specs, scoring.task.fields, any(id != person for id, person in people))
        self.browser = ErrorBrowser(
            specs, self._presentation, {} if manifest.private else questions_by_id or {}
        )

    @classmethod
    def of(cls, run: ScoredRun, questions_by_id: Mapping[str, Questions] | None = None) -> "Draft":
        people = {record.patient_id: record.person for record in run.records}
        places = {id: place for place, id in enumerate(people)}
        draft = cls(run.manifest, run.scoring, questions_by_id, people.items())
        for case in sorted(run.cases, key=lambda case: (case.record.trial, places[case.record.patient_id])):
            draft.add(case)
        return draft

    @property
    def decided(self) -> list[WrongDecision]:
        return [each for own in self._decided.values() for each in own]

    def add(self, case: Case) -> None:
        decided = [] if all(case.right.values()) else list(self._presentation.wrong_decisions(case))
        self._decided[case.record.provider] += decided
        self.sheets.add(case)
        if case.mistakes or decided:
            self.browser.add(case, decided)
