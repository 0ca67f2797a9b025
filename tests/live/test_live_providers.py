"""Each kind of model provider, from the command line to the summary."""

import json

import pytest
from support.live_project import MODELS, number_of
from support.standin import KEY, StandIn

from smoking_eval.extraction.extractors.arms import load_policy
from smoking_eval.tasks.smoking.task import SMOKING

RIGHT = {
    "smoking_status": "former",
    "pack_years": 20,
    "pack_years_lower": None,
    "pack_years_upper": None,
    "pack_years_kind": "exact",
    "pack_years_basis": "stated",
    "quit_date": "2010",
    "quit_date_precision": "year",
    "quit_date_basis": "stated",
    "quit_date_status": "documented",
}


def choose_rightly(request, name, codes):
    meanings = request.options[name]
    return next((code for code in codes if meanings[code].split()[0] == str(RIGHT[name])), codes[0])


@pytest.mark.parametrize("spec", MODELS)
def test_a_provider_is_paid_once_and_replays_with_no_key(project, server, monkeypatch, spec):
    server.choose = lambda request, *rest: (
        "c3" if (number_of(request), rest[0]) == (2, "smoking_status") else choose_rightly(request, *rest)
    )
    live = project.run(f"--provider={spec}")
    recorded = project.scores(spec)
    assert live.status == 0
    assert f"notes go to {server.url.removeprefix('http://')}; 0 calls recorded, 4 needed" in live.err
    assert [request.key for request in server.requests] == [KEY] * 4
    assert (recorded["metrics"]["complete"]["correct"], recorded["metrics"]["complete"]["total"]) == (3, 4)

    for name in server.env():
        if name.endswith("KEY"):
            monkeypatch.delenv(name)
    assert project.run(f"--provider={spec}", "--record-mode=none").status == 0
    assert project.scores(spec) == recorded
    assert (project.spending(spec)["replayed"], project.spending(spec)["spent_usd"]) == (4, 0)
    assert len(server.requests) == 4


def test_wrong_cases_are_listed_with_expected_and_predicted_values(project, server):
    server.choose = lambda request, name, codes: (
        "c1" if name == "smoking_status" else choose_rightly(request, name, codes)
    )
    project.run("--limit=1")
    rows = (project.out / "errors.csv").read_text(encoding="utf-8-sig").splitlines()
    assert any(
        all(word in row for word in ("MRN0001", "smoking_status", "former", "current")) for row in rows
    )


def test_probabilities_and_confidence_are_kept(project, server):
    project.run("--provider=typesafe", "--limit=1")
    (record,) = project.records()
    assert sum(record["probabilities"]["smoking_status"].values()) == pytest.approx(1)
    assert record["confidence"].keys() == RIGHT.keys()


@pytest.mark.parametrize("method", ["choose", "generate"])
def test_no_request_depends_on_the_id_the_key_or_the_audit_columns(project, server, method):
    specs = MODELS if method == "choose" else ("openai", "anthropic", "compatible:local")
    arguments = [*(f"--provider={spec}" for spec in specs), f"--method={method}", "--record-mode=all"]
    project.notes(1)
    project.run(*arguments)
    project.write("notes.csv", (project.folder / "notes.csv").read_text("utf-8").replace("MRN0001", "other"))
    project.write("gold.csv", "patient_id,smoking_status,pack_years,quit_date,site\nother,current,7,,north\n")
    project.run(*arguments)
    sent = [f"{request.path} {request.headers} {json.dumps(request.body)}" for request in server.requests]
    assert len(sent) == 2 * len(specs)
    assert sorted(sent[: len(specs)]) == sorted(sent[len(specs) :])
    assert not any("MRN" in text or "audit-only" in text for text in sent)


def test_generate_offers_no_candidates_and_has_its_own_recordings(project, server):
    project.run()
    server.generate = lambda request: {**RIGHT, "pack_years": "lots"} if number_of(request) == 1 else RIGHT
    assert project.run("--method=generate").status == 0
    assert [bool(request.options) for request in server.requests] == [True] * 4 + [False] * 4
    assert (project.scores()["metrics"]["complete"]["correct"], project.scores()["invalid"]) == (3, 1)


def test_generate_is_refused_where_a_provider_can_only_choose(project, server):
    result = project.run("--provider=openai", "--provider=typesafe", "--method=generate")
    assert (result.status, server.requests) == (4, [])
    assert "typesafe can only choose" in result.err


def test_each_trial_is_its_own_call_and_flips_are_counted(project, server):
    server.choose = choose_rightly
    project.run()
    server.choose = lambda request, name, codes: (
        "c1" if number_of(request) == 1 else choose_rightly(request, name, codes)
    )
    result = project.run("--trials=3")
    assert len(server.paid) == len(project.cassettes()) == 12
    assert "complete from 75.0% to 100.0%" in result.text
    assert "answers flip for 1 of 4 patients" in result.text


def test_named_providers_compare_two_settings_of_one_model(project, server, monkeypatch):
    monkeypatch.setenv("WARD_KEY", "ward-key-0123456789")
    shared = f"url = {server.url}/ward/v1\nmodel = m\n"
    project.configure(
        f'[smoking-eval.provider.cold]\n{shared}parameters = {{"temperature": 0}}\nprice = free\n'
        f'[smoking-eval.provider.warm]\n{shared}parameters = {{"temperature": 1}}\nkey-variable = WARD_KEY\n'
        'price = {"input": 2, "output": 20}'
    )
    assert project.run("--provider=cold", "--provider=warm").status == 0
    # The key in COMPATIBLE_API_KEY was set for another address, and goes to neither.
    sent = sorted((request.body["temperature"], request.key) for request in server.requests)
    assert sent == [(0, "")] * 4 + [(1, "ward-key-0123456789")] * 4
    assert (project.scores("cold")["cost"]["usd"], project.scores("warm")["cost"]["usd"]) == (0, 0.012)


def test_azure_gets_its_own_path_and_header(project, server):
    project.configure(
        f"[smoking-eval.provider.azure]\nurl = {server.url}?api-version=2026-01-01\nmodel = gpt-4o\n"
        "key-variable = COMPATIBLE_API_KEY"
    )
    assert project.run("--provider=azure", "--limit=1").status == 0
    (request,) = server.requests
    assert request.path == "/openai/deployments/gpt-4o/chat/completions?api-version=2026-01-01"
    assert (request.headers["api-key"], request.headers["authorization"]) == (KEY, None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("url = 127.0.0.1:9/v1", "starts with http://"),
        ("url = http://127.0..1:9/v1", "starts with http://"),
        ("url = http://me:hunter2@127.0.0.1:9/v1", "no password"),
        ("url = http://127.0.0.1:9/v1?key=hunter2", "no password"),
        ("key-variable = sk-hunter2", "not the key"),
        ("key-variable = UNSET_KEY\nprice = free", "UNSET_KEY is not set"),
        ("type = openai\nurl = http://127.0.0.1:9/v1", "also needs a key-variable"),
        ("type = gemini", "must be one of"),
        ("parameters = {temperature: 0}", "not valid JSON"),
        ('parameters = {"stream": true}', "may not set"),
        ("price = cheap", "a price is"),
        ("paramters = {}", "did you mean parameters?"),
    ],
)
def test_a_bad_named_provider_is_refused_before_any_call(project, server, settings, message):
    project.configure(f"[smoking-eval.provider.ward]\nmodel = m\n{settings}")
    result = project.run("--provider=openai", "--provider=ward")
    assert (result.status, server.requests) == (4, [])
    assert message in result.err
    assert "hunter2" not in result.text


def test_the_model_comes_from_the_spec_then_the_option(project, server):
    project.run("--provider=openai", "--provider=openai:gpt-6-sol", "--openai-model=gpt-6-luna", "--limit=1")
    assert sorted(request.body["model"] for request in server.requests) == ["gpt-6-luna", "gpt-6-sol"]


def test_a_mixture_of_served_models_is_flagged(project, server):
    server.model = "chat-2026-10"
    project.run("--limit=1")
    server.model = "chat-2026-11"
    assert "Mixed models, openai: chat-2026-10 (1), chat-2026-11 (3)" in project.run().text


def test_a_missing_key_stops_every_provider_and_leaves_no_run_folder(project, server, monkeypatch):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    result = project.run("--provider=openai", "--provider=typesafe")
    assert (result.status, server.requests, project.out.exists()) == (4, [], False)
    assert "TYPESAFE_API_KEY is not set" in result.err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("OPENAI_API_KEY=from-the-file", "utf-8"),
        ('# keys\r\n\r\nexport OPENAI_API_KEY = "from-the-file"  # mine\r\n', "utf-8-sig"),
        ("openai_api_key='from-the-file'\r\n", "utf-16"),
    ],
)
def test_the_environment_wins_over_the_env_file(project, server, monkeypatch, text, encoding):
    (project.folder / ".env").write_bytes(text.encode(encoding))
    project.run("--limit=1")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    project.run("--limit=2")
    assert [request.key for request in server.requests] == [KEY, "from-the-file"]


def test_a_bad_line_of_an_env_file_is_named_and_not_quoted(project, server):
    project.write("keys.env", f"A=1\n\n{KEY}\n")
    result = project.run("--env-file=keys.env")
    assert (result.status, result.err) == (4, "error: keys.env, line 3: expected NAME=value\n")


def test_notes_for_a_local_server_never_pass_through_a_proxy(project, server, monkeypatch):
    with StandIn() as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        project.run("--provider=compatible:local")
    assert (len(proxy.requests), len(server.requests)) == (0, 4)


def test_rules_implements_the_bundled_policy():
    assert SMOKING.is_own_policy(load_policy(SMOKING.policy).sha256)
