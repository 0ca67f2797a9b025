"""Anthropic's message batches: one POST holds the requests, and a batch carries no label of ours."""

from collections.abc import Sequence
from urllib.parse import quote

from smoking_eval.providers.batch import Post, Result, Status
from smoking_eval.providers.reply import count_at, dig, text_at

_COUNTS = ("processing", "succeeded", "errored", "canceled", "expired")
# The status that a live call with this error would have had. Any other is the server's own failure.
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicBatches:
    maker = "Anthropic"
    notice = (
        "Anthropic stores a batch's notes and replies until they are deleted, for up to 29 days."
        " Its batches are outside its HIPAA terms and zero data retention"
    )
    live_path = "/messages"
    batches_path = "/messages/batches"
    after = "after_id"
    most_requests = 100_000
    most_bytes = 256_000_000
    keeps_labels = False
    uploads_path: str | None = None

    def line(self, custom_id: str, body: bytes) -> bytes:
        return f'{{"custom_id":"{custom_id}","params":'.encode() + body + b"}"

    def upload(self, label: str, lines: Sequence[bytes]) -> Post | None:
        return None

    def uploaded(self, label: str, file: object) -> str | None:
        return None

    def create(self, label: str, lines: Sequence[bytes], file_id: str) -> Post:
        return Post(self.batches_path, b'{"requests":[' + b",".join(lines) + b"]}")

    def status(self, reply: object) -> Status:
        counts = {name: count_at(reply, "request_counts", name) or 0 for name in _COUNTS}
        path = f"{self.batches_path}/{quote(text_at(reply, 'id'), safe='')}"
        return Status(
            id=text_at(reply, "id"),
            ended=text_at(reply, "processing_status") == "ended",
            total=sum(counts.values()),
            done=None,
            succeeded=counts["succeeded"],
            # Not `results_url`, which behind a gateway would take the API key to another host.
            results=(f"{path}/results",),
            stored=(path,),
        )

    def result(self, line: object) -> Result:
        custom_id, kind = text_at(line, "custom_id"), text_at(line, "result", "type")
        if kind in ("canceled", "expired"):
            return Result(custom_id, None)
        if kind == "errored":
            error = dig(line, "result", "error")
            return Result(custom_id, _STATUS_OF_ERROR.get(text_at(error, "error", "type"), 500), error)
        return Result(custom_id if kind == "succeeded" else "", 200, dig(line, "result", "message"))
