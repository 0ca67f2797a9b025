"""`smoking-eval cassettes`."""

import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from support.smoking import reword_question

from smoking_eval.calls.cassettes import read_cassette, write_cassette

pytestmark = pytest.mark.usefixtures("server")


def cassettes(project, *arguments):
    return project.command("cassettes", "--provider=openai", *arguments)


def record(project, *arguments):
    """The cassettes that this run adds."""
    before = set(project.cassettes())
    project.run(*arguments)
    return set(project.cassettes()) - before


def test_an_empty_folder(project):
    result = project.command("cassettes")
    assert (result.status, result.out) == (0, f"{Path('cases/cassettes')}: no recordings\n")


def test_the_listing_needs_no_key_and_deletes_nothing(project, monkeypatch):
    project.run("--limit=1")
    reword_question(monkeypatch, "A later release's wording?")
    project.run("--provider=openai", "--provider=typesafe")
    project.run("--method=generate", "--limit=2")
    project.run("--trials=2", "--limit=1")
    monkeypatch.delenv("OPENAI_API_KEY")
    result = cassettes(project, "--provider=python:absent:extract", "--provider=rules")
    assert (result.status, len(project.cassettes())) == (0, 11)
    assert re.search(r"openai 7 \$0.0455 [\d-]{10} [\d-]{10} 3 1 3 ", result.text)
    assert re.search(r"typesafe-jev-latest at 127.0.0.1:\d+ 4 \$0.0002 \S+ \S+ - - - ", result.text)
    assert "Unused, openai: 2 of another method. Unused, openai: 1 of another trial." in result.text
    assert "--prune would delete 3 recordings that cost $0.0195." in result.text


def test_prune_deletes_only_what_the_named_providers_no_longer_use(project, monkeypatch):
    project.configure('[smoking-eval.provider.own]\ntype = openai\nparameters = {"seed": 1}')
    kept = record(project, "--provider=openai", "--provider=own", "--provider=typesafe")
    project.write("old.txt", "An earlier policy.")
    assert len(record(project, "--policy=old.txt")) == 4
    reword_question(monkeypatch, "Now they are stale, and still in use.")

    assert "nothing was deleted" in cassettes(project, "--prune", "--dry-run").out
    assert len(project.cassettes()) == 16
    assert "Deleted 4 recordings" in cassettes(project, "--prune", "--limit=1").out
    assert "Deleted 0 recordings" in cassettes(project, "--prune", "--sample=1").out
    assert "Deleted 0 recordings" in project.command("cassettes", "--prune").out
    assert set(project.cassettes()) == kept


def test_other_models_go_only_with_their_own_flag(project):
    kept = record(project)
    project.run("--provider=typesafe")
    assert cassettes(project, "--other-models").status == 4
    assert "Deleted 4 recordings" in cassettes(project, "--prune", "--other-models").out
    assert set(project.cassettes()) == kept


def test_other_suites_copies_and_foreign_or_damaged_files_are_never_deleted(project):
    chat, damaged, copied, _ = sorted(record(project))
    write_cassette(chat, replace(read_cassette(chat), suite="symptomcheck"))
    damaged.write_text("{", "utf-8")
    backup = Path("cases/cassettes/backup")
    backup.mkdir()
    foreign = [Path(shutil.copy(copied, backup)), Path(shutil.copy(copied, chat.with_name("mine.json")))]
    for arguments in (["--provider=openai", "--method=generate"], []):
        result = project.command("cassettes", "--prune", "--other-models", *arguments)
        assert f"{damaged}: damaged cassette" in result.out
        assert set(project.cassettes()) == {chat, damaged, *foreign}


def test_prune_takes_an_edited_note_s_recording_but_not_another_dataset_s(project):
    recorded = record(project)
    project.write("notes.csv", Path("notes.csv").read_text("utf-8").replace("Room 1", "Bed 1"))
    assert "Deleted 1 recording " in cassettes(project, "--prune").out

    project.notes(2, "Bed {n}. Never smoked.")
    kept = record(project)
    result = cassettes(project, "--prune")
    assert (result.status, len(recorded & set(project.cassettes()))) == (4, 3)
    assert "3 of the 5 recordings of openai are about notes that this dataset lacks" in result.err
    cassettes(project, "--prune", "--other-notes")
    assert set(project.cassettes()) == kept
