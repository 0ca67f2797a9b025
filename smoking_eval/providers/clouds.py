"""Where Azure, Bedrock and Vertex differ from the makers' own APIs.

The address alone picks the route, so that another way of signing in never renames a cassette.
"""

import re
from urllib.parse import quote, unquote, urlsplit

from smoking_eval.providers.request import endpoint

_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".azure.us")
# Private endpoints put their own labels around the service and the region.
_BEDROCK_HOST = re.compile(r"(?:^|\.)bedrock-(runtime|mantle)(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.")
_VERTEX_LOCATION = re.compile(r"/projects/[^/]+/locations/[^/]+$")
_VERTEX_CLAUDE = re.compile(
    r"(.*/projects/[^/]+/locations/[^/]+)(?:/publishers/anthropic(?:/models(?:/[^/]+:rawPredict)?)?)?"
)
_MODEL_IN_PATH = re.compile(r"/model/([^/]+)/invoke/?$|/publishers/anthropic/models/([^/]+):rawPredict/?$")
_JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")
ANY_MODEL = "{model}"


def claude_url(base_url: str, model: str) -> str:
    parts = urlsplit(base_url)
    path, bedrock = parts.path.rstrip("/"), bedrock_host(base_url)
    if vertex := _VERTEX_CLAUDE.fullmatch(path):
        path = f"{vertex[1]}/publishers/anthropic/models/{quote(model, safe='@:')}:rawPredict"
    elif model_in_path(base_url) or (bedrock and bedrock[0] == "runtime" and not path):
        path = f"{_MODEL_IN_PATH.sub('', path)}/model/{quote(model, safe=':;')}/invoke"
    elif not path and (bedrock or on_azure_host(base_url)):
        path = "/anthropic/v1/messages"
    else:
        return endpoint(base_url, "/v1/messages")
    return parts._replace(path=path, fragment="").geturl()


def vertex_chat_url(base_url: str) -> str:
    """Vertex's OpenAI-style API when only a project and location were given, or else `base_url`."""
    bare = _VERTEX_LOCATION.search(urlsplit(base_url).path.rstrip("/"))
    return endpoint(base_url, "/endpoints/openapi") if bare else base_url


def model_in_path(url: str) -> str | None:
    """Bedrock Runtime and Vertex name a Claude model in the address, and refuse one in the body."""
    found = _MODEL_IN_PATH.search(urlsplit(url).path)
    return unquote(found[1] or found[2]) if found else None


def bedrock_host(url: str) -> tuple[str, str] | None:
    """The kind of endpoint (runtime or mantle) and its region."""
    found = _BEDROCK_HOST.search(urlsplit(url).hostname or "")
    return (found[1], found[2]) if found else None


def on_azure_host(url: str) -> bool:
    return (urlsplit(url).hostname or "").endswith(_AZURE_HOSTS)


def on_cloud(url: str) -> bool:
    """A cloud resells the model here, at its own prices and without the maker's batch API."""
    vertex = re.search(r"/projects/[^/]+/locations/", url)
    return bool(on_azure_host(url) or bedrock_host(url) or model_in_path(url) or vertex)


def is_entra_token(api_key: str) -> bool:
    """Azure takes a token only as a bearer. Its API keys hold no dots."""
    return bool(_JSON_WEB_TOKEN.fullmatch(api_key))
