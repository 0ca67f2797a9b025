"""When a failed request is sent again, and after how long."""

import email.utils
import math
import random
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Allowance:
    attempts: int
    longest_wait_s: float


class RetryKind(Enum):
    TRANSIENT = Allowance(10, 4)
    RATE_LIMIT = Allowance(50, 16)
    # The model may have done the work, so each repeat may be billed.
    COSTLY = Allowance(3, 4)
    # Nothing has ever answered at this address: most likely a typo, or a server that is not running.
    NO_SERVER = Allowance(3, 1)


FIRST_WAIT_S = 0.25
# Rate limits reset each minute. One that lets nothing through for this long will not lift soon.
PATIENCE_S = 120
# A server that keeps asking for a few milliseconds would use up every attempt within a second.
_TAKEN_AT_ITS_WORD = 4


class Backoff:
    """The waits of one request."""

    def __init__(self) -> None:
        self._failures: Counter[RetryKind] = Counter()

    @property
    def retries(self) -> int:
        return sum(self._failures.values())

    def next_wait(self, retry: RetryKind, asked_s: float | None) -> float | None:
        """Seconds to wait, never fewer than the server asked for; None when it is time to give up."""
        failures = self._failures[retry] + 1
        if failures >= retry.value.attempts:
            return None
        self._failures[retry] = failures
        if asked_s and failures <= _TAKEN_AT_ITS_WORD:
            return asked_s * random.uniform(1, 1.25)
        doublings = failures - 1 - (_TAKEN_AT_ITS_WORD if asked_s else 0)
        ours = min(FIRST_WAIT_S * 2.0**doublings, retry.value.longest_wait_s)
        return max(ours * random.uniform(0.5, 1), (asked_s or 0) * random.uniform(1, 1.25))


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """`retry-after-ms`, then `retry-after` in seconds or as a date, as the makers' SDKs read them."""
    for name, unit_s in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            seconds = float(headers[name]) * unit_s
        except (KeyError, ValueError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    try:
        moment = email.utils.parsedate_tz(headers.get("retry-after", ""))
        return max(email.utils.mktime_tz(moment) - time.time(), 0) if moment else None
    except (OverflowError, ValueError):
        return None
