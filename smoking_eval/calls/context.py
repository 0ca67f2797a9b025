"""What all of a run's providers share: the cassettes, the record mode, the budget and the means to halt."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from urllib.parse import urlsplit

from smoking_eval.calls.budget import Budget
from smoking_eval.calls.cassette_file import Recording
from smoking_eval.calls.cassettes import Cassettes
from smoking_eval.calls.endpoint import Identity
from smoking_eval.calls.in_flight import InFlight
from smoking_eval.calls.misses import Misses
from smoking_eval.errors import InputError

RECORD_AGAIN = ("all", "rewrite")
# pytest-recording's --disable-recording: call, and neither read nor write cassettes.
DISABLED = "disabled"


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class CallContext:
    cassettes: Cassettes
    mode: str
    budget: Budget
    workers: int  # calls at once to one provider, as the scheduler decides
    say: Callable[[str], None]
    misses: Misses
    private: bool = False  # a server's message can quote the note
    blocked_by: Callable[[str], str | None] | None = None  # the option, if any, that blocks a host
    in_flight: InFlight = field(default_factory=InFlight)
    batch: bool = False  # what is missing is bought in batches, and never live
    # When recording again, cassettes since this time were bought for this very job and are kept.
    fresh_since: str = field(default_factory=now)
    halted: threading.Event = field(default_factory=threading.Event)
    halt_reason: str | None = None
    lost_replies: bool = False  # a paid reply could not be put in its place
    _stopping: threading.Condition = field(default_factory=threading.Condition)

    def recorded(self, identity: Identity) -> Recording | None:
        """The recording that the mode would use, stale or not. Raises InputError for a damaged one."""
        if self.mode == DISABLED:
            return None
        again = self.mode in RECORD_AGAIN
        try:
            recording = self.cassettes.load(identity, replacing=again or self.mode == "new_episodes")
        except InputError:
            if not again:
                raise
            return None  # it is about to be replaced
        if recording is None and identity.earlier:
            return self.recorded(identity.earlier)
        return None if recording and again and recording.called_at < self.fresh_since else recording

    def halt(self, reason: str, *, announce: bool = False) -> None:
        """Make no new calls to any provider. Those in flight are still saved."""
        with self._stopping:
            first = self.halt_reason is None
            self.halt_reason = self.halt_reason or reason
            self.halted.set()
            self.wake()
        if first and announce:
            self.say(f"no new calls: {reason}")

    def pause(self, seconds: float, *, unless: Callable[[], bool]) -> bool:
        """Wait before a retry. True, as soon as it is so, when the run has halted or `unless` holds."""
        with self._stopping:
            return self._stopping.wait_for(lambda: self.halted.is_set() or unless(), seconds)

    def wake(self) -> None:
        """Have every pause look at its `unless` again."""
        with self._stopping:
            self._stopping.notify_all()

    def forbidden_by(self, url: str) -> str | None:
        """The option that forbids calling this address, if one does."""
        if self.mode == "none":
            return "--record-mode=none"
        return self.blocked_by(urlsplit(url).hostname or "") if self.blocked_by else None
