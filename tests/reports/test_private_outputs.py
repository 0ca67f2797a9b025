"""`--private` through the command, with an identifier planted in every place that text comes from."""

import csv
import gzip
import json
import os
import re
import subprocess
import sys

import pytest
from support.standin import StandIn, faults

# Every planted identifier holds this, in some letter case.
PLANTED = re.compile(rb"zyx", re.I)
IDS = [f"ZYXMRN{number}" for number in range(8)]
FUNCTIONS = """
def raises(note):
    raise ValueError(note)

def echoes(note):
    return {"smoking_status": note[:40], note[:20]: 1}
"""


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def key_row(number, name):
    return {
        "patient_id": f"ZYXPERSON{number // 2}",
        "note_id": name,
        "age": 60,
        "sex": "Mrs Zyxsex" if number else "F",
        "note_date": "2020-06-15",
        "smoking_status": "former",
        "pack_years": 44,
        "quit_date": "2011",
        "clinician": f"Dr Zyxdoctor{number % 2}",
        "ward": "Zyxward",
        "evidence": "Zyxname smokes",
    }


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "export-ZYXFOLDER"
    (folder / "notes").mkdir(parents=True)
    for number, name in enumerate(IDS):
        note = f"Zyxname smokes, 1 ppd zyxword for {20 + number} years. Quit with Zyxfriend in 2009."
        (folder / "notes" / f"{name}.txt").write_text(note, "utf-8")
    write_csv(folder / "answers.csv", [key_row(*each) for each in enumerate(IDS)])
    saved = [{"note_id": name, "smoking_status": "never", "error": "", "why": "Zyxname"} for name in IDS]
    saved[0] |= {"smoking_status": "", "error": "no answer for Zyxname"}
    write_csv(tmp_path / "saved.csv", saved)
    (tmp_path / "ours.py").write_text(FUNCTIONS, "utf-8")
    return tmp_path


def command(project, *arguments, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "smoking_eval", *arguments],
        cwd=project,
        env={**os.environ, **(env or {})},
        capture_output=True,
    )
    assert b"Traceback" not in done.stderr
    return done


def run(project, *arguments, env=None):
    given = ("--dataset=export-ZYXFOLDER", "--out=out", "--cassettes=cassettes", "--cluster-by=clinician")
    return command(project, "run", *given, *arguments, env=env)


def leaks(project, done):
    """The outputs that hold a planted identifier."""
    outputs = {"stdout": done.stdout, "stderr": done.stderr}
    for path in (project / "out").rglob("*.*"):
        content = path.read_bytes()
        outputs[path.name] = gzip.decompress(content) if path.suffix == ".gz" else content
    # `report` needs the way to the inputs, as the user typed it.
    outputs["manifest.json"] = outputs["manifest.json"].replace(b"export-ZYXFOLDER", b"")
    # A base64 hash can spell three letters by chance, as can an image's bytes. SVG has the plots' text.
    return {
        name
        for name, content in outputs.items()
        if not name.endswith((".png", ".pdf")) and PLANTED.search(re.sub(rb"sha256-[\w+/=]+", b"", content))
    }


def test_without_private_the_identifiers_show(project):
    found = leaks(project, run(project, "--no-plots"))
    assert found >= {"stdout", "records.jsonl.gz", "summary.json", "report.md", "report.html", "errors.csv"}


def test_no_output_of_local_providers_holds_an_identifier(project):
    specs = ("rules", "file:saved.csv", "python:ours:raises", "python:ours:echoes")
    done = run(project, "--private", *(f"--provider={spec}" for spec in specs))
    providers = json.loads((project / "out/summary.json").read_text("utf-8"))["providers"]
    assert [(each["missing"], each["invalid"]) for each in providers.values()] == [
        (0, 0),
        (1, 0),
        (8, 0),
        (0, 8),
    ]
    assert list(providers["rules"]["subgroups"]["clinician"]) == ["group 1", "group 2"]
    assert (project / "out/plots/accuracy.svg").exists()
    assert leaks(project, done) == set()


@pytest.mark.parametrize("spec", ["openai", "typesafe"])
def test_a_server_that_quotes_the_note_does_not_leak_it(project, spec):
    def echo(server, request):
        return server.answer(request, dict.fromkeys(request.options, "Zyxname"))

    quoting = {"error": {"message": "Cannot read Zyxname smokes", "type": "invalid_request_error"}}
    # A rejected request stops the provider, so it comes last.
    plan = {2: echo, 8: faults.bad_schema() if spec == "typesafe" else faults.raw(400, quoting)}
    with StandIn(fault=lambda request, number: plan.get(number)) as server:
        done = run(project, "--private", "--no-plots", "--workers=1", f"--provider={spec}", env=server.env())
    provider = json.loads((project / "out/summary.json").read_text("utf-8"))["providers"][spec]
    assert (provider["missing"], provider["invalid"]) == (1, 1)
    assert leaks(project, done) == set()


def test_private_changes_no_score_and_its_runs_compare(project):
    def metrics(folder):
        return json.loads((project / folder / "summary.json").read_text("utf-8"))["providers"]["rules"][
            "metrics"
        ]

    run(project, "--no-plots", "--out=open")
    run(project, "--no-plots", "--private")
    run(project, "--no-plots", "--private", "--out=later", "--provider=file:saved.csv")
    assert metrics("out") == metrics("open")
    done = command(project, "compare", "out", "later", "--json")
    assert json.loads(done.stdout)["pairs"][0]["metrics"]["complete"]["notes"] == len(IDS)
    assert leaks(project, done) == set()
