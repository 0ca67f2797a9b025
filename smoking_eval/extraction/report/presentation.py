"""How reports show a task's results. A task with words or sections of its own subclasses this."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from msgspec import UNSET, Struct, UnsetType

from smoking_eval.extraction.report.blocks import Block
from smoking_eval.extraction.report.field_tables import Providers
from smoking_eval.extraction.report.headline import some_fields
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.extraction.summary.cases import Case
from smoking_eval.extraction.summary.subgroups import AgeBands
from smoking_eval.run.records import Record
from smoking_eval.stats.deviations import NumberError

# metric -> its label
Section = dict[str, str]


class Presentation:
    age_bands: ClassVar[AgeBands] = {
        "under 18": 17,
        "18-39": 39,
        "40-64": 64,
        "65-79": 79,
        "80 and over": math.inf,
    }
    # The task's own providers, which read no policy, each as the method describes it.
    own_providers: ClassVar[Mapping[str, str]] = {}

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring

    # What the summary holds

    def option_names(self) -> dict[str, str]:
        """The fields whose options differ from note to note, each with what reports call those options."""
        raise NotImplementedError

    def number_errors(self, records: Sequence[Record]) -> dict[str, NumberError]:
        raise NotImplementedError

    def decision_errors(self, cases: Sequence[Case]) -> Mapping[str, Struct] | UnsetType:
        return UNSET

    def as_stored(self, provider: dict[str, object]) -> dict[str, object]:
        """A provider's part of `summary.json`."""
        return provider

    # What reports say

    def scored_on(self) -> str:
        return f"scored on {some_fields(len(self.scoring.fields))}"

    def matching(self) -> str:
        raise NotImplementedError

    def metric_sections(self) -> list[Section]:
        """The headline table's scores, the most important section first."""
        raise NotImplementedError

    def supported(self, *sections: Section) -> list[Section]:
        """Without the metrics that the answer key cannot score."""
        metrics = set(self.scoring.metrics)
        kept = [{name: label for name, label in each.items() if name in metrics} for each in sections]
        return [section for section in kept if section]

    def plotted(self) -> Section:
        return self.metric_sections()[0]

    def findings(self, name: str, provider: ProviderSummary) -> Iterable[str]:
        """Further lines under the headline table."""
        return ()

    def field_details(self, providers: Providers, *, brief: bool) -> dict[str, Iterable[Block]]:
        """Heading -> blocks. `brief` leaves out what would swamp a pull request."""
        raise NotImplementedError

    def caveat(self, name: str, provider: ProviderSummary, *, bundled: bool, brief: bool) -> str | None:
        """Why a provider's score must not be taken as it stands. `brief` is for a plot's caption."""
        return None
