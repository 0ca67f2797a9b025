import json
import subprocess
import sys

import pytest
from support.made_runs import marked, record, run_of, values

from smoking_eval.errors import InputError
from smoking_eval.extraction.notes import LabelledNote, Note
from smoking_eval.extraction.saved_runs.baseline import Baseline
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.run.folder import save_run
from smoking_eval.run.gates import MAX_DROP, Gate
from smoking_eval.tasks.smoking.task import SMOKING


def baseline(folder, before, after):
    save_run(folder, before)
    ids = list(dict.fromkeys(each.patient_id for each in after.records))
    return Baseline(folder, list(after.manifest.providers), ids)


def drops(folder, before, after):
    return {
        spec: {
            name: Baseline.judge(Gate(MAX_DROP, name, 0), spec, pairing).value
            for name in after.scoring.metrics
        }
        for spec, pairing in baseline(folder, before, after).pair_with(after).items()
    }


def compare(folder, before, after, *flags):
    save_run(folder / "A", before)
    save_run(folder / "B", after)
    command = [sys.executable, "-m", "smoking_eval", "compare", "A", "B", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_drop_is_newly_wrong_less_newly_right_over_patients(tmp_path):
    before, after = marked("-" * 5 + "+" * 45), marked("+" + "-" * 8 + "+" * 41, provider="b")
    found = drops(tmp_path, run_of(before), run_of(after))["b"]
    assert (found["complete"], found["smoking_status"]) == (0.06, 0)


def test_a_gain_is_negative_and_a_subset_has_its_own_patients(tmp_path):
    never = [record(9, key=values("never"))]
    before, after = (marked(marks, key=values("current")) + never for marks in ("-", "+"))
    found = drops(tmp_path, run_of(before), run_of(after))["a"]
    assert (found["complete"], found["pack_years_smokers"], found["quit_date_dated"]) == (-0.5, -1, None)


def test_trial_counts_may_differ(tmp_path):
    after = marked("++") + marked("+-", trial=2) + marked("++", trial=3)
    assert drops(tmp_path, run_of(marked("++")), run_of(after))["a"]["complete"] == pytest.approx(1 / 6)


def test_providers_pair_by_name(tmp_path):
    before = run_of(marked("+") + marked("-", provider="b"))
    after = run_of(marked("+", provider="b") + marked("+", provider="c"))
    assert baseline(tmp_path, before, after).specs == ["b"]
    assert drops(tmp_path, before, after)["b"]["complete"] == -1


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (run_of(marked("+++")), r"different patients: 1 only in the earlier run \(P0003\)"),
        (run_of(marked("++"), finished=False), "unfinished"),
        (run_of(marked("++", provider="x") + marked("++", provider="y")), "no provider pairs up"),
    ],
)
def test_refused_at_once(tmp_path, before, message):
    with pytest.raises(InputError, match=message):
        baseline(tmp_path, before, run_of(marked("++")))


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (run_of(marked("+", key=values("never"))), r"keys differ for 1 of 1 patients \(P0001\)"),
        (run_of(marked("+"), scoring={"tolerance": 5, "date_precision": "day"}), "tolerance was 5"),
    ],
)
def test_another_key_or_other_rules_are_refused_before_and_after_the_calls(tmp_path, before, message):
    after = run_of(marked("+"))
    earlier = baseline(tmp_path, before, after)
    with pytest.raises(InputError, match=message):
        earlier.check(
            Scoring.of(after.manifest, SMOKING),
            [LabelledNote(Note("", id="P0001", patient_id="P0001"), values())],
        )
    with pytest.raises(InputError, match=message):
        earlier.pair_with(after)


def test_a_key_is_the_same_after_being_archived(tmp_path):
    run = run_of(marked("+", accepted={"pack_years": (25.0, 35.0)}))
    assert drops(tmp_path, run, run)["a"]["complete"] == 0


def test_compare_shows_each_patient_the_test_cost_and_latency(tmp_path):
    before = marked("+-+-", usd=0.01, latency_s=2.0)
    after = marked("-++", usd=0.02, latency_s=1.0)
    after.append(record(4, raw=values(quit_date="2001"), usd=0.02, latency_s=1.0))
    done = compare(tmp_path, run_of(before), run_of(after))
    assert done.returncode == 0
    assert max(map(len, done.stdout.splitlines())) <= 100
    for expected in (
        "Broke (1): P0001 pack_years broke: 30 -> 10 (expected 30)",
        "Fixed (1): P0002 pack_years fixed: 10 -> 30 (expected 30)",
        "P0004 quit_date broke: 2015 -> 2001 (expected 2015)",
        "1 note fixed and 1 broke; p = 1.0000 (McNemar's exact test)",
        "Cost per 1,000 notes $10.00 $20.00 2.00x",
        "Latency, median 2.000 s 1.000 s 0.50x",
    ):
        assert expected in " ".join(done.stdout.split())


def test_compare_as_json(tmp_path):
    result = json.loads(compare(tmp_path, run_of(marked("++++")), run_of(marked("+---")), "--json").stdout)
    (pair,) = result["pairs"]
    test = pair["metrics"]["complete"]
    assert (result["format"], test["fixed"], test["broke"], test["difference"]) == (1, 0, 3, -0.75)
    assert test["p"] == 0.25
    assert pair["patients"][0] == {
        "patient_id": "P0002",
        "change": "broke",
        "fields": {"pack_years": {"change": "broke", "expected": "30", "before": ["30"], "after": ["10"]}},
    }


def test_compare_says_what_qualifies_it(tmp_path):
    records = marked("+", provider="rules")
    after = run_of(records + marked("+", provider="new"), finished=False)
    after.manifest.policy.sha256 = "d" * 64
    text = compare(tmp_path, run_of(records), after).stdout
    for expected in ("runs: policy", "does not read the policy", "UNFINISHED", "has them: new"):
        assert expected in text


def test_compare_refuses_different_patients(tmp_path):
    done = compare(tmp_path, run_of(marked("+")), run_of(marked("++")))
    assert (done.returncode, done.stdout) == (4, "")
    assert "A and B: the runs are on different patients" in done.stderr


def test_compare_names_a_changed_model_and_a_partly_known_cost(tmp_path):
    before = run_of([record(1, usd=0.5), record(2)], providers={"a": {"kind": "openai", "model": "old"}})
    after = run_of(marked("++", usd=0.5), providers={"a": {"kind": "openai", "model": "new"}})
    said = " ".join(compare(tmp_path, before, after).stdout.split())
    assert "Changed between the runs: the model of a." in said
    assert "Estimated cost at least $0.50 $1.00 Cost per 1,000 notes $500.00 $500.00 1.00x" in said
    assert "Cost, before: unknown for 1 request" in said
