"""Named providers with their own policy, method and examples."""

import json

import pytest
from support.live_project import MODELS
from support.their_files import save

EXAMPLES = [
    ["patient_id", "age", "progress_note", "smoking_status", "pack_years", "quit_date", "remark"],
    ["EX1", 70, "Zebulon smokes. 35 pack-years.", "current", 35, None, "audit-only-remark"],
    ["EX2", 55, "Never smoked.", "never", 0, None, "audit-only-remark"],
]


def arm(name, *lines, kind="openai"):
    return "\n".join([f"[smoking-eval.provider.{name}]", f"type = {kind}", *lines, ""])


@pytest.fixture
def arms(project, server):
    project.write("terse.txt", "Be terse about tobacco.")
    save("examples.csv", EXAMPLES)
    project.configure(
        arm("terse", "policy = terse.txt", "method = generate") + arm("taught", "examples = examples.csv")
    )
    return project


def test_two_prompts_are_compared_in_one_run_each_with_its_own_text(arms, server):
    assert arms.run("--provider=openai", "--provider=terse").status == 0
    terse = [request for request in server.paid if "Be terse" in request.text]
    assert (len(terse), len(server.paid)) == (4, 8)
    assert not any(request.options for request in terse)
    manifest = json.loads((arms.out / "manifest.json").read_text())
    assert manifest["providers"]["terse"]["policy"]["text"] == "Be terse about tobacco."
    assert "policy" not in manifest["providers"]["openai"]
    report = (arms.out / "report.md").read_text()
    assert "Instructions to terse:\n\n```text\nBe terse about tobacco.\n```" in report
    assert f"Instructions to openai:\n\n```text\n{manifest['policy']['text'][:12]}" in report
    assert "method generate" in report
    assert "method choose" in report
    assert (
        "the fingerprints of 8 rebuilt requests"
        in arms.command("report", "--no-plots", "--out", str(arms.out)).text
    )
    assert "Be terse" in arms.run("--provider=terse", "--show-request=MRN0001").out


def test_an_arm_shares_cassettes_with_a_run_of_the_same_policy_and_method(arms, server):
    arms.run("--policy=terse.txt", "--method=generate")
    assert arms.run("--provider=terse", "--record-mode=none").status == 0
    assert (len(server.paid), arms.scores("terse")["stale"]) == (4, 0)


@pytest.mark.parametrize(
    ("spec", "method"),
    [*((spec, "choose") for spec in MODELS), ("openai", "generate"), ("anthropic", "generate")],
)
def test_examples_come_before_the_note_in_the_shared_prefix(arms, server, spec, method):
    kind, _, model = spec.partition(":")
    arms.configure(
        arm("taught", "examples = examples.csv", f"method = {method}", f"model = {model}", kind=kind)
    )
    assert arms.run("--provider=taught", "--limit=2").status == 0
    first, second = (request.messages[0][1].partition("<document>")[0] for request in server.paid)
    assert first == second
    assert "Zebulon smokes. 35 pack-years.\nRight values:\nsmoking_status: current\npack_years: 35" in first
    assert "audit-only" not in first
    assert "EX1" not in first


def test_no_output_holds_an_examples_text_or_id(arms):
    outcome = arms.run("--provider=taught")
    assert "shown 2 labelled notes as examples" in arms.written()
    assert not any(secret in arms.written() + outcome.text for secret in ("Zebulon", "EX1"))


def test_examples_may_be_a_dataset_folder_and_are_known_by_what_they_hold(arms, server):
    arms.run("--provider=taught")
    (arms.folder / "shown").mkdir()
    save("shown/model_inputs.csv", [row[:3] for row in EXAMPLES])
    save("shown/answers.csv", [[row[0], *row[3:]] for row in EXAMPLES])
    arms.configure(arm("taught", "examples = shown"))
    assert arms.run("--provider=taught", "--record-mode=none").status == 0


@pytest.mark.parametrize(
    ("note_id", "patient", "text", "shared"),
    [
        ("MRN0002", "P9", "Never smoked.", "id"),
        ("N9", "mrn0002", "Never smoked.", "patient"),
        ("N9", "P9", "room 2.  Former smoker, 20 pack-years, quit in 2010.", "text"),
    ],
)
def test_a_note_that_is_both_example_and_scored_is_refused(arms, server, note_id, patient, text, shared):
    save(
        "examples.csv",
        [["note_id", "patient_id", "note", "smoking_status"], [note_id, patient, text, "never"]],
    )
    refused = arms.run("--provider=taught")
    assert refused.status == 4
    assert f"same {shared} as 1 scored note (MRN0002)" in refused.text
    hidden = arms.run("--provider=taught", "--private")
    assert hidden.status == 4
    assert "MRN0002" not in hidden.text
    assert not server.requests
    assert arms.run("--provider=taught", "--limit=1").status == 0


def test_edited_examples_and_policies_make_another_run(arms):
    both = ("--provider=taught", "--provider=terse")
    arms.run(*both, "--out=before")
    save("examples.csv", EXAMPLES[:2])
    arms.write("terse.txt", "Be terser.")
    assert "examples.csv: edited since" in arms.command("report", "--no-plots", "--out", "before").text
    assert "the examples of taught, the policy of terse" in arms.run(*both, "--out=before").text
    assert "the examples changed" in arms.run("--provider=taught", "--record-mode=none").text
    arms.run(*both, "--out=after")
    assert "the examples of taught, the policy of terse" in arms.command("compare", "before", "after").text
    (arms.folder / "examples.csv").unlink()
    assert "its examples are not at hand" in arms.command("report", "--no-plots", "--out", "after").text


def test_pruning_keeps_every_configured_arms_recordings(arms):
    arms.run("--provider=openai", "--provider=terse", "--provider=taught")
    for named in (["openai"], ["openai", "taught", "terse"]):
        assert arms.command("cassettes", "--prune", *(f"--provider={each}" for each in named)).status == 0
        assert len(arms.cassettes()) == 12
    arms.write("terse.txt", "Be terser.")
    arms.command("cassettes", "--prune", "--provider=openai", "--provider=terse")
    assert len(arms.cassettes()) == 8


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("method = guess", "line 8: method"),
        ("policy = no.txt", "no such file"),
        ("examples = notes.csv", "notes.csv"),
    ],
)
def test_a_bad_arm_is_refused_before_any_call(project, server, line, said):
    project.configure(arm("bad", line))
    outcome = project.run("--provider=bad")
    assert (outcome.status, server.requests) == (4, [])
    assert said in outcome.text
