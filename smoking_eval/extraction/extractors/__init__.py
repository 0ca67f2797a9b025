"""The providers of smoking history. The interface sits above HTTP, and none of them is given the key."""

from typing import Protocol

from smoking_eval.extraction.questions import Questions
from smoking_eval.run.records import Json


class Extractor(Protocol):
    def describe(self) -> Json:
        """Its kind and whatever else decides its answers, for the manifest."""

    def waits(self, sheet: Questions, trial: int) -> bool:
        """Whether this answer is slow enough to be fetched ahead, on another thread."""

    def answer(self, sheet: Questions, trial: int) -> Json:
        """The fields of a Record that come from the provider: `outcome`, `raw`, `latency_s` and so on."""
