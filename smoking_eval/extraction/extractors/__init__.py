"""The providers of predictions. The interface sits above HTTP, and none of them is given the answer key."""

from typing import Protocol

from smoking_eval.extraction.questions import Questions
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import Prediction


class Extractor(Protocol):
    def describe(self) -> ProviderInfo:
        """Its kind and whatever else decides its answers, for the manifest."""

    def waits(self, questions: Questions, trial: int) -> bool:
        """Whether this answer is slow enough to be fetched ahead, on another thread."""

    def answer(self, questions: Questions, trial: int) -> Prediction:
        """Never raises: a failure is a prediction with an error."""
