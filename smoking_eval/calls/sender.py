"""Sends one request to a provider: within the budget, at a pace that it accepts, retrying what may pass."""

import threading
import time
from dataclasses import dataclass, replace

from smoking_eval.calls.context import CallContext, now
from smoking_eval.calls.endpoint import Endpoint, parse_reply
from smoking_eval.calls.headers import AttemptHeaders
from smoking_eval.calls.http import Client, NoResponse, Response
from smoking_eval.calls.pricing import Price
from smoking_eval.calls.retries import PATIENCE_S, Backoff, RetryKind, asked_wait
from smoking_eval.calls.throttle import UNPROVEN_LIMIT, Throttle
from smoking_eval.errors import InputError
from smoking_eval.files.plain import dollars
from smoking_eval.providers.base import Answer, Fault, Remedy, Usage
from smoking_eval.providers.faults import http_fault

# This many requests in a row that fail every retry mean that the provider is down.
FEWEST_GIVEN_UP = 5
_HOPELESS = (NoResponse.UNTRUSTED, NoResponse.BAD_PROXY, NoResponse.INTERCEPTED)


@dataclass
class SendResult:
    """What came of one request, retries included."""

    called_at: str = ""
    response: Response | None = None  # the one that held the answer, scrubbed
    answer: Answer | None = None
    error: str | None = None
    price: Price | None = None  # the rates of the last attempt
    usd: float | None = None
    retries: int = 0


@dataclass(frozen=True)
class _Failure:
    cause: str
    retry: RetryKind | None = None  # None when no retry can help
    asked_s: float | None = None


class Sender:
    """The live connection to one endpoint, shared by its threads."""

    def __init__(self, endpoint: Endpoint, context: CallContext) -> None:
        self._endpoint = endpoint
        self._context = context
        self._client = Client(endpoint.url, endpoint.timeout_s, context.workers)
        # Under a budget the first call goes alone, in case the server bills more than we think it can.
        alone = context.budget.limit_usd is not None
        self._throttle = Throttle(context.workers, 1 if alone else UNPROVEN_LIMIT)
        self._lock = threading.Lock()
        self._reached = False
        self._limited_since: float | None = None
        self._given_up = 0
        self.stopped: str | None = None
        self.calls = 0
        self.spent_usd = 0.0
        self.unknown_costs = 0  # calls that may have been billed, with no usage to price
        self.over_budget_usd = 0.0

    def send(self, kind: type, body: bytes) -> SendResult:
        result, backoff = SendResult(), Backoff()
        worst_usd = 0.0 if self._context.budget.limit_usd is None else self._endpoint.worst_cost(body)
        while (failure := self._attempt(kind, body, worst_usd, result)) is not None:
            wait_s = backoff.next_wait(failure.retry, failure.asked_s) if failure.retry else None
            if wait_s is None or self._context.pause(wait_s, unless=lambda: self.stopped is not None):
                result.error = failure.cause
                if failure.retry and wait_s is None:
                    self._give_up(failure)
                break
            result.retries = backoff.retries
        return result

    def close(self) -> None:
        self._client.close()

    def _attempt(self, kind: type, body: bytes, worst_usd: float, result: SendResult) -> _Failure | None:
        budget = self._context.budget
        # The slot is held until the reply is judged, so that no new call slips out after a refusal.
        with self._throttle.slot() as sent_in, self._context.in_flight.track() as unpatched:
            held_usd = None if self.stopped else budget.reserve(worst_usd)
            if held_usd is None:
                self._stop(
                    f"--max-cost={budget.limit_usd or 0:g} has no room for a call of up to ${worst_usd:.2g}"
                )
                return _Failure(f"not called: {self.stopped}")
            cost_usd: float | None = 0.0
            try:
                if budget.interrupted:
                    self._context.halt("interrupted")
                if not unpatched:
                    return self._unanswered(NoResponse.INTERCEPTED)
                if (headers := self._headers(body)) is None:
                    return _Failure(f"not called: {self.stopped or self._context.halt_reason}")
                result.called_at = now()
                outcome = self._client.post(body, headers.values)
                if outcome is NoResponse.UNTRUSTED and self._reached:
                    outcome = NoResponse.DROPPED  # TLS has worked here, so no setting is to blame
                if isinstance(outcome, NoResponse):
                    sent = outcome not in (NoResponse.UNREACHABLE, *_HOPELESS)
                    cost_usd = self._charge(result, None, None, billable=sent)
                    return self._unanswered(outcome)
                response, reply, verdict = self._read(kind, outcome, headers)
                cost_usd = self._charge(result, verdict.usage, reply, billable=response.status == 200)
                if isinstance(verdict, Fault):
                    return self._faulted(verdict, response, sent_in)
                result.response, result.answer = response, verdict
                self._throttle.answered()
                self._given_up, self._limited_since = 0, None
                return None
            finally:
                if over_usd := budget.settle(held_usd, cost_usd):
                    self._overran(over_usd)

    def _headers(self, body: bytes) -> AttemptHeaders | None:
        """None when no call may start, which can come about while a token is being renewed."""
        headers = None
        if not (self.stopped or self._context.halt_reason):
            try:
                headers = self._endpoint.headers("POST", self._endpoint.url, body)
            except InputError as error:
                self._stop(str(error))
        return None if self.stopped or self._context.halt_reason else headers

    def _read(
        self, kind: type, raw: Response, sent: AttemptHeaders
    ) -> tuple[Response, object, Answer | Fault]:
        self._reached = True
        wire = self._endpoint.wire
        headers, text = sent.scrub_request_ids(raw.headers), sent.scrub(raw.text, raw.headers)
        reply = parse_reply(text)
        verdict = wire.read(kind, reply) if raw.status == 200 else http_fault(raw.status, reply)
        if isinstance(verdict, Fault) and self._context.private:
            verdict = replace(verdict, cause=verdict.private_cause, detail="")
        elif isinstance(verdict, Fault):
            verdict = replace(verdict, detail=sent.scrub_message(verdict.detail, headers))
        return Response(raw.status, headers, text, raw.latency_s), reply, verdict

    def _charge(
        self, result: SendResult, usage: Usage | None, reply: object, *, billable: bool
    ) -> float | None:
        """What one attempt cost; None when it may have been billed for an amount that we cannot know."""
        result.price = price = self._endpoint.price_of_call(usage.all_input if usage else 0, reply)
        free = not billable or (price is not None and price.free)
        cost_usd = price.of(usage) if usage and price else 0.0 if free else None
        with self._lock:
            self.calls += 1
            self.spent_usd += cost_usd or 0
            self.unknown_costs += cost_usd is None
        if cost_usd is not None and (usage or billable):
            result.usd = (result.usd or 0) + cost_usd
        return cost_usd

    def _overran(self, over_usd: float) -> None:
        with self._lock:
            self.over_budget_usd += over_usd
        self._context.say(
            f"warning: {self._endpoint.name}: a call was billed above its worst case, and took the run"
            f" {dollars(over_usd)} over --max-cost={self._context.budget.limit_usd:g}"
        )

    def _unanswered(self, problem: NoResponse) -> _Failure:
        cause = f"{self._endpoint.host}: {problem.value}"
        if problem in _HOPELESS:
            self._stop(cause)
        return _Failure(cause, problem.retry(reached=self._reached))

    def _faulted(self, fault: Fault, response: Response, sent_in: int) -> _Failure:
        asked_s = asked_wait(response.headers)
        should_retry = response.headers.get("x-should-retry", "").lower()
        if should_retry == "true" and fault.remedy in (Remedy.STOP, Remedy.SKIP):
            fault = replace(fault, remedy=Remedy.RETRY)
        if fault.remedy is Remedy.STOP:
            if response.status in (401, 403):
                self._stop(f"{fault.cause}; check {self._endpoint.what_to_check}")
            else:
                self._stop(fault.cause, fault.detail)
        if fault.remedy in (Remedy.STOP, Remedy.SKIP) or should_retry == "false":
            return _Failure(fault.cause)
        if asked_s and asked_s > PATIENCE_S:
            self._stop(f"{fault.cause}; the server asks for a wait of {asked_s:,.0f} s")
        if fault.remedy is Remedy.RETRY:
            return _Failure(fault.cause, RetryKind.COSTLY if fault.usage else RetryKind.TRANSIENT, asked_s)
        self._throttle.slow_down(sent_in)
        since = self._limited_since = self._limited_since or time.monotonic()
        if time.monotonic() - since > PATIENCE_S:
            self._stop(f"{fault.cause}, with no answer for {PATIENCE_S} s")
        return _Failure(fault.cause, RetryKind.RATE_LIMIT, asked_s)

    def _give_up(self, failure: _Failure) -> None:
        with self._lock:
            self._given_up += 1
        if failure.retry is RetryKind.NO_SERVER and not self._reached:
            self._stop(failure.cause)
        elif self._given_up >= max(FEWEST_GIVEN_UP, self._context.workers):
            self._stop(f"{self._given_up} requests in a row failed every retry ({failure.cause})")

    def _stop(self, reason: str, detail: str = "") -> None:
        with self._lock:
            if self.stopped:
                return
            self.stopped = reason
        self._context.wake()
        # The server's own words can quote a note, so they are shown once and never stored.
        quote = f' The server said: "{detail}"' if detail else ""
        self._context.say(f"{self._endpoint.name}: no new calls: {reason}.{quote}")
