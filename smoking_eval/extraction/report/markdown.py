"""`report.md`: fit to paste into a pull request, with the method last."""

from collections.abc import Iterator, Sequence

from smoking_eval.extraction.cases import ScoredRun
from smoking_eval.extraction.report.blocks import Block, Verbatim
from smoking_eval.extraction.report.contents import Contents
from smoking_eval.extraction.report.details import causes, decision_table, details
from smoking_eval.extraction.report.headline import headline, title
from smoking_eval.extraction.report.markdown_text import bullets, escape, fenced, folded, table
from smoking_eval.extraction.report.method import method
from smoking_eval.extraction.report.names import Names, full_names, legend, short_names
from smoking_eval.extraction.report.remarks import caveats, findings, gate_lines, gate_verdict
from smoking_eval.extraction.report.verdict import verdict
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.gates import GateResult

# The longest comment that GitHub takes, in characters.
_LONGEST = 65_536


def render_markdown(run: ScoredRun, summary: Summary, contents: Contents) -> str:
    names, heads, manifest = short_names(summary.providers), full_names(summary.providers), run.manifest
    lead, *more = map(escape, verdict(summary))
    opening = [
        f"# {escape(title(summary))}",
        " ".join([f"**Verdict: {lead}**", *more]),
        *(f"> {escape(caveat)}" for caveat in caveats(summary, manifest)),
        *_gates([*summary.gates, *summary.gates_set_aside], names),
        table(["", *heads.values()], (row for section in headline(summary) for row in section)),
        folded("Notes on these scores", [bullets([*findings(summary, names), *legend(names)])]),
        "## Details",
        *map(_block, causes(contents.wrong, heads)),
        *map(_block, decision_table(contents.decided, summary, heads)),
    ]
    headed = details(summary, heads, brief=True) | contents.for_paper
    closing = ["## Method", bullets(method(summary, manifest))]
    parts = {heading: folded(heading, map(_block, blocks)) for heading, blocks in headed.items()}
    for heading in sorted(parts, key=lambda heading: -len(parts[heading])):
        if len(_joined([*opening, *parts.values(), *closing])) > _LONGEST:
            parts[heading] = f"{heading}: too long for a pull request; see report.html."
    return _joined([*opening, *parts.values(), *closing])


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Verbatim):
        return fenced(block.text)
    return escape(block) if isinstance(block, str) else table(block.heads, block.rows)


def _gates(gates: list[GateResult], names: Names) -> Iterator[str]:
    if gates:
        yield f"**{gate_verdict(gates)}**"
        yield bullets(gate_lines(gates, names))
