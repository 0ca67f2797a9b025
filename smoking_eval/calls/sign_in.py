"""Signs in to a cloud through its own library, which finds the credentials and renews them."""

import contextlib
import logging
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from smoking_eval.errors import InputError
from smoking_eval.providers.clouds import bedrock_host
from smoking_eval.providers.request import bearer

GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
# All that is quoted of a library's error, since the rest can hold a secret or an account's name.
_ERROR_CODE = re.compile(r"\b(AADSTS\d+|invalid_(?:grant|client|scope)|ExpiredToken|AccessDenied)\b")
_ENVIRONMENT_LOCK = threading.Lock()

# From a request's method, address, headers and body: the headers that prove who sends it.
Signer = Callable[[str, str, Mapping[str, str], bytes], dict[str, str]]


def _entra(url: str, scope: str | None) -> Signer:
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    parts = urlsplit(url)
    if (parts.hostname or "").endswith(".azure.us"):
        audience = "cognitiveservices.azure.us"
    else:
        audience = "ai.azure.com" if parts.path.endswith("/v1/messages") else "cognitiveservices.azure.com"
    token = get_bearer_token_provider(DefaultAzureCredential(), scope or f"https://{audience}/.default")
    return lambda *_: bearer(token())


def _google(url: str, scope: str | None) -> Signer:
    import google.auth
    from google.auth.transport.requests import Request

    credentials, _ = google.auth.default(scopes=[scope or GOOGLE_SCOPE])

    def sign(*_: object) -> dict[str, str]:
        if not credentials.valid:  # false some minutes before the token ends
            credentials.refresh(Request())
        return bearer(credentials.token)

    return sign


def _aws(url: str, scope: str | None) -> Signer:
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.exceptions import NoCredentialsError
    from botocore.session import Session

    session = Session()
    kind, region = bedrock_host(url) or ("mantle" if "/anthropic/" in url else "runtime", None)
    region = region or os.environ.get("AWS_REGION") or session.get_config_variable("region")
    if not region:
        raise InputError("the url names no AWS region, so set AWS_REGION")
    if (credentials := session.get_credentials()) is None:
        raise NoCredentialsError
    service = "bedrock-mantle" if kind == "mantle" else "bedrock"

    def sign(method: str, url: str, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
        # A gateway removes its own headers, which would void a signature that covered them.
        signed = {name: value for name, value in headers.items() if name.lower().startswith("x-amz")}
        request = AWSRequest(method, url, signed, body)
        SigV4Auth(credentials.get_frozen_credentials(), service, region).add_auth(request)
        return dict(request.headers.items())

    return sign


@dataclass(frozen=True)
class Cloud:
    open: Callable[[str, str | None], Signer]
    library: str
    loggers: tuple[str, ...]
    variable_prefix: str
    how_to_sign_in: str
    permission: str


CLOUDS = {
    "entra": Cloud(
        _entra,
        "azure-identity",
        ("azure.identity", "msal"),
        "AZURE_",
        "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET",
        "a role on the resource, such as Cognitive Services OpenAI User",
    ),
    "google": Cloud(
        _google,
        "google-auth",
        ("google.auth", "google.oauth2"),
        "GOOGLE_",
        "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS",
        "the Vertex AI User role, in a project where the model is enabled",
    ),
    "aws": Cloud(
        _aws,
        "botocore",
        ("botocore.auth", "botocore.credentials", "botocore.tokens"),
        "AWS_",
        "run `aws sso login`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        "unexpired credentials, and leave to invoke this model in this region",
    ),
}


class SignIn:
    """One provider's credentials, for any thread. Nothing is imported or looked for until `headers`."""

    def __init__(self, auth: str, url: str, scope: str | None, environment: Mapping[str, str]) -> None:
        self._auth, self._url, self._scope, self._cloud = auth, url, scope, CLOUDS[auth]
        prefix = self._cloud.variable_prefix
        self._variables = {name: value for name, value in environment.items() if name.startswith(prefix)}
        self._lock = threading.Lock()
        self._signer: Signer | None = None
        self._failure: str | None = None

    @property
    def what_to_check(self) -> str:
        return f"that the identity found by auth = {self._auth} has {self._cloud.permission}"

    def headers(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
        """Raises InputError. A failure is final, so that a wrong secret is not tried once for each note."""
        with self._lock:
            if self._failure is None:
                try:
                    return self._sign(method, url, headers, body)
                except Exception as error:  # the libraries share no base class, and run other programs
                    self._failure = self._explain(error)
            raise InputError(self._failure)

    def _sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
        if self._signer is None:
            for name in self._cloud.loggers:  # they log tokens, and what token servers say
                logging.getLogger(name).setLevel(logging.CRITICAL)
            with _in_environment(self._variables):
                self._signer = self._cloud.open(self._url, self._scope)
        signed = self._signer(method, url, headers, body)
        if "Authorization" not in signed or not all(map(is_header_value, signed.values())):
            raise InputError(f"auth = {self._auth} found a credential that cannot be sent in a header")
        return signed

    def _explain(self, error: Exception) -> str:
        auth, cloud = self._auth, self._cloud
        if isinstance(error, InputError):
            return str(error)
        if isinstance(error, ImportError):
            return f"auth = {auth} needs a library: pip install {cloud.library}"
        cause = ", ".join([type(error).__name__, *_ERROR_CODE.findall(str(error))[:1]])
        return f"auth = {auth} could not sign in ({cause}): {cloud.how_to_sign_in}"


def is_header_value(text: str) -> bool:
    return text.isascii() and text.isprintable()


@contextlib.contextmanager
def _in_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """The libraries read only the process's variables, and would pass over those of the env file."""
    with _ENVIRONMENT_LOCK:
        added = {name: value for name, value in variables.items() if not os.environ.get(name)}
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]
