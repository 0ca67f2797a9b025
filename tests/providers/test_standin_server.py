import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import jsonschema
import pytest
import requests
from support.standin import ACCOUNT, KEY, StandIn, faults
from support.wire_prompts import CHAT, CHOOSE, GENERATE, NOTE, ask, post

from smoking_eval.providers.registry import WIRE_FORMATS


def test_64_clients_are_served_at_once():
    together = Barrier(64)

    def wait_for_all(request, number):
        together.wait(20)

    with StandIn(fault=wait_for_all) as server, ThreadPoolExecutor(64) as pool:
        ids = set(pool.map(lambda _: post(server, "openai", timeout=30).headers["x-request-id"], range(64)))
    assert len(ids) == len(server.requests) == len(server.paid) == server.max_in_flight == 64


@pytest.mark.parametrize("name", WIRE_FORMATS)
def test_a_request_is_understood_and_the_reply_names_the_account(name):
    with StandIn(gzip=True, model="served-1") as server:
        response = post(server, name)
    (request,) = server.requests
    assert (request.format, request.key, request.document) == (name, KEY, NOTE)
    assert request.options["least"] == {option.code: option.meaning for option in CHOOSE.questions[2].options}
    assert response.headers["content-encoding"] == "gzip"
    assert response.json()["model"] == "served-1"
    assert ACCOUNT in response.headers["set-cookie"]


def test_default_answers_depend_on_the_text_alone():
    prompts = [replace(CHOOSE, document=f"Note {number}") for number in range(8)]
    with StandIn() as server:
        first, second = ([ask(server, "openai", prompt).fields for prompt in prompts] for _ in range(2))
        jsonschema.validate(ask(server, "openai", GENERATE).fields, GENERATE.schema)
    assert first == second
    assert len({fields["status"] for fields in first}) > 1


def test_faults_are_numbered_from_one_and_are_not_paid():
    with StandIn(delay=0.05) as server:
        server.fault = lambda request, number: faults.rate_limit(2, 1500) if number == 1 else None
        start = time.monotonic()
        limited, answered = post(server, "anthropic", CHAT), post(server, "anthropic", CHAT)
        assert time.monotonic() - start >= 0.09
    assert (limited.status_code, answered.status_code) == (429, 200)
    assert (limited.headers["retry-after"], limited.headers["retry-after-ms"]) == ("2", "1500")
    assert server.paid == server.requests[1:]
    assert server.max_in_flight == 1


@pytest.mark.parametrize(
    ("fault", "timeout", "error"),
    [
        (faults.hang(), 0.2, requests.ReadTimeout),
        (faults.dropped(), 10, requests.ConnectionError),
        (faults.truncated(), 10, requests.exceptions.ChunkedEncodingError),
    ],
)
def test_broken_connections(fault, timeout, error):
    with StandIn(fault=lambda request, number: fault) as server, pytest.raises(error):
        post(server, "openai", timeout=timeout)
    assert not server.paid


def test_a_kept_alive_connection_ends_with_the_server():
    with requests.Session() as session:
        with StandIn() as server:
            assert post(server, "openai", session=session).ok
        with pytest.raises(requests.ConnectionError):
            post(server, "openai", session=session)


def test_an_error_in_a_hook_fails_the_test():
    server = StandIn(choose=lambda request, name, codes: codes[99])
    with pytest.raises(IndexError), server, pytest.raises(requests.ConnectionError):
        post(server, "openai")
