"""Values from notes that have no answer key: which notes are asked about, and the checks before spending."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress

from smoking_eval.calls.context import RECORD_AGAIN
from smoking_eval.errors import InputError
from smoking_eval.extraction.answering import Answering, Job
from smoking_eval.extraction.batching import buy_missing
from smoking_eval.extraction.chunks import Chosen, in_chunks
from smoking_eval.extraction.extractors.arms import load_policy
from smoking_eval.extraction.extractors.specs import make_extractors
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.privacy import pseudonym
from smoking_eval.extraction.questions import Questions, try_team_code
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.unused_options import unused_options
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.scratch import Spool
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.evaluation import Say
from smoking_eval.run.formats import count
from smoking_eval.run.records import Prediction
from smoking_eval.run.spending import amounts
from smoking_eval.version import __version__

_FORESEEN_AT_ONCE = 2000  # notes


class Extraction:
    """Calls go through the same cassettes as an evaluation's, so neither pays for what the other bought.

    A task's own provider takes the notes as they are read. For any other they are first all read, onto disk,
    so that the input is checked and the cost foreseen before the first call.
    """

    def __init__(
        self,
        settings: Settings,
        notes: Iterable[Note],
        say: Say,
        wanted: Callable[[Note], bool] = lambda note: True,
        matters: Callable[[Note], bool] | None = None,
    ) -> None:
        """With `matters`, the provider gets only the notes for which it holds."""
        if len(set(settings.provider)) > 1:
            raise InputError(
                "extract takes one provider, and so does screen; `smoking-eval run` compares several"
            )
        self.settings, task = settings, settings.task
        self.calling = Calling(settings.calls, say, private=settings.private)
        self.is_local = any(spec in task.own_providers() for spec in settings.provider)
        self.several_notes = False  # whether a note has an id of its own; known once all are read
        self.total: int | None = None  # of the chosen notes, where it is known in advance
        self._wanted, self._kept_patients = wanted, set[str]()
        self._notes = notes if self.is_local else Spool(notes)
        self._questions_by_id: dict[str, Questions] = {}
        self._policy = load_policy(settings.policy)
        self._extractors = make_extractors(settings, self.calling, self._policy, self._notes)
        self.answering = Answering(self._extractors, self._questions_by_id, self.calling)
        say = self.calling.context.say
        for warning in unused_options(settings, (), asks_model=bool(self.answering.models)):
            say(f"warning: {warning}")
        if matters and (self.is_local or not task.own_providers()):
            cause = "a provider to spare" if self.is_local else "a task that can tell which notes matter"
            say(f"warning: --only-relevant has no effect without {cause}")
            matters = None
        if not self.is_local:
            self._choose(matters)
        if settings.private and (texts := [name for name, each in task.fields.items() if each.free_text]):
            say(f"warning: --private writes codes in place of free text: {', '.join(texts)}")

    def chosen(self) -> Iterator[Chosen]:
        """Only once, if `is_local`."""
        if self.is_local:
            return map(Chosen, filter(self._keeps, self._notes))
        return map(Chosen, compress(self._notes, self._kept), map(bool, self._skipped))

    @property
    def setup(self) -> str:
        """A hash of what decides a result, beside the note."""
        settings = self.settings
        described = [repr(each.describe()) for each in self._extractors.values()]
        asked = [settings.task.request_parts(), self._policy.text, settings.method, self.calling.context.mode]
        return digest_json([__version__, settings.provider, described, asked, settings.private])

    def preview(self) -> str:
        for _ in self.chosen() if self.is_local else ():
            pass  # reading checks the input
        return self.answering.preview(self._parts())

    def start(self, *, resumable: bool = True) -> None:
        """Spends only on batches. An unfinished --record-mode=all goes on from where it stopped."""
        if resumable and self.answering.models and self.calling.context.mode in RECORD_AGAIN:
            hashed = hashlib.sha256(self.setup.encode())
            for note, _ in self.chosen():
                hashed.update(ascii(note).encode())
            name = f"{RECORDING_AGAIN}-{hashed.hexdigest()[:16]}"
            self.calling.resume(self.calling.context.cassettes.root / name)
        self.answering.get_ready(self._parts())
        self.calling.write_marker()
        buy_missing(self.answering, self.calling, self._parts)

    def take_up(self, chunk: Iterable[Chosen]) -> list[Job]:
        """The jobs of the notes that are not skipped. They take memory until `release`."""
        notes = [note for note, skipped in chunk if not skipped]
        self._questions_by_id.update((note.id, Questions(self.settings.task, note)) for note in notes)
        return [Job(self.settings.provider[0], note.id, 1) for note in notes]

    def wait(self, job: Job) -> tuple[Questions, Prediction]:
        return self._questions_by_id[job.note_id], self.answering.answer(job).result()

    def release(self, jobs: Sequence[Job]) -> None:
        self.answering.forget(jobs)
        for job in jobs:
            del self._questions_by_id[job.note_id]

    def ask_all(self) -> list[tuple[Questions, Prediction]]:
        """For notes that are in memory already. The cost goes to the ledger of the run that this is in."""
        self.start(resumable=False)
        jobs = self.take_up(self.chosen())
        answers: list[tuple[Questions, Prediction]] = []
        try:
            self.answering.fetch_ahead(jobs)
            answers += map(self.wait, jobs)
        except KeyboardInterrupt:
            self.calling.context.halt("interrupted")
            raise
        finally:
            work = self.answering.close()
            used = {spec: amounts(done) for spec, done in work.items() if done.calls or done.replayed}
            costs = [prediction.usd for _, prediction in answers]
            usd = None if None in costs or not costs else sum(filter(None, costs))
            # A cascade's answer has one cost, whether it asked two models or none.
            if used or usd is not None or any("usd" in each.unmeasured for _, each in answers):
                self.calling.settings.ledger.add(used, usd)
        return answers

    def _keeps(self, note: Note) -> bool:
        self.several_notes |= note.id != note.patient_id
        if limit := self.settings.limit:
            if len(self._kept_patients) < limit:
                self._kept_patients.add(note.patient_id)
            if note.patient_id not in self._kept_patients:
                return False
        return self._wanted(note)

    def _choose(self, matters: Callable[[Note], bool] | None) -> None:
        settings = self.settings
        self._kept, self._skipped = bytearray(), bytearray()  # a byte a note, and a byte a kept note
        for note in self._notes:
            self._kept.append(self._keeps(note))
            if self._kept[-1]:
                self._skipped.append(matters is not None and not matters(note))
                if settings.task.runs_team_code:
                    shown = pseudonym(note) if settings.private else note.id
                    try_team_code(shown, Questions(settings.task, note))
        self.total = len(self._skipped)
        if matters:
            self.calling.context.say(
                f"--only-relevant: skipped {sum(self._skipped):,} of {count(self.total, 'note')};"
                f" they are not sent to {settings.provider[0]}"
            )

    def _parts(self) -> Iterator[list[Job]]:
        """Every job that may call a model. Each part is released when the next is asked for."""
        for chunk in in_chunks(self.chosen(), _FORESEEN_AT_ONCE) if self.answering.models else ():
            jobs = self.take_up(chunk)
            yield jobs
            self.release(jobs)
