"""From the specs that a user typed to the extractors of a run."""

import difflib
import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.extractors.arms import Policy, load_arm
from smoking_eval.extraction.extractors.cascade import KIND, Cascade
from smoking_eval.extraction.extractors.function import Function
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.extractors.saved import Saved
from smoking_eval.extraction.extractors.warning import warning_once
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Prompting
from smoking_eval.extraction.selection import read_options
from smoking_eval.extraction.settings import PROVIDER, Settings
from smoking_eval.extraction.task import Task
from smoking_eval.providers.function import check_exists, load_function
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling
from smoking_eval.run.configuration import Configuration, Section, refuse_unknown
from smoking_eval.run.evaluation import Say
from smoking_eval.run.options import Option, amount, path

Provider = Extractor | Cascade
_THRESHOLD = Option("threshold", "P", "", amount)


def make_extractors(
    settings: Settings, calling: Calling, policy: Policy, notes: Iterable[Note]
) -> dict[str, Provider]:
    """`notes` is the whole dataset, with the ids that its files use."""
    settings = replace(settings, task=settings.task.asked)
    if not settings.provider:
        raise InputError(
            f"{settings.task.place}: name what is to answer it, as in --provider=openai, --provider=file:PATH"
            " or --provider=python:MODULE:CALLABLE"
        )
    prompting = Prompting(settings.task, policy.text, settings.method)
    # One for each spec, though cascades and the run may all name it.
    make = functools.cache(lambda spec: _make(spec, settings, calling, prompting, notes))
    extractors: dict[str, Provider] = {}
    problems: list[str] = []
    for spec in dict.fromkeys(settings.provider):
        try:
            section = cascade_section(spec, settings)
            extractors[spec] = (
                _cascade(spec, section, settings, make, calling.context.say) if section else make(spec)
            )
        except InputError as error:
            problems.extend(error.problems)
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return extractors


def cascade_section(spec: str, settings: Settings) -> Section | None:
    section = settings.calls.configuration.providers.get(spec.partition(":")[0], {})
    return section if "type" in section and section["type"].text.lower() == KIND else None


def _cascade(
    spec: str, section: Section, settings: Settings, make: Callable[[str], Extractor], say: Say
) -> Cascade:
    refuse_unknown(section, ("type", "first", "then", _THRESHOLD.name))
    where = section["type"].where
    if spec in (*settings.task.own_providers(), *WIRE_FORMATS, "file", "python"):
        raise InputError(f"{where} is cascade, but {spec} is a built-in provider; choose another name")
    if ":" in spec:
        raise InputError(f"{spec}: a cascade has no model of its own; name one in its first or then")
    stages = {}
    for name in ("first", "then"):
        if not (stage := section[name].text if name in section else ""):
            raise InputError(f"{where} is cascade, so {spec} needs both first = SPEC and then = SPEC")
        if stage in stages or cascade_section(stage, settings):
            raise InputError(f"{section[name].where} must be another provider, and no cascade, not {stage}")
        if cause := unknown_provider(stage, settings):
            raise InputError(f"{section[name].where}: {cause}")
        stages[stage] = make(stage)
    threshold = Configuration(settings.calls.configuration.root, section).value(_THRESHOLD) or 0.0
    if threshold > 1:
        raise InputError(f"{section[_THRESHOLD.name].where} must be from 0 to 1, such as 0.9")
    return Cascade(section["first"].text, section["then"].text, threshold, stages, warning_once(say))


def answerers(providers: Mapping[str, Provider]) -> dict[str, Extractor]:
    """The providers, with each cascade's two in its place."""
    found: dict[str, Extractor] = {}
    for spec, each in providers.items():
        found |= each.stages if isinstance(each, Cascade) else {spec: each}
    return found


def _make(
    spec: str, settings: Settings, calling: Calling, prompting: Prompting, notes: Iterable[Note]
) -> Extractor:
    kind, _, rest = spec.partition(":")
    configuration = settings.calls.configuration
    own = settings.task.own_providers()
    # A team may have given its model a name that a later release took for a provider of the task's own.
    if spec in own and (spec not in configuration.providers or spec == next(iter(own))):
        return own[spec]()
    if kind == "file" and rest.strip():
        return Saved(_saved_file(rest, configuration), notes, read_options(settings), calling.prices)
    if kind == "python":
        function, context = load_function(spec, configuration.root), calling.context
        return Function(spec, function, context.say, settings.calls.ledger, private=context.private)
    models = {"openai": settings.openai_model, "typesafe": settings.typesafe_model}
    if caller := calling.caller(spec, models.get(kind), as_arm=True):
        return Model(caller, prompting, load_arm(configuration.providers.get(kind, {}), settings))
    raise InputError(_unknown(spec, settings))


def _saved_file(name: str, configuration: Configuration) -> Path:
    file = path(name)
    beside_configuration = configuration.root / file
    return beside_configuration if not file.exists() and beside_configuration.exists() else file


def unknown_provider(spec: str, settings: Settings) -> str | None:
    """Why no run could have a provider of this name, if none could."""
    kind, _, rest = spec.partition(":")
    configuration = settings.calls.configuration
    # The file or module of a configured provider may be on other machines only.
    if rest.strip() and spec not in (configuration.value(PROVIDER) or ()):
        if kind == "file" and not _saved_file(rest, configuration).exists():
            return f"there is no file {rest}"
        if kind == "python":
            try:
                check_exists(spec, configuration.root)
            except InputError as error:
                return str(error)
    kinds = (*WIRE_FORMATS, *configuration.providers, "file", "python")
    known = spec in settings.task.asked.own_providers() or kind in kinds
    return None if known else _unknown(spec, settings)


def _unknown(spec: str, settings: Settings) -> str:
    own = settings.task.own_providers()
    known = [*own, *WIRE_FORMATS, *settings.calls.configuration.providers]
    close = difflib.get_close_matches(spec.partition(":")[0].lower(), [*known, "file", "python"], n=1)
    of_task = "" if own else f" for {settings.task.place}"
    hint = f" Did you mean {close[0]}?" if close else ""
    choices = ", ".join([*known, "file:PATH", "python:MODULE:CALLABLE"])
    return f"unknown provider {spec!r}{of_task}.{hint} Choose from {choices}"


def unsupplied(extractors: Mapping[str, Provider], task: Task, scored: Collection[str]) -> Iterator[str]:
    """How each file was read, and the main fields that it lacks: its score would not say why it is low."""
    for spec, extractor in answerers(extractors).items():
        if isinstance(extractor, Model) and (examples := extractor.arm.examples):
            yield from (f"the examples of {spec}: {warning}" for warning in examples.warnings)
        if isinstance(extractor, Saved):
            yield from extractor.warnings
            for field in (
                name for name in task.main_fields if name in scored and name not in extractor.supplied
            ):
                yield f"{spec} has no {field} column; if it has another name, give --column={field}=NAME"
