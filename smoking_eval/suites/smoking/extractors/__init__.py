"""The providers of smoking history. The interface sits above HTTP, and none of them is given the key."""

from typing import Protocol

from smoking_eval.results.records import Json
from smoking_eval.suites.smoking.questions import Sheet


class Extractor(Protocol):
    def describe(self) -> Json:
        """Its kind and whatever else decides its answers, for the manifest."""

    def waits(self, sheet: Sheet, trial: int) -> bool:
        """Whether this answer is slow enough to be fetched ahead, on another thread."""

    def answer(self, sheet: Sheet, trial: int) -> Json:
        """The fields of a Record that come from the provider: `outcome`, `raw`, `latency_s` and so on."""
