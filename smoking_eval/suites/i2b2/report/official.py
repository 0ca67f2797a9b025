"""The official i2b2 script's layout, to the character, for the scripts that parse it."""

from collections.abc import Iterator

from smoking_eval.files.plain import one_line
from smoking_eval.suites.i2b2.measures import Summary, measure
from smoking_eval.suites.i2b2.scoring import Scores, SystemScore

_RULE = "-" * 75


def official_report(scores: Scores, *, verbose: bool = False) -> str:
    """Each system's sections in turn. One gold file, unlike a folder, gets its document and no summary."""
    summary = scores.settings.gold.is_dir()
    lines: list[str] = []
    for system in scores.systems:
        for position, (section, totals) in enumerate(system.sections.items()):
            parts = (one_line(system.name), section if len(system.sections) > 1 else "")
            title = ": ".join(filter(None, parts))
            if verbose or not summary:
                lines += _documents(title, system, position)
            if summary:
                lines += _summary(f"{title} ({len(system.documents)})", totals)
    return "".join(f"{line}\n" for line in lines)


def _documents(title: str, system: SystemScore, position: int) -> Iterator[str]:
    yield f"Report for {title}:"
    yield _row("", "Measure", "", "Micro (Primary)")
    yield _RULE
    for document in system.documents:
        tp, fp, fn = counts = document.counts[position]
        precision, recall, f1 = measure(counts)
        yield _row(document.name, "Precision", "", f"{precision:.4}")
        yield _row(f"[{tp + fn}({tp}){tp + fp}]", "Recall", "", f"{recall:.4}")
        yield _row("", "F1", "", f"{f1:.4}")
        yield _RULE


def _summary(title: str, totals: Summary) -> list[str]:
    macro, micro = totals.macro, totals.micro
    return [
        _row(title, "Measure", "Macro (SD)", "Micro (Primary)"),
        _RULE,
        _row(
            "Total", "Precision", f"{macro.precision:.4} ({totals.precision_sd:.2})", f"{micro.precision:.4}"
        ),
        _row("", "Recall", f"{macro.recall:.4} ({totals.recall_sd:.2})", f"{micro.recall:.4}"),
        _row("", "F1", f"{macro.f1:.4}", f"{micro.f1:.4}"),
        "",
        "",
    ]


def _row(label: str, measure_name: str, macro: str, micro: str) -> str:
    return f"{label:<25}{measure_name:<15}{macro:<15}{micro:<20}"
