"""One extraction run: dataset, answers, records, summary, gates and reports."""

import dataclasses
import importlib
import threading
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from smoking_eval.calls.context import now
from smoking_eval.errors import InputError
from smoking_eval.extraction.answering import Answering, Job
from smoking_eval.extraction.batching import buy_missing
from smoking_eval.extraction.cases import Case, ScoredRun, score
from smoking_eval.extraction.extractors.arms import load_policy, refuse_scored_examples
from smoking_eval.extraction.extractors.specs import make_extractors, unsupplied
from smoking_eval.extraction.gating import Gating
from smoking_eval.extraction.labelling.provenance import caveats
from smoking_eval.extraction.manifests import default_folder, describe_run, locate_inputs
from smoking_eval.extraction.marking import describe_result, make_record
from smoking_eval.extraction.per_patient import PatientTask, as_scored
from smoking_eval.extraction.questions import try_team_code
from smoking_eval.extraction.results import MarkedAnswer, Plan
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.selection import select
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.unused_options import comparison_hint, unused_options
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.claim import Claim, check_target
from smoking_eval.run.evaluation import Conclusion, JobId, Say
from smoking_eval.run.folder import keep_last_finished
from smoking_eval.run.gates import PARTIAL, Gate
from smoking_eval.run.manifest import Execution
from smoking_eval.run.records import MISSING, Prediction

if TYPE_CHECKING:
    from smoking_eval.extraction.output import Output


class ExtractionEvaluation:
    """Implements `run.evaluation.Evaluation`. Its jobs are (provider, patient id, trial)."""

    def __init__(self, settings: Settings, say: Say) -> None:
        self._settings = settings = as_scored(settings)
        self._selection = selection = select(settings)
        self._calling = calling = Calling(settings.calls, say, private=settings.private)
        policy = load_policy(settings.policy)
        extractors = make_extractors(
            settings, calling, policy, selection.dataset.charted or selection.all_notes
        )
        self.answering = Answering(extractors, selection.asked, calling)
        arms = {spec: model.arm for spec, model in self.answering.models.items()}
        refuse_scored_examples(
            arms, [each.note for each in selection.asked.values()], private=settings.private
        )
        self._manifest = describe_run(settings, selection, self.answering, policy, calling.prices)
        self._scoring = Scoring.of(self._manifest, settings.task)
        self._folder = settings.out or default_folder(settings.calls.configuration.root, self._manifest)
        locate_inputs(self._manifest, settings, self._folder)
        for remark in selection.dataset.remarks:
            say(remark)
        for warning in (
            *selection.dataset.warnings,
            *caveats(self._manifest.dataset.provenance),
            *unsupplied(extractors, settings.task.asked, self._scoring.fields),
            *unused_options(settings, self._scoring.fields, asks_model=bool(self.answering.models)),
        ):
            say(f"warning: {warning}")
        if not settings.task.asked.is_own_policy(policy.sha256) and not self.answering.models:
            say(f"warning: {' and '.join(extractors)} ignores the policy, so the edit changes no score here")
        for name, labelled in selection.notes.items() if settings.task.runs_team_code else ():
            try_team_code(name, selection.questions_by_id[name], labelled.key)
        self._gating = Gating(
            settings, self._scoring, selection.notes.values(), self._manifest.providers, self._folder
        )
        for line in self._gating.skipped():
            say(line)
        trials = range(1, settings.trials + 1)
        self.jobs = [
            Job(spec, name, trial) for spec in extractors for trial in trials for name in selection.notes
        ]
        self._cases: dict[Job, Case] = {}
        self._lock = threading.Lock()  # so that no thread asks again for an answer that was just forgotten
        self._claim: Claim | None = None
        self._started = (now(), time.perf_counter())

    @property
    def gates(self) -> Sequence[Gate]:
        return self._gating.gates

    def not_judged(self, reason: str) -> Conclusion:
        return Conclusion("", self._gating.not_judged(reason), True, strict=self._settings.strict_gates)

    def plan(self) -> Plan:
        return Plan(
            providers=list(self.answering.extractors),
            patients=list(self._selection.notes),
            trials=self._settings.trials,
            fields=list(self._scoring.fields),
        )

    def preview(self) -> str | None:
        settings = self._settings
        if settings.show_request is not None:
            if settings.private:
                raise InputError("--show-request prints a note, which --private forbids")
            if settings.show_request not in self._selection.notes:
                raise InputError(f"--show-request: this run has no patient {settings.show_request!r}")
            asked = self._asked([Job("", settings.show_request, 1)])
            return "\n".join(self.answering.show_request(job.note_id) for job in asked)
        if not settings.calls.dry_run:
            return None
        self._check_folder()
        valid = f"Dry run: {len(self._selection.asked):,} notes are valid."
        return f"{valid}\n{self.answering.preview([self._asked(self.jobs)])}"

    def start(self, jobs: Sequence[JobId] | None) -> None:
        wanted = self._asked(self.jobs if jobs is None else [Job(*job) for job in jobs])
        if jobs is None:
            self._check_folder()
            self._claim = Claim(self._folder)
        try:
            if self._claim:
                self._calling.resume(self._folder / RECORDING_AGAIN)
            self.answering.get_ready([wanted])
            if self._claim:
                self._claim.begin(self._manifest)
                self._calling.write_marker()
        except InputError:
            if self._claim:
                self._claim.release()
            raise
        for hint in comparison_hint(self._settings, self._calling):
            self._calling.context.say(hint)
        self._started = (now(), time.perf_counter())
        if wanted:
            buy_missing(self.answering, self._calling, lambda: [wanted])
        self.answering.fetch_ahead(wanted)
        # Loaded while the first calls are in flight, rather than before them or after the last.
        importlib.import_module("smoking_eval.extraction.report.terminal")
        if self._claim:
            self._output.catch_up()
            importlib.import_module("smoking_eval.extraction.report.page.render").prepare()

    def result(self, job: JobId) -> MarkedAnswer:
        job = self._job(*job)
        questions = self._selection.questions_by_id[job.note_id]
        return describe_result(self.case(job), questions, self._scoring, private=self._settings.private)

    def case(self, job: Job) -> Case:
        """Waits for the answer."""
        asked, selection = self._asked([job]), self._selection
        with self._lock:
            if job in self._cases:
                return self._cases[job]
            coming = [self.answering.answer(each) for each in asked]
        record = make_record(
            job.provider,
            job.trial,
            selection.notes[job.note_id],
            selection.questions_by_id[job.note_id],
            self._combined(job, [each.result() for each in coming]),
            self._scoring,
            private=self._settings.private,
        )
        case = score(record, self._scoring, self._manifest.cluster_by)
        with self._lock:
            case = self._cases.setdefault(job, case)
            # Not sooner, since a cascade shares its answers with the other providers.
            if all(job._replace(provider=spec) in self._cases for spec in self._manifest.providers):
                self.answering.forget(asked)
        if self._claim:
            self._output.catch_up()
        return case

    def cancel(self) -> None:
        self._calling.cancel()

    def finish(self, *, partial: bool) -> Conclusion:
        from smoking_eval.extraction.report.terminal import render_summary, render_verdict
        from smoking_eval.extraction.summary import summarize

        # An interrupt can come before the folder is ours.
        partial = partial or self._claim is None
        if partial:
            self._calling.cut_short()
        cases = [self.case(job) for job in self.jobs if not partial or job in self._cases]
        records = [case.record for case in cases]
        execution = self._execution()
        answered = all(record.outcome != MISSING for record in records)
        manifest = msgspec.structs.replace(
            self._manifest, execution=execution, finished=answered and not partial
        )
        run = ScoredRun(manifest, records, self._scoring, cases)
        summary = summarize(run)
        gates = self._gating.not_judged(PARTIAL) if partial else self._gating.judge(run, summary)
        summary.gates = manifest.gates = [gate for gate in gates if gate.required]
        summary.gates_set_aside = manifest.gates_set_aside = [gate for gate in gates if not gate.required]

        def save() -> str:
            kept = keep_last_finished(self._folder, manifest)
            self._output.save(self._folder, run, summary, plots=not self._settings.no_plots)
            earlier = f"The last finished run of this folder is kept in {kept}\n" if kept else ""
            return f"{earlier}Run folder: {self._folder}"

        try:
            text = render_summary(summary, brief=not self._settings.verbose)
            conclusion = self._calling.conclude(
                text, gates, answered=answered, save=None if partial else save
            )
            title = self._settings.task.name if manifest.task else None
            return dataclasses.replace(
                conclusion, title=title, strict=self._settings.strict_gates, verdict=render_verdict(summary)
            )
        finally:
            if self._claim:
                self._claim.release()

    @cached_property
    def _output(self) -> "Output":
        from smoking_eval.extraction.output import Output

        return Output(self._manifest, self._scoring, self._selection, self._cases)

    def _asked(self, jobs: Sequence[Job]) -> Sequence[Job]:
        """Under --per-patient, a job stands for one on each of the patient's notes."""
        if (charts := self._selection.charts) is None:
            return jobs
        return [job._replace(note_id=name) for job in jobs for name in charts[job.note_id]]

    def _combined(self, job: Job, answers: Sequence[Prediction]) -> Prediction:
        task, charts = self._settings.task, self._selection.charts
        if charts is None or not isinstance(task, PatientTask):
            return answers[0]
        return task.combine(job.provider, list(zip(charts[job.note_id].values(), answers, strict=True)))

    def _job(self, provider: str | None, patient_id: str, trial: int) -> Job:
        """A test may ask for anything, and need not name the provider when there is only one."""
        specs = list(self.answering.extractors)
        if provider is None and len(specs) == 1:
            provider = specs[0]
        if provider not in specs:
            raise InputError(f"name one of this run's providers: {', '.join(specs)}")
        shown = self._selection.shown_ids.get(patient_id, patient_id)
        if shown not in self._selection.notes:
            raise InputError(
                f"this run has no patient {'by that id' if self._settings.private else repr(shown)}"
            )
        if trial not in range(1, self._settings.trials + 1):
            raise InputError(f"this run has no trial {trial!r}")
        return Job(provider, shown, trial)

    def _check_folder(self) -> None:
        baseline = self._settings.baseline
        if baseline and baseline.resolve() == self._folder.resolve() and not self._gating.creates_baseline:
            raise InputError(f"{baseline}: this run would overwrite its own baseline; choose another --out")
        check_target(self._folder, self._manifest)

    def _execution(self) -> Execution:
        providers = self.answering.close()
        started_at, started = self._started
        wall_s, context = round(time.perf_counter() - started, 3), self._calling.context
        return Execution(started_at, wall_s, context.workers, context.mode, providers)
