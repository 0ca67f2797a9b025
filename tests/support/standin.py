"""A loopback server that stands in for every provider. Its answers are arbitrary, never a model's.

with StandIn() as server:
    server.usage = Tokens(input=2000, output=100)
    server.fault = lambda request, number: faults.rate_limit() if number % 3 == 0 else None
    subprocess.run(command, env={**os.environ, **server.env()})
    assert len(server.paid) == 10
"""

import gzip
import json
import socket
import sys
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import standin_faults as faults
from support.standin_replies import Reply, Tokens, answer_body, example
from support.standin_requests import Request

__all__ = ["ACCOUNT", "KEY", "Reply", "Request", "StandIn", "Tokens", "faults"]

KEY = "sk-Zq7Xv-standin-Jw4Kp9Rm2Ty6-Qz8W"
ACCOUNT = "acct-standin-Vb5Nx3Hq"


class StandIn:
    """Every setting may be changed while it runs, or given as a keyword."""

    def __init__(self, **settings):
        self.delay = 0.0  # seconds before each response
        self.usage = Tokens()
        self.model = None  # as served; None repeats the one asked for
        self.gzip = False
        self.tls = None  # a server's SSLContext, given before it starts
        for name, value in settings.items():
            getattr(self, name)  # a misspelt setting must not pass unnoticed
            setattr(self, name, value)
        self.requests = []
        self.paid = []  # answered with a model's reply, usable or not, even if the client had gone by then
        self.max_in_flight = 0
        self.closing = threading.Event()
        self._in_flight = 0
        self._lock = threading.Lock()

    def choose(self, request, name, codes):
        return codes[zlib.crc32(f"{name} {request.text}".encode(errors="replace")) % len(codes)]

    def generate(self, request):
        return example(request.schema)

    def chat(self, request):
        return f"Stand-in message {len(request.messages)}."

    def fault(self, request, number):
        """None, or one of `faults`. Requests are numbered from 1 as they arrive."""

    def __enter__(self):
        self._server = _Server(self)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, kind, error, traceback):
        self.closing.set()
        self._server.stop()
        if self._server.errors and error is None:
            raise self._server.errors[0]

    def env(self):
        urls = {"OPENAI": "/v1", "TYPESAFE": "", "ANTHROPIC": "", "COMPATIBLE": "/compatible/v1"}
        return {
            **{f"{maker}_BASE_URL": self.url + path for maker, path in urls.items()},
            **{f"{maker}_API_KEY": KEY for maker in urls},
        }

    def content(self, request):
        if request.options:
            return {name: self.choose(request, name, list(codes)) for name, codes in request.options.items()}
        return self.generate(request) if request.schema else self.chat(request)

    def answer(self, request, content=None, ending="done"):
        content = self.content(request) if content is None else content
        model = self.model or request.body.get("model", "named-in-the-address")
        return Reply(200, answer_body(request, content, model, Tokens(*self.usage), ending), paid=True)

    def respond_to_other(self, method, path, headers, sent):
        """None, or the reply to a call that asks no model."""

    def respond(self, request):
        with self._arrival(request) as number:
            if request.format is None:
                return Reply(404, {"error": {"message": "Unknown path.", "type": "not_found_error"}})
            fault = self.fault(request, number)
            self.closing.wait(self.delay)
            reply = fault(self, request) if fault else self.answer(request)
            if reply.paid:
                with self._lock:
                    self.paid.append(request)
            reply.headers = {**_account_headers(request, number), **reply.headers}
            return reply

    @contextmanager
    def _arrival(self, request):
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
            self._in_flight += 1
            self.max_in_flight = max(self.max_in_flight, self._in_flight)
        try:
            yield number
        finally:
            with self._lock:
                self._in_flight -= 1


def _account_headers(request, number):
    account, request_id = {
        "anthropic": (("anthropic-organization-id", "anthropic-workspace-id"), "request-id"),
        "typesafe": ((), "x-typesafe-request-id"),
    }.get(request.format, (("openai-organization", "openai-project"), "x-request-id"))
    cookie = f"session={ACCOUNT}; Path=/; HttpOnly"
    return {**dict.fromkeys(account, ACCOUNT), "set-cookie": cookie, request_id: f"req_{number:06}"}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, stand_in):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.stand_in = stand_in
        self.errors = []
        self._connections = set()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        """A client may vanish at any time. Any other error is the test's, and is raised on exit."""
        if not isinstance(error := sys.exc_info()[1], ConnectionError):
            self.errors.append(error)

    def stop(self):
        self.shutdown()
        self.server_close()
        # A kept-alive connection would go on answering.
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        if self.command == "POST" and len(sent) < max(length, 1):  # the client was killed while it wrote
            self.close_connection = True
            return
        stand_in = self.server.stand_in
        reply = stand_in.respond_to_other(self.command, self.path, self.headers, sent)
        reply = reply or stand_in.respond(Request(self.path, self.headers, json.loads(sent or "{}"), sent))
        if reply.body is not None:
            self._send(reply)
        if reply.body is None or reply.truncated:
            self.close_connection = True

    do_GET = do_DELETE = do_POST

    def _send(self, reply):
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", **reply.headers}
        if self.server.stand_in.gzip:
            data, headers["Content-Encoding"] = gzip.compress(data), "gzip"
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": str(len(data))}.items():
            self.send_header(name, value)
        self.end_headers()
        while reply.drip_s and data and not self.server.stand_in.closing.wait(reply.drip_s):
            self.wfile.write(data[:1])
            data = data[1:]
        self.wfile.write(data[: len(data) // 2] if reply.truncated else data)

    def log_message(self, *args):
        pass
