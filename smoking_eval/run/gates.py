"""Thresholds that decide a run's exit status."""

import difflib
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from smoking_eval.errors import InputError

FAIL_UNDER = "fail-under"
FAIL_OVER = "fail-over"
MAX_DROP = "max-drop"
# What a gate can name beside the scores.
AMOUNTS = ("usd", "usd_per_1000", "latency_mean", "latency_median", "latency_p95", "stale")

PASSED, FAILED, NOT_JUDGED = "passed", "failed", "not_judged"
# Why a gate is not judged.
UNFINISHED = "the run is unfinished"
PARTIAL = "only some cases ran"
NO_CASES = "no cases are behind it, as none was selected"
NONE_JUDGED = "GATE FAILED: --strict-gates needs a gate to be judged, and this run judged none"
SHARE, NUMBER, USD, SECONDS = "share", "number", "usd", "seconds"
_UNITS = dict(zip(AMOUNTS, (USD, USD, SECONDS, SECONDS, SECONDS, NUMBER), strict=True))

# 42/50 must meet 0.84, and 3/50 must meet 6%, whatever the floats say.
_SLACK = 1e-9


@dataclass(frozen=True)
class Gate:
    kind: str  # FAIL_UNDER, FAIL_OVER or MAX_DROP
    metric: str
    threshold: float
    provider: str | None = None  # None gates each provider of the run
    configured: bool = False  # from the configuration file, not the command line
    replaced: bool = False  # configured, and set aside for those typed

    def __str__(self) -> str:
        scope = f"{self.provider}/" if self.provider else ""
        return f"--{self.kind}={scope}{self.metric}={self.threshold:g}"


@dataclass(frozen=True)
class GateResult:
    kind: str
    metric: str
    threshold: float
    provider: str | None
    value: int | float | None  # None when the run could not measure it
    passed: bool
    state: str = ""  # PASSED, FAILED or NOT_JUDGED
    reason: str | None = None  # why it is not judged, or has no value
    required: bool = True  # whether the run fails unless this passes
    unit: str = ""
    baseline: float | None = None  # for a drop: the earlier score,
    broke: list[str] = field(default_factory=list)  # and the notes that are newly wrong

    def __post_init__(self) -> None:
        """Earlier releases stored no state or unit."""
        if self.state != NOT_JUDGED:
            object.__setattr__(self, "state", PASSED if self.passed else FAILED)
        object.__setattr__(self, "unit", self.unit or _UNITS.get(self.metric, SHARE))

    @property
    def fails_run(self) -> bool:
        return self.required and not self.passed

    @property
    def name(self) -> str:
        subject = f"drop in {self.metric}" if self.kind == MAX_DROP else self.metric
        return f"{self.provider}/{subject}" if self.provider else subject

    def __str__(self) -> str:
        # Imported here, since --help loads this module.
        from smoking_eval.run.formats import percent, some

        limit = self._written(self.threshold, "g")
        need = f"(needs {'at least' if self.kind == FAIL_UNDER else 'at most'} {limit})"
        if self.state == NOT_JUDGED:
            verdict = "GATE NOT JUDGED" if self.required else "gate not judged"
            return f"{verdict}: {self.name} {need}: {self.reason}"
        verdict = "gate passed" if self.passed else "GATE FAILED"
        if self.value is None:
            found = f"is unknown: {self.reason}" if self.reason else "has no cases or values behind it"
            return f"{verdict}: {self.name} {found} {need}"
        line = f"{verdict}: {self.name} is {self._found(self.value)} {need}"
        if self.passed or self.baseline is None:
            return line
        broke = f"; broke: {some(self.broke, 10)}" if self.broke else ""
        return f"{line}. The baseline scored {percent(self.baseline)}{broke}"

    def _found(self, value: float) -> str:
        """As a table would show it, with more digits where rounding would contradict the verdict."""
        scale = 100 if self.unit == SHARE else 1
        if self.unit == NUMBER:
            return self._written(value, ".6g")
        places = {SHARE: 1, USD: 2 if value >= 1 or not value else 4, SECONDS: 3}[self.unit]
        held = _holds(self.kind, value, self.threshold)
        for digits in range(places, 9):
            shown = round(value * scale, digits) / scale
            if _holds(self.kind, shown, self.threshold) == held and (shown == value or shown % 1):
                break
        return self._written(value, f".{digits}f")

    def _written(self, number: float, style: str) -> str:
        if self.unit == SHARE:
            return f"{100 * number:{style}}{' points' if self.kind == MAX_DROP else '%'}"
        return {USD: "${}", SECONDS: "{} s"}.get(self.unit, "{}").format(format(number, style))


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


def combine(typed: Sequence[Gate], configured: Iterable[Gate], *, strict: bool) -> list[Gate]:
    """Typed gates replace all the configured ones or, if `strict`, those with the same subject."""
    subjects = {(gate.kind, gate.provider, gate.metric) for gate in typed}

    def is_replaced(gate: Gate) -> bool:
        return (gate.kind, gate.provider, gate.metric) in subjects if strict else bool(typed)

    return [*typed, *(replace(gate, replaced=is_replaced(gate)) for gate in configured)]


def judge(gate: Gate, provider: str | None, value: float | None, unit: str = "") -> GateResult:
    passed = value is not None and _holds(gate.kind, value, gate.threshold)
    return GateResult(gate.kind, gate.metric, gate.threshold, provider, value, passed, unit=unit)


def not_judged(
    gate: Gate, provider: str | None, reason: str, *, required: bool, unit: str = ""
) -> GateResult:
    return replace(judge(gate, provider, None, unit), state=NOT_JUDGED, reason=reason, required=required)


def none_judged(results: Iterable[GateResult]) -> bool:
    return all(result.state == NOT_JUDGED for result in results)


def _holds(kind: str, value: float, threshold: float) -> bool:
    return value >= threshold - _SLACK if kind == FAIL_UNDER else value <= threshold + _SLACK
