"""What a cassette folder holds, and which of it the configuration still uses."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from urllib.parse import urlsplit

from smoking_eval.calls.cassette_file import Recording
from smoking_eval.calls.cassettes import read_cassette
from smoking_eval.calls.misses import SUBJECT, changed_parts, differences
from smoking_eval.errors import InputError, StorageError
from smoking_eval.extraction.extractors.arms import load_policy
from smoking_eval.extraction.extractors.model import Model
from smoking_eval.extraction.extractors.specs import answerers, make_extractors
from smoking_eval.extraction.per_patient import as_scored
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.selection import select
from smoking_eval.extraction.settings import Settings
from smoking_eval.files.hashing import digest
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling
from smoking_eval.run.evaluation import Say
from smoking_eval.run.manifest import ARM_PARTS

_MODEL_FOLDERS = tuple(f"{name}-" for name in WIRE_FORMATS)


class Standing(Enum):
    USED = "used"
    STALE = "stale"  # and used all the same
    UNUSED = "unused"  # by the provider that it belongs to
    OTHER_MODEL = "other model"
    FOREIGN = "foreign"  # another suite's or task's, or a copy that someone put in a folder of their own


@dataclass(frozen=True)
class Entry:
    path: Path
    owner: str  # the provider's spec, or else the cassette's folder and host
    usd: float | None
    called_at: str
    standing: Standing
    differs_in: tuple[str, ...] = ()  # why it is unused


class Inventory:
    def __init__(self, settings: Settings, say: Say) -> None:
        settings = as_scored(settings)
        # A run on a part of the dataset must not make the rest look unused.
        selection = select(dataclasses.replace(settings, limit=None, sample=None))
        self._suite = settings.task.asked.suite
        calling = Calling(settings.calls, say)
        policy = load_policy(settings.policy)

        def models(specs: Iterable[str]) -> list[Model]:
            named = [spec for spec in specs if not spec.startswith(("file:", "python:"))]
            chosen = dataclasses.replace(settings, provider=named)
            made = make_extractors(chosen, calling, policy, selection.all_notes) if named else {}
            return [each for each in answerers(made).values() if isinstance(each, Model)]

        # Notes after the --as-of date may have been bought for another date.
        charted = [Questions(settings.task.asked, note) for note in selection.dataset.charted]
        asked = charted or list(selection.questions_by_id.values())
        self._owners = [_Owner(each, asked, settings.trials) for each in models(settings.provider)]
        # An arm's recordings lie among its model's, so naming the model alone must not make them unused.
        configured = settings.calls.configuration.providers
        unnamed = configured.keys() - {each.name for each in self._owners}
        arms = [name for name in sorted(unnamed) if configured[name].keys() & ARM_PARTS]
        self._other_arms = [
            _Owner(each, asked, settings.trials) for each in models(arms if self._owners else ())
        ]
        self.root = calling.context.cassettes.shown
        self.entries: list[Entry] = []
        self.damaged: list[str] = []
        for path in calling.context.cassettes.paths():
            try:
                self.entries.append(self._judge(path, read_cassette(path)))
            except InputError as error:
                self.damaged.append(str(error))

    def having(self, *standings: Standing) -> list[Entry]:
        return [entry for entry in self.entries if entry.standing in standings]

    def prune(self, *, other_models: bool, other_notes: bool) -> list[Entry]:
        """Delete the unused recordings, and return them."""
        if not other_notes and (problems := list(self._wrong_dataset())):
            raise InputError(*problems)
        unwanted = self.having(Standing.UNUSED, *([Standing.OTHER_MODEL] if other_models else []))
        for done, entry in enumerate(unwanted):
            try:
                entry.path.unlink(missing_ok=True)
            except OSError as error:
                cause = error.strerror or error
                raise StorageError(f"cannot delete {entry.path}: {cause}; {done:,} were deleted") from None
        return unwanted

    def _judge(self, path: Path, recording: Recording) -> Entry:
        name = f"{path.parent.name} at {urlsplit(recording.url).netloc}"
        entry = Entry(path, name, recording.usd, recording.called_at, Standing.OTHER_MODEL)
        if recording.suite != self._suite:
            return dataclasses.replace(entry, owner=f"{name}, {recording.suite}", standing=Standing.FOREIGN)
        owners = [each for each in self._owners if each.owns(recording)]
        arms = [each for each in self._other_arms if each.owns(recording) and not each.changes(recording)]
        owner = min([*owners, *arms], key=lambda each: len(each.changes(recording)), default=None)
        folder = path.parent.name
        if not (folder == owner.folder if owner else folder.startswith(_MODEL_FOLDERS)):
            return dataclasses.replace(entry, owner=f"{name}, a copy", standing=Standing.FOREIGN)
        if owner:
            standing, differs_in = owner.judge(path.stem, recording)
            return dataclasses.replace(entry, owner=owner.name, standing=standing, differs_in=differs_in)
        return entry

    def _wrong_dataset(self) -> Iterator[str]:
        """A few edited notes are to be expected. Many mean another dataset, or the work of `extract`."""
        for owner in self._owners:
            own = [entry for entry in self.entries if entry.owner == owner.name]
            other_notes = sum(SUBJECT in entry.differs_in for entry in own)
            if other_notes > len(own) / 2:
                yield (
                    f"nothing was deleted: {other_notes:,} of the {len(own):,} recordings of {owner.name} are"
                    " about notes that this dataset lacks. Give the --dataset, or --notes and --gold, of your"
                    " runs; or add --other-notes to delete those too"
                )


class _Owner:
    """One provider, and the requests that the configuration makes of it."""

    def __init__(self, model: Model, questions_by_id: Sequence[Questions], trials: int) -> None:
        self._model = model
        self._endpoint = model.caller.endpoint
        self.name = self._endpoint.name
        self.folder = self._endpoint.folder
        self._wanted = {
            name: questions
            for questions in questions_by_id
            for trial in range(1, trials + 1)
            for name in model.identity(questions, trial).names
        }
        self._notes = {model.identity(questions, 1).parts[SUBJECT] for questions in questions_by_id}
        self._setups = [model.identity(questions_by_id[0], trial).parts for trial in range(1, trials + 1)]

    def owns(self, recording: Recording) -> bool:
        return not changed_parts(self._endpoint.parts, recording.parts)

    def judge(self, fingerprint: str, recording: Recording) -> tuple[Standing, tuple[str, ...]]:
        if (questions := self._wanted.get(fingerprint)) is not None:
            fresh = recording.body_sha256 == digest(self._endpoint.body(self._model.prompt(questions)))
            return Standing.USED if fresh else Standing.STALE, ()
        return Standing.UNUSED, tuple(self.changes(recording))

    def changes(self, recording: Recording) -> list[str]:
        """The parts in which it differs from the nearest request that the configuration makes."""
        note = recording.parts.get(SUBJECT, "")
        known = {SUBJECT: note if note in self._notes else ""}
        return min((differences({**setup, **known}, recording.parts) for setup in self._setups), key=len)
