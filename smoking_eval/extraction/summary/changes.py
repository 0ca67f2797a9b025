"""What changed between two runs: the whole of `compare --json`."""

from typing import TYPE_CHECKING

from msgspec import Struct, field, to_builtins

from smoking_eval.extraction.summary import DatasetSummary
from smoking_eval.extraction.summary.calls import Cost, Latency
from smoking_eval.extraction.summary.clusters import Clusters
from smoking_eval.extraction.summary.pairs import PairedTest
from smoking_eval.stats.shares import Score

if TYPE_CHECKING:
    from smoking_eval.extraction.report.presentation import Presentation

FORMAT = 1


class Side(Struct):
    """One provider in one of the runs, on the notes that both answered."""

    provider: str
    kind: str
    missing: int
    served_models: dict[str, int]
    metrics: dict[str, Score]
    cost: Cost
    latency_s: Latency


class MetricChange(PairedTest):
    first_better: int = field(name="broke")
    second_better: int = field(name="fixed")


class FieldChange(Struct):
    change: str  # "fixed" or "broke"
    expected: str
    before: list[str]  # by trial
    after: list[str]


class PatientChange(Struct):
    patient_id: str
    change: str  # "fixed", "broke", or "mixed", which leaves `complete` as it was
    fields: dict[str, FieldChange]


class Pair(Struct):
    before: Side
    after: Side
    metrics: dict[str, MetricChange]
    patients: list[PatientChange]


class Comparison(Struct):
    dataset: DatasetSummary
    clusters: Clusters
    changed: list[str]
    unfinished: list[str]  # "before", "after" or both
    unpaired: dict[str, list[str]]  # "before" and "after" -> specs
    pairs: list[Pair]
    presentation: "Presentation"

    def as_json(self) -> dict[str, object]:
        content = to_builtins(self, enc_hook=str)
        del content["presentation"]
        return {"format": FORMAT, **content}
