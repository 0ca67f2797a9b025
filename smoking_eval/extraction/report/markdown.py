"""`report.md`: fit to paste into a pull request, with the method last."""

from collections.abc import Iterator, Sequence

from smoking_eval.extraction.mistakes import Mistake
from smoking_eval.extraction.report.blocks import Block
from smoking_eval.extraction.report.details import causes, details
from smoking_eval.extraction.report.headline import headline, title
from smoking_eval.extraction.report.markdown_text import bullets, escape, folded, table
from smoking_eval.extraction.report.method import method
from smoking_eval.extraction.report.names import Names, legend, short_names
from smoking_eval.extraction.report.remarks import findings, gate_lines, gate_verdict, warnings
from smoking_eval.extraction.summary import Summary
from smoking_eval.run.gates import GateResult
from smoking_eval.run.manifest import Manifest

# The longest comment that GitHub takes, in characters.
_LONGEST = 65_536


def render_markdown(summary: Summary, manifest: Manifest, wrong: Sequence[Mistake]) -> str:
    names = short_names(summary.providers)
    opening = [
        f"# {escape(title(summary))}",
        *_gates([*summary.gates, *summary.gates_set_aside], names),
        *(f"> {escape(warning)}" for warning in warnings(summary, names)),
        table(["", *names.values()], (row for section in headline(summary) for row in section)),
        bullets([*findings(summary, names), *legend(names)]),
        "## Details",
        *map(_block, causes(wrong, names)),
    ]
    closing = ["## Method", bullets(method(summary, manifest))]
    parts = {
        heading: folded(heading, map(_block, blocks))
        for heading, blocks in details(summary, names, brief=True).items()
    }
    for heading in sorted(parts, key=lambda heading: -len(parts[heading])):
        if len(_joined([*opening, *parts.values(), *closing])) > _LONGEST:
            parts[heading] = f"{heading}: too long for a pull request; see report.html."
    return _joined([*opening, *parts.values(), *closing])


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _block(block: Block) -> str:
    return escape(block) if isinstance(block, str) else table(block.heads, block.rows)


def _gates(gates: list[GateResult], names: Names) -> Iterator[str]:
    if gates:
        yield f"**{gate_verdict(gates)}**"
        yield bullets(gate_lines(gates, names))
