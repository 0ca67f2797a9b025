"""From the specs that a user typed to the extractors of a run."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.extractors.function import Function
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.extractors.saved import Saved
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.selection import read_options
from smoking_eval.extraction.settings import Settings
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.providers.function import load_function
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling
from smoking_eval.run.options import path
from smoking_eval.tasks.smoking.fields import CORE_FIELDS
from smoking_eval.tasks.smoking.rules import Rules

# The policy that `rules` implements. In a checkout the bundled file itself may have been edited.
RULES_POLICY_SHA256 = "b8080cca7e296175fa1ce4cf34bac21177762fae25d64826113d8ca812b5bbe0"


@dataclass(frozen=True)
class Policy:
    path: Path | None  # None for the bundled one
    text: str

    @property
    def sha256(self) -> str:
        return digest(self.text)


def load_policy(file: Path | None) -> Policy:
    # Line ends and trailing space differ between editors, and must not make anyone pay again.
    text = "\n".join(
        line.rstrip() for line in read_text(file or bundled.POLICY, MEGABYTE).splitlines()
    ).strip()
    if not text:
        raise InputError(f"{file or bundled.POLICY}: the policy is empty")
    return Policy(file, text)


def make_extractors(
    settings: Settings, calling: Calling, policy: Policy, all_sheets: Mapping[str, Questions]
) -> dict[str, Extractor]:
    extractors = {}
    problems: list[str] = []
    for spec in dict.fromkeys(settings.provider):
        try:
            extractors[spec] = _make(spec, settings, calling, policy, all_sheets)
        except InputError as error:
            problems.extend(error.problems)
    if problems:
        raise InputError(*problems)
    return extractors


def _make(
    spec: str, settings: Settings, calling: Calling, policy: Policy, sheets: Mapping[str, Questions]
) -> Extractor:
    kind, _, rest = spec.partition(":")
    configuration = settings.calls.configuration
    if spec == "rules":
        return Rules()
    if kind == "file" and rest.strip():
        file = path(rest)
        beside_configuration = configuration.root / file
        found = beside_configuration if not file.exists() and beside_configuration.exists() else file
        return Saved(found, sheets, read_options(settings), calling.prices)
    if kind == "python":
        return Function(load_function(spec, configuration.root), private=settings.private)
    models = {"openai": settings.openai_model, "typesafe": settings.typesafe_model}
    if caller := calling.caller(spec, models.get(kind)):
        return Model(caller, policy.text, settings.method)
    known = ["rules", *WIRE_FORMATS, *configuration.providers, "file:PATH", "python:MODULE:CALLABLE"]
    close = difflib.get_close_matches(kind.lower(), known, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise InputError(f"unknown provider {spec!r}.{hint} Choose from {', '.join(known)}")


def unsupplied(extractors: Mapping[str, Extractor], scored: Collection[str]) -> Iterator[str]:
    """How each file was read, and the main fields that it lacks: its score would not say why it is low."""
    for spec, extractor in extractors.items():
        if isinstance(extractor, Saved):
            yield from extractor.warnings
            for field in (name for name in CORE_FIELDS if name in scored and name not in extractor.supplied):
                yield f"{spec} has no {field} column; if it has another name, give --column={field}=NAME"
