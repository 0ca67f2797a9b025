"""A task's own functions, as docs/tasks.md gives them."""

import re

import pytest
from support.projects import ROOT
from support.their_files import save

DOCS = (ROOT / "docs/tasks.md").read_text("utf-8")
TASK, FUNCTIONS = re.findall(r"```toml\n(.*?)```", DOCS, re.DOTALL)
(MODULE,) = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)
KEY = [["patient_id", "lvef", "method"], ["MRN1", 55, "echo"], ["MRN2", 20, "echo"], ["MRN3", None, None]]


@pytest.fixture(autouse=True)
def _documented_task(project):
    project.task(FUNCTIONS.replace("heart:", "team_heart:") + TASK)
    project.write("policy.txt", "Give the latest.")
    project.write("team_heart.py", MODULE)
    save("gold.csv", KEY)


def test_candidates_are_offered_answers_normalized_and_decisions_scored(project, server):
    server.choose = lambda request, name, codes: codes[min(1, len(codes) - 1) if name == "lvef" else 0]
    assert project.run("--provider=typesafe", "--fail-under=reduced=1").status == 0
    first, _, third = project.records()
    assert first["options"]["lvef"] == [None, 55, 30]
    assert (third["raw"]["method"], third["prediction"]["method"]) == ("echo", None)
    assert project.right() == {"lvef": 2, "method": 3, "complete": 2, "reduced": 3}
    assert project.summary()["candidate_coverage"]["missed"] == ["MRN2"]
    assert "no such candidate" in (project.out / "errors.csv").read_text()


def test_extract_gives_the_decisions(project):
    rows = project.command("extract", "notes.csv", "--provider=file:gold.csv").out.splitlines()
    assert [row.split(",")[-3] for row in rows] == ["reduced", "false", "true", "null"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def propose(note): raise KeyError(1)", "propose function raised KeyError"),
        ("def propose(note): return {'lvef': ['high']}", "a candidate for lvef that is not a number"),
        ("def propose(note): return {'ef': [1]}", 'returned "ef"; it may return lvef'),
        ("def normalize(values): pass", "returned NoneType, not a dict"),
        ("def derive(values): return {'reduced': values['lvef'] < 40}", "on the note MRN3"),
        ("def derive(values): return {}", "must return reduced"),
        ("def derive(values, weight): pass", "must take a dict of values first"),
    ],
)
def test_a_fault_in_a_function_is_found_before_any_call(project, server, code, words):
    project.write("team_heart.py", f"{MODULE}\n{code}\n")
    result = project.run()
    assert (result.status, server.requests) == (4, [])
    assert words in result.text


def test_a_failure_on_a_models_answer_leaves_the_run_unfinished_and_the_reply_recorded(project, server):
    project.write(
        "team_heart.py", f"{MODULE}\ndef normalize(values):\n    assert values['lvef'] != 30\n    return {{}}"
    )
    server.choose = lambda request, name, codes: codes[-1]
    result = project.run()
    assert (result.status, project.scores()["missing"], len(project.cassettes())) == (1, 1, 3)
    assert "normalize function raised AssertionError" in result.text
