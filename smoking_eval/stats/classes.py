"""Confusion matrices, and precision, recall and F1 for each class."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from smoking_eval.stats.descriptive import mean, ratio, rounded

# With more, a matrix is too wide to read and grows with the square of their number.
MOST_CLASSES = 30

# (expected, predicted) -> count
Pairs = Counter[tuple[str, str]]
# expected label -> predicted label -> count
Confusion = dict[str, dict[str, int]]


class Retrieval(Struct):
    """A score with nothing behind it is None."""

    support: int
    precision: float | None
    recall: float | None
    f1: float | None


class ClassScores(Struct):
    classes: dict[str, Retrieval]
    macro_f1: float | None  # over the classes expected or predicted
    confusion: Confusion


def retrieval(hits: int, expected: int, predicted: int) -> Retrieval:
    return Retrieval(
        expected, ratio(hits, predicted), ratio(hits, expected), ratio(2 * hits, expected + predicted)
    )


def confusion(pairs: Pairs, labels: Sequence[str]) -> Confusion:
    """Answers outside `labels` get columns of their own. Past MOST_CLASSES, what is empty is left out."""
    if len(labels) > MOST_CLASSES:
        seen = {label for pair in pairs for label in pair}
        labels = [label for label in labels if label in seen]
    rows = [*labels, *sorted({expected for expected, _ in pairs}.difference(labels))]
    columns = [*rows, *sorted({predicted for _, predicted in pairs}.difference(rows))]
    matrix: Confusion = {row: dict.fromkeys(columns if len(rows) <= MOST_CLASSES else (), 0) for row in rows}
    for (expected, predicted), count in pairs.items():
        matrix[expected][predicted] = count
    return matrix


def class_scores(matrix: Confusion) -> ClassScores:
    classes, f1_scores = {}, []
    answers: Counter[str] = Counter()
    for row in matrix.values():
        answers.update(row)
    for label, row in matrix.items():
        hits, support, predicted = row.get(label, 0), sum(row.values()), answers[label]
        classes[label] = retrieval(hits, support, predicted)
        if support + predicted:
            f1_scores.append(2 * hits / (support + predicted))
    return ClassScores(classes, rounded(mean(f1_scores)) if f1_scores else None, matrix)
