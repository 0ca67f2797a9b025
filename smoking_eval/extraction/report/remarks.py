"""The sentences under the headline table, as plain text."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator

from smoking_eval.extraction.labelling import provenance
from smoking_eval.extraction.report.cascades import routing_lines
from smoking_eval.extraction.report.headline import all_fields
from smoking_eval.extraction.report.names import Names, short_names
from smoking_eval.extraction.summary import ProviderSummary, Summary
from smoking_eval.extraction.summary.accuracy import Trials
from smoking_eval.extraction.summary.calls import Cost, Latency
from smoking_eval.extraction.summary.clusters import Clusters
from smoking_eval.extraction.summary.pairs import PairedTest
from smoking_eval.extraction.summary.review import Review
from smoking_eval.files.plain import one_line
from smoking_eval.run import formats
from smoking_eval.run.formats import count, percent, some
from smoking_eval.run.gates import FAILED, NOT_JUDGED, PASSED, GateResult
from smoking_eval.run.manifest import Manifest, ProviderWork
from smoking_eval.run.spending import spending

_MOST_ERRORS = 3
_MOST_PAIRS = 6
_MOST_QUESTIONS = 6
# With fewer clusters than this, the smallest p that flipping signs can give is above 0.05.
_FEWEST_USEFUL_CLUSTERS = 6


def findings(summary: Summary, names: Names, *, brief: bool = False) -> list[str]:
    """What adds to the table. `brief` leaves out what is routine, or in the verdict."""
    providers = [(names[spec], provider) for spec, provider in summary.providers.items()]
    return [
        intervals(summary.clusters, summary.trials),
        *_coverage(summary, brief),
        *(line for name, provider in providers for line in summary.presentation.findings(name, provider)),
        *(
            _review(name, provider.review, summary.presentation.unit)
            for name, provider in providers
            if provider.review and (provider.review.errors_flagged.total or not brief)
        ),
        *routing_lines(summary, names),
        *(() if brief else _paired(summary, names)),
        *(line for name, provider in providers for line in _trials(name, provider.trials)),
        *_spend(summary.execution.providers, names),
    ]


def warnings(summary: Summary, names: Names) -> Iterator[str]:
    """What a reader must know before quoting a score."""
    if not summary.finished:
        yield "UNFINISHED: these scores are not those of a whole run."
    asked = summary.dataset.notes * summary.trials
    for spec, provider in summary.providers.items():
        name = names[spec]
        if stopped := summary.execution.providers.get(spec, ProviderWork()).stopped:
            yield f"Stopped, {name}: {one_line(stopped, 400)}"
        if provider.records < asked:
            yield f"Partial, {name}: scored on {provider.records:,} of {count(asked, 'request')}."
        yield from _missing(name, provider)
        yield from _doubts(name, provider)
        if caveat := summary.presentation.caveat(
            name, provider, bundled=bool(summary.dataset.bundled), brief=False
        ):
            yield caveat


def caveats(summary: Summary, manifest: Manifest) -> list[str]:
    """Those that stand beside a report's verdict. The terminal gives the answer key's before the run."""
    of_key = (f"Caution: {each}." for each in provenance.caveats(manifest.dataset.provenance))
    return [*warnings(summary, short_names(summary.providers)), *of_key]


def gate_verdict(gates: list[GateResult]) -> str:
    states = Counter(gate.state for gate in gates)
    if states[PASSED] == len(gates):
        return "Gates: all passed."
    parts = (
        f"{states[each]} of {len(gates)} {each.replace('_', ' ')}"
        for each in (FAILED, NOT_JUDGED, PASSED)
        if states[each]
    )
    return f"Gates: {', '.join(parts)}."


def gate_lines(gates: list[GateResult], names: Names) -> Iterator[str]:
    for gate in gates:
        yield str(dataclasses.replace(gate, provider=names.get(gate.provider or "", gate.provider)))


def intervals(clusters: Clusters, trials: int = 1) -> str:
    if clusters.independent:
        repeats = ", and counts a note's trials as one" if trials > 1 else ""
        return f"Brackets hold 95% intervals. Each assumes independent notes{repeats}."
    by = clusters.column or "patient"
    return f"Brackets hold 95% intervals, clustered by {by} ({count(clusters.count, 'cluster')})."


def test_name(test: PairedTest) -> str:
    if test.test == "mcnemar":
        return "McNemar's exact test"
    weak = ", too few to reach 0.05" if test.clusters < _FEWEST_USEFUL_CLUSTERS else ""
    return f"exact sign-flip test over {count(test.clusters, 'cluster')}{weak}"


def p_is(test: PairedTest) -> str:
    p = formats.p_value(test.p_holm)
    return f"p {p.replace('<', '< ') if '<' in p else f'= {p}'}"


def p_clause(test: PairedTest) -> str:
    return f"{p_is(test)} ({test_name(test)}{', Holm-corrected' if test.p_holm != test.p else ''})"


def _missing(name: str, provider: ProviderSummary) -> Iterator[str]:
    by_error: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in provider.missing_ids:
        by_error[one_line(entry.error or "no answer").rstrip(".")][entry.patient_id] = None
    if by_error:
        causes = [f"{some(list(ids))} ({error})" for error, ids in list(by_error.items())[:_MOST_ERRORS]]
        if len(by_error) > _MOST_ERRORS:
            causes.append(count(len(by_error) - _MOST_ERRORS, "other error"))
        missing = count(provider.missing, "prediction")
        yield f"Missing, {name}: {missing}, counted wrong: {'; '.join(causes)}."


def _doubts(name: str, provider: ProviderSummary) -> Iterator[str]:
    kinds = {"refused": provider.refused, "cut off": provider.cut_off, "invalid": provider.invalid}
    if unusable := [f"{times:,} {kind}" for kind, times in kinds.items() if times]:
        yield f"Unusable answers, {name}: {', '.join(unusable)}; counted wrong."
    if provider.unreadable:
        cells = list(dict.fromkeys(f"{cell.field} of {cell.patient_id}" for cell in provider.unreadable))
        yield (
            f"Unreadable, {name}: {count(len(provider.unreadable), 'saved cell')}, counted wrong: "
            f"{some(cells)}. summary.json gives each cause."
        )
    if provider.stale:
        yield (
            f"Stale, {name}: {count(provider.stale, 'recording')} made with other questions or "
            "candidates; --record-mode=new_episodes records them again."
        )
    if provider.mixed_models:
        served = [f"{model} ({times:,})" for model, times in provider.served_models.items()]
        yield f"Mixed models, {name}: {some(served)}."
    yield from partly_known(name, provider.cost, provider.latency_s)


def partly_known(name: str, cost: Cost, time: Latency) -> Iterator[str]:
    if cost.from_tokens:
        yield f"Cost, {name}: rows with no cost are priced by the list, as if no token was cached."
    if cost.priced and cost.unpriced:
        yield (
            f"Cost, {name}: unknown for {count(cost.unpriced, 'request')}. The total and the cost per "
            f"1,000 notes rest on the other {cost.priced:,}."
        )
    if time.timed and time.untimed:
        answers = time.timed + time.untimed
        yield f"Latency, {name}: known for only {time.timed:,} of {answers:,} answers."


def _coverage(summary: Summary, brief: bool) -> Iterator[str]:
    coverage = summary.candidate_coverage
    # Saved predictions and generated values owe nothing to the candidates.
    if any(coverage.options.values()) and (coverage.missed or not brief):
        missed = f"; missed {some(coverage.missed)}" if coverage.missed else ""
        counts = f"{coverage.covered}/{coverage.total}"
        yield f"Candidate coverage: {percent(coverage.value)} {counts}{missed}."
    kinds = summary.presentation.option_names
    if offered := [
        f"{kinds.get(question, question)} median {counts.median:g}, most {counts.max}"
        for question, counts in coverage.options.items()
        if counts and not brief
    ]:
        more = "; summary.json has the rest" if len(offered) > _MOST_QUESTIONS else ""
        yield f"Options per question: {'; '.join(offered[:_MOST_QUESTIONS])}{more}."
    if coverage.cut:
        yield f"Candidates were cut to fit in {count(len(coverage.cut), 'note')}: {some(coverage.cut)}."


def _review(name: str, review: Review, unit: str) -> str:
    flagged, rest, errors = review.flagged, review.accuracy_of_rest, review.errors_flagged
    parts = [f"{flagged.correct:,} of {count(flagged.total, unit)} flagged ({percent(flagged.value)})"]
    if rest.total:
        parts.append(f"{percent(rest.value)} of the rest are right in every field")
    if errors.total:
        parts.append(
            f"{errors.correct:,} of {count(errors.total, 'wrong ' + unit)} flagged ({percent(errors.value)})"
        )
    return f"Review, {name}: {'; '.join(parts)}."


def _paired(summary: Summary, names: Names) -> Iterator[str]:
    pairs = [pair for pair in summary.comparisons if pair.metrics["complete"].notes]
    subject = all_fields(summary.dataset.fields).lower()
    for pair in pairs[:_MOST_PAIRS]:
        test = pair.metrics["complete"]
        yield (
            f"Paired, {subject}: {names[pair.first]} does better on "
            f"{count(test.first_better, summary.presentation.unit)}, "
            f"{names[pair.second]} on {test.second_better:,}; "
            f"{p_clause(test)}. {names[pair.second]} minus {names[pair.first]}: "
            f"{formats.change(test.difference, test.ci95)} points."
        )
    if len(pairs) > _MOST_PAIRS:
        yield f"report.md has the other {count(len(pairs) - _MOST_PAIRS, 'pair')}."


def _trials(name: str, trials: Trials | None) -> Iterator[str]:
    if trials and (spread := trials.metrics["complete"]).sd is not None:
        yield (
            f"Trials, {name}: complete from {percent(spread.min)} to {percent(spread.max)} "
            f"(SD {100 * spread.sd:.1f} points); answers flip for {trials.flipped:,} of "
            f"{count(trials.patients, 'patient')}."
        )


def _spend(executed: dict[str, ProviderWork], names: Names) -> Iterator[str]:
    for spec, done in executed.items():
        # Neither a cascade's provider nor `smoking_eval.extract` need be one of the run's.
        yield from spending(names.get(spec, spec), done)
