"""Sends a run's missing requests in batches, and waits until their replies are in the cassettes."""

import itertools
import time
from collections.abc import Iterable, Sequence

from smoking_eval.calls.batches.batched import batch_api
from smoking_eval.calls.batches.buyer import Buyer
from smoking_eval.calls.caller import Caller, PlannedRequest
from smoking_eval.calls.context import DISABLED, CallContext
from smoking_eval.errors import InputError, StorageError

# Requests are kept until they are answered, in case they must be sent again.
MOST_AT_ONCE = 25_000
_FIRST_POLL_S, _LONGEST_POLL_S = 0.05, 60
_NEWS_INTERVAL_S, _REPEAT_INTERVAL_S = 15, 600
_GOES_ON = "batches that were sent go on at the maker; run the same command again to collect them"


def buy_in_batches(
    planned: Iterable[PlannedRequest], callers: Iterable[Caller], context: CallContext
) -> None:
    """Returns once each request is recorded or has failed; `Caller.call` then gives its reply or its error.

    `callers` are all of the run's. Without --batch, it only collects the batches that have ended.
    """
    stuck: set[str] = set()
    buyers = {caller: buyer for caller in callers if (buyer := _buyer(caller, stuck))}
    requests = iter(planned if context.batch else ())
    try:
        while not context.halted.is_set():
            taken = 0
            for each in itertools.islice(requests, MOST_AT_ONCE):
                taken += 1
                if each.caller in buyers:
                    buyers[each.caller].want(each)
            _send_and_wait(list(buyers.values()), context)
            if taken < MOST_AT_ONCE:
                break
    except (StorageError, OSError) as error:
        context.halt(f"{error}; {_GOES_ON}", announce=True)
    except KeyboardInterrupt:
        context.say(_GOES_ON)
        raise
    finally:
        for buyer in buyers.values():
            buyer.close()


def _buyer(caller: Caller, stuck: set[str]) -> Buyer | None:
    api = batch_api(caller.endpoint)
    if api is None or caller.forbidden_by or caller.context.mode == DISABLED:
        return None
    if not caller.context.batch and not caller.batched.journals.folder.exists():
        return None
    try:
        caller.connect()
    except InputError:
        return None  # a replay needs no API key, and a run that has calls to make was refused earlier
    return Buyer(caller, api, stuck)


def _send_and_wait(buyers: Sequence[Buyer], context: CallContext) -> None:
    names = {buyer: (buyer.caller.endpoint.name, buyer.caller.endpoint.url) for buyer in buyers}
    last_sent, last_shown, shown = time.monotonic(), -float("inf"), list[str]()
    while not context.halted.is_set():
        # Every pending batch is reserved in the budget before any new one is sent.
        for buyer in buyers:
            buyer.look({name for other, name in names.items() if other is not buyer})
        lines = [f"{names[buyer][0]}: {state}" for buyer in buyers for state in buyer.waiting]
        sent = sum(buyer.sent for buyer in buyers)
        for buyer in buyers:
            if buyer.wanted:
                buyer.send()
        if not (unfinished := [buyer for buyer in buyers if buyer.wanted]) or context.halted.is_set():
            return
        if not any(buyer.waiting for buyer in buyers):
            for buyer in unfinished:
                buyer.out_of_budget()
        moment = time.monotonic()
        if sum(buyer.sent for buyer in buyers) > sent:
            last_sent = moment
        if lines and moment - last_shown > (_REPEAT_INTERVAL_S if lines == shown else _NEWS_INTERVAL_S):
            if not shown:
                context.say(
                    "waiting for batches, which can take 24 hours; stop with Ctrl-C and collect later"
                )
            for line in lines:
                context.say(line)
            last_shown, shown = moment, lines
        context.pause(
            min(max(_FIRST_POLL_S, (moment - last_sent) / 4), _LONGEST_POLL_S), unless=lambda: False
        )
