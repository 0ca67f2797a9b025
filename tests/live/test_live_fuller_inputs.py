"""An input that is now read more fully does not make anyone pay again."""

import pytest
from msgspec.structs import replace

from smoking_eval.calls.cassettes import read_cassette, write_cassette
from smoking_eval.calls.endpoint import hash_parts

pytestmark = pytest.mark.usefixtures("server")

ROW = '1,1960-02-03,2021-05-06 10:00:00,"Smokes daily, 30 pack-years."\n'
READ_NOW = "patient_id,birth_date,charttime,text\n" + ROW
NEVER_READ = "patient_id,first,second,text\n" + ROW
# The cassette that commit fd6ac45 names for READ_NOW at this address, where nothing is called.
ADDRESS, RELEASED_NAME = "http://127.0.0.1:9/v1", "10f61606a7873cb2b135262c0f81531b"


@pytest.fixture
def recorded(project):
    project.write("gold.csv", "patient_id,smoking_status,pack_years,quit_date\n1,current,30,\n")
    project.write("notes.csv", NEVER_READ)
    assert project.run().status == 0
    project.write("notes.csv", READ_NOW)
    return project


def test_the_released_recording_replays_as_stale(recorded, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", ADDRESS)
    (cassette,) = recorded.cassettes()
    recording = read_cassette(cassette)
    moved = replace(
        recording, parts={**recording.parts, **hash_parts(endpoint=f"{ADDRESS}/chat/completions")}
    )
    write_cassette(cassette.with_stem(RELEASED_NAME), moved)  # refused unless its parts give this name
    result = recorded.run("--record-mode=none")
    assert result.status == 0, result.text
    assert [(each["stale"], each["inputs"]["age"]) for each in recorded.records()] == [(True, 61)]


def test_it_is_kept_by_prune_and_replaced_only_when_asked(recorded):
    before = recorded.cassettes()
    assert "Deleted 0 recordings" in recorded.command("cassettes", "--provider=openai", "--prune").out
    assert "1 recording made with other" in recorded.run().text
    assert recorded.cassettes() == before
    assert recorded.command("report", f"--out={recorded.out}", "--no-plots").status == 0
    recorded.run("--record-mode=new_episodes")
    assert len(recorded.cassettes()) == 2
    assert "Stale" not in recorded.run().text
