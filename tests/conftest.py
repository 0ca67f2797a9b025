import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", max_examples=1500, derandomize=False, deadline=None, database=None)
settings.load_profile("quick")

CLOSED_PORT = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """No test may see a real key or reach a provider's default address."""
    for maker in ("OPENAI", "TYPESAFE", "ANTHROPIC", "COMPATIBLE"):
        monkeypatch.delenv(f"{maker}_API_KEY", raising=False)
        monkeypatch.setenv(f"{maker}_BASE_URL", CLOSED_PORT)
    monkeypatch.delenv("KEY_OPENAI", raising=False)
    monkeypatch.setenv("SMOKING_EVAL_VIGNETTES_URL", CLOSED_PORT)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")


@pytest.fixture(autouse=True)
def _quick_subprocesses(monkeypatch):
    """Without cached bytecode, every subprocess would compile the package again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="session")
def reference_data():
    """Outside data, which the repository does not hold."""
    folder = os.environ.get("SMOKING_EVAL_REFERENCE_DATA")
    if not folder:
        pytest.skip("SMOKING_EVAL_REFERENCE_DATA is not set")
    return (Path(__file__).parent.parent / folder).resolve()
