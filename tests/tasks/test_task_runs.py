"""A team's task with models, functions, cassettes and privacy."""

import csv
import io
import json
import re

import pytest
from support import projects
from support.live_project import number_of
from support.task_project import FIELDS, KEY, TASK
from support.their_files import save

import smoking_eval

ANSWERS = {
    1: [54, 2, "none", False, "2021-03-04", "zebulon's apex", ["Zebulol", "aspirin"]],
    2: [35, 0, "1+", True, "2019", "dilated", ["warfarin"]],
    3: [None, None, None, None, None, None, []],
}
LABELS = """
name = "labels"
[fields.regurgitation]
type = "label"
values = ["none", "1+", "2+"]
[fields.effusion]
type = "boolean"
"""


@pytest.fixture
def model(server):
    """Right in everything but the second note's regurgitation."""
    server.generate = lambda request: dict(zip(FIELDS, ANSWERS[number_of(request)], strict=True))
    return server


@pytest.mark.parametrize("provider", ["openai", "anthropic", "compatible:local"])
def test_a_model_writes_the_values_once_and_they_replay(project, model, provider):
    assert project.run(f"--provider={provider}").status == 0
    recorded = project.right()
    assert recorded == {**dict.fromkeys(FIELDS, 3), "regurgitation": 2, "complete": 2}
    assert list(model.requests[0].schema["properties"]) == FIELDS
    assert "smok" not in json.dumps(model.requests[0].body).lower()
    assert project.run(f"--provider={provider}", "--record-mode=none").status == 0
    assert (project.right(), len(model.requests)) == (recorded, 3)


@pytest.mark.parametrize("provider", ["openai", "typesafe", "openai-decisions"])
def test_a_model_chooses_when_every_field_has_options(project, server, provider):
    project.task(LABELS)
    server.choose = lambda request, name, codes: codes[-1]
    assert project.run(f"--provider={provider}").status == 0
    assert [each["prediction"] for each in project.records()] == [
        {"regurgitation": None, "effusion": None}
    ] * 3
    assert (project.summary()["method"], project.right()["complete"]) == ("choose", 1)


@pytest.mark.parametrize(
    ("old", "new", "calls"),
    [
        ('"heart"', '"valve"', 3),
        ("in percent", "as a share", 3),
        ('"not seen"', '"3+"', 3),
        ('"integer"', '"number"', 3),
        ("tolerance = 2", "tolerance = 5", 0),
        ("format = 1", "# a remark", 0),
    ],
)
def test_only_a_change_in_what_is_asked_is_paid_for(project, model, old, new, calls):
    project.run()
    project.task(TASK.replace(old, new))
    assert project.run().status == 0
    assert len(model.requests) == 3 + calls


def test_two_tasks_on_the_same_notes_and_policy_share_no_answer(project, model):
    project.write("policy.txt", "Read the note.")
    save(
        "gold.csv",
        [[*row, status] for row, status in zip(KEY, ["smoking_status", *["never"] * 3], strict=True)],
    )
    same = ("--policy=policy.txt", "--method=generate")
    project.run(*same)
    result = project.run(*same, "--task=smoking", "--record-mode=none")
    assert (result.status, project.scores()["missing"]) == (1, 3)
    project.run(*same, "--task=smoking")
    project.command("cassettes", *same, "--provider=openai", "--task=smoking", "--prune", "--other-models")
    assert (len(model.requests), len(project.cassettes())) == (6, 6)


def test_a_typed_task_sets_aside_the_policy_and_gates_of_the_configured_one(project, model):
    project.write("smoking.txt", "Count cigars too.")
    project.configure("policy = smoking.txt\nfail-under = pack_years=0.9")
    result = project.run("--task=task.toml")
    assert (result.status, "pack_years=0.9" in result.text) == (0, True)
    assert not any("cigars" in json.dumps(each.body) for each in model.requests)


def test_the_budget_holds(project, model):
    assert project.run("--max-cost=0.000001").status == 1
    assert model.requests == []


def test_a_function_is_warned_once_of_what_the_task_lacks(project):
    project.write(
        "team_ef.py", "def read(note, age):\n    return {'LVEF': age - 6, 'lvfe': 1, 'drugs': {'a'}}"
    )
    result = project.run("--provider=python:team_ef:read")
    assert result.text.count('"lvfe" is returned and not scored') == 1
    assert project.records()[0]["prediction"] == {"lvef": 55, "drugs": ["a"]}


def test_a_label_that_the_task_lacks_is_said(project):
    project.write("team_ef.py", "def read(note):\n    return {'regurgitation': 'severe'}")
    assert (
        "regurgitation is not none, 1+, 2+, not seen or empty"
        in project.run("--provider=python:team_ef:read").err
    )


def test_private_runs_hold_no_free_text_and_score_the_same(project, model):
    project.run("--out=open")
    expected = project.right()
    said = project.run("--private", "--out=runs/private").text
    assert project.right() == expected
    said += project.run(
        "--private", "--out=runs/later", "--baseline=runs/private", "--max-drop=complete=0"
    ).text
    assert "gate passed" in said
    said += project.command("extract", "notes.csv", "--provider=openai", "--private").text
    said += json.dumps(project.records())
    said += "".join(path.read_text() for path in project.out.glob("*.*") if path.suffix != ".gz")
    assert not re.search("zebul|warfarin|MRN", said, re.IGNORECASE)


def test_extract_shares_the_recordings_and_its_output_reads_back(project, model):
    project.run()
    result = project.command("extract", "notes.csv", "--provider=openai", "--record-mode=none")
    rows = list(csv.reader(io.StringIO(result.out)))
    assert rows[0] == [
        "patient_id",
        "age",
        "sex",
        "encounter_date",
        *FIELDS,
        "needs_review",
        "review_reasons",
    ]
    assert rows[1][4:-2] == ["54", "2", "none", "false", "2021-03-04", "zebulon's apex", "aspirin; Zebulol"]
    save("gold.csv", result.out)
    project.run("--record-mode=none")
    assert project.right()["complete"] == 3


def test_the_library_extracts_a_task_only_when_told(project, model):
    found = smoking_eval.extract("Room 2. EF 35%.", age=72, task="task.toml", provider="openai")
    assert found == dict(zip(FIELDS, ANSWERS[2], strict=True), needs_review=False, review_reasons="")
    assert smoking_eval.extract("Never smoker.")["smoking_status"] == "never"


def test_the_example_of_init_is_a_case_for_each_patient_and_field_under_xdist(tmp_path):
    shell = projects.Project(tmp_path)
    shell.command("init", "--own-task", "echo")
    done = shell.pytest("cases", "-n2", "--no-plots", cwd=tmp_path / "echo")
    assert done.returncode == 0, done.output
    assert "17 passed, 1 wrong" in done.last_line
    assert "test_field[python:extractor:extract-E6-lvef] wrong: lvef: expected 50, got 35" in done.stdout
    assert "smoking history" not in done.stdout


RCT_FIELDS = [
    f"{arm}_{name}"
    for arm in ("intervention", "comparator")
    for name in ("mean", "standard_deviation", "group_size")
]


def test_trial_results_give_the_expected_counts_and_replay(project, server, reference_data):
    folder = reference_data / "rct-results"
    kinds = {name: "integer" if name.endswith("size") else "number" for name in RCT_FIELDS}
    project.task("".join(f'[fields.{name}]\ntype = "{kind}"\n' for name, kind in kinds.items()))
    data = (f"--notes={folder / 'notes.csv'}", f"--gold={folder / 'key.csv'}")
    specs = {path.stem: f"file:{path}" for path in (folder / "predictions").glob("*.csv")}
    assert project.run(*data, *(f"--provider={spec}" for spec in specs.values())).status == 0
    with (folder / "expected_scores.csv").open(encoding="utf-8") as stream:
        expected = [row for row in csv.DictReader(stream) if row["set"] == "sample"]
    assert len(expected) == 21
    for row in expected:
        metric = project.scores(specs[row["model"]])["metrics"][
            row["field"] if row["field"] in kinds else "complete"
        ]
        assert (metric["correct"], metric["total"]) == (int(row["right"]), 109)
    project.run(*data)
    recorded = project.right()
    assert project.run(*data, "--record-mode=none").status == 0
    assert (project.right(), len(server.requests)) == (recorded, len(project.cassettes()))
