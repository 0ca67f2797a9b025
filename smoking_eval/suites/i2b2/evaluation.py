"""One i2b2 run as cases: each system's file for each document."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from smoking_eval.errors import InputError
from smoking_eval.run.configuration import Configuration, settle
from smoking_eval.run.evaluation import Conclusion, JobId
from smoking_eval.run.gates import NUMBER, PARTIAL, Gate, not_judged
from smoking_eval.run.options import Option, one_of, path, yes_or_no
from smoking_eval.suites.i2b2.filters import parse_filter
from smoking_eval.suites.i2b2.measures import Counts
from smoking_eval.suites.i2b2.metrics import judge_gates
from smoking_eval.suites.i2b2.report.official import official_report
from smoking_eval.suites.i2b2.scoring import TRACKS, Mistake, Scores, Settings, score, score_system

OPTIONS = (
    Option("i2b2-system", "PATH", "a system's i2b2 XML file, or a folder; repeatable", path, repeats=True),
    Option("i2b2-gold", "PATH", "the gold i2b2 XML file, or a folder", path),
    Option("i2b2-track", "TRACK", "cr or phi (default: told from the gold files)", one_of(*TRACKS)),
    Option("i2b2-filter", "A,B", "score only tags with one of these names or values", repeats=True),
    Option("i2b2-conjunctive", None, "a tag must meet every term of the filter", yes_or_no),
    Option("i2b2-invert", None, "score the tags that the filter leaves out", yes_or_no),
    Option(
        "i2b2-compat", None, "give the official script's numbers where it departs from its README", yes_or_no
    ),
)


class Plan(NamedTuple):
    documents: list[tuple[str, str]]  # (system, document)


class DocumentResult(NamedTuple):
    """What one pytest case is given."""

    system: str
    name: str
    missing: bool  # the system has no file for it
    sections: dict[str, Counts]
    mistakes: list[Mistake]


def settle_settings(typed: Mapping[str, Any], configuration: Configuration) -> Settings:
    values = settle(OPTIONS, typed, configuration)
    if "i2b2_system" not in values or "i2b2_gold" not in values:
        raise InputError("i2b2 cases need both --i2b2-system=PATH and --i2b2-gold=PATH")
    tag_filter = parse_filter(
        values.get("i2b2_filter", ()),
        conjunctive="i2b2_conjunctive" in values,
        invert="i2b2_invert" in values,
    )
    return Settings(
        values["i2b2_system"],
        values["i2b2_gold"],
        values.get("i2b2_track"),
        tag_filter,
        compat="i2b2_compat" in values,
        compat_flag="--i2b2-compat",
    )


class I2b2Evaluation:
    """Implements `run.evaluation.Evaluation`. Its jobs are (system, document).

    Checking the files is most of the work of scoring them, so everything is scored at once.
    """

    def __init__(self, settings: Settings, gates: Sequence[Gate], *, private: bool, strict: bool) -> None:
        scores = score(settings, detail=True)
        self._scores = _disguise(scores) if private else scores
        self._judged = judge_gates(gates, scores)
        self.gates, self._strict = gates, strict
        self._documents = {
            (system.name, document.name): document
            for system in self._scores.systems
            for document in system.documents
        }
        self._asked: set[JobId] = set()

    def not_judged(self, reason: str) -> Conclusion:
        gates = [
            not_judged(each, each.provider, reason, required=self._strict, unit=NUMBER) for each in self.gates
        ]
        return Conclusion("", gates, True, strict=self._strict)

    def plan(self) -> Plan:
        return Plan(list(self._documents))

    def preview(self) -> None:
        """Nothing is bought, so there is nothing to estimate."""

    def start(self, jobs: Sequence[JobId] | None) -> None:
        """Nothing is left to begin."""

    def result(self, job: JobId) -> DocumentResult:
        system, name = job
        self._asked.add((system, name))
        document = self._documents[system, name]
        sections = dict(zip(self._scores.track.sections, document.counts, strict=True))
        return DocumentResult(system, name, document.missing, sections, document.mistakes)

    def cancel(self) -> None:
        """Nothing is in flight."""

    def finish(self, *, partial: bool) -> Conclusion:
        scores = self._asked_for() if partial else self._scores
        lines = [f"Track: {scores.track.name}\n", official_report(scores).rstrip()]
        lines += (f"warning: {warning}" for warning in scores.warnings)
        gates = self.not_judged(PARTIAL).gates if partial else self._judged
        return Conclusion("\n".join(lines), gates, finished=True, strict=self._strict)

    def _asked_for(self) -> Scores:
        systems = []
        for system in self._scores.systems:
            if documents := [each for each in system.documents if (system.name, each.name) in self._asked]:
                systems.append(score_system(self._scores.track, system.name, documents))
        return self._scores._replace(systems=systems)


def _disguise(scores: Scores) -> Scores:
    """Without note text, and without file names, which hold the patient's number."""
    names = sorted({document.name for system in scores.systems for document in system.documents})
    shown = {name: f"document{number}" for number, name in enumerate(names, 1)}
    systems = []
    for system in scores.systems:
        documents = [
            document._replace(
                name=shown[document.name], mistakes=[each._replace(text="") for each in document.mistakes]
            )
            for document in system.documents
        ]
        systems.append(system._replace(documents=documents))
    withheld = f"--private withholds {len(scores.warnings):,} warning(s); `smoking-eval i2b2` shows them"
    return scores._replace(systems=systems, warnings=[withheld] if scores.warnings else [])
