"""A named provider's own policy, method and examples, in place of the run's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from smoking_eval.bundled import shown_path
from smoking_eval.errors import InputError
from smoking_eval.extraction.examples import Examples, load_examples
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import CHOOSE, Prompting
from smoking_eval.extraction.selection import read_options
from smoking_eval.extraction.settings import Settings, named
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import MEGABYTE, read_text
from smoking_eval.run.configuration import Configuration, Section, settle
from smoking_eval.run.manifest import ExamplesInfo, PolicyInfo, ProviderInfo
from smoking_eval.run.options import Option, path

_OPTIONS = (
    *named("policy", "method"),
    Option("examples", "PATH", "", path),
)


@dataclass(frozen=True)
class Policy:
    path: Path | None  # None for a task that has no policy
    text: str

    @property
    def sha256(self) -> str:
        return digest(self.text)

    def describe(self) -> PolicyInfo:
        return PolicyInfo(shown_path(self.path) if self.path else None, self.sha256, self.text)


def load_policy(file: Path | None) -> Policy:
    if file is None:
        return Policy(None, "")
    # Line ends and trailing space differ between editors, and must not make anyone pay again.
    text = "\n".join(line.rstrip() for line in read_text(file, MEGABYTE).splitlines()).strip()
    if not text:
        raise InputError(f"{file}: the policy is empty")
    return Policy(file, text)


@dataclass(frozen=True)
class Arm:
    """What is None is as the run has it."""

    policy: Policy | None = None
    method: str | None = None
    examples: Examples | None = None

    def prompting(self, run: Prompting) -> Prompting:
        policy = self.policy.text if self.policy else run.policy
        return Prompting(run.task, policy, self.method or run.method, self.examples)

    def describe(self, model: ProviderInfo) -> ProviderInfo:
        policy, shown = self.policy.describe() if self.policy else None, self.examples
        examples = ExamplesInfo(shown.path.as_posix(), shown.sha256, len(shown.notes)) if shown else None
        return replace(model, policy=policy, method=self.method, examples=examples)


def load_arm(section: Section, settings: Settings) -> Arm:
    given = settle(_OPTIONS, {}, Configuration(settings.calls.configuration.root, section))
    if given.get("method") == CHOOSE and not settings.task.offers_options:
        raise InputError(f"{section['method'].where} is choose, and {settings.task.place} offers no options")
    for name in ("policy", "examples"):
        if name in given and not given[name].exists():
            raise InputError(f"{section[name].where}: no such file or folder: {given[name]}")
    return Arm(
        load_policy(given["policy"]) if "policy" in given else None,
        given.get("method"),
        load_examples(given["examples"], read_options(settings)) if "examples" in given else None,
    )


def refuse_scored_examples(arms: Mapping[str, Arm], scored: Sequence[Note], *, private: bool) -> None:
    if problems := list(_scored_examples(arms, scored, private)):
        raise InputError(*problems)


def _scored_examples(arms: Mapping[str, Arm], scored: Sequence[Note], private: bool) -> Iterator[str]:
    for spec, arm in arms.items():
        if arm.examples and (causes := "; ".join(arm.examples.overlap(scored, private=private))):
            yield (
                f"{arm.examples.path}: {causes}, so {spec} would be shown answers that it is scored on."
                " Take examples from other patients, with ids of their own"
            )
