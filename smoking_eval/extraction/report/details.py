"""The parts of a report that say where a provider fails. Each yields blocks, or none."""

from collections import Counter
from collections.abc import Iterable, Iterator

from smoking_eval.extraction.mistakes import CAUSES, Mistake, WrongDecision
from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.report.cascades import threshold_tables
from smoking_eval.extraction.report.field_tables import Providers
from smoking_eval.extraction.report.names import Names
from smoking_eval.extraction.report.paired_tables import paired_tables
from smoking_eval.extraction.summary import Summary
from smoking_eval.run import formats
from smoking_eval.run.formats import decimal, percent

_MOST_GROUPS = 30
_REVIEW_SHARES = (0.0, 0.05, 0.1, 0.2, 0.5)
_COMPLETE = "The share of notes with every scored field right"


def details(summary: Summary, names: Names, *, brief: bool) -> dict[str, list[Block]]:
    """Heading -> blocks. `brief` leaves out what would swamp a pull request."""
    providers = {names[spec]: provider for spec, provider in summary.providers.items()}
    parts = {
        "Paired tests": paired_tables(summary, names, brief=brief),
        "Subgroups": _subgroups(providers, _MOST_GROUPS if brief else None),
        **summary.presentation.field_details(providers, brief=brief),
        "Before normalization": _normalization(providers),
        "Calibration": _calibration(providers, brief),
        "Cascade thresholds": threshold_tables(summary, names),
        "Trials": _trials(providers, summary.trials),
        "Tokens and retries": _usage(providers),
    }
    return {heading: blocks for heading, part in parts.items() if (blocks := list(part))}


def causes(wrong: Iterable[Mistake], names: Names) -> Iterator[Table]:
    counts = Counter((mistake.record.provider, mistake.cause) for mistake in wrong)
    rows = [
        [cause, *(counts[spec, cause] for spec in names), meaning]
        for cause, meaning in CAUSES.items()
        if any(counts[spec, cause] for spec in names)
    ]
    if rows:
        yield Table(["Wrong fields, by cause", *names.values(), "Meaning"], rows)


def decision_table(wrong: Iterable[WrongDecision], summary: Summary, names: Names) -> Iterator[Table]:
    ids: dict[tuple[str, str], dict[str, list[str]]] = {}
    for each in wrong:
        by_spec = ids.setdefault((each.name, each.kind), {})
        by_spec.setdefault(each.record.provider, []).append(each.record.patient_id)
    labels = summary.presentation.labels()
    rows = [
        [f"{labels.get(name, name)}: {kind}", *(_counted(by_spec.get(spec, [])) for spec in names)]
        for (name, kind), by_spec in sorted(ids.items())
    ]
    if rows:
        yield Table(["Wrong decisions", *names.values()], rows)


def _counted(ids: list[str]) -> str:
    return f"{len(ids):,} ({formats.some(list(dict.fromkeys(ids)))})" if ids else "0"


def _subgroups(providers: Providers, most: int | None) -> Iterator[Block]:
    by_provider = {name: each.subgroups for name, each in providers.items() if each.subgroups}
    if by_provider:
        yield f"{_COMPLETE}. A note with several tags counts under each."
    for column in next(iter(by_provider.values()), ()):
        scores = [columns[column] for columns in by_provider.values()]
        names = list(dict.fromkeys(name for groups in scores for name in groups))
        worst = {name: min(groups[name].value or 0 for groups in scores if name in groups) for name in names}
        shown = set(sorted(names, key=worst.__getitem__)[:most])
        head = column if len(names) == len(shown) else f"{column}: the lowest {len(shown)} of {len(names)}"
        rows = [
            [name, *(formats.score(groups.get(name)) for groups in scores)] for name in names if name in shown
        ]
        yield Table([head, *by_provider], rows)


def _normalization(providers: Providers) -> Iterator[Block]:
    rows = [
        [
            name,
            percent(provider.before_normalization["complete"].value),
            percent(provider.metrics["complete"].value),
            provider.overrides.total,
            sum(field.fixed for field in provider.overrides.fields.values()),
            sum(field.broke for field in provider.overrides.fields.values()),
        ]
        for name, provider in providers.items()
    ]
    if any(provider.overrides.total for provider in providers.values()):
        yield f"{_COMPLETE}, before and after the answers were made consistent with each other."
        yield Table(["Provider", "Before", "After", "Fields overridden", "Made right", "Made wrong"], rows)


def _calibration(providers: Providers, brief: bool) -> Iterator[Block]:
    calibrated = {name: each.calibration for name, each in providers.items() if each.calibration}
    if not calibrated:
        return
    yield Table(
        ["Provider", "Answers", "Expected calibration error", "Brier score"],
        [[name, each.answers, decimal(each.ece), decimal(each.brier)] for name, each in calibrated.items()],
    )
    yield f"{_COMPLETE}, among those left once the least certain are sent for review:"
    curves = [{point.share: point for point in scores.review} for scores in calibrated.values()]
    yield Table(
        ["Sent for review", *calibrated],
        [
            [f"{share:.0%}", *(percent(curve[share].accuracy_of_rest) for curve in curves)]
            for share in _REVIEW_SHARES
        ],
    )
    for name, scores in () if brief else calibrated.items():
        yield Table(
            [f"{name}: probability up to", "Answers", "Mean probability", "Right"],
            [
                [
                    f"{each.up_to:.0%}",
                    each.answers,
                    *map(percent, (each.confidence, each.accuracy)),
                ]
                for each in scores.bins
            ],
        )


def _trials(providers: Providers, count: int) -> Iterator[Block]:
    if repeated := {name: each.trials for name, each in providers.items() if each.trials}:
        scores = [trials.metrics["complete"].values for trials in repeated.values()]
        rows = [[index + 1, *(percent(values[index]) for values in scores)] for index in range(count)]
        yield f"{_COMPLETE}."
        yield Table(["Trial", *repeated], rows)


def _usage(providers: Providers) -> Iterator[Block]:
    kinds = ("input", "cache_read", "cache_write", "output", "reasoning")
    heads = [
        "Requests counted",
        "Input",
        "Cache read",
        "Cache write",
        "Output",
        "Of which reasoning",
        "Retries",
    ]
    rows = [
        [
            name,
            *map(formats.whole, (each.with_tokens, *map((each.tokens or {}).get, kinds), each.retries)),
        ]
        for name, each in providers.items()
        if each.tokens or each.retries
    ]
    if rows:
        yield Table(["Provider", *heads], rows)
