"""Under xdist the workers ask the controller over an execnet channel, and so need no shared disk."""

import json
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.plugin.suite import Source
from smoking_eval.run.evaluation import JobId, Json

CHANNEL = "smoking_eval_channel"


class Remote:
    """Implements `Source` in a worker."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._results: dict[tuple[str, JobId], Json] = {}
        self._lock = threading.Lock()

    def plan(self, suite: str) -> Json | None:
        plan: Json | None = self._ask("plan", suite)
        return plan

    def select(self, selections: Mapping[str, Json]) -> None:
        self._ask("select", selections)

    def result(self, suite: str, key: JobId) -> Json:
        if (suite, key) not in self._results:
            self._results[suite, key] = self._ask("result", suite, key)
        return self._results[suite, key]

    def _ask(self, *question: object) -> Any:
        with self._lock:
            self._channel.send(question)
            reply = json.loads(self._channel.receive())
        if "problems" in reply:
            raise InputError(*reply["problems"])
        if "crash" in reply:
            raise RuntimeError(f"the controller could not answer:\n{reply['crash']}")
        return reply["value"]


def serve(channel: Any, host: Source) -> None:
    """One thread a worker, since an answer can take as long as a call."""

    def answer_all() -> None:
        # A worker that crashed has closed its end. Its replacement gets a channel of its own.
        with suppress(EOFError, OSError, channel.RemoteError):
            for method, *arguments in channel:
                channel.send(_reply(host, method, arguments))

    threading.Thread(target=answer_all, name="smoking-eval-link", daemon=True).start()


def _reply(host: Source, method: str, arguments: list[Any]) -> str:
    methods: dict[str, Any] = {"plan": host.plan, "select": host.select, "result": host.result}
    try:
        return json.dumps({"value": methods[method](*arguments)})
    except InputError as error:
        return json.dumps({"problems": error.problems})
    except Exception:  # or the worker would wait for ever
        return json.dumps({"crash": traceback.format_exc()})
