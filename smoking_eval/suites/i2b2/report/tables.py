"""What the official i2b2 report lacks: scores for each tag, and each false positive and negative."""

from collections.abc import Sequence

from smoking_eval.files.plain import one_line
from smoking_eval.suites.i2b2.measures import measure
from smoking_eval.suites.i2b2.scoring import Mistake, Scores, SystemScore


def tag_table(scores: Scores, system: SystemScore) -> str:
    rows = [
        (one_line(label), *map(str, counts), *(f"{value:.4f}" for value in measure(counts)))
        for label, counts in system.by_tag().items()
    ]
    headers = ("Tag", "TP", "FP", "FN", "Precision", "Recall", "F1")
    return _table(_title("Scores by tag", scores, system), headers, rows, numbers=6)


def mistake_table(scores: Scores, system: SystemScore) -> str:
    rows = [
        (document.name, *mistake_cells(mistake))
        for document in system.documents
        for mistake in document.mistakes
    ]
    headers = ("Document", "Error", "Tag", "Offsets" if scores.track.name == "phi" else "Time", "Text")
    return _table(_title("False positives and negatives", scores, system), headers, rows)


def mistake_cells(mistake: Mistake) -> tuple[str, ...]:
    where = (mistake.time or "") if mistake.start is None else f"{mistake.start}-{mistake.end}"
    return tuple(map(one_line, (mistake.error, mistake.tag, where, mistake.text)))


def _title(subject: str, scores: Scores, system: SystemScore) -> str:
    owner = f" for {one_line(system.name)}" if system.name else ""
    return f"{subject}{owner} ({scores.track.primary})"


def _table(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]], numbers: int = 0) -> str:
    from tabulate import tabulate

    if not rows:
        return f"{title}: none\n"
    alignment = ["left"] * (len(headers) - numbers) + ["right"] * numbers
    # Number parsing would turn the ZIP code 01999 into 1999.
    return f"{title}\n{tabulate(rows, headers, disable_numparse=True, colalign=alignment)}\n"
