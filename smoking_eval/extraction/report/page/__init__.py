"""`report.html`: one file that loads nothing."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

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
from smoking_eval.files.plain import printable
from smoking_eval.run.folder import Run
from smoking_eval.run.gates import GateResult as GateResult
from smoking_eval.stats.shares import Score as Score

_ASSETS = Path(__file__).parent


def render_html(
    run: Run, summary: Summary, wrong: Sequence[Mistake], questions_by_id: Mapping[str, Questions] | None
) -> str:
    # Here, so that a run that writes no page does not wait for the import.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    names = short_names(summary.providers)
    style, script = ((_ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    main, *further, cost_and_time = headline(summary)
    data = json.dumps(
        browser_data(run, summary, names, wrong, questions_by_id), separators=(",", ":"), check_circular=False
    )
    return environment.get_template("report.html").render(
        title=title(summary),
        policy=f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        warnings=list(warnings(summary, names)),
        heads=["Score", *names.values()],
        headline=[main, cost_and_time, *further],
        gates=(gates := [*summary.gates, *summary.gates_set_aside]),
        gate_verdict=gate_verdict(gates),
        gate_lines=list(gate_lines(gates, names)),
        findings=[*findings(summary, names), *legend(names)],
        details=details(summary, names, brief=False),
        causes=causes(wrong, names),
        method=method(summary, run.manifest),
        # Only `<` can end a script element or open a comment in it.
        data=data.replace("<", "\\u003c"),
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
