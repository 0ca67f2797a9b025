"""OpenAI's Decisions API, which picks among options and gives a probability for each."""

from collections.abc import Mapping
from typing import Any

from smoking_eval.providers.base import Answer, Choose, Fault, Json, Prompt, Question
from smoking_eval.providers.faults import unanswered
from smoking_eval.providers.openai import OpenAI, cache_only_system
from smoking_eval.providers.prompt import document_text
from smoking_eval.providers.reply import dig, inclusive_usage, list_at, probability_at, served_model, text_at
from smoking_eval.providers.request import bearer, endpoint, overlay

# The API wants two choices or more, so a lone option is offered twice, the second time with this suffix.
_TWIN = "-again"


class OpenAIDecisions:
    name = "openai-decisions"
    default_model: str | None = "gpt-6-luna"
    default_url = OpenAI.default_url
    url_variable = OpenAI.url_variable
    api_key_variable = OpenAI.api_key_variable
    needs_api_key = True
    prompts: tuple[type, ...] = (Choose,)

    def url(self, base_url: str, model: str) -> str:
        return endpoint(base_url, "/decisions")

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        return bearer(api_key)

    def body(self, prompt: Prompt, model: str, parameters: Mapping[str, Any]) -> Json:
        if not isinstance(prompt, Choose):
            raise TypeError(f"{self.name} can only choose among options")
        messages = [
            {"role": "system", "content": prompt.instructions.rstrip()},
            {"role": "user", "content": document_text(prompt)},
        ]
        questions = [_question(question) for question in prompt.questions]
        ours = {"model": model, "input": messages, "questions": questions}
        cache_only_system(ours, "input", "input_text")
        return overlay(ours, parameters)

    def output_cap(self, body: Json) -> int | None:
        return 0  # output is not billed

    def read(self, kind: type, reply: object) -> Answer | Fault:
        usage, answers = inclusive_usage(reply, "input_tokens", "output_tokens"), dig(reply, "answers")
        if dig(reply, "error") or not isinstance(answers, list):
            return unanswered(reply, usage)
        fields: Json = {}
        probabilities, confidence = {}, {}
        for answer in answers:
            name, choice = text_at(answer, "name"), text_at(answer, "choice")
            if not (name and choice):
                continue
            fields[name] = choice.removesuffix(_TWIN)
            odds = _probabilities(answer)
            if any(code.endswith(_TWIN) for code in odds):
                continue  # a split between two copies of one option measures nothing
            if odds:
                probabilities[name] = odds
            if (certainty := probability_at(answer, "confidence")) is not None:
                confidence[name] = certainty
        refused = any(dig(answer, "type") == "refusal" for answer in answers)
        outcome = "refused" if refused else "ok" if fields else "invalid"
        return Answer(outcome, served_model(reply), usage, "", fields, probabilities, confidence)


def _question(question: Question) -> Json:
    choices = [{"value": option.code, "description": option.meaning} for option in question.options]
    if len(choices) == 1:
        choices.append({**choices[0], "value": choices[0]["value"] + _TWIN})
    return {"type": "choice", "name": question.name, "instructions": question.text, "choices": choices}


def _probabilities(answer: object) -> dict[str, float]:
    return {
        code: p
        for entry in list_at(answer, "probabilities")
        if (code := text_at(entry, "value")) and (p := probability_at(entry, "probability")) is not None
    }
