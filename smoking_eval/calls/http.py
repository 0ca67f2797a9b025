"""One POST, timed. Redirects are never followed, so notes go only to the host that was announced."""

import os
import time
from dataclasses import dataclass
from enum import Enum

import requests
import urllib3

from smoking_eval.calls.connections import Adapter, deadline
from smoking_eval.calls.endpoint import is_intercepted, is_loopback
from smoking_eval.calls.retries import RetryKind
from smoking_eval.version import __version__

CONNECT_TIMEOUT_S = 15
MOST_REPLY_BYTES = 8 * 1024**2
_BAD_ADDRESS = (
    requests.exceptions.InvalidSchema,
    requests.exceptions.InvalidURL,
    urllib3.exceptions.LocationValueError,
)


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # names in lower case
    text: str
    latency_s: float  # from sending the request until the last byte of the reply


class NoResponse(Enum):
    """No whole response came. Exceptions are not passed on, as their text can quote a header."""

    UNREACHABLE = "could not connect"
    UNTRUSTED = "the TLS connection failed (for a private authority, set REQUESTS_CA_BUNDLE or SSL_CERT_FILE)"
    BAD_PROXY = "the proxy cannot be used; check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
    INTERCEPTED = (
        "a vcrpy cassette, or a patch of HTTP or the clock, is active in this process and would record the"
        " API key and the note, or fake the reply; record with `smoking-eval run` first"
    )
    TIMED_OUT = "timed out (--call-timeout allows longer)"
    DROPPED = "the connection dropped before the reply was whole"
    OVERSIZED = f"the reply is over {MOST_REPLY_BYTES // 1024**2} MB"

    def retry(self, *, reached: bool) -> RetryKind | None:
        """None when no retry can help. `reached` is whether this address has ever answered."""
        return {
            NoResponse.UNREACHABLE: RetryKind.TRANSIENT if reached else RetryKind.NO_SERVER,
            NoResponse.TIMED_OUT: RetryKind.COSTLY,
            NoResponse.DROPPED: RetryKind.TRANSIENT,
        }.get(self)


class Client:
    """Posts to one address, from any thread, over kept-alive connections.

    It avoids requests' sessions, which read redirects, send cookies and let ~/.netrc replace the API key.
    """

    def __init__(self, url: str, timeout_s: float, connections: int) -> None:
        self._url = url
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "Accept-Encoding": "gzip",
            "User-Agent": f"smoking-eval/{__version__}",
        }
        self._timeout_s = timeout_s
        with requests.Session() as session:
            environment = session.merge_environment_settings(url, {}, True, None, None)
        bundle, file = environment["verify"], os.environ.get("SSL_CERT_FILE")
        self._verify = bundle if isinstance(bundle, str) and bundle else file or True
        # REQUESTS_CA_BUNDLE, when set alone, names the only authorities to trust.
        self._adapter = Adapter(connections, system_certificates=self._verify is True or bool(file))
        # Notes meant for a local model must not leave the machine by way of a proxy.
        self._proxies = {} if is_loopback(url) else environment["proxies"]

    def post(self, body: bytes, headers: dict[str, str]) -> Response | NoResponse:
        return self.send("POST", self._url, body, headers)

    def send(
        self,
        method: str,
        url: str,
        body: bytes | None,
        headers: dict[str, str],
        *,
        extra_s: float = 0,
        most_bytes: int | None = None,
    ) -> Response | NoResponse:
        """To any path of the same host. A large transfer needs `extra_s` beyond the timeout."""
        if is_intercepted():
            return NoResponse.INTERCEPTED
        request = requests.Request(method, url, self._headers | headers, data=body).prepare()
        # urllib3 writes the body under the first limit.
        timeout = (min(CONNECT_TIMEOUT_S, self._timeout_s) + extra_s, self._timeout_s)
        started = time.perf_counter()
        deadline.set(started + self._timeout_s + extra_s)
        try:
            with self._adapter.send(
                request, stream=True, timeout=timeout, verify=self._verify, proxies=self._proxies
            ) as response:
                return self._receive(response, started, most_bytes or MOST_REPLY_BYTES)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            return _no_response(error)

    def close(self) -> None:
        self._adapter.close()

    def _receive(self, response: requests.Response, started: float, most_bytes: int) -> Response | NoResponse:
        content = bytearray()
        for chunk in response.iter_content(16384):
            content += chunk
            if len(content) > most_bytes:
                return NoResponse.OVERSIZED
        latency_s = time.perf_counter() - started
        headers = {name.lower(): value for name, value in response.headers.items()}
        return Response(response.status_code, headers, content.decode("utf-8-sig", "replace"), latency_s)


def _no_response(error: Exception) -> NoResponse:
    if isinstance(error, _BAD_ADDRESS):  # ours was checked before the run
        return NoResponse.BAD_PROXY
    cause = error.args[0] if error.args else None
    # urllib3 wraps only the failures from before a request was sent in MaxRetryError, TLS ones aside.
    if isinstance(cause, urllib3.exceptions.MaxRetryError):
        if not isinstance(error, requests.exceptions.SSLError):
            return NoResponse.UNREACHABLE
        return NoResponse.DROPPED if "EOF" in str(cause.reason) else NoResponse.UNTRUSTED
    if isinstance(error, requests.Timeout) or isinstance(cause, urllib3.exceptions.ReadTimeoutError):
        return NoResponse.TIMED_OUT
    if not isinstance(error, requests.RequestException | urllib3.exceptions.HTTPError):
        return NoResponse.UNTRUSTED  # requests raises a bare OSError for a CA bundle that is not there
    return NoResponse.DROPPED
