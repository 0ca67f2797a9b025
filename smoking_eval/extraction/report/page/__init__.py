"""`report.html`: one file that loads nothing. It is on every run's path, so it uses no template engine."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

from smoking_eval.extraction.mistakes import Mistake
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.details import causes, details
from smoking_eval.extraction.report.headline import headline, title
from smoking_eval.extraction.report.method import method
from smoking_eval.extraction.report.names import Names, legend, short_names
from smoking_eval.extraction.report.page import markup
from smoking_eval.extraction.report.page.errors import browser_data
from smoking_eval.extraction.report.remarks import findings, gate_lines, gate_verdict, warnings
from smoking_eval.run.folder import Run
from smoking_eval.run.formats import Json


def render_html(
    run: Run, summary: Json, wrong: Sequence[Mistake], sheets: Mapping[str, Questions] | None
) -> str:
    names = short_names(summary["providers"])
    style, script = _asset("report.css"), _asset("report.js")
    main, *further, cost_and_time = headline(summary)
    return Template(_asset("report.html")).substitute(
        title=markup.text(title(summary)),
        policy=escape(
            f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
        style=style,
        script=script,
        warnings=markup.items(warnings(summary, names), "warnings"),
        headline=markup.table(
            ["Score", *names.values()], [main, cost_and_time, *further], "Providers compared"
        ),
        gates=_gates(summary["gates"], names),
        findings=markup.items([*findings(summary, names), *legend(names)], "findings"),
        details="\n".join(markup.folded(*part) for part in details(summary, names, brief=False).items()),
        causes="".join(map(markup.block, causes(wrong, names))),
        method=markup.items(method(summary, run.manifest), "findings"),
        data=_embedded(browser_data(run, summary, names, wrong, sheets)),
    )


def _embedded(data: Json) -> str:
    # Only `<` can end a script element or open a comment in it.
    return json.dumps(data, separators=(",", ":"), check_circular=False).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _gates(gates: list[Json], names: Names) -> str:
    if not gates:
        return ""
    state = "passed" if all(gate["passed"] for gate in gates) else "failed"
    lines = markup.items(gate_lines(gates, names), "findings")
    return f'<div class="gates {state}"><strong>{gate_verdict(gates)}</strong>{lines}</div>'
