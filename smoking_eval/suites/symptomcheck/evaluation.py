"""One SymptomCheck run: vignettes, consultations, summary, gates and the result file."""

import dataclasses
import tempfile
from collections.abc import Sequence

from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest_json
from smoking_eval.providers.base import Json
from smoking_eval.run.calling import RECORDING_AGAIN, Calling
from smoking_eval.run.evaluation import Conclusion, JobId, Say
from smoking_eval.run.gates import AMOUNTS as SHARED_AMOUNTS
from smoking_eval.run.gates import (
    MAX_DROP,
    NUMBER,
    PARTIAL,
    UNFINISHED,
    Gate,
    GateResult,
    check_gates,
    judge,
    not_judged,
)
from smoking_eval.run.spending import amounts, nested_work, spending_lines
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
from smoking_eval.suites.symptomcheck.result_files import load_run, save_run
from smoking_eval.suites.symptomcheck.results import JudgedConsultation, Plan
from smoking_eval.suites.symptomcheck.roles import make_speakers
from smoking_eval.suites.symptomcheck.settings import Settings
from smoking_eval.suites.symptomcheck.summary import AMOUNTS, SHARES, agreement, measures, summarize

_UNBATCHABLE = "SymptomCheck cannot use a batch API, since each turn needs the reply to the last"


def _unit(gate: Gate) -> str:
    """Empty where the metric's name tells it."""
    return "" if gate.metric in (*SHARES, *SHARED_AMOUNTS) else NUMBER


class SymptomCheckEvaluation:
    """Implements `run.evaluation.Evaluation`. Its jobs are (experiment, vignette index)."""

    def __init__(self, settings: Settings, say: Say) -> None:
        check_gates(settings.gates, SHARES, AMOUNTS)
        self._settings = settings
        if settings.seed and not settings.num_vignettes:
            say("warning: --seed has no effect without --num_vignettes")
        self._calling = calling = Calling(settings.calls, say, subject="vignette", unbatchable=_UNBATCHABLE)
        speakers = make_speakers(role_specs(settings), calling)
        self._earlier = earlier = load_run(settings.saved) if settings.saved else None
        run = judged_again(earlier, settings) if earlier else new_run(settings, calling)
        described = {role: speaker.describe() for role, speaker in speakers.items()}
        self._run = run = dataclasses.replace(run, providers={**run.providers, **described})
        for gate in settings.gates:
            if gate.kind == MAX_DROP:
                raise InputError(f"{gate}: SymptomCheck has no baseline; use --fail-under or --fail-over")
            if gate.provider not in (None, run.llms[DOCTOR], (run.llms[DOCTOR] or "").partition(":")[0]):
                raise InputError(f"{gate}: no cases are behind it: this run's doctor is {run.llms[DOCTOR]}")
        self._vignettes = {vignette.index: vignette for vignette in run.vignettes}
        self.jobs: list[JobId] = [
            (n + 1, index) for n in range(run.num_experiments) for index in self._vignettes
        ]
        self._saved = dict(zip(self.jobs, earlier.consultations, strict=True)) if earlier else {}
        self._consulting = Consulting(self._converse, speakers, calling)
        self._folder = settings.out or settings.calls.configuration.root / "results" / SUITE
        self._asked: set[JobId] = set()
        setup = digest_json(
            [run.providers, run.num_experiments, [each.fingerprint for each in run.vignettes]]
        )
        # Result files share their folder, so the marker lies with the cassettes.
        calling.resume(calling.context.cassettes.root / f"{RECORDING_AGAIN}-{setup[:16]}")

    @property
    def gates(self) -> Sequence[Gate]:
        return self._settings.gates

    def not_judged(self, reason: str) -> Conclusion:
        strict = self._settings.strict_gates
        return Conclusion("", self._not_judged(reason, required=strict), True, strict=strict)

    def plan(self) -> Plan:
        return Plan(list(self._vignettes), self._run.num_experiments)

    def preview(self) -> str | None:
        if not self._settings.calls.dry_run:
            return None
        lines = ["Dry run: the inputs are valid.", *heading(self._run), *self._consulting.preview(self.jobs)]
        return "\n".join(lines)

    def start(self, jobs: Sequence[JobId] | None) -> None:
        wanted = self.jobs if jobs is None else jobs
        self._consulting.get_ready(wanted)
        if jobs is None:
            self._check_folder()
            self._calling.write_marker()
        for job in wanted:
            self._consulting.begin(job)
        self._calling.prepare_to_store()

    def consultation(self, job: JobId) -> Consultation:
        """Waits for it."""
        consultation = self._consulting.begin(job).result()
        self._asked.add(job)
        return consultation

    def result(self, job: JobId) -> JudgedConsultation:
        consultation = self.consultation(job)
        return JudgedConsultation(
            vignette=consultation.vignette.index,
            experiment=consultation.experiment,
            correct_diagnosis=consultation.vignette.diagnosis,
            diagnoses=list(consultation.diagnoses),
            position=consultation.position,
            failed_role=consultation.failure.role if consultation.failure else None,
            patient_named_diagnosis=consultation.patient_named_diagnosis,
            messages=[(turn.role, turn.text) for turn in consultation.turns],
            transcript=render_transcript(consultation),
        )

    def cancel(self) -> None:
        self._calling.cancel()

    def finish(self, *, partial: bool) -> Conclusion:
        return dataclasses.replace(self._conclude(partial=partial), strict=self._settings.strict_gates)

    def _not_judged(self, reason: str, *, required: bool) -> list[GateResult]:
        return [
            not_judged(gate, gate.provider, reason, required=required, unit=_unit(gate))
            for gate in self.gates
        ]

    def _conclude(self, *, partial: bool) -> Conclusion:
        unjudged = self.not_judged(PARTIAL).gates
        if partial:
            self._calling.cut_short()
        held = [self.consultation(job) for job in self.jobs if not partial or job in self._asked]
        execution = self._consulting.close()
        if not held:
            return Conclusion("SymptomCheck: no consultation was finished.", unjudged, True)
        vignettes = list({each.vignette.index: each.vignette for each in held}.values())
        run = dataclasses.replace(self._run, vignettes=vignettes, consultations=held)
        summary = summarize(run)
        findings: Json = {"summary": summary, "execution": vars(execution)}
        blocks = [render_run(run, summary)]
        if self._earlier:
            findings["agreement"] = agreement(self._earlier, run)
            blocks.append(render_agreement(findings["agreement"]))
        text = "\n\n".join([*blocks, render_execution(run, execution, consulted=not self._earlier)])
        if nested := nested_work(self._settings.calls.ledger):
            findings["extract_calls"] = {name: amounts(work) for name, work in nested.items()}
            text = "\n".join([text, *spending_lines(nested)])
        if partial:
            return self._calling.conclude(text, unjudged, answered=summary["finished"], save=None)
        values = measures(summary)
        gates = [judge(gate, gate.provider, values[gate.metric], _unit(gate)) for gate in self.gates]
        if not summary["finished"]:
            gates = self._not_judged(UNFINISHED, required=True)
        findings["gates"] = list(map(dataclasses.asdict, gates))

        def save() -> str:
            return f"Result file: {save_run(self._folder, run, self._settings.result_name_suffix, findings)}"

        return self._calling.conclude(text, gates, answered=summary["finished"], save=save)

    def _converse(self, job: JobId, participants: Participants) -> Consultation:
        experiment, index = job
        return self._saved.get(job) or converse(experiment, self._vignettes[index], participants)

    def _check_folder(self) -> None:
        """Before any money is spent."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise InputError(f"cannot write in {self._folder}: {error.strerror or error}") from None
