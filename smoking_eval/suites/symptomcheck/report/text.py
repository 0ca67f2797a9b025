"""A SymptomCheck run as a terminal shows it: the original benchmark's lines, then our own figures."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import convert

from smoking_eval.files.plain import one_line
from smoking_eval.providers.base import Json
from smoking_eval.run.formats import count, decimal, dollars, percent, points, score, seconds, some
from smoking_eval.run.terminal import table, wrap
from smoking_eval.stats.shares import Score
from smoking_eval.suites.symptomcheck.prompts import MOST_MESSAGES
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    JUDGE,
    OFFLINE,
    UNREADABLE,
    Consultation,
    Execution,
    Run,
)
from smoking_eval.suites.symptomcheck.summary import TOPS, gave_no_diagnosis

_MOST_LISTED = 10
_OUTCOMES = {"cut_off": "cut off at the token cap", "refused": "refused", "invalid": "empty or unusable"}


def render_run(run: Run, summary: Json) -> str:
    experiments = zip(run.experiments().values(), summary["experiments"], strict=True)
    blocks = [
        "\n".join(heading(run)),
        *("\n".join(_experiment(run, held, figures)) for held, figures in experiments),
        "\n".join(_accuracy(run, summary)),
        _spending(summary),
        "\n".join(map(wrap, _remarks(run, summary))),
    ]
    return "\n\n".join(filter(None, blocks))


def heading(run: Run) -> Iterator[str]:
    participants = ", ".join(
        f"{role} {one_line(name or 'not named in the file')}" for role, name in run.llms.items()
    )
    yield f"SymptomCheck: {participants}"
    if run.comment:
        yield f"Comment: {one_line(run.comment, 1000)}"
    seed = "" if run.seed is None else f" (seed {run.seed})"
    size = f"{count(len(run.vignettes), 'vignette')} of {one_line(run.vignette_file)}"
    yield f"{size}, {count(run.num_experiments, 'experiment')}"
    yield f"Vignette indices{seed}: {[vignette.index for vignette in run.vignettes]}"


def position_line(consultation: Consultation) -> str:
    named = ", ".join(map(one_line, consultation.diagnoses))
    place = "failed" if consultation.failure else consultation.position
    return f"position={place}  {one_line(consultation.vignette.diagnosis)} : [{named}]"


def render_agreement(agreement: Json) -> str:
    earlier = one_line(agreement["earlier_judge"] or "the file's own judge")
    lines = [
        f"Agreement with {earlier}:",
        f"  Same position: {score(convert(agreement['position'], Score))}",
        f"  Same verdict, correct or not: {score(convert(agreement['top5'], Score))}",
        f"  Correct only for the earlier judge: {agreement['only_earlier_correct']:,};"
        f" only for this one: {agreement['only_later_correct']:,}",
    ]
    if agreement["left_out"]:
        lines.append(f"  Left out, with no list or no verdict from one judge: {agreement['left_out']:,}")
    return "\n".join(lines)


def render_execution(run: Run, execution: Execution, *, consulted: bool) -> str:
    unknown = execution.calls_of_unknown_cost
    line = f"This run made {count(execution.calls, 'call')} and spent {dollars(execution.spent_usd)}"
    line += f", besides {unknown:,} of unknown cost." if unknown else "."
    turns = sum(turn.role == DOCTOR for each in run.consultations for turn in each.turns)
    replayed = turns - execution.agent_turns_run
    if consulted and run.providers[DOCTOR]["kind"] == "python" and replayed > 0:
        line += (
            f" {replayed:,} of the agent's {turns:,} turns were replayed, not run, since its Python source is"
            " unchanged. After any other change to it, give the callable a new `version` attribute."
        )
    return wrap(line)


def _experiment(run: Run, consultations: Sequence[Consultation], figures: Json) -> Iterator[str]:
    yield from map(position_line, consultations)
    yield f"Results of experiment {figures['experiment']}{_label(run)}"
    yield f"  positions={figures['positions']}"
    failed = sum(each.failure is not None for each in consultations)
    unfinished = f" (unfinished: {failed:,} failed)" if failed else ""
    yield f"  Number of correct diagnoses: {figures['n_correct']} / {figures['total']}{unfinished}"
    yield f"  Average position of correct diagnosis: {decimal(figures['average_position'], 2)}"


def _label(run: Run) -> str:
    return ", by the offline judge" if run.llms[JUDGE] == OFFLINE else ""


def _accuracy(run: Run, summary: Json) -> Iterator[str]:
    yield f"Accuracy{_label(run)}, with 95% intervals that count each vignette once:"
    for name, top in TOPS.items():
        metric = summary["metrics"][name]
        line = f"  Top-{top}: {score(convert(metric, Score))}"
        if spread := metric["spread"]:
            line += (
                f"; by experiment {percent(spread['min'])} to {percent(spread['max'])},"
                f" SD {points(spread['sd'])} points"
            )
        yield line
    for title, found in (
        ("No diagnosis given (counted wrong)", list(filter(gave_no_diagnosis, run.consultations))),
        ("Unreadable verdicts (counted wrong)", [c for c in run.consultations if c.position == UNREADABLE]),
        ("Patient named the diagnosis", [c for c in run.consultations if c.patient_named_diagnosis]),
    ):
        yield f"{title}: {len(found):,}{_which(run, found)}"
    if turns := summary["turns"]:
        yield (
            f"Doctor's turns: mean {turns['mean']:.1f}, from {turns['min']} to {turns['max']}"
            f" (limit {MOST_MESSAGES // 2})"
        )


def _which(run: Run, found: Sequence[Consultation]) -> str:
    names = [
        f"{each.vignette.index}{f' in experiment {each.experiment}' if run.num_experiments > 1 else ''}"
        for each in found
    ]
    return f" (vignette {some(names, _MOST_LISTED)})" if names else ""


def _spending(summary: Json) -> str:
    roles = summary["roles"]
    if all(role["latency_s"]["mean"] is None for role in roles.values()):
        return "Cost and latency: not recorded"

    def cost(usd: float | None, unpriced: int) -> str:
        return f"{'at least ' if unpriced and usd is not None else ''}{dollars(usd)}"

    rows = [
        [
            name,
            f"{role['calls']:,}",
            cost(role["usd"], role["unpriced"]),
            seconds(*role["latency_s"].values()),
        ]
        for name, role in roles.items()
    ]
    calls, unpriced = (sum(role[name] for role in roles.values()) for name in ("calls", "unpriced"))
    total = ["all", f"{calls:,}", cost(summary["usd"], unpriced), ""]
    return table(["Role", "Calls", "Cost", "Latency: mean, median, p95"], [rows, [total]])


def _remarks(run: Run, summary: Json) -> Iterator[str]:
    if run.llms[JUDGE] == OFFLINE:
        yield "These scores are the offline judge's, which matches names: do not compare them with a model's."
    for name, role in summary["roles"].items():
        for outcome, times in role["unusable"].items():
            yield f"{times:,} of the {name}'s {role['calls']:,} replies: {_OUTCOMES.get(outcome, outcome)}."
        if len(role["served_models"]) > 1:
            yield f"warning: the {name} was served by several models: {some(role['served_models'])}"
    if summary["stale"]:
        yield (
            f"{summary['stale']:,} stale replies were recorded under earlier prompts;"
            " --record-mode=new_episodes calls again for them."
        )
    if summary["failed"]:
        yield (
            f"UNFINISHED: {summary['failed']:,} of {count(summary['total'], 'consultation')} failed, and the"
            " figures count them as not correct. The same command goes on from the last recorded turn."
        )
        causes = Counter(each.failure for each in run.consultations if each.failure)
        for failure, times in causes.most_common(_MOST_LISTED):
            yield f"{times:,} at the {failure.role}'s turn: {failure.error}"
