"""A configured gate whose provider is misspelt after a valid kind."""

import sys

import pytest


@pytest.fixture
def gated(project, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    project.write("gated_ward.py", "def read(note):\n    return {'smoking_status': 'never'}\n")
    project.write("gated_heavy.py", "raise SystemExit('needs a GPU')\n")

    def run(name, more=""):
        project.configure(f"fail-under = {name}/smoking_status=0.9\n{more}")
        return project.run("--provider=python:gated_ward:read")

    yield run
    sys.modules.pop("gated_ward", None)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("python:gated_wrad:read", "No module named 'gated_wrad'"),
        ("python:gated_ward:raed", "has no attribute 'raed'"),
        ("python:gated_ward", "write python:MODULE:CALLABLE"),
        ("file:nothing.csv", "there is no file nothing.csv"),
    ],
)
def test_a_gate_on_a_file_or_function_that_does_not_exist_exits_4(gated, name, said):
    outcome = gated(name)
    assert outcome.status == 4
    assert said in outcome.text


@pytest.mark.parametrize(
    ("name", "more"),
    [("file:gold.csv", ""), ("python:gated_heavy:read", ""), ("file:away.csv", "provider = file:away.csv")],
)
def test_a_gate_on_a_provider_of_other_runs_is_set_aside_with_no_import(gated, name, more):
    outcome = gated(name, more)
    assert outcome.status == 0
    assert "its provider is not in this run" in outcome.text
