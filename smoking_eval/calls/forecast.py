"""What a provider's part of a run will need and cost, worked out with no API key and no network."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from smoking_eval.calls.batches.batched import batch_api
from smoking_eval.calls.caller import Caller
from smoking_eval.calls.endpoint import Identity
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import dollars
from smoking_eval.providers.base import Chat, Prompt, Usage
from smoking_eval.providers.prompt import answer_schema

BYTES_PER_TOKEN = 4
# A short answer in a JSON object. Reasoning, which cannot be foreseen, comes on top.
OUTPUT_TOKENS_PER_FIELD = 10
# Building every request before the first call would hold up a long run.
SAMPLE_SIZE = 25


@dataclass(frozen=True)
class Forecast:
    """The calls that one caller has still to make, in any suite."""

    name: str
    caller: Caller
    calls: int
    usage: Usage  # estimated, for all of them
    bodies: Sequence[bytes]  # a sample

    @property
    def live(self) -> bool:
        return bool(self.calls) and not self.caller.forbidden_by

    @property
    def usd(self) -> float | None:
        return self.usd_if(batch=self.caller.context.batch)

    def usd_if(self, *, batch: bool) -> float | None:
        endpoint, tokens = self.caller.endpoint, self.usage.input // (self.calls or 1)
        price = (
            endpoint.price.in_batch(tokens) if batch and endpoint.price else endpoint.price_of_call(tokens)
        )
        return price.of(self.usage) if price else None if self.calls else 0.0

    @property
    def cost(self) -> str:
        if self.usd is None:
            return "no price known"
        return f"estimated cost {dollars(self.usd)}{' in batches' if self.caller.context.batch else ''}"

    @property
    def both_prices(self) -> str | None:
        batch, live = self.usd_if(batch=True), self.usd_if(batch=False)
        if not (batch and live and batch_api(self.caller.endpoint)):
            return None
        return f"{self.name}: about {dollars(batch)} with --batch, {dollars(live)} without"

    @property
    def uncapped(self) -> bool:
        """Nothing limits what one call can cost."""
        return math.inf in map(self.caller.endpoint.worst_cost, self.bodies)


@dataclass(frozen=True)
class PlannedCall:
    identity: Identity
    build: Callable[[], Prompt]
    size: int  # of the text that varies between requests


class Survey:
    """Which of the planned calls are recorded."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.recorded = self._pending = 0
        self.forecast = _forecast(caller, [])
        self._reasons: Counter[str] = Counter()  # why calls that may not be made are not recorded

    def add(self, planned: Iterable[PlannedCall]) -> None:
        """Keeps none of them. Raises InputError, naming every damaged cassette."""
        caller = self._caller
        needed: dict[str, PlannedCall] = {}  # by fingerprint, so that twins count once
        problems: list[str] = []
        for call in planned:
            try:
                if self._is_recorded(call):
                    self.recorded += 1
                else:
                    needed[call.identity.fingerprint] = call
            except InputError as error:
                problems.extend(error.problems)
        if problems:
            raise InputError(*problems)
        for journal in caller.batched.journals.read() if needed else ():
            self._pending += sum(name in journal.requests for name in needed)
        if caller.forbidden_by:
            self._reasons.update(caller.context.misses.explain(call.identity) for call in needed.values())
        old, new = self.forecast, _forecast(caller, list(needed.values()))
        usage = Usage(input=old.usage.input + new.usage.input, output=old.usage.output + new.usage.output)
        self.forecast = Forecast(old.name, caller, old.calls + new.calls, usage, old.bodies or new.bodies)

    def __str__(self) -> str:
        endpoint = self._caller.endpoint
        pending = f" ({self._pending:,} of them already in a batch)" if self._pending else ""
        return (
            f"{endpoint.name}: notes go to {endpoint.host}; {self.recorded:,} calls recorded,"
            f" {self.forecast.calls:,} needed{pending}; {self.forecast.cost}"
        )

    def explain_misses(self) -> str:
        caller, usd = self._caller, self.forecast.usd
        why = "; ".join(f"{reason} ({count:,})" for reason, count in self._reasons.most_common())
        cost = "" if usd is None else f" would cost about {dollars(usd)} and"
        return (
            f"{caller.endpoint.name}: {self.forecast.calls:,} not recorded: {why}."
            f" Recording them{cost} needs a run without {caller.forbidden_by}."
        )

    def _is_recorded(self, call: PlannedCall) -> bool:
        recording = self._caller.recorded(call.identity)
        if recording and self._caller.replaces_stale:
            return recording.body_sha256 == digest(self._caller.endpoint.body(call.build()))
        return recording is not None


def _forecast(caller: Caller, needed: list[PlannedCall]) -> Forecast:
    if not needed:
        return Forecast(caller.endpoint.name, caller, 0, Usage(), ())
    sample = needed[:: math.ceil(len(needed) / SAMPLE_SIZE)]
    prompts = [call.build() for call in sample]
    bodies = list(map(caller.endpoint.body, prompts))
    fixed_bytes = (sum(map(len, bodies)) - sum(call.size for call in sample)) / len(sample)
    total_bytes = fixed_bytes * len(needed) + sum(call.size for call in needed)
    fields = sum(map(_fields_asked, prompts)) / len(prompts)
    usage = Usage(
        input=round(total_bytes / BYTES_PER_TOKEN),
        output=round(OUTPUT_TOKENS_PER_FIELD * fields * len(needed)),
    )
    return Forecast(caller.endpoint.name, caller, len(needed), usage, bodies)


def _fields_asked(prompt: Prompt) -> int:
    return 1 if isinstance(prompt, Chat) else len(answer_schema(prompt)["properties"])
