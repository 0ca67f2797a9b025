"""The tables that suit each kind of field. Each function yields blocks, or none."""

from collections.abc import Iterator, Mapping

from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.run.formats import decimal, percent
from smoking_eval.stats.classes import ClassScores, Retrieval
from smoking_eval.stats.deviations import NumberError

# By the name that reports call each.
Providers = Mapping[str, ProviderSummary]

_RETRIEVAL = ("Precision", "Recall", "F1")
_ERRORS = ("Cases", "No number", "Mean absolute", "Median absolute", "Root mean square", "Largest", "Bias")


def class_tables(scores: Mapping[str, ClassScores]) -> Iterator[Block]:
    if scores:
        yield "Rows are the key, and columns the provider's answers."
    for head, each in scores.items():
        rows = [
            [label, *row.values(), *_retrieval(each.classes[label])] for label, row in each.confusion.items()
        ]
        yield Table([head, *next(iter(each.confusion.values())), *_RETRIEVAL], rows)


def error_table(caption: str, head: str, errors: Mapping[str, NumberError]) -> Iterator[Block]:
    if rows := [[name, *_figures(error)] for name, error in errors.items() if error.total]:
        yield f"{caption} Answers with no number are counted apart."
        yield Table([head, *_ERRORS], rows)


def _retrieval(scores: Retrieval) -> list[str]:
    return [percent(scores.precision), percent(scores.recall), percent(scores.f1)]


def _figures(error: NumberError) -> list[object]:
    sizes = (
        error.mean_absolute,
        error.median_absolute,
        error.root_mean_square,
        error.max_absolute,
        error.bias,
    )
    return [error.total, error.no_number, *(decimal(size, 2) for size in sizes)]
