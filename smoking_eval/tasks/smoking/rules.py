"""`rules`: the note reader's own choice among the options that it proposed."""

from smoking_eval.extraction.questions import Questions, code_of
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import Prediction, Values

# The policy that it implements. In a checkout the bundled file itself may have been edited.
POLICY_SHA256 = "b8080cca7e296175fa1ce4cf34bac21177762fae25d64826113d8ca812b5bbe0"


class Rules:
    def describe(self) -> ProviderInfo:
        return ProviderInfo("rules")

    def waits(self, questions: Questions, trial: int) -> bool:
        return False

    def answer(self, questions: Questions, trial: int) -> Prediction:
        proposal = questions.proposal
        prediction = choose(questions, dict(proposal.answer or {}))
        prediction.confidence = dict(proposal.confidence)
        prediction.review_reasons = list(proposal.review_reasons)
        return prediction


def choose(questions: Questions, values: Values) -> Prediction:
    """A prediction, at no cost, of values that are each among their field's options."""
    options = questions.options
    return Prediction(
        outcome="ok",
        options=options,
        choices={name: code_of(offered.index(values[name])) for name, offered in options.items()},
        raw=values,
        usd=0.0,
        latency_s=round(questions.proposing_s, 6),
    )
