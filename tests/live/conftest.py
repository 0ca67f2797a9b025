import sys

import pytest
from support.live_project import Project

from smoking_eval.calls import retries


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_WAIT_S", 0.0005)
    monkeypatch.setattr(sys, "path", list(sys.path))
    made = Project(tmp_path, capsys)
    yield made
    sys.modules.pop("pipeline", None)
    for process in made.processes:
        with process:
            process.kill()
