"""What a provider's part of a run will need and cost, worked out with no key and no network."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from smoking_eval.calls.caller import Caller
from smoking_eval.calls.endpoint import Identity
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import dollars
from smoking_eval.providers.base import Prompt, Usage

BYTES_PER_TOKEN = 4
# Ten short answers in a JSON object. Reasoning, which cannot be foreseen, comes on top.
TYPICAL_OUTPUT_TOKENS = 100
# Building every request before the first call would hold up a long run.
SAMPLE_SIZE = 25


@dataclass(frozen=True)
class PlannedCall:
    identity: Identity
    build: Callable[[], Prompt]
    size: int  # of the text that varies between requests


@dataclass(frozen=True)
class Forecast:
    caller: Caller
    recorded: int
    needed: dict[str, PlannedCall]  # by fingerprint, so that twins count once
    estimate_usd: float | None
    worst_call_usd: float

    def __str__(self) -> str:
        endpoint = self.caller.endpoint
        cost = (
            "no price known" if self.estimate_usd is None else f"estimated cost {dollars(self.estimate_usd)}"
        )
        return (
            f"{endpoint.name}: notes go to {endpoint.host}; {self.recorded:,} calls recorded,"
            f" {len(self.needed):,} needed; {cost}"
        )

    def explain_misses(self) -> str:
        misses = self.caller.context.misses
        reasons = Counter(misses.explain(call.identity) for call in self.needed.values())
        why = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
        cost = "" if self.estimate_usd is None else f" would cost about {dollars(self.estimate_usd)} and"
        return (
            f"{self.caller.endpoint.name}: {len(self.needed):,} not recorded: {why}."
            f" Recording them{cost} needs a run without {self.caller.forbidden_by}."
        )


def forecast(caller: Caller, requests: Sequence[PlannedCall]) -> Forecast:
    """Raises InputError, naming every damaged cassette."""
    needed: dict[str, PlannedCall] = {}
    problems: list[str] = []
    recorded = 0
    refreshing = caller.context.mode == "new_episodes" and not caller.forbidden_by
    for call in requests:
        try:
            recording = caller.recorded(call.identity)
        except InputError as error:
            problems.extend(error.problems)
            continue
        if recording and not (
            refreshing and recording.body_sha256 != digest(caller.endpoint.body(call.build()))
        ):
            recorded += 1
        else:
            needed[call.identity.fingerprint] = call
    if problems:
        raise InputError(*problems)
    return Forecast(caller, recorded, needed, *_costs(caller, list(needed.values())))


def _costs(caller: Caller, needed: list[PlannedCall]) -> tuple[float | None, float]:
    endpoint = caller.endpoint
    if not needed or endpoint.price is None:
        return None if needed else 0.0, 0.0
    sample = needed[:: -(-len(needed) // SAMPLE_SIZE)]
    bodies = [endpoint.body(call.build()) for call in sample]
    fixed_bytes = (sum(map(len, bodies)) - sum(call.size for call in sample)) / len(sample)
    total_bytes = fixed_bytes * len(needed) + sum(call.size for call in needed)
    usage = Usage(input=round(total_bytes / BYTES_PER_TOKEN), output=TYPICAL_OUTPUT_TOKENS * len(needed))
    return endpoint.price.of(usage), max(map(endpoint.worst_cost, bodies))
