"""The role of xdist's workers, which ask the controller over an execnet channel and need no shared disk."""

import json
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from smoking_eval.errors import InputError
from smoking_eval.plugin.cases import AnySuite, Plan, Result, Role, Selection, Suite
from smoking_eval.run.evaluation import JobId

CHANNEL = "smoking_eval_channel"


class _Request(msgspec.Struct):
    """Gives the selections, or asks for a suite's plan or, with a job, for that job's result."""

    suite: str = ""
    job: JobId | None = None
    selections: dict[str, Selection] | None = None
    alone: bool = False


class _Reply(msgspec.Struct):
    value: Any = None  # of the suite's type for plans or for results
    problems: tuple[str, ...] = ()
    crash: str = ""


class Worker(Role):
    def __init__(self, channel: Any) -> None:
        super().__init__()
        self._channel = channel
        self._lock = threading.Lock()

    def plan(self, suite: Suite[Plan, Any]) -> Plan | None:
        plan = self._ask(_Request(suite.name))
        return None if plan is None else msgspec.convert(plan, suite.plan_type)

    def select(self, selections: dict[str, Selection], alone: bool) -> None:
        self._ask(_Request(selections=selections, alone=alone))

    def _wait_for(self, suite: Suite[Any, Result], job: JobId) -> Result:
        return msgspec.convert(self._ask(_Request(suite.name, job)), suite.result_type)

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

    def reply(message: str) -> str:
        try:
            request = msgspec.convert(json.loads(message), _Request)
            if request.selections is not None:
                controller.select(request.selections, request.alone)
                return _encode(_Reply())
            suite, job = named[request.suite], request.job
            return _encode(_Reply(controller.result(suite, job) if job else controller.plan(suite)))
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
