"""Configuration, `.env`, price and policy files, as people save them."""

import json
from pathlib import Path

import pytest
from support.standin import KEY as API_KEY
from support.standin import StandIn, Tokens
from support.their_files import KEY, NOTES, changed, save

ONE_WRONG = changed(KEY, pack_years=[21, 12.5, 0, 35])
GATE = "[smoking-eval]\nnotes = notes\ngold = key\nfail-under =\n    smoking_status=1\n    complete=0.9\n"
SAVED_AS = {
    "plain": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}
saved_as = pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)


def verdicts(scored):
    return scored.status, [gate["passed"] for gate in scored.summary["gates"]]


@saved_as
def test_configured_gates_in_any_encoding(desk, encode):
    save("pytest.ini", encode("# café\n" + GATE))
    assert verdicts(desk.score(predictions=ONE_WRONG)) == (1, [True, False])


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("[smoking-eval]", "[Smoking_Eval]"),
        ("fail-under =", "FAIL_UNDER:"),
        ("fail-under =", "--fail-under = # agreed in May"),
        ("complete=0.9", '"complete=90%"  ; for now'),
    ],
)
def test_configured_gates_as_people_type_them(desk, plain, typed):
    save("pytest.ini", GATE.replace(plain, typed))
    assert verdicts(desk.score(predictions=ONE_WRONG)) == (1, [True, False])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "[smoking-eval]\nfail-undr = complete=1",
            "line 2: fail-undr is not a setting; did you mean fail-under?",
        ),
        ("[smokng-eval]\nlimit = 1", "line 1: unknown section [smokng-eval]"),
        ("[tool.smoking-eval]\nlimit = 1", "line 1: unknown section"),
        ("[smoking-eval.gates]\nlimit = 1", "line 1: unknown section"),
        ("[pytest]\nfail_under = complete=1", "line 2: fail_under belongs under [smoking-eval]"),
        ("[smoking-eval]\nmax-cost = 1\nmax_cost = 2", "line 3: max_cost is set twice"),
        ("[smoking-eval]\nmax-cost = 2,5", "line 2: max-cost must be a number"),
        ("[smoking-eval]\nformat = 2", "this release reads 1"),
        ("[smoking-eval]\nprivate", "line 2: unexpected line"),
        ("#" * 1_000_001, "larger than the limit of 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_configuration_is_refused(desk, text, cause):
    save("pytest.ini", text)
    said = desk.refusal()
    assert "pytest.ini" in said
    assert cause in said


def test_the_nearest_file_is_found_and_its_paths_start_beside_it(desk, monkeypatch):
    save("data/n.csv", NOTES)
    save("data/k.csv", KEY)
    save("pytest.ini", "[pytest]\n")
    save("smoking-eval.ini", "[smoking-eval]\nnotes = data/n.csv\ngold = data/k.csv\nlimit = 3\n")
    Path("deep").mkdir()
    monkeypatch.chdir("deep")
    assert desk.run().column("patient_id") == ["001", "002", "003"]
    assert desk.run("--limit=2").column("patient_id") == ["001", "002"]


@pytest.fixture
def server(monkeypatch):
    with StandIn(usage=Tokens(input=1000, output=100)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.env()["OPENAI_BASE_URL"])
        yield server


def call(desk, *options):
    files = f"--notes={save('notes', NOTES)}", f"--gold={save('key', KEY)}"
    return desk.run(*files, "--provider=openai", "--limit=1", *options)


@saved_as
@pytest.mark.parametrize("line", ["OPENAI_API_KEY={}", 'export openai_api_key = "{}"  # mine'])
def test_an_env_file_gives_the_key(desk, server, encode, line):
    save(".env", encode(f"# café\n\n{line.format(API_KEY)}\n"))
    assert call(desk).status == 0
    assert [request.key for request in server.requests] == [API_KEY]


def test_a_faulty_env_line_is_named_and_never_quoted(desk, server):
    save("keys", f"A=1\n\n{API_KEY}")
    scored = call(desk, "--env-file=keys")
    assert (scored.status, server.requests) == (4, [])
    assert "keys, line 3" in scored.said
    assert API_KEY not in scored.said


@saved_as
def test_prices_and_policy_in_any_encoding_cost_one_call(desk, server, encode, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    prices = json.dumps({"models": {"Chat-Latest": {"input": 2, "output": 10}}}, indent=2)
    policy = "Count cigarettes – nothing else.\nUse the note.\n"
    scored = call(
        desk, f"--pricing={save('prices', encode(prices))}", f"--policy={save('policy', encode(policy))}"
    )
    assert scored.column("usd") == [pytest.approx(0.003)]
    assert call(desk, "--pricing=prices", f"--policy={save('policy', policy)}").status == 0
    assert len(server.paid) == 1
