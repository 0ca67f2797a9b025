"""OpenAI's batch API: a file of requests is uploaded, and a batch is created from it."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from smoking_eval.providers.batch import Post, Result, Status
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.reply import count_at, dig, list_at, text_at

_ENDPOINT = "/v1/chat/completions"
_LABEL = "smoking_eval_batch"
_CUT_SHORT = ("failed", "expired", "cancelled")
_NEVER_RUN = ("batch_expired", "batch_cancelled")
_DAY_S = 86_400


class OpenAIBatches:
    maker = "OpenAI"
    notice = (
        "OpenAI stores a batch's notes and replies until they are deleted, for up to 30 days."
        " Zero data retention does not cover batches"
    )
    live_path = "/chat/completions"
    batches_path = "/batches"
    after = "after"
    most_requests = 50_000
    most_bytes = 200_000_000
    keeps_labels = True
    uploads_path: str | None = "/files?purpose=batch"

    def line(self, custom_id: str, body: bytes) -> bytes:
        return (
            f'{{"custom_id":"{custom_id}","method":"POST","url":"{_ENDPOINT}","body":'.encode() + body + b"}"
        )

    def upload(self, label: str, lines: Sequence[bytes]) -> Post | None:
        from urllib3 import encode_multipart_formdata

        fields: dict[str, str | tuple[str, bytes, str]] = {
            "purpose": "batch",
            # A batch ends within a day, so notes need not wait for a run that never comes back.
            "expires_after[anchor]": "created_at",
            "expires_after[seconds]": str(3 * _DAY_S),
            "file": (_file_name(label), b"\n".join([*lines, b""]), "application/jsonl"),
        }
        return Post("/files", *encode_multipart_formdata(fields))

    def uploaded(self, label: str, file: object) -> str | None:
        return _file(text_at(file, "id")) if text_at(file, "filename") == _file_name(label) else None

    def create(self, label: str, lines: Sequence[bytes], file_id: str) -> Post:
        body = {
            "input_file_id": file_id,
            "endpoint": _ENDPOINT,
            "completion_window": "24h",
            "metadata": {_LABEL: label},
            "output_expires_after": {"anchor": "created_at", "seconds": 30 * _DAY_S},
        }
        return Post(self.batches_path, json.dumps(body).encode())

    def status(self, reply: object) -> Status:
        state = text_at(reply, "status")
        sent, *written = (text_at(reply, f"{name}_file_id") for name in ("input", "output", "error"))
        total, good, bad = (
            count_at(reply, "request_counts", n) or 0 for n in ("total", "completed", "failed")
        )
        errors = list_at(reply, "errors", "data")
        return Status(
            id=text_at(reply, "id"),
            ended=state in ("completed", *_CUT_SHORT),
            total=total,
            done=good + bad,
            succeeded=good,
            results=tuple(f"{_file(name)}/content" for name in written if name),
            stored=tuple(_file(name) for name in (sent, *written) if name),
            label=text_at(reply, "metadata", _LABEL),
            cut_short=state in _CUT_SHORT,
            fault=http_fault(400, {"error": next(iter(errors), None)}) if state == "failed" else None,
            queue_full=any(text_at(error, "code") == "token_limit_exceeded" for error in errors),
        )

    def result(self, line: object) -> Result:
        custom_id = text_at(line, "custom_id")
        if text_at(line, "error", "code") in _NEVER_RUN:
            return Result(custom_id, None)
        if status := count_at(line, "response", "status_code"):
            return Result(custom_id, status, dig(line, "response", "body"))
        return Result(custom_id, 200, {"error": dig(line, "error")})


def _file_name(label: str) -> str:
    return f"smoking-eval-{label}.jsonl"


def _file(file_id: str) -> str:
    return f"/files/{quote(file_id, safe='')}"
