"""A prompt cache as OpenAI and Anthropic document theirs, as a fault of the stand-in.

An entry is a model, schema and system text. It can be read once the reply that wrote it has begun, and it
expires a while after its last use. Time is counted in requests, so that no test depends on the clock.
"""

import json
import threading

from support.standin_replies import Reply, Tokens, answer_body

LEAST_TOKENS = 1024  # a shorter prefix is never cached
BYTES_PER_TOKEN = 4


class PrefixCache:
    """Set `server.fault = PrefixCache(life)`. Five minutes of five-second calls are a life of 60 a worker."""

    def __init__(self, life, delay=0.0):
        self.life = life
        self.delay = delay
        self.reads = self.writes = 0
        self._last_used = {}
        self._lock = threading.Lock()

    def __call__(self, request, number):
        return lambda server, _: self._answer(server, request, number)

    def _answer(self, server, request, number):
        prefix = json.dumps([request.body["model"], request.schema, request.messages[0]])
        size = len(prefix) // BYTES_PER_TOKEN if len(prefix) >= LEAST_TOKENS * BYTES_PER_TOKEN else 0
        with self._lock:
            read = size and prefix in self._last_used and number - self._last_used[prefix] <= self.life
            self.reads += bool(read)
            self.writes += bool(size and not read)
        server.closing.wait(self.delay)
        with self._lock:
            self._last_used[prefix] = max(number, self._last_used.get(prefix, 0))
        rest = len(json.dumps(request.body)) // BYTES_PER_TOKEN - size
        tokens = Tokens(rest, output=70, cached=size if read else 0, cache_write=0 if read else size)
        body = answer_body(request, server.content(request), request.body["model"], tokens, "done")
        return Reply(200, body, paid=True)
