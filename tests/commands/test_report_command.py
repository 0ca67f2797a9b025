import gzip
import shutil

import msgspec
import pytest
from support.projects import ROOT, Project
from support.standin import StandIn

from smoking_eval.run.folder import load_run, save_run
from smoking_eval.tasks.smoking.normalize import normalize

REPORTS = ("summary.json", "report.md", "table.tex", "predictions.csv", "errors.csv", "report.html")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("recorded"), settings="fail-under = rules/complete=0.5")
    project.table("saved.csv", ["patient_id", "smoking_status"], [[f"P{n}", "current"] for n in range(1, 11)])
    providers = [f"--provider={spec}" for spec in ("rules", "openai", "typesafe", "file:saved.csv")]
    with StandIn() as server:
        project.env |= server.env()
        assert project.command("run", *providers, "--out=out").returncode == 0
    return project.folder


@pytest.fixture
def project(recorded, tmp_path):
    """A copy, so that every test also shows that a project can be moved."""
    copy = Project(tmp_path)
    shutil.copytree(recorded, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("cassettes"))
    return copy


def report(project, *arguments, out="out"):
    return project.command("report", "--out", out, "--no-plots", *arguments)


def take_reports(project):
    contents = {name: (project.folder / "out" / name).read_bytes() for name in REPORTS}
    for name in REPORTS:
        (project.folder / "out" / name).unlink()
    return contents


def rewrite_record(project, index, **changes):
    """An edit by someone who also puts the hashes right."""
    run = load_run(project.folder / "out")
    run.records[index] = msgspec.structs.replace(run.records[index], **changes)
    save_run(project.folder / "out", run)


def test_every_report_comes_back_with_the_same_bytes(project):
    before = take_reports(project)
    done = report(project)
    assert done.returncode == 0
    assert "20 rebuilt requests" in done.stdout
    assert "Not checked" not in done.stdout
    assert take_reports(project) == before


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data/model_inputs.csv", "21 pack", "5 pack"),
        ("data/patient_profiles.csv", "P1,current,5", "P1,current,21"),
        ("saved.csv", "P1,current", "P1,former"),
        ("out/manifest.json", '"tolerance": 0.1', '"tolerance": 99'),
    ],
)
def test_an_edited_file_is_named(project, name, old, new):
    path = project.folder / name
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    done = report(project)
    assert done.returncode == 4
    assert f"{path.name}: edited" in done.stderr


def test_an_edited_record_is_named(project):
    path = project.folder / "out/records.jsonl.gz"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"23.0", b"5.0", 1)))
    done = report(project)
    assert done.returncode == 4
    assert "the record of P3 (rules) was edited" in done.stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"prediction": {"smoking_status": "current"}}, "its prediction does not follow"),
        ({"raw": {"smoking_status": "current"}}, "its raw values are not the options"),
        ({"fingerprint": "0" * 32}, "its fingerprint is not"),
    ],
)
def test_a_record_is_checked_against_its_choices_and_request(project, changes, cause):
    rewrite_record(project, 11, **changes)
    done = report(project)
    assert done.returncode == 4
    assert f"P2 (openai): {cause}" in done.stderr


def test_a_request_worded_by_another_release_is_left_out_not_failed(project):
    rewrite_record(project, 11, body_sha256="0" * 64)
    done = report(project)
    assert done.returncode == 0
    assert "Not checked: the exact bodies of 1 request" in done.stdout


def test_without_its_notes_a_run_reports_from_its_archive(project):
    before = take_reports(project)
    (project.folder / "data").rename(project.folder / "moved")
    done = report(project)
    assert "Not checked: the input hashes and requests" in done.stdout
    after = take_reports(project)
    assert all(after[name] == before[name] for name in REPORTS if name != "report.html")
    assert "Not checked" not in report(project, "--dataset", "moved").stdout


@pytest.mark.parametrize("gold", ["corrected.csv", "data/patient_profiles.csv"])
def test_a_corrected_key_scores_into_a_new_folder(project, gold):
    before = (project.folder / "out/summary.json").read_bytes()
    project.key(gold, 10, 1)
    assert report(project, "--gold", gold).returncode == 0
    (new,) = project.folder.glob("out-rescored-*")
    summary = project.summary(new)
    assert summary["providers"]["rules"]["metrics"]["complete"]["correct"] == 9
    assert summary["providers"]["openai"]["cost"] == project.summary()["providers"]["openai"]["cost"]
    assert (project.folder / "out/summary.json").read_bytes() == before
    again = report(project, out=new)
    assert (again.returncode, "Not checked" in again.stdout) == (0, False)
    project.key(gold, 10, 0)
    assert "edited" in report(project, out=new).stderr


def test_a_corrected_key_must_cover_the_run_and_get_its_own_folder(project):
    project.key("short.csv", 9, 0)
    assert 'no row for "P10"' in report(project, "--gold", "short.csv").stderr
    project.key("whole.csv", 10, 0)
    assert "needs a new folder" in report(project, "--gold", "whole.csv", "--to", "out").stderr


def test_a_private_run_stays_private_under_a_corrected_key(project):
    project.command("run", "--private", "--out=hidden")
    project.key("corrected.csv", 10, 1)
    assert report(project, "--gold", "corrected.csv", "--to", "new", out="hidden").returncode == 0
    assert project.summary("new")["providers"]["rules"]["metrics"]["complete"]["correct"] == 9
    for name in REPORTS:
        text = (project.folder / "new" / name).read_text("utf-8")
        assert "Zebulon" not in text
        assert ",P1," not in text


def test_a_folder_that_is_no_run_is_refused(project):
    done = report(project, out="data")
    assert (done.returncode, "not a run folder" in done.stderr) == (4, True)


def test_a_run_folder_of_format_1_opens_whole(project):
    shutil.copytree(ROOT / "tests/samples/run-format-1", project.folder / "kept/old")
    assert report(project, out="kept/old").returncode == 0
    summary = project.summary("kept/old")
    assert summary["providers"]["rules"]["metrics"]["complete"]["correct"] == 2
    assert summary["providers"]["stand-in"]["cost"]["usd"] > 0
    assert summary["providers"]["stand-in"]["calibration"]
    assert project.command("compare", "kept/old", "kept/old").returncode == 0


def test_a_corrected_key_may_not_change_what_providers_were_told(project):
    rows = [[f"P{n}", "current", 40 if n == 3 else 60] for n in range(1, 11)]
    project.table("corrected.csv", ["patient_id", "smoking_status", "age"], rows)
    done = report(project, "--gold", "corrected.csv")
    assert (done.returncode, done.stderr.count("the age of")) == (4, 1)


@pytest.mark.parametrize(
    ("revision", "total", "status"), [(1, 0.0, 0), (1, 96.0, 4), (2, 96.0, 0), (2, 0.0, 4)]
)
def test_a_run_is_checked_by_the_normalization_that_made_it(project, revision, total, status):
    run = load_run(project.folder / "out")
    run.manifest.normalization = revision
    for each in run.records:
        each.prediction = normalize(each.raw, revision)
    save_run(project.folder / "out", run)
    index, record = next(
        (index, each)
        for index, each in enumerate(run.records)
        if each.provider == "rules" and each.raw["pack_years_basis"] == "stated"
    )
    unbounded = {"pack_years_lower": None, "pack_years_upper": None, "pack_years_kind": "exact"}
    muddled = {
        "pack_years": 96.0,
        "pack_years_lower": 0.0,
        "pack_years_upper": 0.0,
        "pack_years_kind": "range",
    }
    prediction = {**record.prediction, **unbounded, "pack_years": total}
    rewrite_record(project, index, raw={**record.raw, **muddled}, choices={}, prediction=prediction)
    done = report(project)
    assert done.returncode == status
    assert ("does not follow from its raw values" in done.stderr) == bool(status)
    assert "Not checked" not in done.stdout
