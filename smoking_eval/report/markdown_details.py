"""The parts of `report.md` that say where a provider fails. Each yields Markdown blocks, or none."""

from collections.abc import Iterator

from smoking_eval.report import formats
from smoking_eval.report.formats import Json, decimal, percent
from smoking_eval.report.markdown_text import escape, folded, table
from smoking_eval.report.remarks import test_name

# Keeps the report within the 65,536 characters of a GitHub comment.
_MOST_GROUPS = 30
_REVIEW_SHARES = (0.0, 0.05, 0.1, 0.2, 0.5)


def details(summary: Json) -> list[str]:
    providers = summary["providers"]
    return [
        *folded("Paired tests", _paired(summary["comparisons"])),
        *folded("Subgroups", _subgroups(providers)),
        *folded("Smoking status by class", _status(providers)),
        *folded("Pack-year error", _pack_year_error(providers)),
        *folded("Before normalization", _normalization(providers)),
        *folded("Calibration", _calibration(providers)),
        *folded("Trials", _trials(providers, summary["trials"])),
        *folded("Tokens and retries", _usage(providers)),
    ]


def _having(providers: Json, part: str) -> Json:
    return {spec: provider[part] for spec, provider in providers.items() if provider[part]}


def _paired(comparisons: list[Json]) -> Iterator[str]:
    heads = ["A better", "B better", "B - A, points", "p", "Holm p", "Test"]
    if len(comparisons) == 1:
        (pair,) = comparisons
        yield escape(f"A is {pair['first']}, and B is {pair['second']}. Counts are of notes.")
        tests = pair["metrics"].items()
        yield table(["Metric", *heads], ([name, *_test(test)] for name, test in tests if test["notes"]))
    elif comparisons:
        yield "On all scored fields together. Counts are of notes."
        rows = ([pair["first"], pair["second"], *_test(pair["metrics"]["complete"])] for pair in comparisons)
        yield table(["A", "B", *heads], rows)


def _test(test: Json) -> list[object]:
    return [
        test["first_better"],
        test["second_better"],
        formats.change(test["difference"]),
        formats.p_value(test["p"]),
        formats.p_value(test["p_holm"]),
        test_name(test),
    ]


def _subgroups(providers: Json) -> Iterator[str]:
    by_provider = _having(providers, "subgroups")
    if by_provider:
        yield "The share of notes with every scored field right."
    for column in next(iter(by_provider.values()), ()):
        scores = [columns[column] for columns in by_provider.values()]
        names = list(dict.fromkeys(name for groups in scores for name in groups))
        worst = {name: min(groups[name]["value"] for groups in scores if name in groups) for name in names}
        shown = set(sorted(names, key=worst.__getitem__)[:_MOST_GROUPS])
        head = column if len(names) == len(shown) else f"{column}: the lowest {len(shown)} of {len(names)}"
        rows = (
            [name, *(formats.score(groups.get(name, {"value": None})) for groups in scores)]
            for name in names
            if name in shown
        )
        yield table([head, *by_provider], rows)


def _status(providers: Json) -> Iterator[str]:
    for spec, labels in _having(providers, "labels").items():
        if status := labels.get("smoking_status"):
            matrix = status["confusion"]
            yield escape(f"Rows are the key, and columns the answers of {spec}.")
            rows = (
                [
                    label,
                    *matrix[label].values(),
                    *(percent(scores[part]) for part in ("precision", "recall", "f1")),
                ]
                for label, scores in status["classes"].items()
            )
            yield table(["", *next(iter(matrix.values())), "Precision", "Recall", "F1"], rows)


def _pack_year_error(providers: Json) -> Iterator[str]:
    sizes = ("mean_absolute", "median_absolute", "root_mean_square", "max_absolute", "bias")
    if errors := _having(providers, "pack_year_error"):
        yield "In pack-years, where the key has more than 0. Answers with no number are counted apart."
        yield table(
            ["", "Cases", "No number", "Mean absolute", "Median", "Root mean square", "Largest", "Bias"],
            (
                [spec, error["total"], error["no_number"], *(decimal(error[size], 2) for size in sizes)]
                for spec, error in errors.items()
            ),
        )


def _normalization(providers: Json) -> Iterator[str]:
    rows = (
        [
            spec,
            percent(provider["before_normalization"]["complete"]["value"]),
            percent(provider["metrics"]["complete"]["value"]),
            provider["overrides"]["total"],
            *(
                sum(field[effect] for field in provider["overrides"]["fields"].values())
                for effect in ("fixed", "broke")
            ),
        ]
        for spec, provider in providers.items()
    )
    yield table(["", "Complete before", "Complete after", "Answers overridden", "Fixed", "Broken"], rows)


def _calibration(providers: Json) -> Iterator[str]:
    if calibrated := _having(providers, "calibration"):
        yield table(
            ["", "Answers", "Expected calibration error", "Brier score"],
            (
                [spec, scores["answers"], decimal(scores["ece"]), decimal(scores["brier"])]
                for spec, scores in calibrated.items()
            ),
        )
        yield "Accuracy on the remaining notes, once the least certain are sent for review:"
        curves = [{point["share"]: point for point in scores["review"]} for scores in calibrated.values()]
        yield table(
            ["Sent for review", *calibrated],
            (
                [f"{share:.0%}", *(percent(curve[share]["accuracy_of_rest"]) for curve in curves)]
                for share in _REVIEW_SHARES
            ),
        )


def _trials(providers: Json, count: int) -> Iterator[str]:
    if repeated := _having(providers, "trials"):
        scores = [trials["metrics"]["complete"]["values"] for trials in repeated.values()]
        rows = ([index + 1, *(percent(values[index]) for values in scores)] for index in range(count))
        yield "The share of notes with every scored field right."
        yield table(["Trial", *repeated], rows)


def _usage(providers: Json) -> Iterator[str]:
    kinds = ("input", "cache_read", "cache_write", "output", "reasoning")
    rows = [
        [spec, *(f"{(provider['tokens'] or {}).get(kind, 0):,}" for kind in kinds), provider["retries"]]
        for spec, provider in providers.items()
        if provider["tokens"] or provider["retries"]
    ]
    if rows:
        yield table(
            ["", "Input", "Cache read", "Cache write", "Output", "Of which reasoning", "Retries"], rows
        )
