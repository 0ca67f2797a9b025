"""`smoking-eval generate`, as a user runs it."""

import hashlib
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cohort_rows import FILES, in_folder

from smoking_eval import bundled
from smoking_eval.cli import main
from smoking_eval.tasks.smoking.fields import FIELDS


def generate(folder, *options):
    return main(["generate", "--out", str(folder), *options])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_defaults_reproduce_the_committed_bytes(tmp_path):
    command = [sys.executable, "-m", "smoking_eval", "generate"]
    environment = {**os.environ, "PYTHONHASHSEED": "random", "LC_ALL": "C"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    written = contents(tmp_path / "data")
    assert sorted(written) == ["SHA256SUMS", *FILES]
    assert [name for name in written if written[name] != (bundled.DATA / name).read_bytes()] == []


def test_the_committed_hashes_are_those_of_the_committed_files():
    sums = [f"{hashlib.sha256((bundled.DATA / name).read_bytes()).hexdigest()}  {name}" for name in FILES]
    assert (bundled.DATA / "SHA256SUMS").read_text(encoding="utf-8").splitlines() == sums


def test_columns_and_line_ends(tmp_path):
    generate(tmp_path, "--patients", "3")
    notes, key = ((tmp_path / name).read_bytes().decode("utf-8") for name in FILES)
    assert notes.startswith("patient_id,age,sex,encounter_date,progress_note\nP0001,")
    assert key.startswith(f"patient_id,{','.join(FIELDS)},format_family,context,scenario_tags,evidence\n")
    assert "\r" not in notes + key


@settings(max_examples=25)
@given(seed=st.integers(0, 2**70), patients=st.integers(1, 60))
def test_any_seed_and_size_work(tmp_path_factory, seed, patients):
    folder = tmp_path_factory.mktemp("cohort")
    assert generate(folder, "--seed", str(seed), "--patients", str(patients)) == 0
    assert len({row["progress_note"] for row in in_folder(folder)}) == patients


def test_different_files_are_overwritten_only_by_force(tmp_path, capsys):
    generate(tmp_path, "--patients", "5")
    first = contents(tmp_path)
    assert generate(tmp_path, "--patients", "5") == 0
    assert "already holds 5 fictional patients" in capsys.readouterr().out
    assert generate(tmp_path, "--patients", "5", "--seed", "2") == 4
    assert "--force" in capsys.readouterr().err
    assert contents(tmp_path) == first
    assert generate(tmp_path, "--patients", "5", "--seed", "2", "--force") == 0
    assert all(content != first[name] for name, content in contents(tmp_path).items())


def test_a_refusal_writes_nothing(tmp_path, capsys):
    (tmp_path / "patient_profiles.csv").write_bytes(b"our own key")
    assert generate(tmp_path, "--patients", "5") == 4
    assert "patient_profiles.csv" in capsys.readouterr().err
    assert contents(tmp_path) == {"patient_profiles.csv": b"our own key"}


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--patients", "0", "from 1 to 100,000"),
        ("--patients", "100001", "from 1 to 100,000"),
        ("--patients", "ten", "invalid int value"),
        ("--seed", "-1", "0 or more"),
    ],
)
def test_bad_options_are_refused(tmp_path, capsys, option, value, message):
    assert generate(tmp_path, option, value) == 4
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == {}


def test_a_file_is_not_taken_for_the_folder(tmp_path, capsys):
    (tmp_path / "notes.csv").touch()
    assert generate(tmp_path / "notes.csv", "--patients", "1", "--force") == 4
    assert "is not a folder" in capsys.readouterr().err


def test_a_history_with_no_word_to_misspell_does_not_hang(tmp_path, monkeypatch):
    monkeypatch.setattr("smoking_eval.tasks.smoking.cohort.notes._misspell", lambda dice, account: False)
    assert generate(tmp_path, "--patients=100") == 0
    assert b"misspelling" not in contents(tmp_path)["patient_profiles.csv"]
