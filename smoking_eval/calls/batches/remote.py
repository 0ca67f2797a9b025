"""The calls to one maker's batch API. Only what is safe to repeat is retried."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urlsplit

from smoking_eval.calls.context import CallContext
from smoking_eval.calls.endpoint import Endpoint, parse_reply
from smoking_eval.calls.http import Client, NoResponse
from smoking_eval.calls.retries import PATIENCE_S, Backoff, RetryKind, asked_wait
from smoking_eval.providers.base import Fault, Remedy
from smoking_eval.providers.batch import BatchApi, Post, Result, Status
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.reply import dig, text_at

_MOST_REPLY_BYTES = 2**30
_SLOWEST_BYTES_PER_S = 100_000
_DOWNLOAD_S_PER_REQUEST = 0.1
_MAY_HAVE_ARRIVED = (NoResponse.TIMED_OUT, NoResponse.DROPPED, NoResponse.OVERSIZED)


class RemoteError(Exception):
    def __init__(
        self, cause: str, detail: str = "", status: int | None = None, *, unsure: bool = False
    ) -> None:
        """`unsure` is whether the maker may have done what was asked."""
        super().__init__(cause)
        self.cause, self.detail, self.status, self.unsure = cause, detail, status, unsure


class Remote:
    def __init__(self, endpoint: Endpoint, api: BatchApi, context: CallContext) -> None:
        self.api = api
        self._endpoint = endpoint
        self._context = context
        self._client = Client(endpoint.url, endpoint.timeout_s, 1)
        self._reached = False
        self._scrub_message: Callable[[str], str] = lambda text: ""  # by the last call's headers

    def close(self) -> None:
        self._client.close()

    def upload(self, post: Post) -> object:
        file = parse_reply(self._call("POST", post.path, post, once=True))
        if not text_at(file, "id"):
            raise RemoteError("the reply to an upload names no file", unsure=True)
        return file

    def create(self, post: Post) -> Status:
        return self._status(self._call("POST", post.path, post, once=True))

    def status(self, batch_id: str) -> Status:
        return self._status(self._call("GET", f"{self.api.batches_path}/{quote(batch_id, safe='')}"))

    def batches(self) -> Iterator[Status]:
        return map(self.api.status, self.listed(f"{self.api.batches_path}?limit=100"))

    def listed(self, path: str) -> Iterator[object]:
        after, turned = "", set()
        while after not in turned:
            turned.add(after)
            page = parse_reply(self._call("GET", path + after))
            if not isinstance(items := dig(page, "data"), list):
                break
            yield from items
            if not dig(page, "has_more"):
                return
            after = f"&{self.api.after}={quote(text_at(page, 'last_id'), safe='')}"
        raise RemoteError(f"{self.api.maker}'s list cannot be read to its end")

    def results(self, status: Status) -> Iterator[Result]:
        for path in status.results:
            text = self._call("GET", path, extra_s=status.total * _DOWNLOAD_S_PER_REQUEST)
            yield from (self.api.result(parse_reply(line)) for line in text.split("\n") if line.strip())

    def delete(self, path: str) -> None:
        try:
            self._call("DELETE", path)
        except RemoteError as error:
            if error.status != 404:
                raise

    def shown(self, fault: Fault) -> Fault:
        """With only what may be said in this run."""
        if self._context.private:
            return replace(fault, cause=fault.private_cause, detail="")
        return replace(fault, detail=self._scrub_message(fault.detail))

    def _status(self, text: str) -> Status:
        if not (status := self.api.status(parse_reply(text))).id:
            raise RemoteError("the reply describes no batch", unsure=True)
        return status

    def _call(
        self, method: str, path: str, post: Post | None = None, *, once: bool = False, extra_s: float = 0
    ) -> str:
        """`once` repeats the call only after it is sure to have done nothing."""
        backoff = Backoff()
        while True:
            outcome = self._attempt(method, path, post, extra_s)
            if isinstance(outcome, str):
                return outcome
            error, retry, asked_s = outcome
            if retry is None or (once and error.unsure) or (asked_s or 0) > PATIENCE_S:
                raise error
            wait_s = backoff.next_wait(retry, asked_s)
            if wait_s is None or self._context.pause(wait_s, unless=lambda: False):
                raise error

    def _attempt(
        self, method: str, path: str, post: Post | None, extra_s: float
    ) -> str | tuple[RemoteError, RetryKind | None, float | None]:
        endpoint, parts = self._endpoint, urlsplit(self._endpoint.url)
        path, _, query = path.partition("?")
        url = parts._replace(
            path=parts.path.removesuffix(self.api.live_path) + path,
            query="&".join(filter(None, (parts.query, query))),
        ).geturl()
        sent = endpoint.headers(method, url, post.body if post else b"")
        response = self._client.send(
            method,
            url,
            post.body if post else None,
            sent.values | ({"Content-Type": post.content_type} if post else {}),
            extra_s=len(post.body) / _SLOWEST_BYTES_PER_S if post else extra_s,
            most_bytes=_MOST_REPLY_BYTES,
        )
        if response is NoResponse.UNTRUSTED and self._reached:
            response = NoResponse.DROPPED  # TLS has worked here, so no setting is to blame
        if isinstance(response, NoResponse):
            error = RemoteError(f"{endpoint.host}: {response.value}", unsure=response in _MAY_HAVE_ARRIVED)
            return error, response.retry(reached=self._reached), None
        self._reached = True
        self._scrub_message = partial(sent.scrub_message, received=response.headers)
        text = sent.scrub(response.text, response.headers)
        if 200 <= (status := response.status) < 300:
            return text
        fault = self.shown(http_fault(status, parse_reply(text)))
        # A gateway's error can hide a batch that was made. 529 is Anthropic's own refusal.
        unsure = status in (408, 409) or (status >= 500 and status != 529)
        cause = f"{fault.cause}; check {endpoint.what_to_check}" if status in (401, 403) else fault.cause
        retry = {Remedy.RETRY: RetryKind.TRANSIENT, Remedy.SLOW_DOWN: RetryKind.RATE_LIMIT}.get(fault.remedy)
        return RemoteError(cause, fault.detail, status, unsure=unsure), retry, asked_wait(response.headers)
