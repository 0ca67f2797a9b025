"""From a provider's spec, such as `openai:gpt-6-luna` or a configured name, to its endpoint."""

import json
import re
from collections.abc import Mapping
from urllib.parse import parse_qs, urlsplit

from smoking_eval.calls.endpoint import Endpoint
from smoking_eval.calls.pricing import ListedPrice, PriceList, parse_price
from smoking_eval.errors import InputError
from smoking_eval.files.structured import parse_json
from smoking_eval.providers.base import Json, WireFormat
from smoking_eval.providers.clouds import ANY_MODEL, model_in_path
from smoking_eval.providers.compatible import is_azure
from smoking_eval.providers.openai import OpenAI
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.access import ACCESS_SETTINGS, read_headers, read_sign_in
from smoking_eval.run.configuration import Entry, Section, convert, refuse_unknown
from smoking_eval.run.manifest import ARM_PARTS
from smoking_eval.run.options import Option, seconds

HOSTED_TIMEOUT_S, LOCAL_TIMEOUT_S = 120, 600
_CALL_SETTINGS = ("type", "url", "model", "key-variable", "parameters", "price", "timeout")
_SETTINGS = (*_CALL_SETTINGS, *ACCESS_SETTINGS, *ARM_PARTS)
_TIMEOUT = Option("timeout", "SECONDS", "", seconds)
_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_RESERVED = (*WIRE_FORMATS, "rules", "file", "python")


def resolve_endpoint(
    spec: str,
    default_model: str | None,
    configured: Mapping[str, Section],
    environment: Mapping[str, str],
    prices: PriceList,
    timeout_s: float | None,
) -> Endpoint | None:
    name, _, typed_model = spec.partition(":")
    section = configured.get(name)
    if section is None and name not in WIRE_FORMATS:
        return None
    wire = WIRE_FORMATS[name] if section is None else _configured_wire(name, section)
    section = {setting: entry for setting, entry in (section or {}).items() if entry.text}
    model = typed_model.strip() or _text(section, "model") or default_model or wire.default_model
    if not model:
        raise InputError(f"{spec}: name the model, as in {name}:MODEL")
    api_key_variable = _api_key_variable(name, wire, section)
    if "timeout" in section and timeout_s is None:
        timeout_s = convert(_TIMEOUT, section["timeout"].text, section["timeout"].where)
    base_url = _base_url(spec, wire, section, environment)
    url = wire.url(base_url, model)
    if model_in_path(base_url) and (
        wire.name != "anthropic" or model_in_path(base_url) not in (model, ANY_MODEL)
    ):
        raise InputError(
            f"{spec}: a url that names a model needs type = anthropic, and the same model in the model"
            f" setting; or write {ANY_MODEL} in the url"
        )
    price = _price(section["price"]) if "price" in section else prices.find(wire.name, model)
    # They belong with OpenAI's own API key, at the address that was set beside it.
    own_account = api_key_variable == OpenAI.api_key_variable and url == wire.url(
        environment.get(OpenAI.url_variable) or str(OpenAI.default_url), model
    )
    return Endpoint(
        name=spec,
        wire=wire,
        url=url,
        model=model,
        parameters=_parameters(section["parameters"]) if "parameters" in section else {},
        price=price.on_azure() if price and is_azure(url) else price,
        timeout_s=timeout_s or (HOSTED_TIMEOUT_S if wire.default_url else LOCAL_TIMEOUT_S),
        api_key_variable=api_key_variable or f"the key-variable of {name}",
        needs_api_key=(wire.needs_api_key and bool(api_key_variable)) or "key-variable" in section,
        api_key=environment.get(api_key_variable) if api_key_variable else None,
        account_headers=_account_headers(environment) if own_account else {},
        given_headers=read_headers(section, environment),
        sign_in=read_sign_in(section, wire, url, environment),
    )


def _account_headers(environment: Mapping[str, str]) -> dict[str, str]:
    given = {name: environment[name] for name in _ACCOUNT_HEADERS if name in environment}
    for name, value in given.items():
        if not re.fullmatch(r"[!-~]+", value):
            raise InputError(f"{name} holds a space or a character that no id has; copy it again")
    return {_ACCOUNT_HEADERS[name]: value for name, value in given.items()}


def _text(section: Section, name: str) -> str | None:
    return section[name].text if name in section else None


def _configured_wire(name: str, section: Section) -> WireFormat:
    refuse_unknown(section, _SETTINGS)
    if name in _RESERVED:
        raise InputError(
            f"[smoking-eval.provider.{name}]: {name} is a built-in provider; choose another name"
        )
    kind = (_text(section, "type") or "compatible").lower()
    if kind not in WIRE_FORMATS:
        raise InputError(f"{section['type'].where} must be one of {', '.join(WIRE_FORMATS)}, not {kind!r}")
    return WIRE_FORMATS[kind]


def _api_key_variable(name: str, wire: WireFormat, section: Section) -> str | None:
    if "key-variable" not in section:
        # An API key goes only to the address that it was set for, never to another that is configured.
        if "url" in section and wire.needs_api_key and not {"auth", "headers"} & set(section):
            raise InputError(
                f"{section['url'].where} is set, so {name} also needs a key-variable, auth or headers"
            )
        return None if "url" in section or "auth" in section else wire.api_key_variable
    entry = section["key-variable"]
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", entry.text) or re.fullmatch(r"[0-9A-F]{20,}", entry.text):
        # The value is not quoted: people paste the API key itself here.
        raise InputError(
            f"{entry.where} must be the name of an environment variable, in capitals, not the key"
        )
    return entry.text


def _base_url(spec: str, wire: WireFormat, section: Section, environment: Mapping[str, str]) -> str:
    url = _text(section, "url") or environment.get(wire.url_variable) or wire.default_url
    if not url:
        raise InputError(
            f"{spec}: set {wire.url_variable} to the server's address, as in http://127.0.0.1:8080/v1"
        )
    where = section["url"].where if "url" in section else wire.url_variable
    try:
        parts = urlsplit(url)
        valid = (
            parts.scheme in ("http", "https")
            and re.fullmatch(r"\w[\w.-]*|[0-9a-f:.]*:[0-9a-f:.]*", parts.hostname or "")
            and (parts.hostname or "").encode("idna")  # raises for an empty or overlong label
            and parts.port != 0
        )
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url):
        raise InputError(f"{where} must be an address that starts with http:// or https://")
    # The address is stored in cassettes and run folders.
    if "@" in parts.netloc or set(parse_qs(parts.query, keep_blank_values=True)) - {"api-version"}:
        raise InputError(f"{where} may hold no password, and no query but api-version; keys go in a variable")
    return url


def _parameters(entry: Entry) -> Json:
    parameters = parse_json(entry.text, entry.where)
    if not isinstance(parameters, dict):
        raise InputError(f'{entry.where} must be a JSON object, such as {{"temperature": 0}}')
    try:
        json.dumps(parameters, allow_nan=False)
    except ValueError:
        raise InputError(f"{entry.where} holds NaN or Infinity, which JSON does not allow") from None
    if "model" in parameters or parameters.get("stream"):
        raise InputError(f"{entry.where} may not set model (it has its own setting) or stream")
    return parameters


def _price(entry: Entry) -> ListedPrice:
    return parse_price(parse_json(entry.text, entry.where) if "{" in entry.text else entry.text, entry.where)
