"""A batch is never bought twice and never lost, whatever happens to the run or the connection."""

import itertools
import json
import shutil
import signal
import threading
from pathlib import Path

import pytest
from support.live_project import PATIENCE_S, Gate, number_of, wait_until
from support.standin import KEY, Reply

from smoking_eval.calls.batches import collecting
from smoking_eval.calls.batches.journal import Journals
from smoking_eval.errors import StorageError

SAMPLE = Path(__file__).parents[1] / "samples" / "batches-format-1"
QUICK = (
    "-c",
    "import sys; from smoking_eval.calls.batches import finding; finding.WATCH_S = 0.05;"
    " from smoking_eval.cli import main; sys.exit(main(sys.argv[1:]))",
)


def journals():
    return list(Path("cases/cassettes").glob("*/batches/*.json"))


def bought(server):
    return sorted(map(number_of, server.paid))


def steps(server):
    return [step for step, _ in server.steps]


def once(server, at, instead):
    """The first call of this step gets `instead(act)`."""
    counter = itertools.count()
    server.around = lambda step, act: instead(act) if step == at and not next(counter) else act()


def leave_pending(project, server, *arguments):
    """A run that cannot poll leaves its batch running."""
    server.slow = True
    once(server, "poll", lambda act: Reply(403, {}))
    assert "cannot be collected now" in project.run("--batch", *arguments).text


def test_200_notes_killed_at_each_step_in_turn_are_each_bought_once(project, server, maker):
    project.notes(200)
    first = [("upload", True)] if maker == "openai" else []
    kills = [
        *first,
        ("create", False),
        ("create", True),
        ("poll" if maker == "openai" else "list", True),
        ("read", True),
        ("save", True),
        ("delete", True),
    ]
    for at, done_by_server in kills:

        def kill(act, done_by_server=done_by_server):
            if done_by_server:
                act()
            project.processes[-1].kill()
            return Reply()

        server.slow = at == "create"
        if at == "read":
            server.end()
        once(server, "delete" if at == "save" else at, kill)
        process = project.start(f"--provider={maker}", "--batch", launch=QUICK)
        if at == "save":
            wait_until(project.cassettes)
            process.kill()
        process.communicate(timeout=PATIENCE_S)
        assert (process.returncode, len(journals())) == (-signal.SIGKILL, 1), at
        assert not any(secret in path.read_text() for path in journals() for secret in (KEY, "Room", "MRN"))
    server.around = lambda step, act: act()
    assert project.run(f"--provider={maker}", "--batch").status == 0
    assert bought(server) == list(range(1, 201))
    assert len(server.batches) == 1
    assert len(project.cassettes()) == 200
    assert server.stored == journals() == []


@pytest.mark.parametrize("reply", [Reply(), Reply(502, b"<html>"), Reply(200, b"<html>")])
@pytest.mark.parametrize("created", [True, False])
def test_an_unconfirmed_create_is_looked_for_before_it_is_repeated(project, server, maker, reply, created):
    once(server, "create", lambda act: (created and act(), reply)[1])
    assert project.run(f"--provider={maker}", "--batch").status == 0
    assert steps(server)[steps(server).index("create") + 1] == "list"
    assert len(server.batches) == 1
    assert bought(server) == [1, 2, 3, 4]
    assert not server.stored


def test_a_strangers_batch_of_the_same_size_is_awaited_and_left_alone(project, server):
    def theirs_too(act):
        act()
        lines = [{**line, "custom_id": f"theirs-{n}"} for n, line in enumerate(server.batches[0].lines)]
        server.respond_to_other("POST", "/v1/messages/batches", {}, json.dumps({"requests": lines}))
        server.around = end_later
        return Reply()

    def end_later(step, act):
        if steps(server).count("list") > 8:
            server.end()
        return act()

    server.slow, server.page = True, 1
    once(server, "create", theirs_too)
    done = project.run("--provider=anthropic", "--batch")
    assert done.status == 0
    assert "a running batch of the same size may be it" in done.text
    assert len(server.batches) == 2
    assert server.stored == [server.batches[1].id]


def test_another_api_key_does_not_conclude_that_a_batch_was_never_created(project, server, monkeypatch):
    server.around = lambda step, act: {"create": Reply(), "list": Reply(403, {})}.get(step) or act()
    project.run("--batch")
    server.around = lambda step, act: act()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-another-project")
    done = project.run("--batch")
    assert done.status == 1
    assert "another API key" in done.text
    assert steps(server).count("create") == 1


def test_a_run_without_batch_buys_nothing_pending_and_collects_what_has_ended(project, server, maker):
    leave_pending(project, server, f"--provider={maker}", "--limit=3")
    done = project.run(f"--provider={maker}")
    assert done.status == 1
    assert "3 of them already in a batch" in done.text
    assert "run with --batch to collect it" in done.text
    assert bought(server) == [4]
    assert project.command("cassettes", "--prune", "--other-models").status == 0
    assert journals()
    server.end()
    assert project.run(f"--provider={maker}").status == 0
    assert project.spending(maker)["calls"] == len(server.paid) - 1
    assert not server.stored
    assert bought(server)[:3] == [1, 2, 3]
    assert len(server.batches) == 1


def test_a_pending_batch_counts_against_the_budget(project, server):
    leave_pending(project, server, "--limit=3")
    done = project.run("--max-cost=0.3")
    assert "--max-cost=0.3 has no room" in done.text
    assert server.requests == []


def test_a_stopped_run_leaves_its_batch_to_a_second_process(project, server):
    server.slow = True
    stopped, other = project.start("--batch"), project.start("--batch")
    for process in (stopped, other):
        assert any("waiting for batches" in line for line in process.stderr)
    stopped.send_signal(signal.SIGTERM)
    assert "run the same command again to collect" in stopped.stderr.read()
    assert stopped.wait(PATIENCE_S) == 2
    server.end()
    other.communicate(timeout=PATIENCE_S)
    assert other.returncode == 0
    assert bought(server) == [1, 2, 3, 4]
    assert len(server.batches) == 1


def test_a_live_call_in_flight_elsewhere_is_left_out_of_the_batch(project, server):
    gate = Gate()
    server.fault = lambda request, number: gate if number == 1 else None
    project.start("--limit=1")
    wait_until(lambda: gate.waiting)
    threading.Thread(target=lambda: (wait_until(journals), gate.open.set())).start()
    assert project.run("--batch").status == 0
    assert bought(server) == [1, 2, 3, 4]
    assert len(server.batches[0].lines) == 3


@pytest.mark.parametrize("trouble", ["disk", "download"])
def test_replies_stay_at_the_maker_until_all_are_saved(project, server, maker, monkeypatch, trouble):
    def full(path, recording):
        raise StorageError("cannot write: No space left on device")

    with monkeypatch.context() as patch:
        if trouble == "disk":
            patch.setattr(collecting, "write_cassette", full)
        else:
            once(server, "read", lambda act: Reply(200, act().body.partition(b"\n")[2]))
        assert project.run(f"--provider={maker}", "--batch").status == 1
    assert "delete" not in steps(server)
    assert project.run(f"--provider={maker}", "--batch").status == 0
    assert bought(server) == [1, 2, 3, 4]
    assert not server.stored


def test_a_failed_deletion_is_said_and_tried_by_the_next_run(project, server, maker):
    once(server, "delete", lambda act: Reply(403, {}))
    done = project.run(f"--provider={maker}", "--batch")
    assert done.status == 0
    assert "may still hold a batch's notes" in done.text
    assert server.stored
    project.run(f"--provider={maker}")
    assert server.stored == journals() == []


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged journal"), ('{"format": 2}', "later release")])
def test_a_journal_that_cannot_be_read_stops_the_run_before_any_call(project, server, text, cause):
    leave_pending(project, server)
    journals()[0].write_text(text)
    done = project.run()
    assert done.status == 4
    assert cause in done.text
    assert journals()[0].name in done.text
    assert server.requests == []


def test_the_sample_of_format_1_opens(tmp_path):
    (journal,) = Journals(Path(shutil.copytree(SAMPLE, tmp_path / "batches"))).read()
    (entry,) = journal.requests.values()
    assert (journal.step, journal.batch_id, entry.suite) == ("running", "batch_2", "smoking")
    assert entry.worst_usd > 0
    assert entry.offered
