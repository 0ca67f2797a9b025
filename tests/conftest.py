import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.standin import StandIn

settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", max_examples=1500, derandomize=False, deadline=None, database=None)
settings.load_profile("quick")

CLOSED_PORT = "http://127.0.0.1:9"
CLOUD_VARIABLES = ("AWS_", "AZURE_", "GOOGLE_", "GCE_", "CLOUDSDK_", "IDENTITY_", "MSI_", "IMDS_")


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
def _no_cloud_credentials(monkeypatch, tmp_path_factory):
    """A default credential chain probes metadata addresses, and could find a developer's own sign-in.

    Each is cut down to what a test sets itself. Variables, unlike patches, also hold in subprocesses.
    """
    for name in list(os.environ):
        if name.startswith(CLOUD_VARIABLES):
            monkeypatch.delenv(name)
    missing = str(tmp_path_factory.getbasetemp() / "no-credentials")
    files = "AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE BOTO_CONFIG AZURE_CONFIG_DIR CLOUDSDK_CONFIG"
    guards = {
        **dict.fromkeys([*files.split(), "GOOGLE_APPLICATION_CREDENTIALS"], missing),
        **dict.fromkeys(["AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK"], "true"),
        **dict.fromkeys(["AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"], CLOSED_PORT),
        **dict.fromkeys(["GCE_METADATA_HOST", "GCE_METADATA_IP"], CLOSED_PORT.removeprefix("http://")),
        "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
        "AZURE_AUTHORITY_HOST": CLOSED_PORT.replace("http", "https"),
        "AZURE_POD_IDENTITY_AUTHORITY_HOST": CLOSED_PORT,
    }
    for name, value in guards.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def _quick_subprocesses(monkeypatch):
    """Without cached bytecode, every subprocess would compile the package again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def server(monkeypatch):
    with StandIn() as stand_in:
        for name, value in stand_in.env().items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture(scope="session")
def reference_data():
    """Outside data, which the repository does not hold."""
    folder = os.environ.get("SMOKING_EVAL_REFERENCE_DATA")
    if not folder:
        pytest.skip("SMOKING_EVAL_REFERENCE_DATA is not set")
    return (Path(__file__).parent.parent / folder).resolve()
