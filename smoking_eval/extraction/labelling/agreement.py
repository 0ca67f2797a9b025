"""`agreement.json`: how well two abstractors agree on each field."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import UNSET, Struct, UnsetType

from smoking_eval.extraction.fields import BooleanField, DateField, Field, LabelField, NumberField, Rules
from smoking_eval.extraction.labelling.abstractions import Label, Paired
from smoking_eval.extraction.labelling.provenance import with_interval
from smoking_eval.extraction.task import COMPLETE, PLAIN_KEY, Task
from smoking_eval.run.formats import UNKNOWN, score
from smoking_eval.run.manifest import KeyAgreement
from smoking_eval.run.records import Value, Values
from smoking_eval.stats.agreement import Difference, cohens_kappa, difference
from smoking_eval.stats.descriptive import rounded
from smoking_eval.stats.intervals import clustered_interval
from smoking_eval.stats.shares import Score

FORMAT = 1
_EXACTLY = Rules(PLAIN_KEY, tolerance=0)


class FieldAgreement(Struct):
    agreement: Score  # by the rules that score a provider
    kappa: float | UnsetType | None = UNSET  # for labels and booleans, with null as one more label
    kappa_ci95: list[float] | UnsetType | None = UNSET
    tolerance: float | UnsetType = UNSET  # for numbers
    difference: Difference | UnsetType | None = UNSET  # for numbers and dates


class Agreement(Struct):
    format: int
    task: str
    abstractors: list[str]
    notes: int  # labelled by both
    labelled_once: int
    to_adjudicate: int  # notes with any difference, even one within the tolerance
    date_precision: str
    complete: Score
    fields: dict[str, FieldAgreement]

    def for_key(self) -> KeyAgreement:
        kappas = {
            name: [each.kappa, *(each.kappa_ci95 or ())]
            for name, each in self.fields.items()
            if isinstance(each.kappa, float)
        }
        return KeyAgreement(self.complete, kappas)


def agreed_values(task: Task, fields: Sequence[str], labels: Sequence[Label]) -> Values:
    """With no tolerance: the final answer key holds one value, and only a person can say which."""
    first, last = labels[0].values, labels[-1].values
    return {
        name: first[name]
        for name in fields
        if task.fields[name].matches(first[name], last[name], {}, _EXACTLY)
    }


def measure(task: Task, paired: Paired, rules: Rules) -> Agreement:
    twice = [(note, labels) for note, labels in paired.notes if len(labels) == 2]
    patients = [note.patient_id for note, _ in twice]
    fields, complete = {}, [True] * len(twice)
    for name in paired.fields:
        field, answers = task.fields[name], [(a.values[name], b.values[name]) for _, (a, b) in twice]
        same = [field.matches(first, second, {}, rules) for first, second in answers]
        complete = [both and this for both, this in zip(complete, same, strict=True)]
        fields[name] = found = FieldAgreement(_share(same, patients))
        if isinstance(field, LabelField | BooleanField):
            found.kappa, found.kappa_ci95 = cohens_kappa([(repr(a), repr(b)) for a, b in answers], patients)
        if isinstance(field, NumberField):
            found.tolerance = field.tolerance if rules.tolerance is None else rules.tolerance
        if isinstance(field, NumberField | DateField):
            found.difference = _difference(field, answers, patients)
    return Agreement(
        FORMAT,
        task.name,
        paired.names,
        notes=len(twice),
        labelled_once=len(paired.notes) - len(twice),
        to_adjudicate=sum(len(agreed_values(task, paired.fields, of)) < len(fields) for _, of in twice),
        date_precision=rules.date_precision,
        complete=_share(complete, patients),
        fields=fields,
    )


def agreement_table(agreement: Agreement) -> list[list[str]]:
    """The heads, then a row a field."""
    rows = [[name, score(each.agreement), _measure(each)] for name, each in agreement.fields.items()]
    heads = ["Field", "Agree [95% interval]", "Kappa, or mean difference (second - first)"]
    return [heads, *rows, [COMPLETE, score(agreement.complete), ""]]


def _measure(field: FieldAgreement) -> str:
    if isinstance(field.kappa, float):
        return f"kappa {with_interval(field.kappa, *(field.kappa_ci95 or ()))}"
    if apart := field.difference:
        return f"difference {with_interval(apart.mean, *(apart.mean_ci95 or ()))} {apart.unit}".rstrip()
    return f"kappa {UNKNOWN}: only one label was used" if field.kappa is None else ""


def _share(same: Sequence[bool], patients: Sequence[str]) -> Score:
    by_patient = defaultdict(list)
    for agreed, patient in zip(same, patients, strict=True):
        by_patient[patient].append(agreed)
    interval = clustered_interval([(sum(of), len(of)) for of in by_patient.values()], len(by_patient))
    return Score(sum(same), len(same), sum(same) / len(same), [rounded(end) for end in interval])


def _difference(
    field: Field, answers: Sequence[tuple[Value, Value]], patients: Sequence[str]
) -> Difference | None:
    gaps = [(_gap(*pair), who) for pair, who in zip(answers, patients, strict=True) if None not in pair]
    unit = field.unit if isinstance(field, NumberField) else "days"
    return difference([gap for gap, _ in gaps], [who for _, who in gaps], unit) if gaps else None


def _gap(first: Value, second: Value) -> float:
    """Two dates are cut to the coarser one's precision."""
    if isinstance(first, int | float) and isinstance(second, int | float):
        return second - first
    length = min(len(str(first)), len(str(second)))
    start, end = (date.fromisoformat(f"{str(each)[:length]}-01-01"[:10]) for each in (first, second))
    return (end - start).days
