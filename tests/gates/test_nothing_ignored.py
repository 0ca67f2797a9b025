"""Options, files and caveats that once passed in silence."""

import json
from pathlib import Path

import pytest
from support.their_files import save

RULES = "--provider=rules"
RISK = '<root><TEXT>Smokes.</TEXT><TAGS><SMOKER id="S0" status="current"/></TAGS></root>'


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--seed=0"], "--seed has no effect without --sample"),
        (["--openai-model=x"], "--openai-model has no effect"),
        (["--typesafe-model=x"], "--typesafe-model has no effect"),
        (["--method=generate"], "--method has no effect without a model"),
        (["--policy=gated.py"], "--policy has no effect without a model"),
        (["--policy=gated.py", "--policy", "conftest.py"], "--policy is given more than once"),
    ],
)
def test_an_option_that_changes_nothing_gets_one_warning(project, options, said):
    done = project.run(RULES, *options)
    assert (done.status, done.err.count(said)) == (0, 1)


def test_overriding_addopts_is_no_repeat(project):
    project.configure("[pytest]\naddopts = --sample=1")
    done = project.run(RULES, "--sample=2", "--seed=3")
    assert "warning" not in done.err
    assert project.summary()["dataset"]["notes"] == 2


def test_rules_alone_with_api_keys_says_how_to_compare(project, monkeypatch):
    assert "paired comparison" not in project.run(RULES).err
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    assert "paired comparison: --provider=rules --provider=openai\n" in project.run(RULES).err


def test_report_without_plots_leaves_them_alone(project):
    project.run(RULES)
    plot = Path(save(project.out / "plots/accuracy.png", b"drawn earlier"))
    assert project.command("report", f"--out={project.out}", "--no-plots").status == 0
    assert plot.read_bytes() == b"drawn earlier"


def test_i2b2_files_of_one_name_pair_up_and_strict_needs_a_gate(project):
    for side in ("gold", "system"):
        save(f"{side}/ward_7.xml", RISK)
    command = ("i2b2", "cr", "system", "gold", "--strict-gates")
    assert project.command(*command, "--fail-under=f1=1").status == 0
    assert project.command(*command).status == 1
    save("gold/ward_8.xml", RISK)
    assert "f1 is 0.666667" in project.command(*command, "--fail-under=f1=1").err


def test_an_i2b2_dataset_warns_of_recent_quitters(project):
    save("risk/900-01.xml", RISK)
    assert '"current" includes recent quitters' in project.run(RULES, "--dataset=risk").err


def test_one_wrapped_vignette_is_a_file_and_strict_needs_a_gate(project):
    patient = {"Demographics": "30-year-old woman", "History": "Wheezes at night."}
    wrapped = {"OSCE_Examination": {"Patient_Actor": patient, "Correct_Diagnosis": "Asthma"}}
    save("one.jsonl", json.dumps(wrapped))
    done = project.command(
        "symptomcheck", "--file=one.jsonl", "--record-mode=none", "--strict-gates", "--fail-under=top5=0"
    )
    assert done.status == 1
    assert "1 vignette" in done.out
    assert "this run judged none" in done.out
    assert "GATE NOT JUDGED: top5 (needs at least 0%): the run is unfinished" in done.out


@pytest.mark.parametrize("options", [[], ["--own-task"]])
def test_what_init_writes_keeps_real_notes_out_of_git_and_logs(project, options):
    project.command("init", "team", *options)
    assert "/data/*" in Path("team/.gitignore").read_text("utf-8").splitlines()
    assert "in data/" in Path("team/pytest.ini").read_text("utf-8")
    workflow = Path("team/.github/workflows/smoking-eval.yml").read_text("utf-8")
    assert "pytest cases --strict-gates --private" in workflow
    assert "upload-artifact@v6" in workflow
