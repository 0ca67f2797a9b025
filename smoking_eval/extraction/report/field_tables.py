"""The tables that suit each kind of field. Each function yields blocks, or none."""

from collections.abc import Iterator, Mapping

from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.run.formats import decimal, percent
from smoking_eval.stats.classes import MOST_CLASSES, ClassScores, Retrieval
from smoking_eval.stats.deviations import NumberError

# By the name that reports call each.
Providers = Mapping[str, ProviderSummary]

_RETRIEVAL = ("Precision", "Recall", "F1")
_ERRORS = ("Cases", "No number", "Mean absolute", "Median absolute", "Root mean square", "Largest", "Bias")


def class_tables(scores: Mapping[str, ClassScores]) -> Iterator[Block]:
    if scores:
        yield "Rows are the key, and columns the provider's answers."
    for head, each in scores.items():
        matrix = each.confusion
        columns = list(next(iter(matrix.values()), ())) if len(matrix) <= MOST_CLASSES else []
        rows = [
            [label, *([matrix[label][column] for column in columns] or [one.support]), *_retrieval(one)]
            for label, one in each.classes.items()
        ]
        yield Table([head, *(columns or ["Cases"]), *_RETRIEVAL], rows)


def list_table(scores: Mapping[str, Retrieval]) -> Iterator[Block]:
    if rows := [[head, each.support, *_retrieval(each)] for head, each in scores.items()]:
        yield "Over the items of all notes."
        yield Table(["Provider and field", "Items in the answer key", *_RETRIEVAL], rows)


def error_table(
    caption: str, head: str, errors: Mapping[str, NumberError], *, any_scale: bool = False
) -> Iterator[Block]:
    if rows := [[name, *_figures(error, any_scale)] for name, error in errors.items() if error.total]:
        yield f"{caption} Answers with no number are counted apart."
        yield Table([head, *_ERRORS], rows)


def _retrieval(scores: Retrieval) -> list[str]:
    return [percent(scores.precision), percent(scores.recall), percent(scores.f1)]


def _figures(error: NumberError, any_scale: bool) -> list[object]:
    sizes = (
        error.mean_absolute,
        error.median_absolute,
        error.root_mean_square,
        error.max_absolute,
        error.bias,
    )
    # Two decimals would show a small unit's errors as 0.00.
    written = (
        f"{size:.3g}" if any_scale and size and abs(size) < 0.1 else decimal(size, 2) for size in sizes
    )
    return [error.total, error.no_number, *written]
