"""`report.md`: fit to paste into a pull request, with the method last."""

from collections.abc import Iterator, Mapping

from smoking_eval.report.formats import Json
from smoking_eval.report.headline import headline, title
from smoking_eval.report.markdown_details import details
from smoking_eval.report.markdown_text import bullets, escape, table
from smoking_eval.report.method import method
from smoking_eval.report.remarks import findings, warnings
from smoking_eval.results.gates import GateResult
from smoking_eval.results.manifest import Manifest
from smoking_eval.suites.smoking.mistakes import CAUSES

# (spec, cause) -> wrong fields
Causes = Mapping[tuple[str, str], int]


def render_markdown(summary: Json, manifest: Manifest, causes: Causes | None = None) -> str:
    names = {spec: spec for spec in summary["providers"]}
    blocks = [
        f"# {escape(title(summary))}",
        *_gates(summary["gates"]),
        *(f"> {escape(warning)}" for warning in warnings(summary, names)),
        table(["", *names], (row for section in headline(summary) for row in section)),
        bullets(findings(summary, names)),
        "## Details",
        *_causes(summary, causes or {}),
        *details(summary),
        "## Method",
        bullets(method(summary, manifest)),
    ]
    return "\n\n".join(blocks) + "\n"


def _gates(gates: list[Json]) -> Iterator[str]:
    if gates:
        failed = sum(not gate["passed"] for gate in gates)
        yield f"**Gates: {failed} of {len(gates)} failed.**" if failed else "**Gates: all passed.**"
        parts = GateResult.__dataclass_fields__
        yield bullets(str(GateResult(**{name: gate[name] for name in parts})) for gate in gates)


def _causes(summary: Json, causes: Causes) -> Iterator[str]:
    specs = summary["providers"]
    rows = [[cause, *(causes.get((spec, cause), 0) for spec in specs)] for cause in CAUSES]
    if causes:
        yield table(["Wrong fields, by cause", *specs], (row for row in rows if any(row[1:])))
