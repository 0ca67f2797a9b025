"""One SymptomCheck run: vignettes, consultations, summary, gates and the result file."""

import contextlib
import dataclasses
import tempfile
from collections.abc import Sequence

from smoking_eval.calls.context import RECORD_AGAIN
from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.text import read_text
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import Conclusion, JobId, Json, Say
from smoking_eval.run.gates import MAX_DROP, Gate, check_gates, judge
from smoking_eval.suites.symptomcheck.consulting import Consulting
from smoking_eval.suites.symptomcheck.planning import judged_again, new_run, role_specs
from smoking_eval.suites.symptomcheck.protocol import Participants, converse
from smoking_eval.suites.symptomcheck.records import DOCTOR, SUITE, Consultation
from smoking_eval.suites.symptomcheck.report.text import (
    heading,
    render_agreement,
    render_execution,
    render_run,
)
from smoking_eval.suites.symptomcheck.report.transcript import render_transcript
from smoking_eval.suites.symptomcheck.result_files import describe_consultation, load_run, save_run
from smoking_eval.suites.symptomcheck.roles import make_speakers
from smoking_eval.suites.symptomcheck.settings import Settings
from smoking_eval.suites.symptomcheck.summary import AMOUNTS, SHARES, agreement, measures, summarize


class SymptomCheckEvaluation:
    """Implements `run.evaluation.Evaluation`. Its jobs are (experiment, vignette index)."""

    def __init__(self, settings: Settings, say: Say) -> None:
        check_gates(settings.gates, SHARES, AMOUNTS)
        self._settings = settings
        calling = Calling(settings.calls, say)
        self._context = calling.context
        speakers = make_speakers(role_specs(settings), calling)
        self._earlier = earlier = load_run(settings.saved) if settings.saved else None
        run = judged_again(earlier, settings) if earlier else new_run(settings, calling)
        described = {role: speaker.describe() for role, speaker in speakers.items()}
        self._run = run = dataclasses.replace(run, providers={**run.providers, **described})
        for gate in settings.gates:
            if gate.kind == MAX_DROP:
                raise InputError(f"{gate}: SymptomCheck has no baseline; use --fail-under or --fail-over")
            if gate.provider not in (None, run.llms[DOCTOR]):
                raise InputError(f"{gate}: no cases are behind it: this run's doctor is {run.llms[DOCTOR]}")
        self._vignettes = {vignette.index: vignette for vignette in run.vignettes}
        self.jobs: list[JobId] = [
            (n + 1, index) for n in range(run.num_experiments) for index in self._vignettes
        ]
        self._saved = dict(zip(self.jobs, earlier.consultations, strict=True)) if earlier else {}
        self._consulting = Consulting(self._converse, speakers, self._context)
        self._folder = settings.out or settings.calls.configuration.root / "results" / SUITE
        self._asked: set[JobId] = set()
        setup = digest_json(
            [run.providers, run.num_experiments, [each.fingerprint for each in run.vignettes]]
        )
        # Holds the time at which an unfinished job of recording everything again began.
        self._marker = self._context.cassettes.root / f".recording-again-{setup[:16]}"
        if self._context.mode in RECORD_AGAIN and self._marker.exists():
            self._context.fresh_since = read_text(self._marker).strip()

    @property
    def gates(self) -> Sequence[Gate]:
        return self._settings.gates

    def plan(self) -> Json:
        return {"vignettes": list(self._vignettes), "experiments": self._run.num_experiments}

    def preview(self) -> str | None:
        if not self._settings.calls.dry_run:
            return None
        lines = ["Dry run: the inputs are valid.", *heading(self._run), *self._consulting.preview(self.jobs)]
        return "\n".join(lines)

    def start(self, jobs: Sequence[JobId] | None) -> None:
        wanted = self.jobs if jobs is None else jobs
        self._consulting.get_ready(wanted)
        if jobs is None:
            self._check_folders()
        for job in wanted:
            self._consulting.begin(job)

    def consultation(self, job: JobId) -> Consultation:
        """Waits for it."""
        consultation = self._consulting.begin(job).result()
        self._asked.add(job)
        return consultation

    def result(self, job: JobId) -> Json:
        consultation = self.consultation(job)
        return {
            **describe_consultation(consultation),
            "correct_diagnosis": consultation.vignette.diagnosis,
            "transcript": render_transcript(consultation),
        }

    def cancel(self) -> None:
        self._context.halt("interrupted")

    def finish(self, *, partial: bool) -> Conclusion:
        if partial and self._consulting.busy:
            self._context.halt("the run was cut short")
        held = [self.consultation(job) for job in self.jobs if not partial or job in self._asked]
        execution = self._consulting.close()
        if not held:
            return Conclusion("SymptomCheck: no consultation was finished.", (), True)
        vignettes = list({each.vignette.index: each.vignette for each in held}.values())
        run = dataclasses.replace(self._run, vignettes=vignettes, consultations=held)
        summary = summarize(run)
        # A reply that could not be recorded would be bought again, so such a run must not look done.
        finished = summary["finished"] and not self._context.lost_replies
        findings: Json = {"summary": summary, "execution": execution}
        blocks = [render_run(run, summary)]
        if self._earlier:
            findings["agreement"] = agreement(self._earlier, run)
            blocks.append(render_agreement(findings["agreement"]))
        text = "\n\n".join([*blocks, render_execution(run, execution, consulted=not self._earlier)])
        if partial:
            return Conclusion(text, (), finished)
        values = measures(summary)
        gates = [judge(gate, gate.provider, values[gate.metric]) for gate in self.gates]
        findings["gates"] = list(map(dataclasses.asdict, gates))
        try:
            text += (
                f"\nResult file: {save_run(self._folder, run, self._settings.result_name_suffix, findings)}"
            )
        except StorageError as error:
            finished = False
            text += f"\nerror: {error}. Recorded replies are safe: make room and run the same command again."
        if finished and self._context.mode in RECORD_AGAIN:
            with contextlib.suppress(OSError):
                self._marker.unlink()
        return Conclusion(text, gates, finished)

    def _converse(self, job: JobId, participants: Participants) -> Consultation:
        experiment, index = job
        return self._saved.get(job) or converse(experiment, self._vignettes[index], participants)

    def _check_folders(self) -> None:
        """Before any money is spent."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
            if self._context.mode in RECORD_AGAIN:
                write_atomic(self._marker, self._context.fresh_since, durable=True)
        except OSError as error:
            raise InputError(f"cannot write in {self._folder}: {error.strerror or error}") from None
        except StorageError as error:
            raise InputError(str(error)) from None
