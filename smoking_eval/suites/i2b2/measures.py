"""Precision, recall and F1 from counts: micro pools the documents, and macro averages them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# True positives, false positives, false negatives. A plain tuple, as each document has dozens.
Counts = tuple[int, int, int]


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float


class Summary(NamedTuple):
    counts: Counts
    micro: Measures
    macro: Measures
    precision_sd: float
    recall_sd: float


def measure(counts: Counts) -> Measures:
    tp, fp, fn = counts
    return _with_f1(tp / (tp + fp) if tp else 0.0, tp / (tp + fn) if tp else 0.0)


def pool(counts: Sequence[Counts]) -> Counts:
    tp, fp, fn = map(sum, zip((0, 0, 0), *counts, strict=True))
    return tp, fp, fn


def summarize(documents: Sequence[Counts]) -> Summary:
    precision, precision_sd = _mean_and_sd([tp / (tp + fp) if tp else 0.0 for tp, fp, _ in documents])
    recall, recall_sd = _mean_and_sd([tp / (tp + fn) if tp else 0.0 for tp, _, fn in documents])
    counts = pool(documents)
    return Summary(counts, measure(counts), _with_f1(precision, recall), precision_sd, recall_sd)


def _with_f1(precision: float, recall: float) -> Measures:
    return Measures(precision, recall, 2 * precision * recall / (precision + recall) if precision else 0.0)


def _mean_and_sd(values: Sequence[float]) -> tuple[float, float]:
    mean = math.fsum(values) / len(values)
    sd = math.dist(values, [mean] * len(values)) / math.sqrt(len(values))
    return mean, round(sd, 12)  # equal values would otherwise print an SD such as 1.1e-16
