import functools

import pytest
from support import symptomcheck_runs as runs
from support.standin import StandIn


@pytest.fixture(autouse=True)
def _own_folder(monkeypatch, tmp_path):
    """No test may reach the download's real address, or touch the user's cache."""
    monkeypatch.setenv("SMOKING_EVAL_VIGNETTES_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("SMOKING_EVAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")


@pytest.fixture
def server(monkeypatch):
    with StandIn(chat=runs.script) as stand_in:
        for name, value in stand_in.env().items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def command(capsys):
    return functools.partial(runs.command, capsys)


@pytest.fixture
def run(command, server, _own_folder):
    """Four vignettes and the scripted cast. A later option overrides an earlier one."""
    runs.write_vignettes(runs.vignette(*each) for each in enumerate(runs.DIAGNOSES))
    return functools.partial(command, "--file=v.jsonl", f"--doctor_llm={runs.DOCTOR}")
