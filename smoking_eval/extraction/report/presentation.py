"""How reports show a task's results. A task with words or sections of its own subclasses this."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from msgspec import UNSET, Struct, UnsetType

from smoking_eval.extraction.cases import Case
from smoking_eval.extraction.fields import DateField, ListField, NumberField, TextField
from smoking_eval.extraction.mistakes import NO_ANSWER, WrongDecision
from smoking_eval.extraction.own_task import FUNCTIONS, OwnTask
from smoking_eval.extraction.report.blocks import Block
from smoking_eval.extraction.report.field_tables import Providers, class_tables, error_table, list_table
from smoking_eval.extraction.report.headline import all_fields, some_fields
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary import ProviderSummary, accuracy
from smoking_eval.extraction.summary.candidates import Coverage, candidate_coverage
from smoking_eval.extraction.summary.subgroups import AgeBands
from smoking_eval.extraction.task import COMPLETE
from smoking_eval.run.records import Accepted, Record, Values
from smoking_eval.stats.deviations import NumberError

# metric -> its label
Section = dict[str, str]
_MOST_HEADLINE_ROWS = 8


class Presentation:
    unit: ClassVar[str] = "note"  # what one record is about
    age_bands: ClassVar[AgeBands] = {
        "under 18": 17,
        "18-39": 39,
        "40-64": 64,
        "65-79": 79,
        "80 and over": math.inf,
    }
    # The task's own providers, which read no policy, each as the method describes it.
    own_providers: ClassVar[Mapping[str, str]] = {}
    # What reports call a field's options, where not by the field's name.
    option_names: ClassVar[Mapping[str, str]] = {}
    # The answer key's columns that say what else is right, each with the fields whose correction empties it.
    accepted_from: ClassVar[Mapping[str, Sequence[str]]] = {}

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring

    # What the summary holds

    def coverage(self, records: Sequence[Record]) -> Coverage:
        offered = any(record.options for record in records)
        proposed = [name for name, field in self.scoring.task.fields.items() if not field.options]
        return candidate_coverage(records, proposed) if offered else candidate_coverage([], [])

    def number_errors(self, records: Sequence[Record]) -> dict[str, NumberError]:
        return accuracy.numbers(records, self.scoring)

    def decision_errors(self, cases: Sequence[Case]) -> Mapping[str, Struct] | UnsetType:
        return UNSET

    def as_stored(self, provider: dict[str, object]) -> dict[str, object]:
        """A provider's part of `summary.json`."""
        return provider

    # What reports say

    def scored_on(self) -> str:
        scored, total = len(self.scoring.fields), len(self.scoring.task.fields)
        return f"scored on {some_fields(scored)}" + (f" of the task's {total}" if scored < total else "")

    def asking(self, method: str | None) -> str:
        """How answers came about. `method` is None when no model was asked."""
        how = {"choose": "chooses each field from its options", "generate": "writes each field's value"}
        task = self.scoring.task
        parts = [task.name, *([f"a model {how.get(method, method)}"] if method else [])]
        if isinstance(task, OwnTask):
            parts += [f"{role} by {name}" for role in FUNCTIONS if (name := getattr(task.definition, role))]
        return "; ".join(parts)

    def matching(self) -> str:
        rules, fields = self.scoring.rules, [self.scoring.task.fields[name] for name in self.scoring.fields]
        loose = [
            f"{field.name} within {tolerance:g}"
            for field in fields
            if isinstance(field, NumberField)
            and (tolerance := field.tolerance if rules.tolerance is None else rules.tolerance)
        ]
        kinds = {
            DateField: f"dates to the {rules.date_precision}",
            TextField: "text in any letter case",
            ListField: "lists in any order and letter case",
        }
        loose += [words for kind, words in kinds.items() if any(isinstance(each, kind) for each in fields)]
        return (
            f"Values match exactly{', but for ' if loose else ''}{', '.join(loose)}; null matches only null"
        )

    def metric_sections(self) -> list[Section]:
        """The headline table's scores, the most important section first."""
        fields = self.scoring.fields
        return self.supported(
            {COMPLETE: all_fields(fields)} if len(fields) > 1 else {},
            {name: name for name in (*fields, *(metric.name for metric in self.scoring.task.metrics))},
            {name: f"{name} decision" for name in self.scoring.decision_names},
        )

    def supported(self, *sections: Section) -> list[Section]:
        """Without the metrics that the answer key cannot score."""
        metrics = set(self.scoring.metrics)
        kept = [{name: label for name, label in each.items() if name in metrics} for each in sections]
        return [section for section in kept if section]

    def labels(self) -> Section:
        return {metric: label for section in self.metric_sections() for metric, label in section.items()}

    def headline_metrics(self) -> Section:
        """The few that a terminal shows without -v."""
        labels = self.labels()
        fields = list(labels)[:_MOST_HEADLINE_ROWS]
        return {
            name: label for name, label in labels.items() if name in (*fields, *self.scoring.decision_names)
        }

    def plotted(self) -> Section:
        return self.labels()

    def findings(self, name: str, provider: ProviderSummary) -> Iterable[str]:
        """Further lines under the headline table."""
        return ()

    def field_details(self, providers: Providers, *, brief: bool) -> dict[str, Iterable[Block]]:
        """Heading -> blocks. `brief` leaves out what would swamp a pull request."""
        parts = [
            (f"{name}: {field}", field, each)
            for field in self.scoring.fields
            for name, each in providers.items()
        ]
        labels = {head: each.labels[field] for head, field, each in parts if field in each.labels}
        numbers = {head: each.numbers[field] for head, field, each in parts if field in each.numbers}
        lists = {head: each.lists[field] for head, field, each in parts if field in each.lists}
        caption = "In each field's own unit, where the answer key has a number."
        return {
            "Labels by class": class_tables(labels),
            "Error in numbers": error_table(caption, "Provider and field", numbers, any_scale=True),
            "Items of lists": list_table(lists),
        }

    def wrong_decisions(self, case: Case) -> Iterator[WrongDecision]:
        for name in self.scoring.decision_names:
            if case.right.get(name) is False:
                made = self.scoring.decisions(case.record)[name]
                right = " or ".join(made["right"])
                yield WrongDecision(case.record, name, "wrong", right, made["predicted"] or NO_ANSWER)

    def cue(self, field: str) -> str:
        """Words near which a note speaks of this field, as a pattern that JavaScript reads too."""
        return "|".join(rf"\b{word}" for word in re.findall(r"[A-Za-z]{3,}", field))

    def accepted_cells(self, accepted: Accepted) -> Values:
        """The columns of `accepted_from`, as an answer key writes them."""
        return {}

    def caveat(self, name: str, provider: ProviderSummary, *, bundled: bool, brief: bool) -> str | None:
        """Why a provider's score must not be taken as it stands. `brief` is for a plot's caption."""
        return None
