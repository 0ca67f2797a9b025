"""Why a request has no cassette: which part differs from the nearest one that is recorded."""

import contextlib
import itertools
import threading
from collections import defaultdict

from smoking_eval.calls.cassettes import Cassettes, read_cassette
from smoking_eval.calls.endpoint import Identity
from smoking_eval.errors import InputError

# Every suite gives these two parts: what the request is about, and which repeat it is.
SUBJECT, TRIAL = "note", "trial"


class Misses:
    def __init__(self, cassettes: Cassettes, subject: str) -> None:
        self._subject = subject  # the suite's word for what a request is about
        self._cassettes = cassettes
        self._lock = threading.Lock()
        self._by_subject: dict[str | None, list[dict[str, str]]] | None = None
        self._setups: list[dict[str, str]] = []

    def explain(self, identity: Identity) -> str:
        with self._lock:
            if self._by_subject is None:
                self._by_subject = self._index(identity.suite)
        nearby = self._by_subject.get(identity.parts.get(SUBJECT), [])
        changes = [differences(identity.parts, parts) for parts in itertools.chain(nearby, self._setups)]
        if not changes:
            return f"nothing is recorded in {self._cassettes.shown}"
        nearest = min(changes, key=len)
        if nearest == [SUBJECT]:
            return f"the {self._subject} is new or has changed"
        if nearest == [TRIAL]:
            return "this trial was never run"
        words = [self._subject if part == SUBJECT else part for part in nearest]
        return f"the {' and '.join(words) or 'cassette'} changed"

    def _index(self, suite: str) -> dict[str | None, list[dict[str, str]]]:
        by_subject = defaultdict(list)
        setups = {}
        for path in self._cassettes.paths():
            # A damaged cassette that this run does not use must not stop it.
            with contextlib.suppress(InputError):
                recording = read_cassette(path)
                if recording.suite != suite:
                    continue
                parts = recording.parts
                by_subject[parts.get(SUBJECT)].append(parts)
                setup = {**parts, SUBJECT: ""}
                setups[tuple(setup.items())] = setup
        self._setups = list(setups.values())
        return dict(by_subject)


def differences(wanted: dict[str, str], recorded: dict[str, str]) -> list[str]:
    """With the parts that only the recording has, such as examples that are no longer given."""
    return [*changed_parts(wanted, recorded), *(name for name in recorded if name not in wanted)]


def changed_parts(wanted: dict[str, str], recorded: dict[str, str]) -> list[str]:
    return [name for name in wanted if wanted[name] != recorded.get(name)]
