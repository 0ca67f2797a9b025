"""Cassettes go through vcrpy, with our bytes and no patching, and sit beside a team's own."""

import logging
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from vcr.cassette import Cassette
from vcr.patch import CassettePatcherBuilder

from smoking_eval.calls import cassette_file, persister
from smoking_eval.calls.cassettes import read_cassette, write_cassette

TESTS = Path(__file__).parent.parent
pytestmark = pytest.mark.usefixtures("server")


def test_each_reply_passes_through_a_vcrpy_cassette_once_and_nothing_is_patched(project, monkeypatch):
    appended, append = [], Cassette.append
    monkeypatch.setattr(Cassette, "append", lambda self, *pair: (appended.append(1), append(self, *pair)))
    monkeypatch.setattr(CassettePatcherBuilder, "build", lambda self: pytest.fail("patched"))
    assert (project.run().status, len(appended), len(project.cassettes())) == (0, 4, 4)
    assert (project.run("--record-mode=none").status, len(appended)) == (0, 8)


@pytest.mark.parametrize("mode", ["once", "none", "new_episodes"])
def test_a_replay_reads_each_cassette_once(project, monkeypatch, mode):
    project.run()
    read = []
    monkeypatch.setattr(
        persister, "read_file", lambda path: read.append(path) or cassette_file.read_file(path)
    )
    assert project.run(f"--record-mode={mode}").status == 0
    assert sorted(path.name for path in read) == [path.name for path in project.cassettes()]


def test_stored_cassettes_are_written_back_byte_for_byte(tmp_path):
    stored = list(TESTS.glob("samples/*/**/cassettes/*/*.json"))
    assert any("python-" in path.parent.name for path in stored)
    for path in stored:
        write_cassette(tmp_path / path.name, read_cassette(path))
        assert (tmp_path / path.name).read_bytes() == path.read_bytes().replace(b"\r\n", b"\n")


def test_no_reply_reaches_vcrpys_log(project, caplog):
    with caplog.at_level(logging.DEBUG, "vcr"):
        project.run()
        project.run()
    assert "Appending" in caplog.text
    assert "smoking_status" not in caplog.text


def test_a_vcrpy_that_cannot_be_imported_stops_the_run_and_loses_no_reply(project, server, monkeypatch):
    project.notes(40)
    server.delay = 0.05
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "smoking_eval.calls.persister", None)
        result = project.run("--workers=2")
    assert (result.status, len(project.cassettes())) == (1, len(server.paid))
    assert "vcrpy cannot be loaded" in result.err
    assert (project.run().status, len(server.paid)) == (0, 40)


def test_a_reply_that_arrives_when_vcrpy_cannot_be_imported_is_still_written(tmp_path, monkeypatch):
    path = next(TESTS.glob("samples/cassettes-format-1/cassettes/*/*.json"))
    recording = read_cassette(path)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "smoking_eval.calls.persister", None)
        write_cassette(tmp_path / path.name, recording)
    assert read_cassette(tmp_path / path.name) == recording


def test_the_documented_test_of_a_teams_own_records_and_replays_beside_our_cases(
    project, server, monkeypatch
):
    docs = (TESTS.parent / "docs/reference/python.md").read_text("utf-8")
    section = docs.partition("## Beside your own VCR tests")[2]
    example = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    record, replay = re.findall(r"^pytest (.*?) +#", section, re.MULTILINE)
    assert project.command("init", "team").status == 0
    project.write("team/cases/test_terminology.py", example)
    Path("codes").mkdir()
    project.write("codes/8517006", '{"display": "Ex-smoker"}')

    def run_pytest(arguments):
        command = [sys.executable, "-m", "pytest", *arguments.split()]
        done = subprocess.run(command, cwd="team", capture_output=True, text=True, check=False)
        assert "test_terminology.py ." in done.stdout, done.stdout + done.stderr

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project.folder)) as codes:
        monkeypatch.setenv("TERMINOLOGY_URL", f"http://127.0.0.1:{codes.server_port}")
        threading.Thread(target=codes.serve_forever, daemon=True).start()
        try:
            run_pytest(record)
        finally:
            codes.shutdown()
    run_pytest(replay)
    (theirs,) = Path("team/cases/cassettes/test_terminology").glob("*.yaml")
    assert server.url not in theirs.read_text("utf-8")
    assert len(server.requests) == len(list(Path("team/cases/cassettes").glob("openai-*/*.json"))) == 5
