"""`file:PATH`: predictions that another system saved."""

from collections.abc import Iterable
from pathlib import Path

from smoking_eval.calls.pricing import PriceList
from smoking_eval.extraction.dataset import ReadOptions, Roster, SavedPrediction, load_predictions
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Questions
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import read_bytes
from smoking_eval.providers.base import Usage
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import MISSING, Prediction


class Saved:
    def __init__(self, path: Path, notes: Iterable[Note], options: ReadOptions, prices: PriceList) -> None:
        """`notes` is the whole dataset, with the ids that its files use."""
        self._path = path
        self._sha256 = digest(read_bytes(path))
        self.warnings: list[str] = []
        self._saved = load_predictions(path, Roster.of(notes), options, self.warnings)
        models = {saved.model for saved in self._saved.values() if saved.model}
        only_model = models.pop() if len(models) == 1 else None
        self._estimates = {
            name: _estimate(saved, saved.model or only_model, prices) for name, saved in self._saved.items()
        }
        self.supplied = {field for saved in self._saved.values() for field in saved.values}
        self._stated = {
            measure
            for name in self._saved
            for measure, value in self._measures(name).items()
            if value is not None
        }

    def describe(self) -> ProviderInfo:
        estimated = any(usd is not None for usd in self._estimates.values())
        return ProviderInfo("file", path=self._path.as_posix(), sha256=self._sha256, from_tokens=estimated)

    def waits(self, questions: Questions, trial: int) -> bool:
        return False

    def answer(self, questions: Questions, trial: int) -> Prediction:
        saved = self._saved.get(questions.note.id)
        if saved is None:
            return Prediction(outcome=MISSING, error="the file has no prediction")
        counted = saved.input_tokens is not None or saved.output_tokens is not None
        measures = self._measures(questions.note.id)
        return Prediction(
            outcome="ok",
            raw=saved.values,
            unreadable=saved.unreadable,
            review_reasons=saved.review_reasons,
            served_model=saved.model,
            usage={"input": saved.input_tokens or 0, "output": saved.output_tokens or 0} if counted else None,
            usd=measures["usd"],
            latency_s=measures["latency_s"],
            unmeasured=[name for name, value in measures.items() if value is None and name in self._stated],
        )

    def _measures(self, note_id: str) -> dict[str, float | None]:
        saved = self._saved[note_id]
        return {
            "usd": self._estimates[note_id] if saved.usd is None else saved.usd,
            "latency_s": saved.latency_s,
        }


def _estimate(saved: SavedPrediction, model: str | None, prices: PriceList) -> float | None:
    """For a row that gives its tokens but no cost."""
    price = prices.find("file", model) if saved.usd is None and model else None
    if price is None or saved.input_tokens is None or saved.output_tokens is None:
        return None
    return round(price.of(Usage(input=saved.input_tokens, output=saved.output_tokens)), 12)
