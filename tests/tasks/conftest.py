import pytest
from support.task_project import TaskProject


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    made = TaskProject(tmp_path, capsys)
    yield made
    made.forget_modules()
