"""The result in words, and the tables for a paper."""

import pytest
from support.live_project import Project
from support.made_runs import marked, record, run_of, values

from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.text import text_reports
from smoking_eval.extraction.report.verdict import verdict
from smoking_eval.extraction.summary import summarize


def said(records, **more):
    return " ".join(verdict(summarize(run_of(records, **more))))


def scoring(right, provider, usd=None):
    return marked("+" * right + "-" * (50 - right), provider=provider, usd=usd)


def test_one_provider_gets_its_interval_and_cost():
    assert said(scoring(42, "a", 0.001)) == (
        "a gets all ten fields right in 84.0% of notes (42 of 50; 95% interval 70.9% to 92.8%)."
        " Per 1,000 notes, a costs $1.00."
    )


def test_the_order_of_providers_changes_nothing():
    worse, better = scoring(42, "a", 0), scoring(50, "b")
    text = said(worse + better)
    assert text == said(better + worse)
    assert "b leads, with all ten fields right in 100.0% of notes against 84.0% for a." in text
    assert "unlikely to be chance (p = 0.0078)" in text
    assert "The lead is 16.0 points (95% interval " in text
    assert "-" not in text
    assert "the cost of b is unknown and a costs nothing" in text


def test_among_many_the_cheapest_that_may_be_as_good_is_priced():
    text = said(
        scoring(20, "d", 0) + scoring(50, "a", 0.02) + scoring(49, "b", 0.01) + scoring(48, "c", 0.001)
    )
    assert "which could be chance" in text
    assert "over c could be chance. The lead of a over d is unlikely to be chance." in text
    assert text.endswith("a costs $20.00, b costs $10.00 and c costs $1.00.")


def test_a_tie_has_no_leader_but_another_measure_may():
    text = said([record(1, False), record(1, raw=values(quit_date="2016"), provider="b")])
    assert text.startswith("a and b tie")
    assert "does not show that they are equal" in text
    assert "leads by 100.0 points, which could be chance" in text


def test_an_unfinished_run_names_no_leader():
    text = said(scoring(50, "a") + marked("+" * 50, provider="b", outcome="missing"), finished=False)
    assert "unfinished" in text
    assert "lead" not in text


def test_a_paper_gets_the_cohort_the_prompt_and_the_models_name():
    records = [
        record(n, provider="openai", served_model="gpt-x-2026-01", key=values(pack_years=total))
        for n, total in enumerate([10.0, 20.0, 60.0, None])
    ]
    policy = {"path": None, "sha256": "a" * 64, "text": "Read ``` <b>this</b>."}
    run = run_of(records, providers={"openai": {"kind": "openai", "model": "gpt-x"}}, policy=policy)
    summary = summarize(run)
    files = text_reports(run, summary, Contents.of(run, summary, Draft.of(run)))
    assert "| pack_years: median (quartiles) | 20 (15 to 40) |" in files["report.md"]
    assert r"pack\_years: not given & 1 (25.0\%)" in files["cohort.tex"]
    assert "````text\nRead ``` <b>this</b>.\n````" in files["report.md"]
    assert "& openai (gpt-x-2026-01)" in files["table.tex"]


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)


def test_the_terminal_is_brief_keeps_gated_rows_and_ends_with_the_reports_verdict(project):
    ran = project.run("--provider=rules", "--fail-under=acs2023_ppv=0.5")
    again = ("report", f"--out={project.out}", "--no-plots")
    opening = (project.out / "report.md").read_text("utf-8").split("\n\n")[1]
    for done in (ran, project.command(*again)):
        assert " ".join(done.out.split()).endswith(opening.replace("**", "").replace("\\", ""))
        assert ("ACS 2023 PPV" in done.out, "ACS 2023 sensitivity" in done.out) == (True, False)
    for done in (project.run("--provider=rules", "-v"), project.command(*again, "-v")):
        assert "ACS 2023 sensitivity" in done.out
