"""Connections that trust the system's certificates, and read a reply only until its call's deadline."""

import functools
import http.client
import io
import socket
import ssl
import time
from contextvars import ContextVar
from typing import Any

from requests.adapters import HTTPAdapter

# By `time.perf_counter`. A socket's own timeout starts again with every byte that arrives.
deadline: ContextVar[float] = ContextVar("deadline")


class Adapter(HTTPAdapter):
    def __init__(self, connections: int, *, system_certificates: bool) -> None:
        super().__init__(pool_maxsize=connections)
        self._system_certificates = system_certificates

    def get_connection_with_tls_context(self, *arguments: Any, **named: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **named)
        trusting = self._system_certificates and pool.scheme == "https"
        pool.ConnectionCls = _connection_class(type(pool).ConnectionCls, trusting)
        return pool


@functools.cache
def _connection_class(base: Any, system_certificates: bool) -> type:
    class Connection(base):  # type: ignore[misc]
        response_class = _Response

        def __init__(self, *arguments: Any, **named: Any) -> None:
            if system_certificates:
                import truststore

                # One each: a shared context shakes hands one at a time, which would count as latency.
                named["ssl_context"] = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            super().__init__(*arguments, **named)

    return Connection


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **named: Any) -> None:
        super().__init__(sock, *arguments, **named)
        self.fp = io.BufferedReader(_UntilDeadline(self.fp.detach(), sock))


class _UntilDeadline(io.RawIOBase):
    def __init__(self, stream: Any, sock: socket.socket) -> None:
        self._stream = stream
        self._socket = sock

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left_s := deadline.get() - time.perf_counter()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left_s)
        return int(self._stream.readinto(buffer))

    def close(self) -> None:
        self._stream.close()
        super().close()
