"""The names that gates give to a system's scores: `[SECTION_][macro_]{precision,recall,f1}`."""

from collections.abc import Sequence

from smoking_eval.errors import InputError
from smoking_eval.run.gates import FAIL_UNDER, NUMBER, Gate, GateResult, check_gates, judge
from smoking_eval.suites.i2b2.measures import Measures
from smoking_eval.suites.i2b2.scoring import Scores
from smoking_eval.suites.i2b2.track import Track

_AVERAGES = {"": "micro", "micro_": "micro", "macro_": "macro"}


def metric_names(track: Track | type[Track]) -> dict[str, tuple[str, str, str]]:
    """Each name's section, average and measure."""
    sections = {"": track.primary} | {f"{name.lower().replace(' ', '_')}_": name for name in track.sections}
    return {
        section_prefix + average_prefix + measure: (section, average, measure)
        for section_prefix, section in sections.items()
        for average_prefix, average in _AVERAGES.items()
        for measure in Measures._fields
    }


def judge_gates(gates: Sequence[Gate], scores: Scores) -> list[GateResult]:
    """Raises InputError for a metric or a system that the scores do not have."""
    metrics = metric_names(scores.track)
    _check(gates, scores, metrics)
    results = []
    for gate in gates:
        section, average, measure = metrics[gate.metric]
        for system in scores.systems:
            if gate.provider in (None, system.name):
                summary = system.sections[section]
                value = getattr(getattr(summary, average), measure) if any(summary.counts) else None
                results.append(judge(gate, system.name or None, value, NUMBER))
    return results


def _check(gates: Sequence[Gate], scores: Scores, metrics: dict[str, tuple[str, str, str]]) -> None:
    names = [system.name for system in scores.systems]
    example = "hipaa_token_recall" if scores.track.name == "phi" else "macro_recall"
    problems = []
    for gate in gates:
        if gate.kind != FAIL_UNDER:
            problems.append(f"{gate}: i2b2 scores take only --{FAIL_UNDER}")
        # `check_gates` would list every name, and `phi` has hundreds.
        if gate.metric not in metrics:
            problems.append(
                f"{gate}: unknown metric {gate.metric!r} for i2b2 {scores.track.name}. Write "
                f"[SECTION_][macro_] and then precision, recall or f1, as in f1 or {example}"
            )
        if gate.provider not in (None, *names):
            known = ", ".join(name or "one with no name" for name in names)
            problems.append(f"{gate}: no system is named {gate.provider!r}; the files hold {known}")
    if problems:
        raise InputError(*problems)
    check_gates(gates, metrics)
