import sys
from pathlib import Path

import pytest
from support.live_project import Project

PIPELINES = """
def good(note):
    return {"smoking_status": "former", "pack_years": 20, "quit_date": "2010"}

def bad(note):
    return {"smoking_status": "never", "pack_years": 0, "quit_date": None}

def flaky(note):
    if "Room 2." in str(note):
        raise RuntimeError("out of order")
    return good(note)
"""


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """Four notes, and functions that get them all right, all wrong, or fail on one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    made = Project(tmp_path, capsys)
    made.write("gated.py", PIPELINES)
    made.write("conftest.py", 'pytest_plugins = ["smoking_eval.plugin"]\n')
    Path("cases").mkdir()
    made.write("cases/test_gated_fields.py", "def test_field(smoking_case):\n    smoking_case.check()\n")
    made.write("cases/test_gated_other.py", "def test_unrelated():\n    pass\n")
    yield made
    sys.modules.pop("gated", None)
