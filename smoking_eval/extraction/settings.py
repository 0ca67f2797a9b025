"""The options of an extraction run, settled from the command line and the configuration."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from smoking_eval.errors import InputError
from smoking_eval.files.text import encoding_name
from smoking_eval.run.configuration import Configuration, refuse_unknown, settle
from smoking_eval.run.gates import MAX_DROP, Gate, combine, parse_gates
from smoking_eval.run.options import (
    CALL_OPTIONS,
    GATE_OPTIONS,
    RECORD_MODE,
    SEED,
    STRICT_GATES,
    Option,
    amount,
    day,
    one_of,
    path,
    whole,
    yes_or_no,
)
from smoking_eval.run.settings import CallSettings

if TYPE_CHECKING:
    from smoking_eval.extraction.task import Task

MOST_TRIALS = 100
HARD = "hard"
_COUNT = whole(1, 10**9)

_BUILT_IN = "smoking"
TASK = Option("task", "FILE", "a TOML file of your own fields (default: smoking, the built-in task)", path)
PROVIDER = Option(
    "provider",
    "SPEC",
    "rules (the default) or blind (a control), for smoking only; openai, typesafe, anthropic,"
    " openai-decisions, compatible or a configured name, each with an optional :MODEL; file:PATH;"
    " python:MODULE:CALLABLE. Repeat it to compare",
    str.strip,
    repeats=True,
)
PROVIDER_OPTIONS = (
    TASK,
    PROVIDER,
    Option("openai-model", "MODEL", "the model of a bare `openai` (default chat-latest)"),
    Option("typesafe-model", "MODEL", "the model of a bare `typesafe` (default jev-latest)"),
    Option("policy", "FILE", "the extraction policy that models are given", path),
    Option(
        "method",
        "METHOD",
        "choose among options (the default, where the task offers them), or generate values",
        one_of("choose", "generate"),
    ),
)
PAGE_POLICY = Option("policy", "FILE", "the policy that the page shows (default: the task's)", path)
READ_OPTIONS = (
    Option("column", "OURS=THEIRS", "your name for one of our columns; repeatable", repeats=True),
    Option("date-order", "ORDER", "mdy or dmy, for dates such as 03/04/2020", one_of("mdy", "dmy")),
    Option("encoding", "NAME", "of files that are not UTF-8, UTF-16 or Windows-1252", encoding_name),
    Option("codes", "FIELD=CODE:VALUE,...", "what a column's codes mean; repeatable", repeats=True),
    Option("patients", "FILE", "a table of birth dates, sex and deaths, with a row a patient", path),
)
SOURCE_OPTIONS = (
    Option("dataset", "DIR", "a folder of notes and their key (default: the bundled cohort)", path),
    Option("notes", "FILE", "the notes, as a table or a folder of .txt files", path),
    Option("gold", "FILE", "the answer key", path),
    Option("difficulty", "LEVEL", "of the bundled cohort: default, or hard", one_of("default", HARD)),
)
_SIZE_OPTIONS = (
    Option("limit", "N", "only the first N patients", _COUNT),
    Option("sample", "N", "only a seeded sample of N patients", _COUNT),
)
BASELINE = Option("baseline", "DIR", "an earlier run on the same patients, for --max-drop", path)
_KEY_OPTIONS = (
    Option("labelled-only", None, "score only the notes that the answer key covers", yes_or_no),
    Option("cluster-by", "COLUMN", "the key's column that groups similar notes"),
    Option("tolerance", "N", "numbers within N are right (default: the task's own)", amount),
    Option("date-precision", "UNIT", "compare dates by year, month or day", one_of("year", "month", "day")),
    Option("per-patient", None, "score a work list: the answer key has a row a patient", yes_or_no),
    Option("as-of", "YYYY-MM-DD", "the date of that work list; later notes are ignored", day),
    BASELINE,
)
_RUN_OPTIONS = (
    Option("trials", "N", "repeat each request N times", whole(1, MOST_TRIALS)),
    Option("out", "DIR", "the run folder (default: under results/, named after the configuration)", path),
    Option("no-plots", None, "write no plots", yes_or_no),
    Option("private", None, "no note text and no real patient id in any output", yes_or_no),
    Option("show-request", "ID", "print exactly what would be sent for one patient, and stop"),
)
DROP_OPTION = Option(
    MAX_DROP, "[SPEC/]METRIC=V", "gate: fail on a drop of over V from --baseline", repeats=True
)
OPTIONS = (*PROVIDER_OPTIONS, *SOURCE_OPTIONS, *READ_OPTIONS, *_SIZE_OPTIONS, *_KEY_OPTIONS, *_RUN_OPTIONS)
ALL_GATE_OPTIONS = (*GATE_OPTIONS, DROP_OPTION)
ALL_OPTIONS = (*OPTIONS, SEED, *ALL_GATE_OPTIONS, STRICT_GATES, *CALL_OPTIONS, RECORD_MODE)


@dataclass(frozen=True)
class Settings:
    calls: CallSettings
    task: "Task"
    gates: Sequence[Gate] = ()
    strict_gates: bool = False
    typed: frozenset[str] = frozenset()  # the names of the options on the command line
    # Whether the configured gates are about this run's task, and its dataset.
    configured_task: bool = True
    configured_dataset: bool = True
    provider: Sequence[str] = ()
    openai_model: str | None = None
    typesafe_model: str | None = None
    policy: Path | None = None
    method: str = "choose"
    dataset: Path | None = None
    notes: Path | None = None
    gold: Path | None = None
    difficulty: str | None = None
    column: Sequence[str] = ()
    date_order: Any = None
    encoding: str | None = None
    codes: Sequence[str] = ()
    patients: Path | None = None
    limit: int | None = None
    sample: int | None = None
    seed: int = 0
    labelled_only: bool = False
    cluster_by: str | None = None
    tolerance: float | None = None
    date_precision: str = "day"
    per_patient: bool = False
    as_of: date | None = None
    baseline: Path | None = None
    trials: int = 1
    out: Path | None = None
    no_plots: bool = False
    private: bool = False
    verbose: bool = False
    show_request: str | None = None


class FindTask(Protocol):
    def __call__(self, file: Path | None, *, private: bool) -> "Task":
        """The task of a file, or the built-in one for None."""


def typed_gates(typed: Mapping[str, Any]) -> list[Gate]:
    return [
        gate for option in ALL_GATE_OPTIONS for gate in parse_gates(option.name, typed.get(option.dest) or ())
    ]


def settle_settings(
    typed: Mapping[str, Any], calls: CallSettings, find_task: FindTask, gates: Sequence[Gate] = ()
) -> Settings:
    """`gates` are those of the command line."""
    configuration = calls.configuration
    refuse_unknown(configuration.options, [option.name for option in ALL_OPTIONS])
    file, configured_file = (_task_file(source, configuration) for source in (typed, {}))
    task = find_task(file, private=settle(named("private"), typed, configuration).get("private", False))
    same_task = _same(file, configured_file)
    sources, same_notes, same_key = _sources(typed, configuration, task.dataset)
    replaced: list[Option] = [*SOURCE_OPTIONS]
    if any(typed.get(option.dest) is not None for option in _SIZE_OPTIONS):
        replaced += _SIZE_OPTIONS
    if not same_task:
        replaced += named("policy", "method", "column", "codes", "tolerance", "date-precision", "baseline")
        replaced += named("per-patient", "as-of")
    if not same_notes:
        replaced += (*READ_OPTIONS, *_KEY_OPTIONS)
    elif not same_key:
        replaced.append(BASELINE)
    names = {option.name for option in replaced}
    kept = {name: entry for name, entry in configuration.options.items() if name not in names}
    values = (
        settle((*OPTIONS, SEED, STRICT_GATES), typed, dataclasses.replace(configuration, options=kept))
        | sources
    )
    if "limit" in values and "sample" in values:
        raise InputError("give --limit or --sample, not both")
    return Settings(
        calls,
        gates=combine(gates, _configured_gates(configuration), strict=values.get("strict_gates", False)),
        typed=frozenset(option.name for option in ALL_OPTIONS if typed.get(option.dest) is not None),
        verbose=(typed.get("verbose") or 0) > 0,
        configured_task=same_task,
        configured_dataset=same_notes and same_key,
        **_for_task(values, task),
    )


def named(*names: str) -> list[Option]:
    return [option for option in OPTIONS if option.name in names]


def _task_file(typed: Mapping[str, Any], configuration: Configuration) -> Path | None:
    file: Path | None = settle([TASK], typed, configuration).get("task")
    return None if file and file.name == _BUILT_IN and not file.is_file() else file


def _for_task(values: dict[str, Any], task: "Task") -> dict[str, Any]:
    """With the defaults that depend on the task."""
    provider = values.get("provider") or tuple(task.own_providers())[:1]
    values = {"method": "choose" if task.offers_options else "generate", "policy": task.policy, **values}
    if values["method"] == "choose" and not task.offers_options:
        open_field = next(name for name, field in task.fields.items() if not field.options)
        raise InputError(
            f"--method=choose: {task.place} has no options to offer for {open_field}; name a propose function"
            " there, or use --method=generate"
        )
    return {**values, "task": task, "provider": provider}


def _sources(
    typed: Mapping[str, Any], configuration: Configuration, bundled: Path | None
) -> tuple[dict[str, Any], bool, bool]:
    """The source options, and whether they name the configured notes and the configured answer key."""
    configured = settle(SOURCE_OPTIONS, {}, configuration)
    asked = settle(SOURCE_OPTIONS, typed, Configuration(configuration.root))
    if not asked:
        return configured, True, True
    if not configured and bundled is None:
        return asked, True, True  # the settings were written for whichever notes are typed
    notes, gold = _source_files(bundled, **configured)
    if configured and notes and set(asked) == {"gold"}:
        # Another answer key for the same notes.
        asked |= {"difficulty": HARD} if configured.get("difficulty") == HARD else {"notes": notes}
    asked_notes, asked_gold = _source_files(bundled, **asked)
    return asked, _same(asked_notes, notes), _same(asked_gold, gold)


def _source_files(
    bundled: Path | None,
    dataset: Path | None = None,
    notes: Path | None = None,
    gold: Path | None = None,
    difficulty: str | None = None,
) -> tuple[Path | None, Path | None]:
    """The same for a dataset whether it is named by its folder or by its two files."""
    from smoking_eval.extraction.dataset.datasets import find_files

    if difficulty == HARD and bundled:
        return bundled / HARD, gold or bundled / HARD  # no such files: they are made when needed
    # `extract` takes a dataset's folder as its notes.
    folder = dataset or (notes if notes and notes.is_dir() and not gold else bundled)
    found_notes, found_gold = find_files(folder) if folder and folder.is_dir() else (None, None)
    return (found_notes or folder) if notes in (None, folder) else notes, gold or found_gold or folder


def _same(first: Path | None, second: Path | None) -> bool:
    return (first and first.resolve()) == (second and second.resolve())


def _configured_gates(configuration: Configuration) -> list[Gate]:
    gates = []
    for option in ALL_GATE_OPTIONS:
        try:
            gates += parse_gates(option.name, configuration.value(option) or (), configured=True)
        except InputError as error:
            raise InputError(f"{configuration.options[option.name].where}: {error}") from None
    return gates
