"""Confusion matrices, and precision, recall and F1 for each class."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from smoking_eval.stats.descriptive import mean, ratio, rounded

# (expected, predicted) -> count
Pairs = Counter[tuple[str, str]]


def confusion(pairs: Pairs, labels: Sequence[str]) -> dict[str, dict[str, int]]:
    """Expected label -> predicted label -> count. Answers outside `labels` get columns of their own."""
    rows = [*labels, *sorted({expected for expected, _ in pairs}.difference(labels))]
    columns = [*rows, *sorted({predicted for _, predicted in pairs}.difference(rows))]
    return {row: {column: pairs[row, column] for column in columns} for row in rows}


def class_scores(matrix: dict[str, dict[str, int]]) -> dict[str, Any]:
    """A score with nothing behind it is None. Macro F1 is over the classes expected or predicted."""
    classes, f1_scores = {}, []
    for label, row in matrix.items():
        hits, support = row[label], sum(row.values())
        predicted = sum(other[label] for other in matrix.values())
        classes[label] = {
            "support": support,
            "precision": ratio(hits, predicted),
            "recall": ratio(hits, support),
            "f1": ratio(2 * hits, support + predicted),
        }
        if support + predicted:
            f1_scores.append(2 * hits / (support + predicted))
    return {"classes": classes, "macro_f1": rounded(mean(f1_scores)) if f1_scores else None}
