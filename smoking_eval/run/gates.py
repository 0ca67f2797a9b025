"""Thresholds that decide a run's exit status."""

import difflib
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from smoking_eval.errors import InputError

FAIL_UNDER = "fail-under"
FAIL_OVER = "fail-over"
MAX_DROP = "max-drop"
# What a gate can name beside the scores.
AMOUNTS = ("usd", "usd_per_1000", "latency_mean", "latency_median", "latency_p95", "stale")

# 42/50 must meet 0.84, and 3/50 must meet 6%, whatever the floats say.
_SLACK = 1e-9


@dataclass(frozen=True)
class Gate:
    kind: str  # FAIL_UNDER, FAIL_OVER or MAX_DROP
    metric: str
    threshold: float
    provider: str | None = None  # None gates each provider of the run
    configured: bool = False  # from the configuration file, not the command line

    def __str__(self) -> str:
        scope = f"{self.provider}/" if self.provider else ""
        return f"--{self.kind}={scope}{self.metric}={self.threshold:g}"


@dataclass(frozen=True)
class GateResult:
    kind: str
    metric: str
    threshold: float
    provider: str | None
    value: int | float | None  # None when the run could not measure it, which fails the gate
    passed: bool

    @property
    def name(self) -> str:
        subject = f"drop in {self.metric}" if self.kind == MAX_DROP else self.metric
        return f"{self.provider}/{subject}" if self.provider else subject

    def __str__(self) -> str:
        verdict = "gate passed" if self.passed else "GATE FAILED"
        need = f"{'at least' if self.kind == FAIL_UNDER else 'at most'} {self.threshold:g}"
        found = "has no cases or values behind it" if self.value is None else f"is {self.value:.6g}"
        return f"{verdict}: {self.name} {found} (needs {need})"


def parse_gates(kind: str, texts: Iterable[str], *, configured: bool = False) -> list[Gate]:
    """Read `[SPEC/]METRIC=VALUE`. A spec may itself hold `/` and `=`."""
    gates = []
    for text in texts:
        subject, _, value = text.rpartition("=")
        provider, _, metric = subject.strip().rpartition("/")
        threshold = _threshold(value.strip())
        if not metric or threshold is None:
            raise InputError(
                f"{kind} {text!r}: write METRIC=VALUE or PROVIDER/METRIC=VALUE, as in complete=0.97"
            )
        gates.append(Gate(kind, metric.strip().lower(), threshold, provider or None, configured))
    return gates


def _threshold(text: str) -> float | None:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) and value >= 0 else None


def check_gates(gates: Iterable[Gate], shares: Collection[str], amounts: Collection[str] = ()) -> None:
    """Refuse an unknown metric, and a threshold above 1 for a metric that is a share."""
    known = [*shares, *amounts]
    problems = []
    for gate in gates:
        if gate.metric not in known:
            close = difflib.get_close_matches(gate.metric, known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            problems.append(f"{gate}: unknown metric {gate.metric!r}.{hint} Choose from {', '.join(known)}")
        elif gate.metric in shares and gate.threshold > 1:
            problems.append(f"{gate}: {gate.metric} runs from 0 to 1; write a share (0.97) or 97%")
    if problems:
        raise InputError(*problems)


def judge(gate: Gate, provider: str | None, value: float | None) -> GateResult:
    if value is None:
        passed = False
    elif gate.kind == FAIL_UNDER:
        passed = value >= gate.threshold - _SLACK
    else:
        passed = value <= gate.threshold + _SLACK
    return GateResult(gate.kind, gate.metric, gate.threshold, provider, value, passed)
