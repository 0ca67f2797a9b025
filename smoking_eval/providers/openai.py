"""OpenAI's chat completions, with a strict JSON schema."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from smoking_eval.providers.base import Answer, Chat, Choose, Fault, Generate, Json, Prompt
from smoking_eval.providers.faults import unanswered
from smoking_eval.providers.prompt import answer_schema, system_text, turns
from smoking_eval.providers.reply import (
    count_at,
    dig,
    inclusive_usage,
    list_at,
    served_model,
    text_at,
    text_of_blocks,
    written_answer,
)
from smoking_eval.providers.request import bearer, cap_in, default_cap, endpoint, overlay, with_one_cap
from smoking_eval.providers.thoughts import without_thoughts

# Besides OpenAI's own finish reasons, these hold Mistral's, OpenRouter's and DeepSeek's.
_CUT_OFF = ("length", "content_filter", "model_length")
_FAILED = ("error", "insufficient_system_resource")

_SINCE_GPT_5_6 = re.compile(r"gpt-(5\.[6-9]|[6-9])")


def cache_only_system(body: Json, messages: str, part_type: str) -> None:
    """Mark the first of the body's `messages` as the only thing to cache.

    From GPT-5.6 on, a cache write costs more than plain input. Left to choose, OpenAI may cache each
    document, which is never sent again.
    """
    system = body[messages][0]
    mark = {"mode": "explicit"}
    system["content"] = [{"type": part_type, "text": system["content"], "prompt_cache_breakpoint": mark}]
    body["prompt_cache_options"] = {"mode": "explicit"}


class OpenAI:
    name = "openai"
    default_model: str | None = "chat-latest"
    default_url: str | None = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    api_key_variable = "OPENAI_API_KEY"
    needs_api_key = True
    prompts: tuple[type, ...] = (Choose, Generate, Chat)

    cap_field = "max_completion_tokens"
    fixed_fields: ClassVar[Json] = {"store": False}

    def url(self, base_url: str, model: str) -> str:
        return endpoint(base_url, "/chat/completions")

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        return bearer(api_key)

    def body(self, prompt: Prompt, model: str, parameters: Mapping[str, Any]) -> Json:
        system = [{"role": "system", "content": text}] if (text := system_text(prompt)) else []
        ours: Json = {"model": model, "messages": system + turns(prompt), **self.fixed_fields}
        theirs = with_one_cap(parameters, self.cap_field, default_cap(prompt))
        if isinstance(prompt, Chat):
            # A provider set up for JSON answers must still be able to talk.
            theirs.pop("response_format", None)
        else:
            schema = {"name": "answer", "strict": True, "schema": answer_schema(prompt)}
            ours["response_format"] = {"type": "json_schema", "json_schema": schema}
            if self.takes_cache_marks(model):
                cache_only_system(ours, "messages", "text")
        return overlay(ours, theirs)

    def takes_cache_marks(self, model: str) -> bool:
        return bool(_SINCE_GPT_5_6.match(model))

    def output_cap(self, body: Json) -> int | None:
        cap = cap_in(body)
        return cap and cap * (count_at(body, "n") or 1)

    def read(self, kind: type, reply: object) -> Answer | Fault:
        usage = inclusive_usage(reply, "prompt_tokens", "completion_tokens")
        choice = next(iter(list_at(reply, "choices")), None)
        message, finish = dig(choice, "message"), text_at(choice, "finish_reason")
        if dig(choice, "error"):
            return unanswered(choice, usage)
        # Azure and Gemini leave the message out when they filter a completion. Gemini adds the reason.
        refused = text_at(message, "refusal") or finish.startswith("content_filter:")
        answered = isinstance(message, dict) or finish in _CUT_OFF or refused
        if dig(reply, "error") or finish in _FAILED or not answered:
            return unanswered(reply, usage)
        outcome = "refused" if refused else "cut_off" if finish in _CUT_OFF else "ok"
        text = text_at(message, "content") or text_of_blocks(list_at(message, "content"))
        if outcome == "ok" and not text.strip():
            # A reasoning parser that sees no end of the thoughts files the whole answer under them.
            text = text_at(message, "reasoning_content") or text_at(message, "reasoning")
        return written_answer(kind, outcome, without_thoughts(text), served_model(reply), usage)
