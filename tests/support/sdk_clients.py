"""The makers' own clients, aimed at the stand-in, strict about replies and with no retries."""

import ssl

import anthropic
import httpx2
import openai
import typesafe_sdk

from smoking_eval.providers.registry import WIRE_FORMATS
from support.standin import KEY
from support.wire_prompts import CHOOSE, body_of

# Each client would otherwise load the system's certificates, which takes longer than its call.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def sdk_call(server, name, prompt=CHOOSE):
    body = body_of(name, prompt)
    with httpx2.Client(verify=_NO_CERTIFICATES, timeout=30) as http:
        common = {
            "api_key": KEY,
            "base_url": server.env()[WIRE_FORMATS[name].url_variable],
            "http_client": http,
        }
        if name == "typesafe":
            once = typesafe_sdk.RetryPolicy(max_retries=0)
            return typesafe_sdk.TypeSafeClient(**common, retry=once, compression=False).system_one(**body)
        common |= {"max_retries": 0, "_strict_response_validation": True}
        if name == "anthropic":
            return anthropic.Anthropic(**common).messages.create(**body)
        client = openai.OpenAI(**common)
        return (client.decisions if name == "openai-decisions" else client.chat.completions).create(**body)
