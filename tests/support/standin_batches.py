"""The stand-in, with OpenAI's and Anthropic's batch APIs. `fault` decides each line, as it does a call."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import parse_qs, urlsplit

from support.standin import Reply, Request, StandIn

_TIME, _EPOCH = "2026-12-25T12:00:00Z", 1_798_200_000
_MISSING = Reply(404, {"type": "error", "error": {"type": "not_found_error", "message": "Not found."}})


@dataclass
class Batch:
    id: str
    maker: str
    lines: list  # as sent
    asked: dict  # the body of the request that created it
    state: str = "running"  # then completed, failed, expired or cancelled
    results: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    deleted: bool = False


class BatchStandIn(StandIn):
    def __init__(self, **settings):
        self.slow = False  # batches run until `end` is called
        self.queue = None  # the most requests that OpenAI will queue
        self.page = 100  # the longest page of a list
        super().__init__(**settings)
        self.batches, self.files, self.uploads, self.steps = [], {}, [], []
        self._numbers = itertools.count(1)
        self._batch_lock = threading.RLock()

    def around(self, step, act):
        """Every batch call passes here. `act()` does it and gives the reply."""
        return act()

    @property
    def stored(self):
        """What the makers still hold."""
        return [
            *self.files,
            *(each.id for each in self.batches if each.maker == "anthropic" and not each.deleted),
        ]

    def end(self, state="completed", run=None):
        """End the running batches, having run this many lines of each."""
        with self._batch_lock:
            for batch in self.batches:
                if batch.state == "running":
                    self._end(batch, state, run)

    def respond_to_other(self, method, path, headers, sent):
        url = urlsplit(path)
        routes = {
            "POST /v1/files": ("upload", lambda: self._upload(headers, sent)),
            "GET /v1/files": ("list files", lambda: self._page([f for f, _ in self.files.values()], url)),
            "GET /v1/files/(.+)/content": ("read", self._content),
            "DELETE /v1/files/(.+)": ("delete", self._delete_file),
            "POST /v1/(messages/)?batches": ("create", lambda claude: self._create(claude, json.loads(sent))),
            "GET /v1/(messages/)?batches": ("list", lambda claude: self._list(claude, url)),
            "GET /v1/messages/batches/(.+)/results": ("read", lambda name: self._with(name, _results)),
            "GET /v1/(?:messages/)?batches/(.+)": ("poll", lambda name: self._with(name, self._describe)),
            "DELETE /v1/messages/batches/(.+)": ("delete", lambda name: self._with(name, _delete)),
        }
        for pattern, (step, handle) in routes.items():
            if found := re.fullmatch(pattern, f"{method} {url.path}"):
                self.steps.append((step, headers))

                def act(handle=handle, found=found):
                    with self._batch_lock:
                        return handle(*found.groups())

                return self.around(step, act)
        return None

    def _upload(self, headers, sent):
        form = BytesParser(policy=HTTP).parsebytes(
            f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + sent
        )
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        self.uploads.append({name: part.get_payload(decode=True) for name, part in parts.items()})
        return Reply(200, self._file(parts["file"].get_filename(), "batch", self.uploads[-1]["file"]))

    def _file(self, name, purpose, content, file_id=None):
        file_id = file_id or f"file-{next(self._numbers)}"
        facts = {"bytes": len(content), "created_at": _EPOCH, "filename": name, "purpose": purpose}
        self.files[file_id] = ({"id": file_id, "object": "file", "status": "processed", **facts}, content)
        return self.files[file_id][0]

    def _content(self, name):
        return Reply(200, self.files[name][1]) if name in self.files else _MISSING

    def _delete_file(self, name):
        return (
            Reply(200, {"id": name, "object": "file", "deleted": True})
            if self.files.pop(name, None)
            else _MISSING
        )

    def _create(self, claude, asked):
        lines = (
            asked["requests"]
            if claude
            else list(map(json.loads, self.files[asked["input_file_id"]][1].splitlines()))
        )
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert all(re.fullmatch(r"[\w-]{1,64}", line["custom_id"]) for line in lines)
        batch = Batch(
            f"{'msg' if claude else ''}batch_{next(self._numbers)}",
            "anthropic" if claude else "openai",
            lines,
            asked,
        )
        self.batches.append(batch)
        described = self._describe(batch)
        if (
            self.queue is not None
            and sum(len(b.lines) for b in self.batches if b.state == "running") > self.queue
        ):
            batch.state = "failed"
            batch.errors = [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}]
        elif not self.slow:
            self._end(batch, "completed", None)
        return described

    def _end(self, batch, state, run):
        claude = batch.maker == "anthropic"
        for number, line in enumerate(batch.lines):
            request = Request(
                "/v1/messages" if claude else line["url"], {}, line["params" if claude else "body"]
            )
            reply = self.respond(request) if run is None or number < run else None
            result = _claude_result(reply, state) if claude else _openai_result(reply, state)
            batch.results.insert(0, {"custom_id": line["custom_id"], **result})
        batch.state = state
        for kind, results in {} if claude else _by_file(batch).items():
            self._file(f"{kind}.jsonl", "batch_output", _jsonl(results), f"file-{batch.id}-{kind}")

    def _with(self, name, act):
        return next((act(each) for each in self.batches if each.id == name and not each.deleted), _MISSING)

    def _list(self, claude, url):
        maker = "anthropic" if claude else "openai"
        kept = [each for each in reversed(self.batches) if each.maker == maker and not each.deleted]
        return self._page([self._describe(each).body for each in kept], url)

    def _page(self, items, url):
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        after = query.get("after_id" if "messages" in url.path else "after")
        items = items[[item["id"] for item in items].index(after) + 1 :] if after else items
        data = items[: min(int(query.get("limit", 20)), self.page)]
        ends = {"first_id": data[0]["id"], "last_id": data[-1]["id"]} if data else {}
        return Reply(200, {"object": "list", "data": data, "has_more": len(data) < len(items), **ends})

    def _describe(self, batch):
        running = batch.state == "running"
        if batch.maker == "anthropic":
            kinds = [each["result"]["type"] for each in batch.results]
            counts = {kind: kinds.count(kind) for kind in ("succeeded", "errored", "canceled", "expired")}
            body = {
                "type": "message_batch",
                "created_at": _TIME,
                "expires_at": _TIME,
                "processing_status": "in_progress" if running else "ended",
                "request_counts": {"processing": len(batch.lines) - len(kinds), **counts},
                "results_url": None if running else f"{self.url}/v1/messages/batches/{batch.id}/results",
            }
        else:
            files = _by_file(batch)
            good, bad = (len(files.get(kind, ())) for kind in ("output", "error"))
            body = {
                **{
                    name: batch.asked.get(name)
                    for name in ("endpoint", "input_file_id", "completion_window", "metadata")
                },
                **{f"{kind}_file_id": f"file-{batch.id}-{kind}" for kind in files},
                "object": "batch",
                "created_at": _EPOCH,
                "status": "in_progress" if running else batch.state,
                "request_counts": {"total": len(batch.lines), "completed": good, "failed": bad},
                "errors": {"object": "list", "data": batch.errors} if batch.errors else None,
            }
        return Reply(200, {"id": batch.id, **body})


def _openai_result(reply, state):
    if reply is None:
        return {
            "id": "batch_req",
            "response": None,
            "error": {"code": f"batch_{state}", "message": "Not run."},
        }
    return {
        "id": "batch_req",
        "response": {"status_code": reply.status, "request_id": "req", "body": reply.body},
        "error": None,
    }


def _claude_result(reply, state):
    if reply is None:
        return {"result": {"type": "expired" if state == "expired" else "canceled"}}
    good = reply.status == 200
    return {
        "result": {"type": "succeeded", "message": reply.body}
        if good
        else {"type": "errored", "error": reply.body}
    }


def _by_file(batch):
    files = {}
    for each in batch.results:
        files.setdefault(
            "output" if (each["response"] or {}).get("status_code") == 200 else "error", []
        ).append(each)
    return files


def _jsonl(results):
    return "".join(json.dumps(each) + "\n" for each in results).encode()


def _results(batch):
    return Reply(200, _jsonl(batch.results), {"Content-Type": "application/x-jsonl"})


def _delete(batch):
    assert batch.state != "running"
    batch.deleted = True
    return Reply(200, {"id": batch.id, "message_batch_id": batch.id, "type": "message_batch_deleted"})
