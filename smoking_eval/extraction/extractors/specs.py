"""From the specs that a user typed to the extractors of a run."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.extractors.function import Function
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.extractors.saved import Saved
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Prompting
from smoking_eval.extraction.selection import read_options
from smoking_eval.extraction.settings import Settings
from smoking_eval.extraction.task import Task
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.providers.function import load_function
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling
from smoking_eval.run.options import path


@dataclass(frozen=True)
class Policy:
    path: Path | None  # None for a task that has no policy
    text: str

    @property
    def sha256(self) -> str:
        return digest(self.text)


def load_policy(file: Path | None) -> Policy:
    if file is None:
        return Policy(None, "")
    # Line ends and trailing space differ between editors, and must not make anyone pay again.
    text = "\n".join(line.rstrip() for line in read_text(file, MEGABYTE).splitlines()).strip()
    if not text:
        raise InputError(f"{file}: the policy is empty")
    return Policy(file, text)


def make_extractors(
    settings: Settings, calling: Calling, policy: Policy, notes: Collection[Note]
) -> dict[str, Extractor]:
    """`notes` is the whole dataset, with the ids that its files use."""
    settings = replace(settings, task=settings.task.asked)
    if not settings.provider:
        raise InputError(
            f"{settings.task.place}: name what is to answer it, as in --provider=openai, --provider=file:PATH"
            " or --provider=python:MODULE:CALLABLE"
        )
    prompting = Prompting(settings.task, policy.text, settings.method)
    extractors = {}
    problems: list[str] = []
    for spec in dict.fromkeys(settings.provider):
        try:
            extractors[spec] = _make(spec, settings, calling, prompting, notes)
        except InputError as error:
            problems.extend(error.problems)
    if problems:
        raise InputError(*problems)
    return extractors


def _make(
    spec: str, settings: Settings, calling: Calling, prompting: Prompting, notes: Collection[Note]
) -> Extractor:
    kind, _, rest = spec.partition(":")
    configuration = settings.calls.configuration
    own = settings.task.own_providers()
    if spec in own:
        return own[spec]()
    if kind == "file" and rest.strip():
        file = path(rest)
        beside_configuration = configuration.root / file
        found = beside_configuration if not file.exists() and beside_configuration.exists() else file
        return Saved(found, notes, read_options(settings), calling.prices)
    if kind == "python":
        return Function(
            spec, load_function(spec, configuration.root), calling.context.say, private=settings.private
        )
    models = {"openai": settings.openai_model, "typesafe": settings.typesafe_model}
    if caller := calling.caller(spec, models.get(kind)):
        return Model(caller, prompting)
    raise InputError(_unknown(spec, settings))


def unknown_provider(spec: str, settings: Settings) -> str | None:
    """Why no run could have a provider of this name, if none could."""
    kinds = (*WIRE_FORMATS, *settings.calls.configuration.providers, "file", "python")
    known = spec in settings.task.asked.own_providers() or spec.partition(":")[0] in kinds
    return None if known else _unknown(spec, settings)


def _unknown(spec: str, settings: Settings) -> str:
    own = settings.task.own_providers()
    known = [*own, *WIRE_FORMATS, *settings.calls.configuration.providers]
    close = difflib.get_close_matches(spec.partition(":")[0].lower(), [*known, "file", "python"], n=1)
    of_task = "" if own else f" for {settings.task.place}"
    hint = f" Did you mean {close[0]}?" if close else ""
    choices = ", ".join([*known, "file:PATH", "python:MODULE:CALLABLE"])
    return f"unknown provider {spec!r}{of_task}.{hint} Choose from {choices}"


def unsupplied(extractors: Mapping[str, Extractor], task: Task, scored: Collection[str]) -> Iterator[str]:
    """How each file was read, and the main fields that it lacks: its score would not say why it is low."""
    for spec, extractor in extractors.items():
        if isinstance(extractor, Saved):
            yield from extractor.warnings
            for field in (
                name for name in task.main_fields if name in scored and name not in extractor.supplied
            ):
                yield f"{spec} has no {field} column; if it has another name, give --column={field}=NAME"
