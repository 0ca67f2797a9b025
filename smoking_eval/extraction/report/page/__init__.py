"""`report.html`: one file that loads nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from smoking_eval.extraction.html_page import render_page
from smoking_eval.extraction.mistakes import Mistake
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.details import causes, details
from smoking_eval.extraction.report.headline import headline, title
from smoking_eval.extraction.report.method import method
from smoking_eval.extraction.report.names import Names as Names
from smoking_eval.extraction.report.names import legend, short_names
from smoking_eval.extraction.report.page.errors import browser_data
from smoking_eval.extraction.report.remarks import findings, gate_lines, gate_verdict, warnings
from smoking_eval.extraction.summary import ProviderSummary as ProviderSummary
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.calls import Cost as Cost
from smoking_eval.extraction.summary.calls import Latency as Latency
from smoking_eval.extraction.summary.changes import Comparison as Comparison
from smoking_eval.extraction.summary.changes import Pair as Pair
from smoking_eval.extraction.summary.changes import PatientChange as PatientChange
from smoking_eval.extraction.summary.changes import Side as Side
from smoking_eval.extraction.summary.clusters import Clusters as Clusters
from smoking_eval.extraction.summary.pairs import PairedTest as PairedTest
from smoking_eval.run.folder import Run
from smoking_eval.run.gates import GateResult as GateResult
from smoking_eval.stats.shares import Score as Score

_ASSETS = Path(__file__).parent


def render_html(
    run: Run, summary: Summary, wrong: Sequence[Mistake], questions_by_id: Mapping[str, Questions] | None
) -> str:
    names = short_names(summary.providers)
    main, *further, cost_and_time = headline(summary)
    values = {
        "title": title(summary),
        "warnings": list(warnings(summary, names)),
        "heads": ["Score", *names.values()],
        "headline": [main, cost_and_time, *further],
        "gates": (gates := [*summary.gates, *summary.gates_set_aside]),
        "gate_verdict": gate_verdict(gates),
        "gate_lines": list(gate_lines(gates, names)),
        "findings": [*findings(summary, names), *legend(names)],
        "details": details(summary, names, brief=False),
        "causes": causes(wrong, names),
        "method": method(summary, run.manifest),
    }
    data = browser_data(run, summary, names, wrong, questions_by_id)
    return render_page(
        _ASSETS / "report.html", [_ASSETS / "report.css"], [_ASSETS / "report.js"], data, values
    )
