import json
from pathlib import Path

import pytest
from scipy import stats
from support.made_runs import marked, record, run_of, values, varied_run

from smoking_eval.errors import InputError
from smoking_eval.extraction.cases import score_run
from smoking_eval.extraction.summary import measures, summarize
from smoking_eval.run.folder import load_run, save_run
from smoking_eval.tasks.smoking.fields import CORE_FIELDS
from smoking_eval.tasks.smoking.task import SMOKING

SAMPLE = Path(__file__).parent.parent / "samples" / "summary-format-1.json"


def summary_json(run):
    return summarize(run).as_json()


def only(records, **more):
    (provider,) = summary_json(run_of(records, **more))["providers"].values()
    return provider


def in_families(records, size):
    for index, each in enumerate(records):
        each.audit = {"family": f"f{index // size}"}
    return records


def assert_holds(now, then, where="summary"):
    """A later release may add names, and must keep each one with its value."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value, f"{where}.{name}")
    elif isinstance(then, list):
        for index, (ours, value) in enumerate(zip(now, then, strict=True)):
            assert_holds(ours, value, f"{where}[{index}]")
    else:
        assert now == then, where


def test_format_1_is_kept():
    assert_holds(summary_json(varied_run(24, trials=2)), json.loads(SAMPLE.read_text("utf-8")))


def test_an_archived_run_gives_the_same_bytes(tmp_path):
    run = varied_run(trials=2)
    save_run(tmp_path, run)
    assert json.dumps(summary_json(score_run(load_run(tmp_path), SMOKING)), allow_nan=False) == json.dumps(
        summary_json(run)
    )


def test_a_stored_value_of_the_wrong_type_is_named(tmp_path):
    run = run_of(marked("++"))
    run.records[1].usd = "free"
    save_run(tmp_path, run)
    with pytest.raises(InputError, match=r"line 2: .*usd"):
        load_run(tmp_path)
    run.manifest.dataset.notes = "two"
    save_run(tmp_path, run)
    with pytest.raises(InputError, match=r"manifest.json: .*dataset.notes"):
        load_run(tmp_path)


def test_a_metric_has_counts_and_an_exact_interval():
    summary = summary_json(run_of(marked("+" * 42 + "-" * 8)))
    metrics = summary["providers"]["a"]["metrics"]
    exact = pytest.approx(list(stats.binomtest(42, 50).proportion_ci()), abs=1e-6)
    assert metrics["complete"] == {"correct": 42, "total": 50, "value": 0.84, "ci95": exact}
    assert metrics["smoking_status"]["correct"] == 50
    assert summary["clusters"] == {"column": None, "count": 50, "independent": True}


def test_a_metric_with_no_cases_is_null():
    metrics = only([record(1, key=values("never"))])["metrics"]
    assert metrics["pack_years_smokers"] == {"correct": 0, "total": 0, "value": None, "ci95": None}


def test_failures_are_wrong_in_every_field_and_listed():
    outcomes = ["ok", "missing", "refused", "cut_off", "invalid"]
    provider = only([record(n, outcome=outcome, error="HTTP 503") for n, outcome in enumerate(outcomes)])
    assert {metric["correct"] for metric in provider["metrics"].values() if metric["total"]} == {1}
    assert [provider[outcome] for outcome in outcomes[1:]] == [1, 1, 1, 1]
    assert provider["missing_ids"] == [{"patient_id": "P0001", "trial": 1, "error": "HTTP 503"}]
    assert provider["labels"]["smoking_status"]["confusion"]["former"]["no_answer"] == 4


def test_providers_may_have_different_records_or_none():
    run = run_of(marked("++-") + marked("-", provider="b"), specs=["a", "b", "c"])
    summary = summary_json(run)
    assert [each["metrics"]["complete"]["total"] for each in summary["providers"].values()] == [3, 1, 0]
    assert [pair["metrics"]["complete"]["notes"] for pair in summary["comparisons"]] == [1, 0, 0]
    assert measures(summarize(run), "c")["complete"] is None


def test_trials_pool_without_narrowing_the_interval():
    pattern = "+" * 16 + "-" * 4
    once = only(marked(pattern))["metrics"]["complete"]
    thrice = only([each for trial in (1, 2, 3) for each in marked(pattern, trial=trial)])
    assert thrice["metrics"]["complete"] == {**once, "correct": 48, "total": 60}


def test_notes_of_one_person_are_one_cluster():
    notes = [record(f"N{n}", n >= 8, person=f"P{n // 4}") for n in range(40)]
    summary = summary_json(run_of(notes))
    assert summary["clusters"] == {"column": None, "count": 10, "independent": False}
    expected = only(marked("--++++++++"))["metrics"]["complete"]["ci95"]
    assert summary["providers"]["a"]["metrics"]["complete"]["ci95"] == expected


def test_errors_in_one_family_widen_the_interval():
    records = in_families(marked("-" * 10 + "+" * 110), 10)
    plain, clustered = (only(records, cluster_by=by)["metrics"]["complete"] for by in (None, "family"))
    assert clustered["ci95"][0] < 0.65 < 0.85 < plain["ci95"][0]


@pytest.mark.parametrize("audit", [{"family": "same"}, {"family": " "}, {}])
def test_a_cluster_column_that_separates_nothing_is_not_claimed(audit):
    summary = summary_json(run_of(marked("++-+", audit=audit), cluster_by="family"))
    assert summary["clusters"] == {"column": None, "count": 4, "independent": True}


def test_trials_report_spread_and_flips():
    records = marked("++++") + marked("+--+", trial=2)
    records[-1] = record(4, trial=2, outcome="missing")
    trials = only(records)["trials"]
    assert trials["metrics"]["complete"] == {"values": [1, 0.25], "min": 0.25, "max": 1, "sd": 0.53033}
    assert trials["flipped_ids"] == ["P0002", "P0003"]


def test_an_unfinished_run_does_not_look_cheap_or_quick():
    records = [
        record(1, usd=0.01, latency_s=1.0),
        record(2, usd=0.03, latency_s=3.0),
        record(3, usd=None, latency_s=2.0),
        record(4, outcome="missing", usd=0.0, latency_s=0.001),
        record(5, outcome="missing"),
    ]
    summary = summary_json(run_of(records))
    assert summary["providers"]["a"]["cost"] == {
        "usd": 0.04,
        "usd_per_1000": 20,
        "priced": 2,
        "unpriced": 1,
        "from_tokens": False,
    }
    found = measures(summarize(run_of(records)), "a")
    assert [found[f"latency_{name}"] for name in ("mean", "median", "p95")] == [2, 2, 2.9]


def test_cost_is_null_when_unknown_and_counts_a_billed_failure():
    assert only(marked("++"))["cost"]["usd"] is None
    assert only(marked("++", usd=0.0))["cost"]["usd_per_1000"] == 0
    assert only([record(1, outcome="missing", usd=4e-8)])["cost"]["usd"] == 4e-8


def test_served_models_dates_and_stale_recordings():
    provider = only(
        [
            record(1, served_model="m-2", called_at="2026-03-01T00:00:00Z", stale=True, retries=2),
            record(2, served_model="m-1", called_at="2026-01-01T00:00:00Z"),
        ]
    )
    assert (provider["served_models"], provider["mixed_models"]) == ({"m-1": 1, "m-2": 1}, True)
    assert provider["called"] == {"first": "2026-01-01T00:00:00Z", "last": "2026-03-01T00:00:00Z"}
    assert (provider["stale"], provider["retries"]) == (1, 2)


def test_overrides_and_scores_before_normalization():
    current = values("current")
    provider = only([record(1, key=current, raw={**current, "quit_date": "2015"}), record(2)])
    assert provider["before_normalization"]["complete"]["correct"] == 1
    assert provider["metrics"]["complete"]["correct"] == 2
    fields = {"quit_date": {"changed": 1, "fixed": 1, "broke": 0}}
    assert provider["overrides"] == {"total": 1, "records": 1, "fields": fields}


def test_screening_counts_the_missed_and_the_wrongly_flagged():
    light = values(pack_years=10.0)
    records = [
        record(1),
        record(2, raw=light),
        record(3, outcome="missing"),
        record(4, key=light, raw=values()),
        record(5, raw=light, accepted={"acs2023": ["eligible", "not_eligible"]}),
    ]
    result = only(records)["screening"]["acs2023"]
    assert (result["eligible"], result["agreement"]["correct"]) == (3, 2)
    assert (result["missed_ids"], result["wrongly_flagged_ids"]) == (["P0002", "P0003"], ["P0004"])


def test_pack_year_error_is_among_positive_keys_and_from_the_accepted_range():
    records = [
        record(1, raw=values(pack_years=34.0)),
        record(2, raw=values(pack_years=20.0), accepted={"pack_years": [23, 37]}),
        record(3, raw=values(pack_years=None)),
        record(4, key=values("never"), raw=values()),
    ]
    assert only(records)["pack_year_error"] == {
        "total": 3,
        "no_number": 1,
        "mean_absolute": 3.5,
        "median_absolute": 3.5,
        "root_mean_square": 3.535534,
        "max_absolute": 4,
        "bias": 0.5,
    }


def test_coverage_counts_each_note_once():
    records = [
        record(n, provider=spec, covered=n != 2, candidates_cut=n == 3, **more)
        for spec, more in (("a", {}), ("b", {"options": {}}))
        for n in range(1, 5)
    ]
    coverage = summary_json(run_of(records))["candidate_coverage"]
    assert (coverage["value"], coverage["missed"], coverage["cut"]) == (0.75, ["P0002"], ["P0003"])
    assert coverage["options"]["pack_years"] == {"median": 4, "max": 4}


def test_subgroups_split_tags_and_skip_free_text():
    records = [
        record(
            n,
            n > 0,
            inputs={"age": age, "sex": None, "encounter_date": None},
            audit={"tags": "x; y" if n < 2 else "", "evidence": "Ex-smoker.", "row": str(n), "why": "z" * 99},
        )
        for n, age in enumerate([81, 49, 50, 80, None, 59])
    ]
    groups = only(records)["subgroups"]
    assert list(groups) == ["age_band", "tags"]
    assert list(groups["age_band"]) == ["under 50", "50-59", "70-80", "over 80", "(none)"]
    assert {name: group["total"] for name, group in groups["tags"].items()} == {"x": 2, "y": 2, "(none)": 4}
    assert groups["tags"]["x"]["wrong_fields"] == {"pack_years": 1}


def test_calibration_judges_the_choice_before_normalization():
    current = values("current")
    sure = {"choices": {"quit_date": "c3"}, "probabilities": {"quit_date": {"c1": 0.2, "c3": 0.8}}}
    records = [record(1, key=current, raw={**current, "quit_date": "2015"}, **sure)]
    assert only(records)["calibration"]["fields"] == {"quit_date": {"answers": 1, "ece": 0.8, "brier": 0.64}}
    assert only([record(1, confidence={"pack_years": 0.9})])["calibration"]["brier"] == 0.01
    assert only(marked("+"))["calibration"] is None


def test_paired_test_is_mcnemars_without_clusters_and_over_families_with_them():
    records = in_families(marked("-" * 10 + "+" * 50), 10) + in_families(
        marked("+" * 59 + "-", provider="b"), 10
    )
    plain, clustered = (
        summary_json(run_of(records, cluster_by=by))["comparisons"][0]["metrics"]["complete"]
        for by in (None, "family")
    )
    assert (plain["first_better"], plain["second_better"], plain["difference"]) == (1, 10, 0.15)
    assert (plain["test"], plain["p"]) == ("mcnemar", pytest.approx(stats.binomtest(1, 11).pvalue, rel=1e-5))
    assert (clustered["test"], clustered["p"]) == ("sign_flip", 1)


def test_repeats_do_not_make_a_difference_significant():
    records = [
        each
        for spec, pattern in (("a", "---+++"), ("b", "++++++"))
        for trial in range(1, 6)
        for each in marked(pattern, provider=spec, trial=trial)
    ]
    test = summary_json(run_of(records))["comparisons"][0]["metrics"]["complete"]
    assert (test["second_better"], test["p"]) == (3, 0.25)


def test_holm_corrects_over_the_pairs_of_providers():
    records = marked("-" * 8) + marked("+" * 8, provider="b") + marked("+" * 7 + "-", provider="c")
    tests = [pair["metrics"]["complete"] for pair in summary_json(run_of(records))["comparisons"]]
    assert [test["p_holm"] for test in tests] == [3 * 2 / 256, 2 * 2 / 128, 1]


@pytest.mark.parametrize("fields", [["smoking_status"], ["quit_date"], ["pack_years"], list(CORE_FIELDS)])
def test_a_key_with_some_fields_is_scored_on_those(fields):
    key = {name: values()[name] for name in fields}
    provider = only([record(1, key=key, raw=values(pack_years=10.0))], dataset={"fields": fields})
    assert provider["metrics"]["complete"]["correct"] == ("pack_years" not in fields)
    assert bool(provider["screening"]) == (len(fields) == 3)
