import pytest
from support.their_files import Desk


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # The search for settings stops here, wherever the temporary folder is.
    (tmp_path / "pytest.ini").touch()
    return Desk(capsys)
