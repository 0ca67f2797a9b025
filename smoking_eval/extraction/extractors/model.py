"""A language model behind any wire format, called through cassettes."""

import functools
import sys

from smoking_eval.calls.caller import Caller, PlannedRequest, Request
from smoking_eval.calls.endpoint import Identity
from smoking_eval.calls.forecast import PlannedCall
from smoking_eval.errors import InputError
from smoking_eval.extraction.extractors.arms import Arm
from smoking_eval.extraction.questions import GENERATE, Prompting, Questions, decode
from smoking_eval.providers.base import Answer, Chat, Choose, Generate, Json
from smoking_eval.providers.limits import exceeded_limits
from smoking_eval.run.manifest import ProviderInfo
from smoking_eval.run.records import MISSING, Prediction, Values

_UNUSABLE = {
    "refused": "the model refused",
    "cut_off": "the answer was cut off",
    "invalid": "the answer is not the JSON object asked for",
}


class Model:
    def __init__(self, caller: Caller, run: Prompting, arm: Arm) -> None:
        prompting = arm.prompting(run)
        endpoint, task = caller.endpoint, prompting.task
        if prompting.method == GENERATE and Generate not in endpoint.wire.prompts:
            lacking = (
                "so it cannot run --method=generate"
                if task.offers_options
                else f"and {task.place} offers none"
            )
            raise InputError(f"{endpoint.name} can only choose among options, {lacking}")
        if excess := list(exceeded_limits(endpoint.wire.name, endpoint.url, prompting.outline)):
            raise InputError(
                f"{task.place}: too large for {endpoint.name}: {'; '.join(excess)}. Split the task"
            )
        self.caller = caller
        self.arm = arm
        self._prompting = prompting
        self._identities: dict[tuple[Questions, int], Identity] = {}

    def describe(self) -> ProviderInfo:
        endpoint = self.caller.endpoint
        price = endpoint.price.rates if endpoint.price else None
        return self.arm.describe(
            ProviderInfo(endpoint.wire.name, endpoint.model, endpoint.url, endpoint.parameters, price)
        )

    def identity(self, questions: Questions, trial: int) -> Identity:
        if (questions, trial) not in self._identities:
            identity = self._prompting.identity(self.caller.endpoint, questions.note, trial)
            self._identities[questions, trial] = identity
        return self._identities[questions, trial]

    def forget(self, questions: Questions, trial: int) -> None:
        if identity := self._identities.pop((questions, trial), None):
            self.caller.forget(identity)

    def prompt(self, questions: Questions) -> Choose | Generate:
        return self._prompting.prompt(questions)

    def planned(self, questions: Questions, trial: int) -> PlannedCall:
        build = functools.partial(self.prompt, questions)
        return PlannedCall(self.identity(questions, trial), build, len(questions.note.text))

    def for_batch(self, questions: Questions, trial: int) -> PlannedRequest:
        identity = self.identity(questions, trial)
        return PlannedRequest(self.caller, identity, functools.partial(self._request, identity, questions))

    def request(self, questions: Questions, trial: int) -> Request:
        return self._request(self.identity(questions, trial), questions)

    def _request(self, identity: Identity, questions: Questions) -> Request:
        options = {} if self._prompting.method == GENERATE else questions.options
        return Request(identity, self.prompt(questions), options)

    def schema_of(self, questions: Questions) -> tuple[int, ...]:
        """Equal for notes whose requests begin alike. The choosing APIs put no schema before the note."""
        if self._prompting.method == GENERATE or Chat not in self.caller.endpoint.wire.prompts:
            return ()
        return tuple(map(len, questions.options.values()))

    def waits(self, questions: Questions, trial: int) -> bool:
        return self.caller.may_call(self.identity(questions, trial))

    def answer(self, questions: Questions, trial: int) -> Prediction:
        request = self.request(questions, trial)
        identity, options = request.identity, request.offered
        reply = self.caller.call(request)
        prediction = Prediction(
            outcome=MISSING,
            error=reply.error,
            options=options,
            fingerprint=identity.fingerprint,
            usd=reply.usd,
            retries=reply.retries,
        )
        answer, recording = reply.answer, reply.recording
        if answer is None or recording is None:
            return prediction
        # A stale reply's codes mean what they meant when it was recorded.
        prediction.options = options if options == recording.offered else recording.offered
        prediction.stale = reply.stale
        prediction.body_sha256 = recording.body_sha256
        prediction.served_model = recording.served_model
        prediction.usage = dict(vars(recording.usage)) if recording.usage else None
        prediction.called_at = recording.called_at
        prediction.latency_s = recording.latency_s
        self._read(answer, prediction)
        return prediction

    def _read(self, answer: Answer, prediction: Prediction) -> None:
        options = prediction.options
        if answer.outcome != "ok":
            prediction.outcome, prediction.error = answer.outcome, _UNUSABLE[answer.outcome]
            return
        try:
            prediction.raw = decode(answer.fields, options) if options else self._written(answer.fields)
        except ValueError as error:
            prediction.outcome, prediction.error = "invalid", str(error)
            return
        prediction.outcome = "ok"
        # A run keeps a few codes many times over.
        prediction.choices = {name: sys.intern(answer.fields[name]) for name in options}
        prediction.probabilities = {
            name: {sys.intern(code): chance for code, chance in answer.probabilities[name].items()}
            for name in options
            if name in answer.probabilities
        }
        prediction.confidence = {
            name: answer.confidence[name] for name in options if name in answer.confidence
        }

    def _written(self, fields: Json) -> Values:
        task = self._prompting.task
        values = task.parse_values(fields)
        if absent := [name for name in task.fields if name not in values]:
            raise ValueError(f"{absent[0]}: no answer")
        return values
