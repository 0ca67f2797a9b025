"""A project stored by release fd6ac45 gives the same numbers, with no new call.

Everything goes through subprocesses, so nothing here depends on the package's layout. Outputs may gain
fields, but each one that the release wrote must keep its value.
"""

import csv
import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

SAMPLE = next(p for p in Path(__file__).parents if p.name == "tests") / "samples" / "project-fd6ac45"
# Part of each cassette's name. Nothing listens there, so a call would leave its run unfinished.
ADDRESS = "http://127.0.0.1:18645"
PATHS = {"OPENAI": "/v1", "TYPESAFE": "", "ANTHROPIC": "", "COMPATIBLE": "/compatible/v1"}

REPLAY = "--record-mode=none"
PLAIN = "--config=plain.ini"
CHAT = "--provider=openai --provider=anthropic --provider=compatible:local"
# Stored run folder -> its options and exit status.
RUNS = {
    "all": ("", 0),
    "generate": (f"{PLAIN} {CHAT} --method=generate", 0),
    "trials": (f"{PLAIN} --provider=openai --trials=3 --sample=4 --seed=1 --cluster-by=site", 0),
    "private": (f"{PLAIN} --provider=typesafe --provider=rules --private", 0),
    "unfinished": (f"{PLAIN} --provider=openai:gpt-6-luna --provider=file:data/vendor-partial.csv", 1),
    "dropped": ("--provider=openai --fail-under=complete=0.99 --max-drop=complete=0", 1),
}
VIGNETTES = "--file=data/vignettes.jsonl --fail-under=top5=0.5"
CONSULTATIONS = {
    "models": f"{VIGNETTES} --doctor_llm=claude-sonnet-5 --num_experiments=2",
    "agent": f"{VIGNETTES} --doctor_llm=python:pipeline:doctor --evaluator_llm=offline",
}
EXTRACT = f"extract data/notes.csv --column=progress_note=dictation {REPLAY}"
I2B2 = "i2b2 {0} data/i2b2/{0}/system data/i2b2/{0}/gold --json --verbose --by-tag --errors"
# File in expected/ -> the command that prints it, and its exit status.
PRINTED = {
    "compare.json": ("compare runs/baseline runs/all --json", 0),
    "compare-methods.json": ("compare runs/baseline runs/generate --json", 0),
    "extract-rules.csv": (EXTRACT, 0),
    "extract-openai.jsonl": (f"{EXTRACT} --provider=openai --format=jsonl", 1),
    "i2b2-cr.json": (I2B2.format("cr"), 0),
    "i2b2-phi.json": (I2B2.format("phi"), 0),
    "request-openai.json": ("run --provider=openai --show-request=n05", 0),
    "request-generate.json": ("run --provider=anthropic --method=generate --show-request=n05", 0),
    "request-typesafe.json": ("run --provider=typesafe --show-request=n05", 0),
}
# The same, for text. Its wording may change, so only its numbers are compared.
TEXTS = {
    "cassettes.txt": "cassettes",
    "symptomcheck.txt": "symptomcheck show symptomcheck/models.json",
}
CASES = {
    "smoking": "cases/team_smoking.py --out=new/all",
    "private": "cases/team_private.py --provider=typesafe --private --baseline=runs/private "
    "--max-drop=complete=0 -n 2",
    "symptomcheck": f"cases/team_symptomcheck.py {CONSULTATIONS['models']} --out=new",
    "i2b2": "cases/team_i2b2.py --i2b2-system=data/i2b2/phi/system --i2b2-gold=data/i2b2/phi/gold "
    "--fail-under=f1=0.5",
}

# Fields that differ between any two runs, as paths such as /execution/wall_s.
VARIES = re.compile(
    r"/(version|libraries|dt|started_at|finished_at|wall_s|records_sha256)$"
    r"|^(/\d+)?/sha256$"  # of a manifest or record, which holds times
    r"|/latency_ratio$"  # against the fastest provider, a local one
    r"|/(rules|python:[^/]+)/(.*/)?latency[^/]*$"
    r"|^/providers/rules/calibration$"  # null in that release, where `rules` gave no confidence
)


class Project:
    def __init__(self, folder):
        self.folder = folder

    def python(self, arguments, status=0):
        ours = ("_API_KEY", "KEY_OPENAI", "PYTEST_")
        env = {name: value for name, value in os.environ.items() if not any(part in name for part in ours)}
        env |= {f"{maker}_BASE_URL": ADDRESS + path for maker, path in PATHS.items()}
        env |= {"NO_PROXY": "127.0.0.1", "PYTHONUTF8": "1", "COLUMNS": "100"}
        command = [sys.executable, *arguments.split()]
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout

    def command(self, arguments, status=0):
        return self.python(f"-m smoking_eval {arguments}", status)

    def cases(self, arguments):
        """Whether each of the team's cases passed, by name."""
        self.python(f"-m pytest -q {arguments} {REPLAY} --junitxml=junit.xml")
        cases = ElementTree.parse(self.folder / "junit.xml").iter("testcase")
        return {
            case.get("name"): "wrong" if case.find("skipped") is not None else "passed"
            for case in cases
            if case.get("classname").startswith("cases.")
        }


def cassettes(folder):
    files = (folder / "cases/cassettes").rglob("*.json")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "project")
    (folder / "conftest.txt").rename(folder / "conftest.py")
    yield Project(folder)
    assert cassettes(folder) == cassettes(SAMPLE)


def parse(name, text):
    if ".csv" in name:
        return list(csv.DictReader(io.StringIO(text)))
    return [json.loads(line) for line in text.splitlines()] if ".jsonl" in name else json.loads(text)


def read(path):
    data = path.read_bytes()
    return parse(path.name, (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig"))


def differences(old, new, varies, path=""):
    if varies and varies.search(path):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            # A row's latency is looked up under its provider.
            owner = f"/{old['provider']}" if "latency" in name and "provider" in old else ""
            if name in new:
                yield from differences(value, new[name], varies, f"{path}{owner}/{name}")
            else:
                yield f"{path}/{name} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, varies, f"{path}/{index}")
    elif isinstance(old, bool) != isinstance(new, bool) or new != close_to(old):
        yield f"{path} was {old!r:.200} and is {new!r:.200}"


def close_to(value):
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def assert_kept(old, new, varies=None, name="output"):
    found = list(differences(old, new, varies))
    assert not found, f"{name}: {len(found)} differences\n" + "\n".join(found[:30])


def correct_causes(errors, predictions):
    """That release gave an invalid answer the cause `call failed`."""
    answer = ("provider", "trial", "patient_id", "note_id")
    invalid = {tuple(map(row.get, answer)) for row in predictions if row["outcome"] == "invalid"}
    for row in errors:
        if tuple(map(row.get, answer)) in invalid:
            row["cause"] = "invalid"


def assert_same_run(stored, folder, varies=VARIES):
    names = {path.name.removesuffix(".gz"): path for path in stored.iterdir()}
    assert {"manifest.json", "records.jsonl", "summary.json", "predictions.csv", "errors.csv"} <= set(names)
    for name, path in names.items():
        new = folder / (path.name if name == "records.jsonl" else name)
        old = read(path)
        if name == "errors.csv":
            correct_causes(old, read(names["predictions.csv"]))
        if name == "manifest.json":
            old["normalization"] = read(new)["normalization"]  # names the rules; every result is compared
        assert_kept(old, read(new), varies, f"{stored.name}/{name}")
    for name in ("report.md", "report.html", "table.tex"):
        assert (folder / name).stat().st_size


def assert_same_consultations(name, folder):
    [result] = folder.glob("*.json")
    assert_kept(read(SAMPLE / f"symptomcheck/{name}.json"), read(result), VARIES)


def numbers(text):
    return re.findall(r"\d+(?:[.,]\d+)*", text)


@pytest.mark.parametrize("name", RUNS)
def test_a_replay_gives_the_stored_run(project, name):
    """The records hold each cassette's name and its request's hash, and say whether it is stale."""
    options, status = RUNS[name]
    project.command(f"run {options} {REPLAY} --out=new/{name}", status)
    assert_same_run(SAMPLE / "runs" / name, project.folder / "new" / name)


@pytest.mark.parametrize("name", ["all", "private"])
def test_a_run_resumes_in_its_stored_folder(project, name):
    project.command(f"run {RUNS[name][0]} {REPLAY} --out=runs/{name}")
    assert_same_run(SAMPLE / "runs" / name, project.folder / "runs" / name)


def test_no_request_is_new_or_stale(project):
    """With no API key, this mode is refused if any request differs from its recording."""
    project.command("run --record-mode=new_episodes --out=new/all")
    records = read(project.folder / "new/all/records.jsonl.gz")
    assert len({record["fingerprint"] for record in records} - {None}) == 7 * 12
    assert not any(record["stale"] for record in records)


def test_stored_runs_report_the_same(project):
    for path in project.folder.glob("runs/*/*"):
        if path.name not in ("manifest.json", "records.jsonl.gz"):
            path.unlink()
    assert "Not checked" not in project.command("report --out=runs --no-plots")
    for name in [*RUNS, "baseline"]:
        assert_same_run(SAMPLE / "runs" / name, project.folder / "runs" / name, varies=None)


def test_a_stored_run_is_scored_against_a_corrected_answer_key(project):
    project.command("report --out=runs/baseline --gold=data/corrected.csv --to=new/corrected --no-plots")
    assert_same_run(SAMPLE / "expected/corrected", project.folder / "new/corrected")


@pytest.mark.parametrize("name", PRINTED)
def test_a_command_prints_the_same_fields(project, name):
    printed = parse(name, project.command(*PRINTED[name]))
    stored = read(SAMPLE / "expected" / name)
    assert_kept(stored, printed)
    if name.startswith("request"):
        assert printed == stored


@pytest.mark.parametrize("name", TEXTS)
def test_a_command_prints_the_same_numbers(project, name):
    stored = (SAMPLE / "expected" / name).read_text(encoding="utf-8")
    assert numbers(project.command(TEXTS[name])) == numbers(stored)


@pytest.mark.parametrize("name", CONSULTATIONS)
def test_symptomcheck_replays_the_stored_result(project, name):
    project.command(f"symptomcheck {CONSULTATIONS[name]} {REPLAY} --out=new")
    assert_same_consultations(name, project.folder / "new")


def test_the_teams_smoking_cases_give_the_stored_run(project):
    assert project.cases(CASES["smoking"]) == read(SAMPLE / "expected/cases-smoking.json.gz")
    assert_same_run(SAMPLE / "runs/all", project.folder / "new/all")


def test_the_teams_symptomcheck_cases_give_the_stored_result(project):
    assert project.cases(CASES["symptomcheck"]) == read(SAMPLE / "expected/cases-symptomcheck.json.gz")
    assert_same_consultations("models", project.folder / "new")


@pytest.mark.parametrize("name", ["private", "i2b2"])
def test_the_teams_other_cases_have_the_same_outcomes(project, name):
    assert project.cases(CASES[name]) == read(SAMPLE / f"expected/cases-{name}.json.gz")


def test_the_teams_script_prints_the_same(project):
    assert_kept(read(SAMPLE / "expected/script.json"), json.loads(project.python("script.py")))
