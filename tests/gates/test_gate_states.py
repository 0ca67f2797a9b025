"""Every gate ends as passed, failed, or not judged with the reason."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from smoking_eval.run.gates import FAIL_OVER, FAIL_UNDER, MAX_DROP, Gate, judge

GOOD, BAD, FLAKY = (f"python:gated:{name}" for name in ("good", "bad", "flaky"))
STRICT = "--strict-gates"
OTHER = "cases/test_gated_other.py"


def session(*arguments):
    """The exit status, and each gate's JUnit case as (name, failure or skipped or system-out, message)."""
    plugins = [f"-pno:{name}" for name in ("cacheprovider", "hypothesispytest", "anyio", "xdist")]
    status = pytest.main(["-q", *plugins, "--junitxml=junit.xml", "--import-mode=importlib", *arguments])
    for name in [name for name in sys.modules if name == "conftest" or name.split(".")[0] == "cases"]:
        del sys.modules[name]
    cases = ElementTree.parse("junit.xml").iter("testcase") if status != 4 else ()
    ours = [case for case in cases if case.get("classname").startswith("gates.")]
    return status, [(case.get("name"), case[0].tag, case[0].get("message") or case[0].text) for case in ours]


def states(project, part="gates"):
    return [(gate["metric"], gate["state"], gate["passed"]) for gate in project.summary()[part]]


def test_a_replaced_gate_is_named_everywhere_and_strict_keeps_it(project):
    project.configure("fail-under = smoking_status=0.9")
    done = project.run(f"--provider={BAD}", "--fail-over=stale=0")
    assert done.status == 0
    assert "gate not judged: smoking_status (needs at least 90%): the command line's gates" in done.text
    assert states(project) == [("stale", "passed", True)]
    assert states(project, "gates_set_aside") == [("smoking_status", "not_judged", False)]
    for name in ("report.md", "report.html"):
        assert "Gates: 1 of 2 not judged, 1 of 2 passed." in (project.out / name).read_text("utf-8")
    assert project.run(f"--provider={BAD}", "--fail-over=stale=0", STRICT).status == 1
    assert project.run(f"--provider={BAD}", "--fail-under=smoking_status=0", STRICT).status == 0


def test_strict_gates_can_be_configured_and_need_a_judged_gate(project):
    project.configure("strict-gates = true\nfail-under = openai/complete=0.9")
    done = project.run(f"--provider={GOOD}")
    assert done.status == 1
    assert "its provider is not in this run" in done.out
    assert "this run judged none" in done.out
    assert project.run(f"--provider={GOOD}", "--fail-under=complete=1").status == 0


def test_a_gate_of_another_dataset_fails_only_a_strict_run(project):
    project.configure("fail-under = complete=0.9")
    project.write("other.csv", Path("gold.csv").read_text("utf-8"))
    arguments = (f"--provider={GOOD}", "--gold=other.csv")
    assert project.run(*arguments).status == 0
    done = project.run(*arguments, STRICT, "--fail-over=stale=0")
    assert done.status == 1
    assert "GATE NOT JUDGED: complete" in done.out


@pytest.mark.parametrize("name", ["pyton:gated:bad", "OpenAI", "rule"])
def test_a_configured_gate_on_no_provider_is_refused(project, name):
    project.configure(f"fail-under = {name}/complete=0.9")
    done = project.run(f"--provider={BAD}")
    assert done.status == 4
    assert "Did you mean" in done.err


@pytest.mark.parametrize(
    ("gate", "spec"),
    [
        ("openai", "openai:chat-latest"),
        ("openai:chat-latest", "openai"),
        ("file:./gold.csv", "file:gold.csv"),
    ],
)
def test_a_gate_follows_its_provider_under_another_spelling(project, gate, spec):
    project.configure(f"fail-under = {gate}/complete=0.9")
    project.run(f"--provider={spec}", "--record-mode=none")
    assert [each["provider"] for each in project.summary()["gates"]] == [spec]


@pytest.mark.parametrize("metric", ["usd", "usd_per_1000", "latency_mean", "latency_p95"])
def test_a_gate_fails_when_some_values_behind_it_are_unknown(project, metric):
    rows = [{"patient_id": f"MRN000{n}", "smoking_status": "former"} for n in range(1, 5)]
    rows[0] |= {"usd": 0.001, "latency_s": 0.1}
    project.write("saved.jsonl", "\n".join(map(json.dumps, rows)))
    done = project.run("--provider=file:saved.jsonl", f"--fail-over={metric}=50")
    assert done.status == 1
    assert f"{metric} is unknown: 3 of 4" in done.out


def test_an_unfinished_run_judges_no_gate(project):
    assert project.run(f"--provider={FLAKY}", "--fail-under=complete=0.1").status == 1
    assert states(project) == [("complete", "not_judged", False)]
    assert "Gates: 1 of 1 not judged." in (project.out / "report.md").read_text("utf-8")


def test_a_configured_baseline_is_created_and_then_shows_what_broke(project):
    project.configure("baseline = base\nmax-drop = complete=0.02")
    assert "create it by running with --out=base" in project.run(f"--provider={GOOD}").err
    done = project.run(f"--provider={GOOD}", "--out=base")
    assert done.status == 0
    assert "this run creates the baseline" in done.out
    assert project.run(f"--provider={BAD}", "--out=base").status == 4
    done = project.run(f"--provider={BAD}")
    assert done.status == 1
    assert "(needs at most 2 points). The baseline scored 100.0%; broke: MRN0001, MRN0002" in done.out


@pytest.mark.parametrize(
    ("kind", "metric", "threshold", "value", "shown"),
    [
        (FAIL_UNDER, "complete", 0.9, 1 / 6, "16.7% (needs at least 90%)"),
        (FAIL_UNDER, "complete", 0.97, 0.9696, "96.96% (needs at least 97%)"),
        (FAIL_UNDER, "complete", 0.9, 0.9999, "99.99% (needs at least 90%)"),
        (MAX_DROP, "complete", 0.02, 0.05, "5.0 points (needs at most 2 points)"),
        (FAIL_OVER, "usd", 5, 7.11583, "$7.12 (needs at most $5)"),
        (FAIL_OVER, "latency_p95", 2, 0.25, "0.250 s (needs at most 2 s)"),
        (FAIL_OVER, "stale", 0, 3, "3 (needs at most 0)"),
    ],
)
def test_gates_print_in_the_units_of_the_table(kind, metric, threshold, value, shown):
    assert str(judge(Gate(kind, metric, threshold), None, value)).endswith(f" is {shown}")


@pytest.mark.parametrize(("chosen", "reason"), [("unrelated", "none was selected"), ("MRN0002", "only some")])
def test_a_selection_leaves_the_gate_not_judged(project, chosen, reason):
    project.configure(f"provider = {GOOD}\nfail-under = complete=0.9")
    for extra, expected in (((), (0, "skipped")), ((STRICT,), (1, "failure"))):
        status, gates = session("cases", "-k", chosen, *extra)
        assert (status, gates[0][1]) == expected
        assert reason in gates[0][2]


def test_a_teams_other_tests_are_left_alone_and_read_no_data(project):
    project.configure("strict-gates = true\nfail-under = complete=0.9\n[pytest]\naddopts = --strict-gates")
    Path("notes.csv").unlink()
    assert session(OTHER) == (0, [])


def test_asking_for_a_suite_with_no_case_file_says_so(project, capsys):
    session(OTHER, "--provider=rules", "--patient_llm=x", "--limit=1", "--limit=2")
    said = capsys.readouterr().out
    assert "The case file of smoking history is missing" in said
    assert "--patient_llm has no effect" in said
    assert "--limit is given more than once" in said
    assert session(OTHER, STRICT)[0] == 1


SCORES = {GOOD: 1, BAD: 0, FLAKY: 0.75}
GATES = st.dictionaries(
    st.tuples(st.sampled_from([None, GOOD, BAD]), st.sampled_from(["complete", "smoking_status"])),
    st.sampled_from([0, 0.9]),
    max_size=2,
)


@settings(max_examples=30, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    configured=GATES,
    typed=GATES,
    providers=st.lists(st.sampled_from([GOOD, BAD, FLAKY]), min_size=1, max_size=2, unique=True),
    selection=st.sampled_from(["run", "run", "run", "test_", "MRN0001", "unrelated"]),
)
@example({(BAD, "complete"): 0.9}, {(None, "complete"): 0}, [GOOD, BAD], "test_")
@example({(BAD, "complete"): 0.9}, {(None, "complete"): 0.9}, [GOOD], "test_")
@example({(None, "complete"): 0.9}, {(None, "complete"): 0}, [BAD], "run")
@example({(None, "complete"): 0}, {}, [FLAKY], "test_")
def test_strict_exit_0_means_every_gate_on_the_providers_was_judged_and_held(
    project, configured, typed, providers, selection
):
    def written(gates):
        return [f"{f'{spec}/' if spec else ''}{metric}={least}" for (spec, metric), least in gates.items()]

    project.configure("\n  ".join(["fail-under =", *written(configured)]))
    arguments = [STRICT, *(f"--provider={spec}" for spec in providers)]
    arguments += [f"--fail-under={gate}" for gate in written(typed)]
    if selection == "run":
        status = project.run(*arguments).status
    else:
        status = session("cases", "-k", selection, *arguments)[0]
    held = [
        SCORES[spec] >= least
        for (scope, _), least in (configured | typed).items()
        for spec in providers
        if scope in (None, spec)
    ]
    whole = selection in ("run", "test_") and FLAKY not in providers
    if any(scope not in (None, *providers) for scope, _ in typed):
        assert status == 4
    else:
        assert status == (0 if whole and held and all(held) else 1)
