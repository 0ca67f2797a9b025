import sys

import pytest
from support.live_project import Project
from support.standin_batches import BatchStandIn

from smoking_eval.calls import retries
from smoking_eval.calls.batches import finding


@pytest.fixture(params=["openai", "anthropic"])
def maker(request):
    return request.param


@pytest.fixture
def server(monkeypatch):
    with BatchStandIn() as stand_in:
        for name, value in stand_in.env().items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def project(tmp_path, monkeypatch, capsys, server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_WAIT_S", 0.0005)
    monkeypatch.setattr(finding, "WATCH_S", 0.05)
    monkeypatch.setattr(sys, "path", list(sys.path))
    made = Project(tmp_path, capsys)
    yield made
    for process in made.processes:
        with process:
            process.kill()
