import csv
import dataclasses
import io
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.made_runs import marked, record, run_of, values, varied_run
from support.smoking import READ

from smoking_eval.extraction.dataset.predictions import load_predictions
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.markdown_text import table
from smoking_eval.extraction.report.terminal import render_summary, render_verdict
from smoking_eval.extraction.report.text import text_reports
from smoking_eval.extraction.summary import summarize
from smoking_eval.files.plain import printable
from smoking_eval.run import formats
from smoking_eval.stats.shares import Score
from smoking_eval.tasks.smoking.fields import CORE_FIELDS, FIELDS
from smoking_eval.tasks.smoking.normalize import normalize

AWKWARD = "=1+1 <b>x</b> [a](b) `c` *d* _e_ | \\input{f} $g$ 5% #1 & ~ ^ @h é 漢 \x1b[31m\nnext"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def terminal(run):
    summary = summarize(run)
    return f"{render_summary(summary)}\n{render_verdict(summary)}"


def said(run):
    return " ".join(terminal(run).split())


def reports(run):
    summary = summarize(run)
    return text_reports(run, summary, Contents.of(run, summary, Draft.of(run)))


def awkward_run():
    records = [
        record(AWKWARD, provider=spec, outcome="missing", error=AWKWARD, audit={"f": AWKWARD})
        for spec in (AWKWARD, "[x]", "*")
    ]
    records.append(record("ok", False, provider="*", served_model=AWKWARD, audit={"f": "-"}))
    return run_of(records, dataset={"name": AWKWARD}, cluster_by="f")


def test_table_has_the_headline_rows_and_ratios():
    cheap = marked("+" * 42 + "-" * 8, usd=0.001, latency_s=0.5)
    dear = marked("+" * 50, provider="b", usd=0.02, latency_s=2.0)
    text = said(run_of(cheap + dear))
    for expected in (
        "made: 50 notes, scored on ten fields",
        "All five pack-year fields 84.0%",
        "All four quit-date fields 100.0%",
        "All ten fields 84.0% [70.9, 92.8] 42/50 100.0% [92.9, 100.0] 50/50",
        "Estimated cost $0.0500 $1.00",
        "Cost ratio 1.00x 20.0x",
        "Latency ratio (mean) 1.00x 4.00x",
        "assumes independent notes",
        "USPSTF 2021 missed 8 of 50 eligible, wrongly flagged 0",
        "a does better on 0 notes, b on 8; p = 0.0078 (McNemar's exact test)",
    ):
        assert expected in text


def test_rows_suit_a_three_field_key():
    key = {name: values()[name] for name in CORE_FIELDS}
    dataset = {"fields": list(CORE_FIELDS), "profile": "accepted_ranges"}
    text = said(run_of([record(1, key=key)], dataset=dataset))
    assert "three fields with accepted ranges" in text
    assert "All three fields 100.0%" in text
    assert "pack-year fields" not in text


@pytest.mark.parametrize("field", FIELDS)
def test_any_single_field_gets_its_row(field):
    run = run_of([record(1, key={field: values()[field]}, raw=values())], dataset={"fields": [field]})
    assert "100.0% [2.5, 100.0] 1/1" in reports(run)["report.md"]


@pytest.mark.parametrize("count", [1, 2, 8])
def test_terminal_fits_100_columns_with_long_specs(count):
    specs = [f"file:../saved/predictions/of/last/year/system-{n}/predictions.jsonl" for n in range(count)]
    summary = summarize(varied_run(12, specs))
    for provider in summary.providers.values():
        provider.metrics["complete"] = Score(10000, 10000, 1, [0.9, 1])
    text = render_summary(summary)
    assert max(map(len, text.splitlines())) <= 100
    assert all(spec in text for spec in specs)


def test_terminal_is_printable_ascii():
    assert re.fullmatch(r"[ -~\n]+", terminal(awkward_run()))


def test_warnings():
    records = [record(n, outcome="missing", error="HTTP 503") for n in range(40)]
    records += [record(40, served_model="m1", stale=True, usd=0.1), record(41, served_model="m2")]
    execution = {"providers": {"a": {"calls": 2, "replayed": 1, "spent_usd": 0.5, "stopped": "key refused"}}}
    text = said(run_of(records, finished=False, execution=execution, dataset={"notes": 50}))
    for expected in (
        "UNFINISHED",
        "key refused",
        "scored on 42 of 50 requests",
        "40 predictions, counted wrong: P0000, P0001, P0002, P0003, P0004 and 35 more (HTTP 503)",
        "Stale, a: 1 recording",
        "Mixed models, a: m1 (1), m2 (1)",
        "Estimated cost at least $0.10",
        "unknown for 1 request",
        "$0.50; 2 calls made, 1 replayed",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("spec", "bundled", "circular"), [("rules", True, True), ("rules", False, False), ("openai", True, False)]
)
def test_rules_on_the_bundled_cohort_is_called_circular(spec, bundled, circular):
    run = run_of(marked("+", provider=spec), dataset={"bundled": bundled})
    texts = [terminal(run), reports(run)["report.md"], reports(run)["table.tex"]]
    assert ["is circular" in " ".join(text.split()) for text in texts] == [circular] * 3


def test_rounding_never_makes_a_score_look_perfect_or_a_cost_look_free():
    assert [formats.percent(share) for share in (0.9999, 1, 0.0001, 0)] == ["99.9%", "100.0%", "0.1%", "0.0%"]
    assert formats.dollars(1e-6) == "<$0.0001"


def test_a_run_with_no_records_still_reports():
    run = run_of([], specs=["a", "b"], finished=False)
    assert "no cases" in terminal(run)
    assert "UNFINISHED" in reports(run)["report.md"]


def test_markdown_has_gates_and_ends_with_the_method():
    run = varied_run()
    run.manifest.gates[0] = dataclasses.replace(run.manifest.gates[0], passed=False)
    model = run.manifest.providers["openai"]
    model.model, model.price = "alias", {"input": 5, "output": 30}
    model.url = "https://user:secret@llm.example/v1?key=secret"
    text = reports(run)["report.md"]
    assert "GATE FAILED: typesafe/complete is 75.0%" in text
    method = text.rpartition("\n## ")[2]
    facts = ("Method", "alias at llm.example", "model-1", "2026-01-02", "input 5, output 30", "ten_fields")
    for fact in (*facts, "c" * 64, "smoking-eval 1.0.0"):
        assert fact in method
    assert "secret" not in text


def test_no_report_quotes_the_evidence():
    run = varied_run()
    assert "Smoked for" not in f"{reports(run)} {summarize(run).as_json()} {terminal(run)}"


def test_users_text_adds_no_markup():
    html = MARKDOWN.render(reports(awkward_run())["report.md"])
    ours = {"h1", "h2", "p", "ul", "li", "blockquote", "details", "summary"}
    assert html.count("<strong>") == 1  # the verdict
    assert set(re.findall(r"<(\w+)", html)) <= ours | {"strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert "@h" not in html


@given(st.text("ab1 \\`*_[]()<>!|~&#$:;/.\n\x1b"))
def test_a_markdown_cell_reads_back_as_its_text(text):
    _, cell = [token for token in MARKDOWN.parse(table(["head"], [[text]])) if token.type == "inline"]
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == printable(" ".join(text.split()))


def test_latex_escapes_users_text():
    text = reports(awkward_run())["table.tex"]
    assert text.isascii()
    assert r"\textbackslash{}input\{f\} \$g\$ 5\% \#1 \&" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    tables = reports(awkward_run())["table.tex"] + reports(varied_run())["table.tex"]
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(document, "ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", ["predictions.csv", "errors.csv"])
def test_no_cell_is_a_formula(name):
    cells = [cell for row in csv.reader(io.StringIO(reports(awkward_run())[name])) for cell in row]
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) or "\x1b" in cell for cell in cells)


def test_errors_csv_has_a_row_for_each_wrong_field():
    assert reports(run_of(marked("+-")))["errors.csv"].splitlines() == [
        "provider,trial,patient_id,field,expected,predicted,cause,detail",
        "a,1,P0002,pack_years,30,10,wrong choice,",
    ]


@pytest.mark.parametrize(
    "records",
    [
        varied_run(specs=["a"]).records,
        [record("-7", raw=values(pack_years=12.25)), record("007", outcome="missing", error="HTTP 503")],
        [record(f"N{n}", n > 0, person="P1") for n in range(2)],
        [record(n, raw={"smoking_status": status}) for n, status in enumerate(["never", "former"])],
        [record(1, outcome="missing")],
    ],
    ids=["varied", "odd ids", "several notes", "one field", "no answers"],
)
def test_predictions_csv_loads_again(tmp_path, records):
    path = tmp_path / "predictions.csv"
    path.write_text(reports(run_of(records))["predictions.csv"], "utf-8")
    loaded = load_predictions(path, [each.patient_id for each in records], READ)
    answered = {each.patient_id: (each.prediction, each.usd) for each in records if each.prediction}
    assert {name: (normalize(saved.values), saved.usd) for name, saved in loaded.items()} == answered


def test_markdown_names_a_long_spec_in_full_only_in_its_legend_and_method():
    specs = [f"file:../saved/by/another/team/{name}/predictions.jsonl" for name in ("luna", "sol")]
    text = reports(varied_run(specs=specs))["report.md"]
    assert "|  | file:luna (model-0) | file:sol (model-1) |" in text
    assert text.count(specs[0]) == 2


def test_saved_predictions_are_not_said_to_choose_among_candidates():
    text = reports(run_of(marked("+-", provider="file:a.csv", options={})))["report.md"]
    assert "saved predictions" in text
    assert "chooses" not in text
    assert "Candidate coverage" not in text


def test_no_ratio_is_given_against_a_free_or_unknown_cost():
    for usd in (0.0, None):
        assert "Cost ratio" not in said(run_of(marked("+", usd=usd) + marked("+", provider="b", usd=0.1)))


def test_markdown_names_the_patients_whom_screening_would_miss():
    assert "| a | USPSTF 2021 | P0002 | none |" in reports(run_of(marked("+-")))["report.md"]


def test_markdown_fits_a_pull_request_comment():
    records = [
        record(n, provider=spec, audit={f"column{c}": f"{'long ' * 11}{n % 30}" for c in range(20)})
        for spec in "abc"
        for n in range(60)
    ]
    text = reports(run_of(records))["report.md"]
    assert len(text) <= 65_536
    assert "Subgroups: too long" in text
    assert "<summary>Paired tests" in text


def test_latency_and_tokens_say_how_many_answers_they_rest_on():
    run = run_of([record(1, latency_s=2.0, usage={"input": 900, "output": 60}), record(2), record(3)])
    assert "Latency, a: known for only 1 of 3 answers." in said(run)
    assert "| a | 1 | 900 | n/a | n/a | 60 | n/a | 0 |" in reports(run)["report.md"]


def test_a_kind_of_difficulty_reads_100_percent_only_when_it_is_perfect():
    records = marked("-" + "+" * 2999, audit={"difficulty": "long"})
    records += [record(f"Q{number}", audit={"difficulty": "short"}) for number in range(10)]
    assert "long 99.9% of 3,000 short 100.0% of 10" in said(run_of(records))
