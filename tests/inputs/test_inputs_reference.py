"""The Wright benchmark's sample, scored from its authors' published predictions."""

import pytest

METRICS = ("smoking_status", "pack_years", "quit_date", "complete", "uspstf2021", "acs2023")


def published(reference_data, system):
    wright = reference_data / "wright"
    predictions = wright / "published" / "complex" / system / "predictions.jsonl"
    return f"--dataset={wright / 'complex'}", f"--provider=file:{predictions}"


@pytest.mark.parametrize(
    ("system", "counts"), [("typesafe", [50, 44, 48, 42, 46, 48]), ("gpt-6-luna", [50, 45, 50, 45, 48, 47])]
)
def test_published_predictions_give_the_published_counts(desk, reference_data, system, counts):
    scored = desk.run(*published(reference_data, system))
    assert (scored.status, len(scored.records)) == (0, 50)
    assert [scored.right(metric) for metric in METRICS] == counts


@pytest.mark.parametrize(("threshold", "status"), [("0.84", 0), ("0.85", 1)])
def test_a_gate_at_42_of_50(desk, reference_data, threshold, status):
    scored = desk.run(*published(reference_data, "typesafe"), f"--fail-under=complete={threshold}")
    assert (scored.right(), scored.status) == (42, status)
