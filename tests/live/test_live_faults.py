"""What each fault of a provider comes to."""

import contextlib
import email.utils
import json
import socketserver
import threading
import time

import pytest
from support.live_project import MODELS, Gate, first, number_of, only_for, wait_until
from support.standin import Reply, StandIn, faults

from smoking_eval.calls import http, retries, sender

PASSING = {
    "429": faults.rate_limit(),
    "overloaded": faults.overloaded(),
    "408": faults.raw(408, b""),
    "dropped": faults.dropped(),
    "truncated": faults.truncated(),
    "html 502": faults.html_page(),
    "html 200": faults.html_page(200),
    "empty 200": faults.raw(200, b""),
    "bad gzip": faults.raw(200, b"{}", {"Content-Encoding": "gzip"}),
    "error in 200": faults.error_in_200(),
}
FATAL = {
    "the API key was refused": faults.bad_key(),
    "out of credit": faults.quota(),
    "the request was rejected": faults.bad_schema(),
    "was not found": faults.raw(404, b"Not Found"),
}
EVERY_PROVIDER = [f"--provider={spec}" for spec in MODELS]


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried(project, server, fault):
    server.fault = lambda request, _: (
        PASSING[fault] if [each.format for each in server.requests].count(request.format) < 3 else None
    )
    assert project.run(*EVERY_PROVIDER, "--limit=1").status == 0
    assert [record["retries"] for record in project.records()] == [2] * len(MODELS)


@pytest.mark.parametrize("fault", ["overloaded", "truncated", "html 200", "error in 200"])
def test_a_lasting_fault_is_missing_wrong_and_never_recorded(project, server, fault):
    server.fault = only_for(2, PASSING[fault])
    result = project.run()
    scores = project.scores()
    assert (result.status, project.summary()["finished"], len(server.requests)) == (1, False, 3 + 10)
    assert (scores["missing"], scores["metrics"]["complete"]["total"], len(project.cassettes())) == (1, 4, 3)
    assert "1 prediction, counted wrong: MRN0002" in result.text

    server.fault = lambda *_: None
    assert (project.run(f"--out={project.out}").status, len(server.paid)) == (0, 4)


def test_a_gate_never_excuses_a_missing_prediction(project, server):
    server.fault = only_for(2, faults.too_long())
    assert project.run("--fail-under=complete=0").status == 1


def test_a_timeout_is_tried_three_times(project, server):
    server.fault = lambda *_: faults.hang()
    result = project.run("--limit=1", "--call-timeout=0.2")
    wait_until(lambda: len(server.requests) == 3)
    assert (result.status, project.spending()["calls"], project.spending()["calls_of_unknown_cost"]) == (
        1,
        3,
        3,
    )
    assert "timed out" in result.text


@pytest.mark.parametrize("drop", [b" ", b"x"])
def test_a_reply_that_trickles_for_ever_times_out(project, monkeypatch, drop):
    class Trickle(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
                while True:
                    self.request.sendall(b"1\r\n" + drop + b"\r\n")
                    time.sleep(0.01)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Trickle) as trickler:
        threading.Thread(target=trickler.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("COMPATIBLE_BASE_URL", f"http://127.0.0.1:{trickler.server_address[1]}")
        result = project.run("--provider=compatible:local", "--limit=1", "--call-timeout=0.1")
        trickler.shutdown()
    assert result.status == 1
    assert "timed out" in result.text


def test_an_oversized_reply_fails_alone(project, server, monkeypatch):
    monkeypatch.setattr(http, "MOST_REPLY_BYTES", 50_000)
    server.fault = only_for(1, faults.raw(200, b"x" * 100_000))
    assert (project.run().status, project.scores()["missing"], len(server.requests)) == (1, 1, 4)


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (faults.refusal(), "refused"),
        (faults.cut_off(), "cut_off"),
        (faults.unoffered(), "invalid"),
        (faults.not_json(), "invalid"),
        (lambda server, request: server.answer(request, {"smoking_status": "c2"}), "invalid"),
        (lambda server, request: server.answer(request, dict.fromkeys(request.options, ("c1",))), "invalid"),
    ],
)
def test_an_unusable_answer_is_paid_recorded_wrong_and_finished(project, server, fault, outcome):
    server.fault = lambda *_: fault
    for _ in ("live", "replayed"):
        assert project.run().status == 0
        scores = project.scores()
        assert (scores[outcome], scores["missing"], scores["cost"]["usd"]) == (4, 0, 0.026)
        assert not any(metric["correct"] for metric in scores["metrics"].values())
    assert len(server.requests) == 4


def test_whatever_was_read_live_can_be_replayed(project, server):
    def repeats_a_key(server, request):
        return Reply(200, b'{"id": "first", ' + json.dumps(server.answer(request).body).encode()[1:])

    server.fault = lambda *_: repeats_a_key
    assert (project.run().status, project.run("--record-mode=none").status) == (0, 0)


def test_a_note_that_is_too_long_fails_alone(project, server):
    server.fault = only_for(1, faults.too_long())
    result = project.run(*EVERY_PROVIDER, "--workers=1", "--private")
    assert [project.scores(spec)["missing"] for spec in MODELS] == [1] * len(MODELS)
    assert len(server.requests) == 4 * len(MODELS)
    assert "too long" in result.text
    assert "Room" not in result.text + project.written()


@pytest.mark.parametrize("cause", FATAL)
def test_a_fatal_error_stops_its_provider_and_no_other(project, server, cause):
    server.fault = lambda request, _: None if request.format == "compatible" else FATAL[cause]
    result = project.run(*EVERY_PROVIDER, "--workers=1")
    assert (result.status, len(server.requests)) == (1, 4 + 4)
    assert [project.scores(spec)["missing"] for spec in MODELS] == [4, 4, 4, 4, 0]
    assert all(cause in project.spending(spec)["stopped"] for spec in MODELS[:4])


def test_a_fatal_error_ends_the_waits_of_other_requests(project, server):
    def refuse_later(server, request):
        wait_until(lambda: len(server.requests) == 2)
        time.sleep(0.1)
        return faults.bad_key()(server, request)

    server.fault = lambda _, arrival: refuse_later if arrival == 1 else faults.rate_limit(retry_after=100)
    project.run("--limit=2")
    assert project.summary()["execution"]["wall_s"] < 100


def test_no_more_than_twelve_calls_fly_before_the_first_answer(project, server):
    gate, seen = Gate(), []

    def count_then_open():
        wait_until(lambda: len(gate.waiting) >= 12)
        time.sleep(0.3)
        seen.append(len(gate.waiting))
        gate.open.set()

    server.fault = lambda *_: gate
    project.notes(30)
    threading.Thread(target=count_then_open).start()
    assert (project.run("--workers=64").status, seen) == (0, [12])


def test_a_server_that_is_not_running_is_given_up_at_once(project):
    project.notes(100)
    result = project.run("--provider=compatible:local", "--workers=2")
    assert (result.status, project.scores("compatible:local")["missing"]) == (1, 100)
    assert "127.0.0.1:9: could not connect" in result.text
    assert project.spending("compatible:local")["calls"] <= 2 * 3 + 2


def test_a_provider_that_is_down_is_given_up(project, server):
    server.fault = lambda *_: faults.overloaded()
    project.notes(100)
    assert "requests in a row failed every retry" in project.run("--workers=5").text
    assert len(server.requests) <= 2 * 5 * 10


def test_a_failed_tls_handshake_stops_the_provider(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("http:", "https:"))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(project.folder / "absent.pem"))
    assert "set REQUESTS_CA_BUNDLE" in project.run("--workers=1").text
    assert (project.spending()["calls"], project.spending()["calls_of_unknown_cost"]) == (1, 0)


@pytest.mark.parametrize(
    ("status", "location"), [(302, "{}/v1"), (307, "{}/v1/chat/completions"), (308, "http://[")]
)
def test_a_redirect_is_never_followed(project, server, status, location):
    with StandIn() as elsewhere:
        server.fault = lambda *_: faults.raw(status, b"", {"Location": location.format(elsewhere.url)})
        result = project.run("--workers=1")
    assert (result.status, len(server.requests), elsewhere.requests) == (1, 1, [])
    assert "redirects are not followed" in result.text


@pytest.mark.parametrize("headers", [{"retry_after": 0.3}, {"retry_after_ms": 300, "retry_after": 500}])
def test_a_retry_waits_as_long_as_the_server_asks(project, server, headers):
    arrivals = []

    def limit_once(request, arrival):
        arrivals.append(time.perf_counter())
        return faults.rate_limit(**headers) if arrival == 1 else None

    server.fault = limit_once
    assert project.run("--limit=1").status == 0
    assert arrivals[1] - arrivals[0] >= 0.28


def test_retry_headers_in_their_other_forms():
    in_a_minute = email.utils.formatdate(time.time() + 60, usegmt=True)
    assert 30 < retries.asked_wait({"retry-after": in_a_minute}) <= 60
    odd = [retries.asked_wait({"retry-after": text}) for text in ("soon", "nan", "inf", "", "-5")]
    assert odd == [None, None, None, None, 0]


def test_waits_are_jittered_and_bounded_and_outgrow_a_tiny_retry_header():
    def waits():
        backoff = retries.Backoff()
        return list(iter(lambda: backoff.next_wait(retries.RetryKind.RATE_LIMIT, 0.01), None))

    assert waits() != waits()
    assert 0.01 <= min(waits()) <= max(waits()) <= 16
    assert sum(waits()) > retries.PATIENCE_S


def test_the_server_may_forbid_a_retry(project, server):
    server.fault = first(1, faults.raw(500, {}, {"x-should-retry": "false"}))
    assert (project.run("--limit=1").status, len(server.requests)) == (1, 1)


def test_a_wait_of_an_hour_stops_the_provider(project, server):
    server.fault = lambda *_: faults.rate_limit(retry_after=3600)
    assert "asks for a wait of 3,600 s" in project.run("--workers=1").text
    assert len(server.requests) == 1


def test_under_sustained_429s_the_run_slows_down_and_finishes(project, server):
    capacity = threading.Semaphore(2)

    def two_at_a_time(server, request):
        if not capacity.acquire(blocking=False):
            return faults.rate_limit()(server, request)
        time.sleep(0.02)
        capacity.release()
        return server.answer(request)

    server.fault = lambda *_: two_at_a_time
    project.notes(80)
    assert project.run("--workers=32").status == 0
    assert sorted(map(number_of, server.paid)) == list(range(1, 81))
    assert len(server.requests) < 2.5 * 80


def test_a_rate_limit_that_never_lifts_ends_the_run(project, server, monkeypatch):
    monkeypatch.setattr(sender, "PATIENCE_S", 0.2)
    server.fault = lambda *_: faults.rate_limit()
    result = project.run()
    assert result.status == 1
    assert "a rate limit was reached (HTTP 429, rate_limit_exceeded), with no answer" in result.text
