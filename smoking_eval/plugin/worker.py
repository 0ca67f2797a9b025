"""The role of xdist's workers, which ask the controller over an execnet channel and need no shared disk."""

import json
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import msgspec

from smoking_eval.errors import InputError
from smoking_eval.plugin.cases import AnySuite, Plan, Result, Role, Selection, Suite
from smoking_eval.run.evaluation import JobId

CHANNEL = "smoking_eval_channel"


class _AskPlan(msgspec.Struct, tag=True):
    suite: str


class _Select(msgspec.Struct, tag=True):
    selections: dict[str, Selection]
    alone: bool


class _AskResult(msgspec.Struct, tag=True):
    suite: str
    job: JobId


class _Reply(msgspec.Struct):
    value: Any = None  # of the suite's type for plans or for results
    problems: tuple[str, ...] = ()
    crash: str = ""


_Request = _AskPlan | _Select | _AskResult


class Worker:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._results: dict[tuple[AnySuite, JobId], object] = {}
        self._lock = threading.Lock()

    def plan(self, suite: Suite[Plan, Any]) -> Plan | None:
        plan = self._ask(_AskPlan(suite.name))
        return None if plan is None else msgspec.convert(plan, suite.plan_type)

    def select(self, selections: dict[str, Selection], alone: bool) -> None:
        self._ask(_Select(selections, alone))

    def result(self, suite: Suite[Any, Result], job: JobId) -> Result:
        if (suite, job) not in self._results:
            self._results[suite, job] = msgspec.convert(
                self._ask(_AskResult(suite.name, job)), suite.result_type
            )
        return cast(Result, self._results[suite, job])

    def _ask(self, request: _Request) -> object:
        with self._lock:
            self._channel.send(_encode(request))
            reply = msgspec.convert(json.loads(self._channel.receive()), _Reply)
        if reply.problems:
            raise InputError(*reply.problems)
        if reply.crash:
            raise RuntimeError(f"the controller could not answer:\n{reply.crash}")
        return reply.value


def serve(channel: Any, controller: Role, suites: Sequence[AnySuite]) -> None:
    """The controller's end: one thread a worker, since an answer can take as long as a call."""
    named = {suite.name: suite for suite in suites}

    def answer(request: _Request) -> object:
        if isinstance(request, _Select):
            controller.select(request.selections, request.alone)
            return None
        suite = named[request.suite]
        return (
            controller.plan(suite) if isinstance(request, _AskPlan) else controller.result(suite, request.job)
        )

    def reply(message: str) -> str:
        try:
            return _encode(_Reply(answer(msgspec.convert(json.loads(message), _Request))))
        except InputError as error:
            return _encode(_Reply(problems=error.problems))
        except Exception:  # or the worker would wait for ever
            return _encode(_Reply(crash=traceback.format_exc()))

    def reply_to_all() -> None:
        # A worker that crashed has closed its end. Its replacement gets a channel of its own.
        with suppress(EOFError, OSError, channel.RemoteError):
            for message in channel:
                channel.send(reply(message))

    threading.Thread(target=reply_to_all, name="smoking-eval-worker", daemon=True).start()


def _encode(message: msgspec.Struct) -> str:
    """By `json`, since a model's text may hold a lone surrogate, which msgspec and execnet refuse."""
    return json.dumps(msgspec.to_builtins(message))
