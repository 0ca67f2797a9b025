"""Whether an endpoint has a batch API, and what batches have done for it in this run."""

from dataclasses import dataclass, field

from smoking_eval.calls.batches.journal import Journals
from smoking_eval.calls.endpoint import Endpoint
from smoking_eval.providers.batch import BatchApi
from smoking_eval.providers.clouds import on_cloud
from smoking_eval.providers.registry import BATCH_APIS


def batch_api(endpoint: Endpoint) -> BatchApi | None:
    return None if on_cloud(endpoint.url) or endpoint.sign_in else BATCH_APIS.get(endpoint.wire.name)


@dataclass
class Batched:
    journals: Journals
    calls: int = 0
    spent_usd: float = 0.0
    unknown_costs: int = 0
    over_budget_usd: float = 0.0
    stopped: str | None = None
    notice_given: bool = False
    # These are by the cassette's name.
    bought: set[str] = field(default_factory=set)  # so their first use is no replay
    errors: dict[str, str] = field(default_factory=dict)
    failures_usd: dict[str, float] = field(default_factory=dict)

    def pending(self, fingerprint: str) -> str | None:
        """Why this request must not be bought now, if a batch holds it."""
        if (journal := self.journals.holding(fingerprint)) is None:
            return None
        name = f"batch {journal.batch_id}" if journal.batch_id else "a batch"
        return f"not called: it waits in {name} of {journal.written_at[:10]}; run with --batch to collect it"

    def failure(self, fingerprint: str) -> str:
        """Why --batch brought no reply."""
        reason = self.stopped or "--batch buys only for the cases that the run collected"
        return self.errors.get(fingerprint) or f"not called: {reason}"
