"""A whole run's records and reports, built up as its cases are scored."""

import threading
from collections.abc import Mapping
from pathlib import Path

from smoking_eval.extraction.answering import Job
from smoking_eval.extraction.cases import Case, ScoredRun
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.publish import write_reports
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.selection import Selection
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.folder import RecordsFile
from smoking_eval.run.manifest import Manifest


class Output:
    """Takes cases in a fixed order, so the files do not depend on which answer came first."""

    def __init__(
        self, manifest: Manifest, scoring: Scoring, selection: Selection, cases: Mapping[Job, Case]
    ) -> None:
        """`cases` grows as the run goes on."""
        self._manifest, self._scoring, self._selection, self._cases = manifest, scoring, selection, cases
        self._order = [
            Job(spec, name, trial)
            for trial in range(1, manifest.trials + 1)
            for name in selection.notes
            for spec in manifest.providers
        ]
        self._lock = threading.Lock()
        self._usable = False

    def catch_up(self) -> None:
        """Take in the cases that are ready. Called from any thread."""
        with self._lock:
            # Ctrl-C can land half way through a case, which then must not be added again.
            usable, self._usable = self._usable, False
            if not usable:
                self._begin()
            while self._taken < len(self._order) and (case := self._cases.get(self._order[self._taken])):
                self._records.add(case.record)
                self._draft.add(case)
                self._taken += 1
            self._usable = True

    def save(self, folder: Path, run: ScoredRun, summary: Summary, *, plots: bool) -> None:
        self.catch_up()
        self._records.save(folder, run.manifest)
        write_reports(folder, run, summary, self._draft, plots=plots)

    def _begin(self) -> None:
        people = [(name, each.note.patient_id) for name, each in self._selection.notes.items()]
        self._draft = Draft(self._manifest, self._scoring, self._selection.questions_by_id, people)
        self._records = RecordsFile()
        self._taken = 0
