"""Values from notes that have no answer key."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import cast

from smoking_eval.calls.context import RECORD_AGAIN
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
from smoking_eval.files.hashing import digest_json
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.evaluation import Say
from smoking_eval.run.formats import count
from smoking_eval.run.records import Prediction, Values
from smoking_eval.run.spending import amounts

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

    def resume(self) -> None:
        """Have an unfinished --record-mode=all go on from where it stopped, until `finish`."""
        models = self.answering.models.values()
        names = (model.identity(self.questions(job), 1) for model in models for job in self.jobs)
        if models and self._calling.context.mode in RECORD_AGAIN:
            setup = digest_json([name.fingerprint for name in names])[:16]
            self._calling.resume(self._calling.context.cassettes.root / f"{RECORDING_AGAIN}-{setup}")

    def finish(self) -> None:
        self._calling.remove_marker()

    def report_to_run(self) -> None:
        """Close, and add what one call of `smoking_eval.extract` cost to the ledger."""
        used = {spec: work for spec, work in self.answering.close().items() if work.calls or work.replayed}
        for index, (spec, work) in enumerate(used.items()):
            # A cascade's answer has one cost, however many models it asked.
            self._calling.settings.ledger.add(
                spec, amounts(work), 0 if index else self.wait(self.jobs[0]).usd
            )

    def start(self) -> None:
        self.answering.get_ready(self.jobs)
        self._calling.write_marker()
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
