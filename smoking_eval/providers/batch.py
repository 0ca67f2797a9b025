"""What every batch API is given and what it gives back. Paths are relative to the API's root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from smoking_eval.providers.base import Fault


class Post(NamedTuple):
    path: str
    body: bytes
    content_type: str = "application/json"


@dataclass(frozen=True)
class Status:
    """One batch, as its maker describes it."""

    id: str
    ended: bool
    total: int
    done: int | None  # None when the maker shows no progress
    succeeded: int
    results: tuple[str, ...]  # paths to read once it has ended
    stored: tuple[str, ...]  # paths to delete once its replies are saved
    label: str = ""  # ours, where the maker keeps one
    cut_short: bool = False  # a request with no result was never run
    fault: Fault | None = None  # why the whole batch failed
    queue_full: bool = False


@dataclass(frozen=True)
class Result:
    """One request's outcome, as a live call would have had it."""

    custom_id: str
    status: int | None  # None when it expired or was cancelled before it ran
    reply: object = None


class BatchApi(Protocol):
    maker: str
    notice: str  # what a user must know before notes are uploaded
    live_path: str  # what follows the root in the address of a live call
    batches_path: str
    after: str  # the query parameter that turns a list's page
    most_requests: int
    most_bytes: int
    # Without labels a batch is known only by its results, and the list must be newest first.
    keeps_labels: bool
    uploads_path: str | None  # lists the uploaded files

    def line(self, custom_id: str, body: bytes) -> bytes:
        """One request. `body` is that of a live call."""

    def upload(self, label: str, lines: Sequence[bytes]) -> Post | None:
        """None when the requests travel with `create`."""

    def uploaded(self, label: str, file: object) -> str | None:
        """The path of a listed file, if it is the one uploaded under this label."""

    def create(self, label: str, lines: Sequence[bytes], file_id: str) -> Post:
        """The request that spends money."""

    def status(self, reply: object) -> Status:
        """Never raises. Its id is empty if the reply is no batch."""

    def result(self, line: object) -> Result:
        """Never raises. Its id is empty if the line is no result."""
