"""Values from notes that have no answer key."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from smoking_eval.errors import InputError
from smoking_eval.extraction.answering import Answering, Job
from smoking_eval.extraction.extractors.arms import load_policy
from smoking_eval.extraction.extractors.specs import make_extractors
from smoking_eval.extraction.findings import findings
from smoking_eval.extraction.notes import LabelledNote, Note
from smoking_eval.extraction.privacy import disguise
from smoking_eval.extraction.questions import Questions, try_team_code
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.task import Task
from smoking_eval.extraction.unused_options import unused_options
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import Say
from smoking_eval.run.formats import count
from smoking_eval.run.records import Prediction, Values

_SOURCES = {
    "age": "no age; give an age or birth_date column, --patients FILE or, for one note, --age",
    "encounter_date": "no visit date; give an encounter_date column or, for one note, --encounter-date",
}


def undecided(task: Task, rows: Iterable[Values]) -> list[str]:
    """A warning for each input whose lack leaves decisions open."""
    lacking = Counter(name for row in rows for name in task.missing_inputs(row))
    return [
        f"decisions are left undecided in {count(number, 'note')} with {_SOURCES[name]}"
        for name, number in lacking.items()
    ]


class Extraction:
    """Calls go through the same cassettes as an evaluation's, so neither pays for what the other bought."""

    def __init__(
        self,
        settings: Settings,
        notes: Sequence[Note],
        say: Say,
        wanted: Callable[[Note], bool] = lambda note: True,
    ) -> None:
        if len(set(settings.provider)) > 1:
            raise InputError(
                "extract takes one provider, and so does screen; `smoking-eval run` compares several"
            )
        self._private = settings.private
        self._calling = Calling(settings.calls, say, private=settings.private)
        self._questions_by_id = {note.id: Questions(settings.task, note) for note in notes}
        disguised = disguise([LabelledNote(note, {}) for note in notes], None) if self._private else []
        self._shown = dict(
            zip(self._questions_by_id, [each.note for each in disguised] or notes, strict=True)
        )
        self._several_notes = any(note.id != note.patient_id for note in notes)
        extractors = make_extractors(settings, self._calling, load_policy(settings.policy), notes)
        self.answering = Answering(extractors, self._questions_by_id, self._calling)
        for warning in unused_options(settings, (), asks_model=bool(self.answering.models)):
            self._calling.context.say(f"warning: {warning}")
        kept = set(list(dict.fromkeys(note.patient_id for note in notes))[: settings.limit])
        self.jobs = [
            Job(settings.provider[0], note.id, 1)
            for note in notes
            if note.patient_id in kept and wanted(note)
        ]
        for job in self.jobs if settings.task.runs_team_code else ():
            try_team_code(self._shown[job.note_id].id, self._questions_by_id[job.note_id])
        if self._private and (
            texts := [name for name, each in settings.task.fields.items() if each.free_text]
        ):
            say(f"warning: --private writes codes in place of free text: {', '.join(texts)}")

    @property
    def lost_replies(self) -> bool:
        return self._calling.context.lost_replies

    def start(self) -> None:
        self.answering.get_ready(self.jobs)
        self.answering.fetch_ahead(self.jobs)

    def questions(self, job: Job) -> Questions:
        return self._questions_by_id[job.note_id]

    def wait(self, job: Job) -> Prediction:
        return self.answering.answer(job).result()

    def cancel(self) -> None:
        self._calling.cancel()

    def row(self, job: Job) -> Values:
        """Waits for the answer."""
        shown = self._shown[job.note_id]
        return {
            "patient_id": shown.patient_id,
            **({"note_id": shown.id} if self._several_notes else {}),
            **cast(Values, shown.inputs),
            **findings(self.wait(job), self._questions_by_id[job.note_id], private=self._private),
        }
