"""The words and sections that reports have for smoking history."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, cast

from msgspec.structs import replace

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.mistakes import NO_ANSWER, WrongDecision
from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.report.field_tables import Providers, class_tables, error_table
from smoking_eval.extraction.report.headline import all_fields, some_fields
from smoking_eval.extraction.report.presentation import Presentation, Section
from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.extraction.summary.candidates import Coverage, candidate_coverage
from smoking_eval.extraction.summary.subgroups import AgeBands
from smoking_eval.run.formats import some
from smoking_eval.run.records import Accepted, Record, Values
from smoking_eval.stats.deviations import NumberError, number_error
from smoking_eval.tasks.smoking.eligibility import GUIDELINE_TITLES, GUIDELINES
from smoking_eval.tasks.smoking.fields import (
    ACCEPTED_RANGES,
    CORE_FIELDS,
    FIELDS,
    PACK_YEAR_FIELDS,
    QUIT_DATE_FIELDS,
)
from smoking_eval.tasks.smoking.screening import RATES, Screening, screening

_METHODS = {
    "choose": "a model chooses each field from options that a shared parser proposes",
    "generate": "a model writes each field's value, with no candidates",
}
# These have denominators of their own, and stay out of the plot.
_PARTIAL = {
    "pack_years_smokers": "Pack-years, current and former",
    "quit_date_dated": "Quit date, former with a date",
}
_RANGES = {"pack_years": "pack_years", "quit_year": "quit_date"}  # name -> the field that it widens
_DECISION_ERRORS = {"sensitivity": "missed", "ppv": "wrongly flagged"}  # by the rate that they lower


class SmokingPresentation(Presentation):
    # The screening guidelines cover ages 50 to 80.
    age_bands: ClassVar[AgeBands] = {
        "under 50": 49,
        "50-59": 59,
        "60-69": 69,
        "70-80": 80,
        "over 80": math.inf,
    }
    own_providers: ClassVar[Mapping[str, str]] = {
        "rules": "the shared parser's own answers, which use neither a model nor the policy",
        "blind": "guesses from the options alone, without the note: the floor that a model must beat",
    }
    # The three number questions share their options.
    option_names: ClassVar[Mapping[str, str]] = {"pack_years": "numbers", "quit_date": "dates"}
    accepted_from: ClassVar[Mapping[str, Sequence[str]]] = {
        **{f"{name}_{end}": [field] for name, field in _RANGES.items() for end in ("min", "max")},
        **dict.fromkeys(GUIDELINES, CORE_FIELDS),
    }

    def coverage(self, records: Sequence[Record]) -> Coverage:
        """The parser reads every note, whichever providers answer."""
        return candidate_coverage(records, self.option_names)

    def number_errors(self, records: Sequence[Record]) -> dict[str, NumberError]:
        """Among patients with positive pack-years, how far each is from what the answer key accepts."""
        if "pack_years" not in self.scoring.fields:
            return {}
        errors = []
        for record in records:
            low, high = record.accepted.get("pack_years") or [cast(float, record.key["pack_years"] or 0)] * 2
            if high > 0:
                value = (record.prediction or {}).get("pack_years")
                errors.append(value - min(max(value, low), high) if isinstance(value, int | float) else None)
        return {"pack_years": number_error(errors)}

    def decision_errors(self, cases: Sequence[Case]) -> dict[str, Screening]:
        return screening(cases, self.scoring)

    def as_stored(self, provider: dict[str, object]) -> dict[str, object]:
        names = {"decisions": "screening", "numbers": "pack_year_error"}
        stored = {names.get(name, name): value for name, value in provider.items() if name != "lists"}
        return {**stored, "pack_year_error": cast(dict[str, object], provider["numbers"]).get("pack_years")}

    def scored_on(self) -> str:
        scored = f"scored on {some_fields(len(self.scoring.fields))}"
        if self.scoring.rules.profile == ACCEPTED_RANGES:
            return f"{scored} with accepted ranges"
        return scored if len(self.scoring.fields) == len(FIELDS) else f"{scored} of the ten"

    def asking(self, method: str | None) -> str:
        asked = f"{_METHODS.get(method, method)}, and " if method else ""
        return f"{asked}shared code normalizes every answer"

    def matching(self) -> str:
        rules = self.scoring.rules
        numbers = f"Numbers match within {rules.tolerance:g}"
        if rules.profile == ACCEPTED_RANGES:
            return f"{numbers} of the key's range, and dates by year; labels and nulls match exactly"
        return f"{numbers}, and dates to the {rules.date_precision}; labels and nulls match exactly"

    def metric_sections(self) -> list[Section]:
        """The headline, the other fields, then screening. No two rows must always agree."""
        fields = self.scoring.fields
        main = {"smoking_status": "Smoking status"}
        for name, label, kind, group in (
            ("pack_years", "Pack-years", "pack-year ", PACK_YEAR_FIELDS),
            ("quit_date", "Quit date", "quit-date ", QUIT_DATE_FIELDS),
        ):
            scored = [field for field in group if field in fields]
            main |= {f"{name}_all": all_fields(scored, kind)} if len(scored) > 1 else {name: label}
        if len(fields) > 1:
            main["complete"] = all_fields(fields)
        others = {name: name for name in fields if name not in main}
        decisions = {name: f"{label} decision" for name, label in GUIDELINE_TITLES.items()}
        rates = {
            f"{name}_{rate}": f"{guideline} {label}"
            for name, guideline in GUIDELINE_TITLES.items()
            for rate, label in RATES.items()
        }
        return self.supported(main | _PARTIAL, others, decisions | rates)

    def plotted(self) -> Section:
        return {
            metric: label for metric, label in self.metric_sections()[0].items() if metric not in _PARTIAL
        }

    def headline_metrics(self) -> Section:
        shown = {*self.plotted(), *GUIDELINES}
        return {name: label for name, label in self.labels().items() if name in shown}

    def wrong_decisions(self, case: Case) -> Iterator[WrongDecision]:
        """Who is missed or wrongly flagged rests on the whole answer, as the rates do."""
        record, scoring = case.record, self.scoring
        disagreeing = {each.name: each for each in super().wrong_decisions(case)}
        for name in scoring.decision_names:
            kinds = [
                kind for rate, kind in _DECISION_ERRORS.items() if case.right.get(f"{name}_{rate}") is False
            ]
            if kinds:
                made = scoring.task.derive(record.prediction, record.inputs) if record.prediction else {}
                right = " or ".join(scoring.decisions(record)[name]["right"])
                yield WrongDecision(record, name, kinds[0], right, made.get(name, NO_ANSWER))
            elif name in disagreeing:
                yield replace(disagreeing[name], kind="wrong in another way")

    def cue(self, field: str) -> str:
        if field in PACK_YEAR_FIELDS:
            return r"\bpack|\bpk|\bppd|\bpy\b|cigarettes? (a|per|each) day"
        return (
            r"\bquit|\bstopped|\bceased|\bgave up|last cig"
            if field in QUIT_DATE_FIELDS
            else "smok|tobacco|cigar"
        )

    def accepted_cells(self, accepted: Accepted) -> Values:
        cells: Values = {name: "|".join(accepted[name] or ()) for name in GUIDELINES if name in accepted}
        for name in (name for name in _RANGES if name in accepted):
            cells[f"{name}_min"], cells[f"{name}_max"] = accepted[name] or (None, None)
        return cells

    def findings(self, name: str, provider: ProviderSummary) -> Iterator[str]:
        parts = [
            f"{guideline} missed {result.missed:,} of {result.eligible:,} eligible, "
            f"wrongly flagged {result.wrongly_flagged:,}"
            + (f", left {result.undecided:,} undecided" if result.undecided else "")
            + _all_wrong(result)
            for guideline, result in _screening(provider)
            if result.agreement.total
        ]
        if parts and provider.records:
            yield f"Screening{' over all trials' if provider.trials else ''}, {name}: {'; '.join(parts)}."
        if any(
            result.missed > result.agreement.total - result.agreement.correct
            for _, result in _screening(provider)
        ):
            yield (
                f"The decision rows flatter {name}: they use only the answer key's fields. Sensitivity uses"
                " the whole answer, bounds included, as `extract` does."
            )
        if unscored := [
            f"{guideline} for {result.not_scored:,} of {provider.records:,}"
            for guideline, result in _screening(provider)
            if result.not_scored
        ]:
            yield (
                f"Screening decisions not scored, {name}: {' and '.join(unscored)}. Those notes have no age,"
                " or no visit date to count the years since quitting."
            )

    def field_details(self, providers: Providers, *, brief: bool) -> dict[str, Iterable[Block]]:
        wrong = [
            [name, guideline, *(some(ids, 10) or "none" for ids in lists)]
            for name, provider in providers.items()
            for guideline, result in _screening(provider)
            if any(lists := (result.missed_ids, result.wrongly_flagged_ids))
        ]
        heads = ["Provider", "Guideline", "Eligible, and missed", "Wrongly flagged"]
        labels = [(name, *each) for name, provider in providers.items() for each in provider.labels.items()]
        status = {name: scores for name, field, scores in labels if field == "smoking_status"}
        others = {f"{name}: {field}": scores for name, field, scores in labels if field != "smoking_status"}
        errors = {name: error for name, provider in providers.items() for error in provider.numbers.values()}
        return {
            "Screening errors": [Table(heads, wrong)] if wrong else (),
            "Smoking status by class": class_tables(status),
            "Other labels by class": () if brief else class_tables(others),
            "Pack-year error": error_table(
                "In pack-years, where the key has more than 0.", "Provider", errors
            ),
        }

    def caveat(self, name: str, provider: ProviderSummary, *, bundled: bool, brief: bool) -> str | None:
        if provider.kind != "rules" or not bundled:
            return None
        if brief:
            return f"The score of {name} is circular: it and this cohort come from one project."
        return (
            f"The score of {name} is circular: it and the bundled cohort come from the same project, so "
            "the score says nothing about other notes."
        )


def _all_wrong(result: Screening) -> str:
    wrong = result.agreement.total - result.agreement.correct
    return f", {wrong:,} wrong in all" if wrong > result.missed + result.wrongly_flagged else ""


def _screening(provider: ProviderSummary) -> list[tuple[str, Screening]]:
    results = (provider.decisions or {}).items()
    return [(GUIDELINE_TITLES[name], result) for name, result in results if isinstance(result, Screening)]
