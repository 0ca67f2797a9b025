"""The options of a smoking-history run, settled from the command line and the configuration."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.files.text import encoding_name
from smoking_eval.run.configuration import Configuration, refuse_unknown, settle
from smoking_eval.run.gates import MAX_DROP, Gate, parse_gates
from smoking_eval.run.options import (
    CALL_OPTIONS,
    GATE_OPTIONS,
    RECORD_MODE,
    SEED,
    Option,
    amount,
    one_of,
    path,
    whole,
    yes_or_no,
)
from smoking_eval.run.settings import CallSettings

MOST_TRIALS = 100
_COUNT = whole(1, 10**9)

PROVIDER_OPTIONS = (
    Option(
        "provider",
        "SPEC",
        "rules (default); openai, typesafe, anthropic, openai-decisions, compatible or a configured name,"
        " each with an optional :MODEL; file:PATH; python:MODULE:CALLABLE. Repeat it to compare",
        str.strip,
        repeats=True,
    ),
    Option("openai-model", "MODEL", "the model of a bare `openai` (default chat-latest)"),
    Option("typesafe-model", "MODEL", "the model of a bare `typesafe` (default jev-latest)"),
    Option("policy", "FILE", "the extraction policy that models are given", path),
    Option(
        "method",
        "METHOD",
        "choose (default) among candidates, or generate values",
        one_of("choose", "generate"),
    ),
)
READ_OPTIONS = (
    Option("column", "OURS=THEIRS", "your name for one of our columns; repeatable", repeats=True),
    Option("date-order", "ORDER", "mdy or dmy, for dates such as 03/04/2020", one_of("mdy", "dmy")),
    Option("encoding", "NAME", "of files that are not UTF-8, UTF-16 or Windows-1252", encoding_name),
)
SOURCE_OPTIONS = (
    Option("dataset", "DIR", "a folder of notes and their key (default: the bundled cohort)", path),
    Option("notes", "FILE", "the notes, as a table or a folder of .txt files", path),
    Option("gold", "FILE", "the answer key", path),
)
_SIZE_OPTIONS = (
    Option("limit", "N", "only the first N patients", _COUNT),
    Option("sample", "N", "only a seeded sample of N patients", _COUNT),
)
BASELINE = Option("baseline", "DIR", "an earlier run on the same patients, for --max-drop", path)
_KEY_OPTIONS = (
    Option("cluster-by", "COLUMN", "the key's column that groups similar notes"),
    Option("tolerance", "N", "pack-years within N are right (default 0.1; 0.5 around ranges)", amount),
    Option("date-precision", "UNIT", "compare dates by year, month or day", one_of("year", "month", "day")),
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
ALL_OPTIONS = (*OPTIONS, SEED, *ALL_GATE_OPTIONS, *CALL_OPTIONS, RECORD_MODE)


@dataclass(frozen=True)
class Settings:
    calls: CallSettings
    gates: Sequence[Gate] = ()
    configured_dataset: bool = True  # whether the configured gates are about this run's dataset
    provider: Sequence[str] = ("rules",)
    openai_model: str | None = None
    typesafe_model: str | None = None
    policy: Path | None = None
    method: str = "choose"
    dataset: Path | None = None
    notes: Path | None = None
    gold: Path | None = None
    column: Sequence[str] = ()
    date_order: Any = None
    encoding: str | None = None
    limit: int | None = None
    sample: int | None = None
    seed: int = 0
    cluster_by: str | None = None
    tolerance: float | None = None
    date_precision: str = "day"
    baseline: Path | None = None
    trials: int = 1
    out: Path | None = None
    no_plots: bool = False
    private: bool = False
    show_request: str | None = None


def typed_gates(typed: Mapping[str, Any]) -> list[Gate]:
    return [
        gate for option in ALL_GATE_OPTIONS for gate in parse_gates(option.name, typed.get(option.dest) or ())
    ]


def settle_settings(typed: Mapping[str, Any], calls: CallSettings, gates: Sequence[Gate] = ()) -> Settings:
    """`gates` are those of the command line, which replace the configured ones."""
    configuration = calls.configuration
    refuse_unknown(configuration.options, [option.name for option in ALL_OPTIONS])
    sources, same_notes, same_key = _sources(typed, configuration)
    replaced: list[Option] = [*SOURCE_OPTIONS]
    if any(typed.get(option.dest) is not None for option in _SIZE_OPTIONS):
        replaced += _SIZE_OPTIONS
    if not same_notes:
        replaced += (*READ_OPTIONS, *_KEY_OPTIONS)
    elif not same_key:
        replaced.append(BASELINE)
    names = {option.name for option in replaced}
    kept = {name: entry for name, entry in configuration.options.items() if name not in names}
    values = settle((*OPTIONS, SEED), typed, dataclasses.replace(configuration, options=kept)) | sources
    if "limit" in values and "sample" in values:
        raise InputError("give --limit or --sample, not both")
    return Settings(calls, gates or _configured_gates(configuration), same_notes and same_key, **values)


def _sources(typed: Mapping[str, Any], configuration: Configuration) -> tuple[dict[str, Any], bool, bool]:
    """The source options, and whether they name the configured notes and the configured key."""
    configured = settle(SOURCE_OPTIONS, {}, configuration)
    asked = settle(SOURCE_OPTIONS, typed, Configuration(configuration.root))
    if not asked:
        return configured, True, True
    notes, gold = _source_files(**configured)
    if configured and set(asked) == {"gold"}:
        asked["notes"] = notes  # another key for the same notes
    asked_notes, asked_gold = (each.resolve() for each in _source_files(**asked))
    return asked, asked_notes == notes.resolve(), asked_gold == gold.resolve()


def _source_files(
    dataset: Path | None = None, notes: Path | None = None, gold: Path | None = None
) -> tuple[Path, Path]:
    """The same for a dataset whether it is named by its folder or by its two files."""
    from smoking_eval.extraction.dataset.datasets import find_files

    # `extract` takes a dataset's folder as its notes.
    folder = dataset or (notes if notes and notes.is_dir() and not gold else bundled.DATA)
    found_notes, found_gold = find_files(folder) if folder.is_dir() else (None, None)
    return (found_notes or folder) if notes in (None, folder) else notes, gold or found_gold or folder


def _configured_gates(configuration: Configuration) -> list[Gate]:
    gates = []
    for option in ALL_GATE_OPTIONS:
        try:
            gates += parse_gates(option.name, configuration.value(option) or (), configured=True)
        except InputError as error:
            raise InputError(f"{configuration.options[option.name].where}: {error}") from None
    return gates
