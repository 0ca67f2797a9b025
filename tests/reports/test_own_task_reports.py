"""The summary, the reports and saved runs of a team's own task, through the command."""

import csv
import json
import re
import shutil

import pytest
from support.projects import Project
from support.standin import StandIn

TASK = """
name = "echo"
{settings}
[fields.lvef]
type = "number"
tolerance = 2
[fields.stents]
type = "integer"
[fields.modality]
type = "label"
values = ["echo", "mri"]
[fields.effusion]
type = "boolean"
[fields.drugs]
type = "list"
[fields.impression]
type = "text"
"""
FIELDS = ["lvef", "stents", "modality", "effusion", "drugs", "impression"]
ANSWER_KEY = [
    ["P1", 55, 0, "echo", "false", "aspirin; statin", "Normal"],
    ["P2", 30, 2, "mri", "true", '["a; b", "warfarin"]', "=Poor"],
    ["P3", 40, 1, "echo", "true", "", ""],
    ["P4", 1 / 3, "", "", "", "aspirin", "Zebulon"],
]
ANSWERS = [
    ["P1", 56, 0, "echo", "false", "Statin; aspirin", "normal"],
    ["P2", 45, 2, "echo", "true", '["a; b", "heparin", "insulin"]', "=Poor"],
    ["P3", "", "several", "echo", "false", "", ""],
    ANSWER_KEY[3],
]
FUNCTIONS = """
import pathlib

pathlib.Path("imported").touch()


def derive(values):
    return {"refer": values["lvef"] is not None and values["lvef"] < 35}


def propose(text):
    return {"lvef": {55: "as stated", 99: "a guess"}, "drugs": [["aspirin", "statin"], ["heparin"]]}


def normalize(values):
    return {"stents": values.get("stents") or None}
"""
OWN_CODE = 'derive = "echo_code:derive"\nnormalize = "echo_code:normalize"\ndecisions = ["refer"]'


class Echo(Project):
    def __init__(self, folder, settings=""):
        super().__init__(folder, patients=4)
        self.write("task.toml", TASK.format(settings=settings))
        self.write("echo_code.py", FUNCTIONS)
        self.answers("data/patient_profiles.csv", ANSWER_KEY)
        self.answers("perfect.csv", ANSWER_KEY)
        self.answers("answers.csv", ANSWERS)

    def answers(self, name, rows, fields=FIELDS):
        self.table(name, ["patient_id", *fields], rows)

    def ok(self, *arguments, status=0):
        done = self.command(*arguments)
        assert done.returncode == status, done.output
        return done

    def run(self, *more, provider="answers.csv", out="out", status=0):
        return self.ok(
            "run", "--task=task.toml", f"--provider=file:{provider}", f"--out={out}", *more, status=status
        )

    def provider(self, out="out"):
        return next(iter(self.summary(out)["providers"].values()))

    def correct(self, out="out"):
        return {name: metric["correct"] for name, metric in self.provider(out)["metrics"].items()}

    def read(self, name):
        return (self.folder / name).read_text("utf-8")


def said(done):
    return " ".join(done.output.split())


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    project = Echo(tmp_path_factory.mktemp("echo"))
    project.terminal = said(project.run())
    return project


@pytest.fixture
def project(scored, tmp_path):
    shutil.copytree(scored.folder / "out", tmp_path / "out")
    return Echo(tmp_path)


def test_labels_and_booleans_get_scores_by_class(scored):
    labels = scored.provider()["labels"]
    assert list(labels) == ["modality", "effusion"]
    assert labels["modality"]["classes"]["echo"] == {
        "support": 2,
        "precision": 0.666667,
        "recall": 1,
        "f1": 0.8,
    }
    assert labels["effusion"]["confusion"]["true"] == {"true": 1, "false": 1, "null": 0}
    assert "| echo | 2 | 0 | 0 | 66.7% | 100.0% | 80.0% |" in scored.read("out/report.md")


def test_numbers_get_their_error(scored):
    numbers = scored.provider()["numbers"]
    assert numbers["lvef"] == {
        "total": 4,
        "no_number": 1,
        "mean_absolute": 5.333333,
        "median_absolute": 1,
        "root_mean_square": 8.679478,
        "max_absolute": 15,
        "bias": 5.333333,
    }
    assert (numbers["stents"]["total"], numbers["stents"]["no_number"]) == (3, 1)
    assert "lvef | 4 | 1 | 5.33 | 1.00 | 8.68 | 15.00 | 5.33 |" in scored.read("out/report.md")


def test_lists_get_precision_and_recall_over_items(scored):
    assert scored.provider()["lists"] == {
        "drugs": {"support": 5, "precision": 0.666667, "recall": 0.8, "f1": 0.727273}
    }
    assert "drugs | 5 | 66.7% | 80.0% | 72.7% |" in scored.read("out/report.md")


def test_an_unreadable_cell_is_listed_and_warned_of(scored):
    (cell,) = scored.provider()["unreadable"]
    assert (cell["patient_id"], cell["field"]) == ("P3", "stents")
    for text in (scored.terminal, scored.read("out/report.md"), scored.read("out/report.html")):
        assert "1 saved cell, counted wrong: stents of P3" in text


def test_nothing_is_said_of_smoking_or_of_candidates(scored):
    assert scored.summary()["candidate_coverage"]["value"] is None
    texts = [
        scored.terminal,
        *(scored.read(f"out/{name}") for name in ("report.md", "table.tex", "summary.json")),
    ]
    assert not re.findall(
        r"(?i)smoking(?!-eval)|pack.year|screening|of the ten|parser|candidate cov", " ".join(texts)
    )


def test_predictions_read_back_with_the_same_scores(project):
    project.run(provider="out/predictions.csv", out="again")
    assert project.correct("again") == project.correct()
    rows = list(csv.DictReader(project.read("out/predictions.csv").splitlines()))
    assert [row["drugs"] for row in rows[:2]] == ["aspirin; Statin", '["a; b", "heparin", "insulin"]']
    assert (float(rows[3]["lvef"]), rows[0]["effusion"]) == (1 / 3, "false")


def test_what_extract_writes_reads_back(project):
    values = {"lvef": 1 / 3, "effusion": True, "drugs": ["a; b", "warfarin"], "impression": "=Poor"}
    project.write("own.py", f"def extract(text):\n    return {dict.fromkeys(FIELDS) | values}\n")
    own = "--provider=python:own:extract"
    project.ok("extract", "data/model_inputs.csv", "--task=task.toml", own, "--out=draft.csv")
    project.ok(
        "run", "--task=task.toml", own, "--notes=data/model_inputs.csv", "--gold=draft.csv", "--out=again"
    )
    assert project.correct("again")["complete"] == 4


@pytest.mark.parametrize("count", [1, 2, 11, 60])
def test_any_number_of_fields_with_long_names(tmp_path, count):
    project = Echo(tmp_path)
    names = [f"field_{number:02}_{'long_name_' * 5}final" for number in range(count)]
    project.write("task.toml", "".join(f'[fields.{name}]\ntype = "integer"\n' for name in names))
    for file, last in (("data/patient_profiles.csv", 1), ("perfect.csv", 1), ("answers.csv", 2)):
        project.answers(
            file, [[f"P{n}", *[1] * (count - 1), last if n == 1 else 1] for n in range(1, 5)], names
        )
    done = project.run("--provider=file:perfect.csv", "-v")
    assert project.correct() == {**dict.fromkeys(names, 4), names[-1]: 3, "complete": 3}
    for text in (done.stdout, project.read("out/report.md"), project.read("out/report.html")):
        assert all(name in text for name in names)
    tables = project.read("out/table.tex").split(r"\begin{table}")
    assert max(table.count(r"\\") for table in tables) <= 45
    compared = project.ok("compare", "out", "out")
    assert max(map(len, (done.stdout + compared.stdout).splitlines())) <= 100


def test_the_plot_of_many_fields_shows_the_weakest(tmp_path):
    project = Echo(tmp_path)
    names = [f"field_{number}" for number in range(60)]
    project.write("task.toml", "".join(f'[fields.{name}]\ntype = "boolean"\n' for name in names))
    for file, last in (("data/patient_profiles.csv", "true"), ("answers.csv", "false")):
        project.answers(file, [[f"P{n}", *["true"] * 59, last] for n in range(1, 5)], names)
    project.run()
    project.ok("report", "--out=out")
    plot = project.read("out/plots/accuracy.svg")
    assert all(text in plot for text in (">All 60 fields<", ">field_59<", "Of 60 further scores"))
    assert float(re.search(r'height="([\d.]+)pt"', plot)[1]) < 9.5 * 72


def test_thousands_of_labels_and_huge_numbers_keep_reports_small(tmp_path):
    project, codes = Echo(tmp_path), [f"C{number}" for number in range(5000)]
    project.write(
        "task.toml", f'[fields.code]\ntype = "label"\nvalues = {codes}\n[fields.dose]\ntype = "number"'
    )
    project.table(
        "data/model_inputs.csv", ["patient_id", "progress_note"], [[n, "A note."] for n in range(40)]
    )
    for file, dose in (("data/patient_profiles.csv", 1), ("answers.csv", 1e308)):
        rows = [[n, codes[n or dose != 1], dose] for n in range(40)]
        project.answers(file, rows, ["code", "dose"])
    project.run()
    code = project.provider()["labels"]["code"]
    assert (len(code["classes"]), code["confusion"]["C0"]) == (40, {"C1": 1})
    assert "| C1 | 1 | 50.0% | 100.0% | 66.7% |" in project.read("out/report.md")
    assert project.provider()["numbers"]["dose"]["mean_absolute"] > 1e299


def test_a_model_that_chose_among_candidates_is_reported_with_or_without_the_code(tmp_path):
    project = Echo(tmp_path, 'propose = "echo_code:propose"')
    with StandIn() as server:
        project.env |= server.env()
        done = project.ok("run", "--task=task.toml", "--provider=openai", "--trials=2", "--out=out", "-v")
    assert "Candidate coverage: 0.0% 0/4" in said(done)
    assert "Options per question: lvef median 3, most 3;" in said(done)
    assert "99 (a guess)" in project.read("out/report.html")
    before = project.read("out/summary.json")
    unchecked = project.ok("report", "--out=out", "--no-plots").stdout
    assert "the fingerprints of 8 rebuilt requests" in unchecked
    assert "Not checked: the exact bodies" in unchecked
    assert project.read("out/summary.json") == before
    assert "Not checked" not in project.ok("report", "--out=out", "--no-plots", "--task=task.toml").stdout


def test_report_needs_no_task_file(project):
    before = {name: project.read(f"out/{name}") for name in ("summary.json", "report.md", "errors.csv")}
    (project.folder / "task.toml").unlink()
    assert "Not checked" not in project.ok("report", "--out=out", "--no-plots").stdout
    assert {name: project.read(f"out/{name}") for name in before} == before
    project.answers("corrected.csv", [ANSWER_KEY[0], ANSWERS[1], *ANSWER_KEY[2:]])
    project.ok("report", "--out=out", "--gold=corrected.csv", "--to=new", "--no-plots")
    assert (project.correct()["complete"], project.correct("new")["complete"]) == (2, 3)


def test_a_private_run_is_scored_again_with_its_text_hidden(project):
    project.run("--private", out="private")
    project.ok("report", "--out=private", "--gold=perfect.csv", "--to=new", "--no-plots")
    assert project.correct("new") == project.correct()
    assert "Zebulon" not in project.read("new/errors.csv") + project.read("new/report.html")
    project.run("--private", "--baseline=private", "--max-drop=complete=0", out="later")


def test_saved_runs_never_import_the_code_that_they_name(tmp_path):
    project = Echo(tmp_path, OWN_CODE)
    assert "refer decision 75.0%" in said(project.run())
    before = project.read("out/summary.json")
    (tmp_path / "imported").unlink()
    assert "--task=FILE" in project.ok("report", "--out=out", "--no-plots").stdout
    assert project.read("out/summary.json") == before
    assert "refer decision" in project.ok("compare", "out", "out").stdout
    project.answers("corrected.csv", [ANSWER_KEY[0], ANSWERS[1], *ANSWER_KEY[2:]])
    again = ("report", "--out=out", "--gold=corrected.csv", "--to=new", "--no-plots")
    assert "--task=FILE" in project.ok(*again, status=4).stderr
    assert not (tmp_path / "imported").exists()

    assert "Not checked" not in project.ok(*again, "--task=task.toml").stdout
    assert (project.correct()["refer"], project.correct("new")["refer"]) == (3, 4)
    project.write("other.toml", TASK.format(settings=""))
    assert "not the task" in project.ok(*again, "--task=other.toml", status=4).stderr


def test_compare_and_baseline_follow_the_task(project):
    project.run(provider="perfect.csv", out="perfect")
    (pair,) = json.loads(project.ok("compare", "perfect", "out", "--json").stdout)["pairs"]
    assert (pair["metrics"]["complete"]["broke"], pair["metrics"]["drugs"]["broke"]) == (2, 1)
    project.run("--baseline=perfect", "--max-drop=lvef=0.25", out="gated", status=1)


def test_a_reworded_task_compares_but_is_another_run(project):
    project.write("task.toml", project.read("task.toml") + 'description = "The conclusion"\n')
    assert "what changed: the task" in said(project.run(status=4))
    project.run(out="reworded")
    assert "Changed between the runs: task." in project.ok("compare", "out", "reworded").stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('name = "echo"', 'name = "mri"', "echo and mri"), ("tolerance = 2", "tolerance = 20", "lvef")],
)
def test_runs_of_different_tasks_are_refused(project, old, new, cause):
    project.write("task.toml", project.read("task.toml").replace(old, new))
    project.run(out="other")
    compared = project.ok("compare", "out", "other", status=4)
    gated = project.run("--baseline=out", "--max-drop=complete=0", out="gated", status=4)
    for done in (compared, gated):
        assert "different tasks" in done.stderr
        assert cause in done.stderr


def test_a_smoking_run_is_of_another_task(project):
    Project(project.folder / "smoking", patients=4).command("run", "--out=out")
    assert "the built-in one and echo" in project.ok("compare", "smoking/out", "out", status=4).stderr
