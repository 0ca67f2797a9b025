"""What `extract` says of one note: the fields, the task's decisions and the text behind them."""

from smoking_eval.extraction.marking import normalized
from smoking_eval.extraction.privacy import hide_text
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.task import TaskError
from smoking_eval.run.records import Prediction, Values


def findings(prediction: Prediction, questions: Questions, *, private: bool = False) -> Values:
    """A note that got no usable answer has an `error` alone."""
    task, note = questions.task, questions.note
    if prediction.unreadable:
        # An empty cell in the output would pass for null.
        return {"error": "; ".join(f"{name}: {cause}" for name, cause in prediction.unreadable.items())}
    try:
        if (values := normalized(task, prediction)) is None:
            return {"error": prediction.error or prediction.outcome}
        decisions = task.derive(values, note.inputs)
    except TaskError as error:
        return {"error": str(error)}
    if private:
        return {**hide_text(task, values, note), **decisions}
    quotes = " | ".join(" ".join(text.split()) for text in questions.evidence())
    return {**values, **decisions, **({"evidence": quotes} if task.quotes_evidence else {})}
