"""Smoking history from notes that have no key."""

from collections.abc import Sequence

from smoking_eval.errors import InputError
from smoking_eval.extraction.answering import Answering, Job
from smoking_eval.extraction.dataset import NoteRow
from smoking_eval.extraction.extractors.specs import load_policy, make_extractors
from smoking_eval.extraction.findings import findings
from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.extraction.privacy import disguise
from smoking_eval.extraction.questions import Questions, inputs_of
from smoking_eval.extraction.settings import Settings
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import Json, Say


class Extraction:
    """Calls go through the same cassettes as an evaluation's, so neither pays for what the other bought."""

    def __init__(self, settings: Settings, notes: Sequence[NoteRow], say: Say) -> None:
        if len(set(settings.provider)) > 1:
            raise InputError("extract takes one provider; `smoking-eval run` compares several")
        self._private = settings.private
        self._calling = Calling(settings.calls, say, private=settings.private)
        self._sheets = {row.id: Questions(row.note) for row in notes}
        patients = [LabelledNote(row.id, row.person, row.note, {}) for row in notes]
        self._shown = dict(
            zip(self._sheets, disguise(patients, None) if self._private else patients, strict=True)
        )
        self._several_notes = any(row.id != row.person for row in notes)
        extractors = make_extractors(settings, self._calling, load_policy(settings.policy), self._sheets)
        self.answering = Answering(extractors, self._sheets, self._calling)
        kept = set(list(dict.fromkeys(row.person for row in notes))[: settings.limit])
        self.jobs = [Job(settings.provider[0], row.id, 1) for row in notes if row.person in kept]

    @property
    def lost_replies(self) -> bool:
        return self._calling.context.lost_replies

    def start(self) -> None:
        self.answering.get_ready(self.jobs)
        self.answering.fetch_ahead(self.jobs)

    def wait(self, job: Job) -> Json:
        return self.answering.answer(job).result()

    def cancel(self) -> None:
        self.answering.cancel("interrupted")

    def row(self, job: Job) -> Json:
        """Waits for the answer. A note that got none has an `error` and no values."""
        answer, sheet = self.wait(job), self._sheets[job.note_id]
        shown = self._shown[job.note_id]
        row = {"patient_id": shown.person, **({"note_id": shown.id} if self._several_notes else {})}
        row |= inputs_of(shown.note)
        if answer["outcome"] != "ok":
            return {**row, "error": answer.get("error") or answer["outcome"]}
        return {**row, **findings(answer["raw"], sheet, evidence=not self._private)}
