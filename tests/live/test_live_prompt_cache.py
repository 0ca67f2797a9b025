"""The order of requests, against a stand-in that models the makers' prompt caches."""

import json
from concurrent.futures import Future

from support.standin_cache import PrefixCache

from smoking_eval.extraction import call_order
from smoking_eval.extraction.call_order import cache_order, send_in_cache_order


def test_more_of_the_cohort_is_read_from_cache_than_in_patient_order(project, server, monkeypatch):
    project.write("pytest.ini", "[smoking-eval]\nno-plots = true\nlimit = 120\nworkers = 1")
    server.fault = ordered = PrefixCache(life=20, delay=0.01)
    project.run("--provider=anthropic", "--cassettes=ordered")
    assert project.scores("anthropic")["tokens"]["cache_read"] > 1024 * ordered.reads
    cost = project.scores("anthropic")["cost"]["usd"]
    monkeypatch.setattr(call_order, "cache_order", lambda schemas, _: range(len(schemas)))
    server.fault = plain = PrefixCache(life=20)
    project.run("--provider=anthropic", "--cassettes=plain")
    assert ordered.writes < plain.writes
    assert cost < project.scores("anthropic")["cost"]["usd"]
    bodies = [json.dumps(request.body) for request in server.paid]
    assert sorted(bodies[:120]) == sorted(bodies[120:])


def test_a_schemas_first_request_goes_ahead_and_a_rare_schemas_others_follow_together():
    schemas = ["common"] * 60
    schemas[10] = schemas[30] = schemas[50] = "rare"
    order = cache_order(schemas, lead=4)
    assert [order.index(index) for index in (10, 30, 50)] == [10, 15, 16]
    assert [index for index in order if schemas[index] == "common"] == sorted(set(range(60)) - {10, 30, 50})


def test_the_first_call_waits_for_no_other_note_and_the_next_is_of_another_schema():
    events = []

    def send(job):
        events.append(job)
        return Future()

    list(send_in_cache_order(range(30), lambda job: events.append("read") or job // 2, send, 3))
    assert events[:5] == ["read", 0, "read", "read", 2]
    assert sorted(each for each in events if each != "read") == list(range(30))
