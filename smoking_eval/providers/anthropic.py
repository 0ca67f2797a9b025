"""Anthropic's messages, with structured output."""

from collections.abc import Mapping
from typing import Any

from smoking_eval.providers.base import Answer, Chat, Choose, Fault, Generate, Json, Prompt, Usage
from smoking_eval.providers.clouds import claude_url, is_entra_token, model_in_path, on_azure_host
from smoking_eval.providers.faults import unanswered
from smoking_eval.providers.prompt import answer_schema, system_text, turns
from smoking_eval.providers.reply import (
    count_at,
    dig,
    list_at,
    served_model,
    text_at,
    text_of_blocks,
    written_answer,
)
from smoking_eval.providers.request import bearer, cap_in, default_cap, overlay, with_one_cap

API_VERSION = "2026-10-21"

# Any other stop, such as `schema_enforcement_failed`, leaves text that must not be parsed.
_OUTCOMES = {
    "end_turn": "ok",
    "refusal": "refused",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "stop_sequence": "cut_off",
}


class Anthropic:
    name = "anthropic"
    default_model: str | None = "claude-sonnet-5"
    default_url: str | None = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    api_key_variable = "ANTHROPIC_API_KEY"
    needs_api_key = True
    prompts: tuple[type, ...] = (Choose, Generate, Chat)

    def url(self, base_url: str, model: str) -> str:
        return claude_url(base_url, model)

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        proof = bearer(api_key)
        if api_key and on_azure_host(url) and not is_entra_token(api_key):
            proof = {"x-api-key": api_key, "api-key": api_key}
        return proof if model_in_path(url) else {**proof, "anthropic-version": API_VERSION}

    def body(self, prompt: Prompt, model: str, parameters: Mapping[str, Any]) -> Json:
        ours: Json = {"model": model}
        if text := system_text(prompt):
            # Claude caches only up to a marked block.
            ours["system"] = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
        ours["messages"] = turns(prompt)
        if not isinstance(prompt, Chat):
            ours["output_config"] = {"format": {"type": "json_schema", "schema": answer_schema(prompt)}}
        theirs = with_one_cap(parameters, "max_tokens", default_cap(prompt))
        if "max_completion_tokens" in theirs:
            theirs["max_tokens"] = theirs.pop("max_completion_tokens")
        return overlay(ours, theirs)

    def output_cap(self, body: Json) -> int | None:
        return cap_in(body)

    def read(self, kind: type, reply: object) -> Answer | Fault:
        usage, stop = _usage(dig(reply, "usage")), text_at(reply, "stop_reason")
        if dig(reply, "error") or not stop or not isinstance(dig(reply, "content"), list):
            return unanswered(reply, usage)
        # A message may end at the user's own stop sequence; an object cut there is incomplete.
        outcome = "ok" if kind is Chat and stop == "stop_sequence" else _OUTCOMES.get(stop, "invalid")
        text = text_of_blocks(list_at(reply, "content"))
        return written_answer(kind, outcome, text, served_model(reply), usage)


def body_at(url: str, body: Json) -> Json:
    """Where the address names the model, the body holds the API's version, and no header does."""
    if model_in_path(url) is None:
        return body
    return {"anthropic_version": API_VERSION} | {
        name: value for name, value in body.items() if name != "model"
    }


def _usage(usage: object) -> Usage | None:
    """Unlike OpenAI's, `input_tokens` leaves out the cached tokens."""
    fresh, output = count_at(usage, "input_tokens"), count_at(usage, "output_tokens")
    if fresh is None or output is None:
        return None
    return Usage(
        input=fresh,
        cache_read=count_at(usage, "cache_read_input_tokens") or 0,
        cache_write=count_at(usage, "cache_creation_input_tokens") or 0,
        output=output,
        reasoning=min(count_at(usage, "output_tokens_details", "thinking_tokens") or 0, output),
    ).if_counted()
