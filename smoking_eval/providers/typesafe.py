"""TypeSafe's System One, which picks among options and gives a probability for each."""

from collections.abc import Mapping
from typing import Any

from smoking_eval.providers.base import Answer, Choose, Fault, Json, Prompt, Usage
from smoking_eval.providers.faults import unanswered
from smoking_eval.providers.prompt import document_text
from smoking_eval.providers.reply import count_at, dig, probability_at, served_model, text_at
from smoking_eval.providers.request import bearer, endpoint, overlay


class TypeSafe:
    name = "typesafe"
    default_model: str | None = "jev-latest"
    default_url: str | None = "https://api.typesafe.ai"
    url_variable = "TYPESAFE_BASE_URL"
    api_key_variable = "TYPESAFE_API_KEY"
    needs_api_key = True
    prompts: tuple[type, ...] = (Choose,)

    def url(self, base_url: str, model: str) -> str:
        return endpoint(base_url, "/v1/systemone")

    def headers(self, url: str, api_key: str | None) -> dict[str, str]:
        return bearer(api_key)

    def body(self, prompt: Prompt, model: str, parameters: Mapping[str, Any]) -> Json:
        if not isinstance(prompt, Choose):
            raise TypeError(f"{self.name} can only choose among options")
        questions = {
            question.name: {
                "type": "choice",
                "instructions": question.text,
                "criteria": {option.code: option.meaning for option in question.options},
            }
            for question in prompt.questions
        }
        # Every question sees the state, so the instructions are sent once, there.
        state = f"{prompt.instructions.rstrip()}\n\n{document_text(prompt)}"
        return overlay({"model": model, "state": state, "questions": questions}, parameters)

    def output_cap(self, body: Json) -> int | None:
        return 0  # output is not billed

    def read(self, kind: type, reply: object) -> Answer | Fault:
        usage, answers = _usage(dig(reply, "usage")), dig(reply, "answers")
        if dig(reply, "error") or not isinstance(answers, dict):
            return unanswered(reply, usage)
        chosen = {text_at(name): answer for name, answer in answers.items() if text_at(answer, "choice")}
        return Answer(
            "ok" if chosen else "invalid",
            served_model(reply),
            usage,
            fields={name: text_at(answer, "choice") for name, answer in chosen.items()},
            probabilities={name: odds for name, answer in chosen.items() if (odds := _probabilities(answer))},
            confidence={
                name: confidence
                for name, answer in chosen.items()
                if (confidence := probability_at(answer, "confidence")) is not None
            },
        )


def _usage(usage: object) -> Usage | None:
    """Either count may be missing. Output is free, so the input count is enough for the cost."""
    billed = count_at(usage, "input_tokens")
    return Usage(input=billed, output=count_at(usage, "output_tokens") or 0) if billed else None


def _probabilities(answer: object) -> dict[str, float]:
    given = dig(answer, "probabilities")
    codes = given if isinstance(given, dict) else {}
    return {text_at(code): p for code in codes if (p := probability_at(given, code)) is not None}
