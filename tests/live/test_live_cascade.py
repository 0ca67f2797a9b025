"""A second provider that answers only what the first is unsure of."""

import csv
import io
import subprocess
import sys

import pytest
from support.live_project import number_of
from support.standin import Tokens
from support.task_project import TaskProject
from support.their_files import save

FUNCTION = """
def read(note):
    number = int(note.split()[1].strip("."))
    if number == 1:
        raise ValueError("unreadable")
    return {"smoking_status": "former", "pack_years": 20, "quit_date": "2010", "needs_review": number == 2}
"""


def cascade(first="file:first.csv", then="openai", more=""):
    return f"[smoking-eval.provider.mixed]\ntype = cascade\nfirst = {first}\nthen = {then}\n{more}\n"


@pytest.fixture
def mixed(project):
    """The first provider lacks note 1, flags note 2, and is right about the rest."""
    rows = [[f"MRN000{n}", "former", 20 if n > 2 else 5, "2010", n == 2] for n in (2, 3, 4)]
    save("first.csv", [["patient_id", "smoking_status", "pack_years", "quit_date", "needs_review"], *rows])
    project.configure(cascade())
    return project


def bought(server, kind="openai"):
    return sorted(number_of(request) for request in server.paid if request.format == kind)


def test_only_flagged_and_unanswered_notes_are_bought_and_their_cassettes_are_shared(mixed, server):
    preview = mixed.run("--provider=mixed", "--dry-run").text
    assert "2 of 4 go on from file:first.csv to openai" in preview
    assert "2 needed" in preview
    outcome = mixed.run("--provider=mixed")
    assert (outcome.status, bought(server)) == (0, [1, 2])
    assert "Cascade, mixed: 2 of 4 (50.0%) sent on" in outcome.text
    scores = mixed.scores("mixed")
    assert scores["cost"]["usd"] == pytest.approx(mixed.spending()["spent_usd"])
    assert scores["cost"]["usd_per_1000"] == pytest.approx(250 * scores["cost"]["usd"])
    assert (
        "the fingerprints of 2 rebuilt requests"
        in mixed.command("report", "--no-plots", "--out", str(mixed.out)).text
    )
    mixed.command("cassettes", "--prune", "--provider=mixed", "--other-models")
    mixed.run("--provider=openai")
    assert bought(server) == [1, 2, 3, 4]


def test_a_run_with_both_providers_buys_once_and_shows_every_threshold(project, server):
    project.notes(12)
    both = ("--provider=typesafe", "--provider=openai")
    project.configure(cascade("typesafe"))
    project.run(*both, "--provider=mixed", "--record-mode=all")
    assert bought(server) == bought(server, "typesafe") == list(range(1, 13))
    (curve,) = project.summary()["cascade_curves"]
    assert [curve["points"][end]["sent_on"] for end in (0, -1)] == [0, 12]
    assert "Cascade thresholds" in (project.out / "report.md").read_text()
    for point in curve["points"]:
        project.configure(cascade("typesafe", more=f"threshold = {point['threshold'] or 1}"))
        assert project.run("--provider=mixed", "--record-mode=none").status == 0
        scores = project.scores("mixed")
        assert scores["cascade"]["sent_on"] == point["sent_on"]
        assert scores["metrics"]["complete"]["value"] == pytest.approx(point["complete"])
        assert scores["cost"]["usd_per_1000"] == pytest.approx(point["usd_per_1000"])


def test_the_curve_runs_from_the_flags_alone_to_the_second_provider_and_is_plotted(mixed, server):
    mixed.write("pytest.ini", (mixed.folder / "pytest.ini").read_text().replace("no-plots = true", ""))
    mixed.write(
        "second.csv", (mixed.folder / "gold.csv").read_text().replace("MRN0004,former", "MRN0004,never")
    )
    mixed.write("pytest.ini", (mixed.folder / "pytest.ini").read_text().replace("openai", "file:second.csv"))
    mixed.run("--provider=mixed", "--provider=file:first.csv", "--provider=file:second.csv")
    assert mixed.spending("file:first.csv")["wall_s"] >= 0
    points = mixed.summary()["cascade_curves"][0]["points"]
    assert [(each["sent_on"], each["complete"]) for each in points] == [(2, 1.0), (4, 0.75)]
    assert "As run: mixed" in (mixed.out / "plots" / "cascade.svg").read_text()


def test_a_function_may_come_first_and_its_replay_needs_no_api_key(project, server, monkeypatch):
    project.write("cascade_reader.py", FUNCTION)
    project.configure(cascade("python:cascade_reader:read"))
    assert "up to 4 of 4 go on" in project.run("--provider=mixed", "--dry-run").text
    assert project.run("--provider=mixed").status == 0
    monkeypatch.delenv("OPENAI_API_KEY")
    assert project.run("--provider=mixed").status == 0
    assert bought(server) == [1, 2]


def test_a_note_that_the_budget_cannot_send_on_is_missing(mixed, server):
    outcome = mixed.run("--provider=mixed", "--max-cost=0.0001")
    assert (outcome.status, server.paid, mixed.scores("mixed")["missing"]) == (1, [], 2)
    assert "--max-cost" in outcome.text


def test_another_threshold_is_another_run(mixed, server):
    mixed.run("--provider=mixed", "--out=one")
    mixed.configure(cascade(more="threshold = 0.9"))
    assert "the threshold of mixed" in mixed.run("--provider=mixed", "--out=one").text
    assert mixed.run("--provider=mixed").text.count("gave an answer with no confidence") == 1


def test_extract_and_screen_send_on_the_same_notes(mixed, server):
    rows = csv.DictReader(io.StringIO(mixed.command("extract", "notes.csv", "--provider=mixed").out))
    assert [row["pack_years"] for row in rows][2:] == ["20", "20"]
    screened = mixed.command(
        "screen", "notes.csv", "--as-of=2021-01-01", "--provider=mixed", "--out=list.csv"
    )
    assert (screened.status, bought(server)) == (0, [1, 2])


def test_it_runs_under_xdist(mixed, server):
    mixed.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]')
    mixed.write("test_it.py", "def test_it(smoking_result):\n    assert smoking_result.outcome == 'ok'\n")
    command = [sys.executable, "-m", "pytest", "-q", "-n2", "--provider=mixed", "--out=out", "test_it.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "4 passed" in done.stdout, done.stdout + done.stderr
    assert bought(server) == [1, 2]


def test_a_teams_own_task_takes_a_cascade_to_an_arm(project, server, capsys):
    own = TaskProject(project.folder, capsys)
    save(
        "first.csv",
        [
            ["patient_id", "lvef", "needs_review"],
            ["MRN1", 55, False],
            ["MRN2", 9, True],
            ["MRN3", None, False],
        ],
    )
    save("examples.csv", [["patient_id", "note", "lvef", "drugs"], ["E1", "EF 61%.", 61, "a; b"]])
    taught = "[smoking-eval.provider.taught]\ntype = openai\nexamples = examples.csv\n"
    own.configure(f"task = task.toml\n{cascade(then='taught')}{taught}")
    assert own.run("--provider=mixed").status == 0
    assert bought(server) == [2]
    assert "lvef: 61\ndrugs: a; b" in server.paid[0].text
    assert (
        "the hash of the examples of taught"
        in own.command("report", "--no-plots", "--out", str(own.out)).text
    )


@pytest.mark.parametrize(
    ("section", "said"),
    [
        (cascade(then=""), "needs both first = SPEC and then = SPEC"),
        (cascade(then="mixed"), "no cascade"),
        (cascade("openai"), "must be another provider"),
        (cascade(then="opnai"), "Did you mean openai?"),
        (cascade(more="threshold = 90"), "must be from 0 to 1"),
        (cascade(more="treshold = 0.9"), "did you mean threshold?"),
    ],
)
def test_a_bad_cascade_is_refused_with_its_line(mixed, server, section, said):
    mixed.configure(section)
    outcome = mixed.run("--provider=mixed")
    assert (outcome.status, server.requests) == (4, [])
    assert said in outcome.text
    assert "pytest.ini, line" in outcome.text


def test_rules_sends_on_at_most_a_third_of_the_case_reports(project, server, reference_data):
    project.write("pytest.ini", f"[smoking-eval]\nno-plots = true\n{cascade('rules')}")
    assert project.run("--provider=mixed", f"--dataset={reference_data / 'case-reports'}").status == 0
    scores = project.scores("mixed")
    assert len(server.paid) <= scores["cascade"]["sent_on"] <= scores["records"] / 3


def test_a_function_that_asks_a_cascade_costs_what_the_cascade_did(mixed, server, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    mixed.write(
        "asks_cascade.py",
        "import smoking_eval\n"
        "def flag(note): return {'smoking_status': 'former', 'needs_review': 'Room 2' in note}\n"
        "def read(note): return smoking_eval.extract(note, provider='mixed')\n",
    )
    mixed.configure(cascade("python:asks_cascade:flag"))
    outcome = mixed.run("--provider=python:asks_cascade:read", "--fail-over=usd=1")
    assert (outcome.status, bought(server)) == (0, [2]), outcome.text
    spent = mixed.spending("smoking_eval.extract(openai)")["spent_usd"]
    assert mixed.scores("python:asks_cascade:read")["cost"]["usd"] == pytest.approx(spent)


def test_a_function_whose_calls_have_no_known_cost_is_not_free_in_a_cascade(mixed, server, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    server.usage = Tokens(0, 0)
    ask = "smoking_eval.extract(note, provider='anthropic') | {'needs_review': False, 'review_reasons': []}"
    mixed.write("asks_unpriced.py", f"import smoking_eval\ndef read(note): return {ask}\n")
    mixed.configure(cascade("python:asks_unpriced:read"))
    outcome = mixed.run("--provider=mixed", "--fail-over=usd=1")
    assert outcome.status == 1, outcome.text
    assert (len(server.paid), bought(server)) == (4, [])
    assert "4 of 4 requests have no known cost" in outcome.text


@pytest.mark.parametrize(("column", "metric"), [("usd", "usd"), ("latency_s", "latency_mean")])
def test_a_gap_in_a_files_costs_or_latencies_fails_a_cascades_gate(mixed, server, column, metric):
    rows = [[f"MRN000{n}", "former", n == 4, "" if n > 2 else 0.5] for n in (1, 2, 3, 4)]
    save("first.csv", [["patient_id", "smoking_status", "needs_review", column], *rows])
    outcome = mixed.run("--provider=mixed", f"--fail-over={metric}=100")
    assert outcome.status == 1, outcome.text
    assert f"mixed/{metric} is unknown: 2 of 4" in outcome.text
