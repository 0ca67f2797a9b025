"""The options of a SymptomCheck run. They keep the original benchmark's names."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.gates import Gate, parse_gates
from smoking_eval.run.options import GATE_OPTIONS, SEED, STRICT_GATES, Option, path, whole
from smoking_eval.run.settings import CallSettings
from smoking_eval.suites.symptomcheck.summary import AMOUNTS, SHARES

DEFAULT_DOCTOR = DEFAULT_JUDGE = "gpt-6-sol"
DEFAULT_PATIENT = "gpt-6-luna"
MOST_EXPERIMENTS = 100


def _name(text: str) -> str:
    if not text.strip():
        raise ValueError("must name something")
    return text.strip()


def _either_way(option: Option) -> tuple[Option, Option]:
    """With underscores and with hyphens. The two share one value."""
    return option, dataclasses.replace(
        option, name=option.name.replace("_", "-"), help=f"same as --{option.name}"
    )


DOCTOR_OPTIONS = _either_way(
    Option(
        "doctor_llm",
        "LLM",
        "SymptomCheck's doctor: a model's name, a chat provider such as anthropic:MODEL, or"
        f" python:MODULE:CALLABLE (with --file alone, `smoking-eval symptomcheck` takes {DEFAULT_DOCTOR})",
        _name,
    )
)
JUDGING_OPTIONS = (
    *_either_way(Option("evaluator_llm", "LLM", f"the judge, or offline (default {DEFAULT_JUDGE})", _name)),
    Option("comment", "TEXT", "a note to keep in the result file"),
    *_either_way(Option("result_name_suffix", "TEXT", "added to the result file's name")),
)
OPTIONS = (
    Option("file", "{avey,agentclinic,PATH}", "the vignettes (default: the 20 bundled ones)", _name),
    *DOCTOR_OPTIONS,
    *_either_way(Option("patient_llm", "LLM", f"the simulated patient (default {DEFAULT_PATIENT})", _name)),
    *_either_way(Option("num_vignettes", "N", "a seeded sample of N (default: all)", whole(1, 10**9))),
    *_either_way(Option("num_experiments", "N", "trials of each (default 1)", whole(1, MOST_EXPERIMENTS))),
    *JUDGING_OPTIONS,
)
# Under pytest, the smoking-history suite declares this one.
OUT = Option("out", "DIR", "where the result file goes (default results/symptomcheck)", path)


@dataclass(frozen=True)
class Settings:
    calls: CallSettings
    gates: Sequence[Gate] = ()
    strict_gates: bool = False
    saved: Path | None = None  # a result file whose conversations are to be judged again
    file: str | None = None
    doctor_llm: str | None = None
    patient_llm: str = DEFAULT_PATIENT
    evaluator_llm: str = DEFAULT_JUDGE
    num_vignettes: int | None = None
    num_experiments: int = 1
    seed: int = 0
    comment: str | None = None
    result_name_suffix: str = ""
    out: Path | None = None


def settle_settings(
    typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate], saved: Path | None = None
) -> Settings:
    """From the command line alone: the seed, folder and gates in pytest.ini are the smoking-history run's."""
    once_each = [option for option in (*OPTIONS, SEED, OUT) if "-" not in option.name]
    values = settle((*once_each, STRICT_GATES), typed, Configuration(calls.configuration.root))
    return Settings(calls, gates, saved=saved, **values)


def own_gates(typed: Mapping[str, Any], calls: CallSettings) -> list[Gate]:
    """Those typed, less any in pytest's `addopts` that are about another suite."""
    standing = {
        *calls.configuration.addopts,
        *(each.partition("=")[2] for each in calls.configuration.addopts),
    }
    return [
        gate
        for option in GATE_OPTIONS
        for text in typed.get(option.dest) or ()
        for gate in parse_gates(option.name, [text])
        if text not in standing or has_metric(gate.metric)
    ]


def has_metric(metric: str) -> bool:
    return metric in (*SHARES, *AMOUNTS)
