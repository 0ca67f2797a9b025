import pytest
from support.standin import StandIn
from support.task_project import TaskProject


@pytest.fixture
def server(monkeypatch):
    with StandIn() as standin:
        for name, value in standin.env().items():
            monkeypatch.setenv(name, value)
        yield standin


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    made = TaskProject(tmp_path, capsys)
    yield made
    made.forget_modules()
