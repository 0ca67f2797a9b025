"""Servers that copy OpenAI's chat completions: llama.cpp, vLLM, Ollama, hosted gateways and Azure OpenAI."""

from typing import ClassVar
from urllib.parse import parse_qs, quote, urlsplit

from smoking_eval.providers.base import Json
from smoking_eval.providers.clouds import is_entra_token, on_azure_host, vertex_chat_url
from smoking_eval.providers.openai import OpenAI
from smoking_eval.providers.request import bearer


class Compatible(OpenAI):
    name = "compatible"
    default_model: str | None = None
    default_url: str | None = None
    url_variable = "COMPATIBLE_BASE_URL"
    api_key_variable = "COMPATIBLE_API_KEY"
    needs_api_key = False

    # Ollama ignores `max_completion_tokens`, and Mistral rejects both it and `store`.
    cap_field = "max_tokens"
    fixed_fields: ClassVar[Json] = {}

    def url(self, base_url: str, model: str) -> str:
        parts = urlsplit(base_url)
        if is_azure(base_url) and parts.path.rstrip("/") in ("", "/openai"):
            # Only the resource was given. On Azure the model's name is the deployment's.
            versioned = "api-version" in parse_qs(parts.query)
            path = f"/openai/deployments/{quote(model, safe='')}" if versioned else "/openai/v1"
            base_url = parts._replace(path=path).geturl()
        return super().url(vertex_chat_url(base_url), model)

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        if not api_key or is_entra_token(api_key):
            return bearer(api_key)
        if is_azure(url):
            return {"api-key": api_key}
        if "/openai/v1/" in urlsplit(url).path:
            # Azure's v1 API behind a gateway, or another host with the same path: each reads its own header.
            return {"api-key": api_key, **bearer(api_key)}
        return bearer(api_key)

    def takes_cache_marks(self, model: str) -> bool:
        return False


def is_azure(url: str) -> bool:
    parts = urlsplit(url)
    return (
        on_azure_host(url) or "/openai/deployments/" in parts.path or "api-version" in parse_qs(parts.query)
    )
