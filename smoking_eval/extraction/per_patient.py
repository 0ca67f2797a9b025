"""`--per-patient`: providers answer each note, and a task makes a patient's answers one row to score."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import msgspec

from smoking_eval.errors import InputError
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.task import Task
from smoking_eval.run.records import MISSING, Prediction

Answers = Sequence[tuple[Questions, Prediction]]


@dataclass(frozen=True, kw_only=True, eq=False)
class PatientTask(Task):
    """Its fields are the columns of a patient's row."""

    note_task: Task
    as_of: date

    @property
    def asked(self) -> Task:
        return self.note_task

    def reduce(self, provider: str, answers: Answers) -> Prediction:
        """The row's values and review flags, from the usable answers for one patient's notes."""
        raise NotImplementedError

    def combine(self, provider: str, answers: Answers) -> Prediction:
        """The row, with what its notes cost in all. If a note has no usable answer, nor has the patient."""
        parts = [prediction for _, prediction in answers]
        # A missing answer comes first, since it leaves the run unfinished.
        failed = sorted(
            (each for each in parts if each.raw is None), key=lambda each: each.outcome != MISSING
        )
        if failed:
            row = Prediction(outcome=failed[0].outcome, error=failed[0].error)
        else:
            row = self.reduce(provider, answers)
        usage: Counter[str] = Counter()
        for each in parts:
            usage.update(each.usage or {})
        made = [each for each in parts if each.outcome != MISSING or each.usd]
        return msgspec.structs.replace(
            row,
            stale=any(each.stale for each in parts),
            served_model=" + ".join(sorted({each.served_model for each in parts if each.served_model}))
            or None,
            usage=dict(usage) or None,
            usd=_total([each.usd for each in made]),
            called_at=max((each.called_at for each in parts if each.called_at), default=None),
            latency_s=_total([each.latency_s for each in made]),
            retries=sum(each.retries for each in parts),
            sent_on=max((each.sent_on for each in parts if each.sent_on is not None), default=None),
        )


def as_scored(settings: Settings) -> Settings:
    """With the task whose fields the answer key has."""
    if settings.per_patient != (settings.as_of is not None):
        raise InputError("--per-patient and --as-of=YYYY-MM-DD go together")
    if settings.as_of is None:
        return settings
    return dataclasses.replace(settings, task=settings.task.per_patient(settings.as_of))


def _total(amounts: Sequence[float | None]) -> float | None:
    known = [each for each in amounts if each is not None]
    return math.fsum(known) if len(known) == len(amounts) else None
