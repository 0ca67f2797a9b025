"""Smoking history as a task: ten fields, the reader's candidates, and two screening decisions."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from smoking_eval import bundled
from smoking_eval.extraction.dataset.columns import ReadOptions
from smoking_eval.extraction.dataset.exports import each_name
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.extractors import Extractor
from smoking_eval.extraction.notes import Dataset, Note
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.task import Candidate, KeyColumns, Metric, Proposal, Task
from smoking_eval.run.records import Accepted, Decision, Inputs, Options, Record, Values
from smoking_eval.tasks.smoking import answer_key, blind, coverage, fields, normalize, rules, screening
from smoking_eval.tasks.smoking.departures import departures
from smoking_eval.tasks.smoking.eligibility import GUIDELINES
from smoking_eval.tasks.smoking.reading import read_note

if TYPE_CHECKING:
    from smoking_eval.extraction.labelling.form import Form
    from smoking_eval.extraction.report.presentation import Presentation

DEFAULT_TOLERANCE = {fields.TEN_FIELDS: 0.1, fields.ACCEPTED_RANGES: 0.5}
_NONE = Candidate(None, "none documented, or not applicable")
_ZERO = Candidate(0.0, "never smoked")
# Far more than the reader understands: a needless call costs little, and a skipped smoker much.
_TOBACCO = re.compile(
    r"smo+c?k|smk|somk|tobac|tabac|tabag|tabaq|cig|nicot|nicor|nicod|pack|pkg|vap[ei]|snuff|snus|hookah|shisha"
    r"|chantix|vareni|zyban|bupropion|cessation|quit|habit|marlboro|newport|menthol|carton|fum[aeo]|rauch"
    r"|lights? up|roll[- ]?(?:up|your)|\bted\b|f17|z87\.?891|z72\.?0|z71\.?6|305\.1|v15\.82|ldct"
    r"|(?<![a-z])(?:tob|pp[dwy]|pks?|pk?yr?s?|pyh|p/[dy]|nrt|pipes?|chew\w*|dip|juul|zyn|bidis?|camels?|puffs?)"
    r"(?![a-z])",
    re.IGNORECASE,
)


class Smoking(Task):
    normalization: ClassVar[int] = normalize.REVISION
    quotes_evidence: ClassVar[bool] = True

    @property
    def main_fields(self) -> Sequence[str]:
        return fields.CORE_FIELDS

    # A cassette that names no task is this one's. Adding to its name would make everyone pay again.
    @property
    def suite(self) -> str:
        return "smoking"

    def request_parts(self) -> dict[str, object]:
        return {}

    def instructions(self, policy: str) -> str:
        return policy

    @property
    def offers_options(self) -> bool:
        return True

    def propose(self, note: Note) -> Proposal:
        reading = read_note(note)
        totals = {float(each.value): each.derivation for each in reading.pack_years if each.value}
        numbers = [_NONE, _ZERO, *(Candidate(total, totals[total]) for total in sorted(totals))]
        dates = [_NONE, *(Candidate(each.value, each.derivation) for each in reading.quit_dates)]
        candidates = {**dict.fromkeys(fields.NUMBER_FIELDS, numbers), "quit_date": dates}
        return Proposal(
            candidates,
            reading.evidence,
            reading.cut,
            reading.values,
            review_reasons=reading.review_reasons,
            note_reasons=[each for each in reading.review_reasons if each not in reading.reader_reasons],
            confidence=reading.confidence,
            facts={"packs_per_day": reading.packs_per_day},
            inputs={**note.inputs, "age": reading.age, "encounter_date": reading.visit},
        )

    def may_matter(self, note: Note) -> bool:
        # The reader knows misspellings and forms that no short pattern does.
        return bool(_TOBACCO.search(note.text) or _TOBACCO.search(note.readable) or read_note(note).evidence)

    def own_providers(self) -> Mapping[str, Callable[[], Extractor]]:
        return {"rules": rules.Rules, "blind": blind.Blind}

    def is_own_policy(self, sha256: str) -> bool:
        return sha256 == rules.POLICY_SHA256

    def normalize(self, raw: Values) -> Values:
        return normalize.normalize(raw)

    def normalize_as_of(self, revision: int, raw: Values) -> Values:
        return normalize.normalize(raw, revision)

    def derive(self, values: Values, inputs: Inputs) -> dict[str, str]:
        return screening.decide_at_visit(values, inputs)

    def missing_inputs(self, row: Values) -> list[str]:
        if "insufficient" not in (row.get(name) for name in self.decisions):
            return []
        needed = {
            "age": row["smoking_status"] != "unknown",
            "encounter_date": row["smoking_status"] == "former",
        }
        return [name for name, matters in needed.items() if matters and row[name] is None]

    def per_patient(self, as_of: date) -> Task:
        from smoking_eval.tasks.smoking.history.task import work_list_task

        return work_list_task(as_of)

    def default_tolerance(self, profile: str) -> float:
        return DEFAULT_TOLERANCE[profile]

    def right_decisions(self, key: Values, accepted: Accepted, inputs: Inputs) -> dict[str, list[str]]:
        """Those that the answer key lists, or else those at either end of the ranges that it accepts."""
        totals = set(accepted.get("pack_years") or [key["pack_years"]])
        dates = {str(int(year)) for year in accepted.get("quit_year") or ()} or [key["quit_date"]]
        derived = [
            self.derive({**key, "pack_years": total, "quit_date": quit_date}, inputs)
            for total, quit_date in itertools.product(totals, dates)
        ]
        return {
            name: accepted.get(name) or sorted({each[name] for each in derived}) for name in self.decisions
        }

    def score_decisions(
        self, record: Record, decisions: Mapping[str, Decision], *, raw: bool
    ) -> dict[str, bool]:
        return screening.score_decisions(record, decisions, raw=raw)

    def covers(self, scoring: Scoring, options: Options, key: Values, accepted: Accepted) -> bool:
        return coverage.covered(scoring, options, key, accepted)

    def lacked_candidate(self, scoring: Scoring, record: Record, name: str) -> bool:
        return coverage.lacked_candidate(scoring, record, name)

    def presentation(self, scoring: Scoring) -> "Presentation":
        from smoking_eval.tasks.smoking.presentation import SmokingPresentation

        return SmokingPresentation(scoring)

    def form(self, names: Sequence[str]) -> "Form":
        from smoking_eval.tasks.smoking.form import form

        return form(names)

    def read_key(self, sheet: Sheet) -> KeyColumns:
        return answer_key.read_key(sheet)

    def key_warnings(
        self, sheet: Sheet, keys: Sequence[Values], visits: Sequence[date | None], profile: str
    ) -> Iterable[str]:
        return departures(sheet, keys, visits, profile)

    def unpad_dates(self, values: Values, padded: Iterable[str]) -> Values:
        precision = values.get("quit_date_precision")
        return {**values, **{name: fields.at_stated_precision(values[name], precision) for name in padded}}

    def load_folder(self, folder: Path, options: ReadOptions) -> Dataset | None:
        if not any(each_name(folder, ".xml")):
            return None
        from smoking_eval.tasks.smoking.i2b2 import load_i2b2

        return load_i2b2(folder, options)

    def load_folder_notes(self, folder: Path, options: ReadOptions) -> list[Note] | None:
        if not any(each_name(folder, ".xml")):
            return None
        from smoking_eval.tasks.smoking.i2b2 import load_i2b2_notes

        return load_i2b2_notes(folder, options)


def _has_smoked(key: Values, accepted: Accepted) -> bool:
    return key["smoking_status"] in ("current", "former")


def _quit_on_a_date(key: Values, accepted: Accepted) -> bool:
    dated = key["quit_date"] or accepted.get("quit_year")
    return bool(dated) and key.get("smoking_status") in ("former", None)


SMOKING = Smoking(
    name="smoking",
    fields={field.name: field for field in fields.DEFINITIONS},
    policy=bundled.POLICY,
    metrics=(
        Metric("pack_years_all", fields.PACK_YEAR_FIELDS),
        Metric("quit_date_all", fields.QUIT_DATE_FIELDS),
        Metric("pack_years_smokers", ("pack_years",), needs=("smoking_status",), counts=_has_smoked),
        Metric("quit_date_dated", ("quit_date",), counts=_quit_on_a_date),
    ),
    decisions=GUIDELINES,
    decision_rates=tuple(f"{name}_{rate}" for name in GUIDELINES for rate in screening.RATES),
    columns=answer_key.COLUMNS,
    dataset=bundled.DATA,
    folder_formats="i2b2 XML files",
)
