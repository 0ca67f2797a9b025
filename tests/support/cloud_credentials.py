"""Fixed fake credentials in place of each cloud's default chain, which must never run in a test."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import azure.identity
import botocore.session
import google.auth
import google.oauth2.credentials
from azure.core.credentials import AccessToken
from botocore.credentials import Credentials

AWS = {
    "aws_access_key": "AKIAFAKE7Q2XW9ZV4KJP",
    "aws_secret_key": "fake/Hq5Zt8Wv3Xn6Kb9Jm2Rc4Yd7",
    "aws_session_token": "FwoFake//Zx8Qv5Wk2Jn7+Hb4Tm9Rc6Yp3==",
}


def token(number):
    return f"eyJ0eXBGYWtl.Zq{number}Xv7Jw{number}Kp9Rm{number}Ty6Qz8W{number}.c2lnRmFrZ{number}Q"


class FakeClouds:
    """Entra and Google hand out token(1), token(2) and so on."""

    def __init__(self):
        self.lifetime_s = 3600
        self.fails_from = None  # the number of the first token that is refused
        self.issued = 0
        self.chains = []  # the clouds whose credentials were looked for
        self.scopes = []
        self.aws = Credentials(*AWS.values())

    def issue(self):
        self.issued += 1
        return None if self.fails_from and self.issued >= self.fails_from else token(self.issued)

    def get_token(self, *scopes, **options):
        self.scopes += scopes
        time.sleep(0.02)  # long enough for threads to collide
        if (issued := self.issue()) is None:
            raise RuntimeError(f"AADSTS7000215: wrong secret {token(0)}")
        return AccessToken(issued, int(time.time() + self.lifetime_s))

    @contextmanager
    def installed(self, monkeypatch):
        server = HTTPServer(("127.0.0.1", 0), _GoogleTokens)
        server.clouds = self

        def found(name, credentials):
            self.chains.append(name)
            return credentials

        def google_default(scopes):
            self.scopes += scopes
            user = google.oauth2.credentials.Credentials(
                None,
                refresh_token="fake",
                token_uri=f"http://127.0.0.1:{server.server_port}/token",
                client_id="fake",
                client_secret="fake",
            )
            return found("google", (user, None))

        class Session(botocore.session.Session):
            def get_credentials(_):
                return found("aws", self.aws() if callable(self.aws) else self.aws)

        monkeypatch.setattr(azure.identity, "DefaultAzureCredential", lambda: found("entra", self))
        monkeypatch.setattr(google.auth, "default", google_default)
        monkeypatch.setattr(botocore.session, "Session", Session)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with server:
            yield self
            server.shutdown()


class _GoogleTokens(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        clouds = self.server.clouds
        issued = clouds.issue()
        refusal = {"error": "invalid_grant", "error_description": f"wrong secret {token(0)}"}
        body = json.dumps({"access_token": issued, "expires_in": clouds.lifetime_s} if issued else refusal)
        self.send_response(200 if issued else 400)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass
