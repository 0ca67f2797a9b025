"""The largest questions and schemas that each maker's API takes. A task is checked before any call."""

from collections.abc import Iterator

from smoking_eval.providers.base import Choose, Generate, Json
from smoking_eval.providers.compatible import is_azure
from smoking_eval.providers.prompt import answer_schema

MOST_OPTIONS = 255  # of one question, for TypeSafe and OpenAI's Decisions
_FIELDS, _UNIONS, _OPTIONS, _ENUMS = (
    "fields",
    "fields that may be null",
    "options in one field",
    "labels in all",
)
_LIMITS = {
    "openai": {_FIELDS: 5000, _ENUMS: 1000},
    "azure": {_FIELDS: 100},
    "anthropic": {_UNIONS: 16},
    "openai-decisions": {_FIELDS: 400, _OPTIONS: MOST_OPTIONS},
    "typesafe": {_OPTIONS: MOST_OPTIONS},
}


def exceeded_limits(wire: str, url: str, prompt: Choose | Generate) -> Iterator[str]:
    properties = list(answer_schema(prompt)["properties"].values())
    labels = [_label_count(each) for each in properties]
    sizes = {
        _FIELDS: len(properties),
        _UNIONS: sum("anyOf" in each for each in properties),
        _OPTIONS: max(labels),
        _ENUMS: sum(labels),
    }
    azure_openai = wire != "anthropic" and is_azure(url)  # Claude has its own limits on Azure too
    for what, limit in _LIMITS.get("azure" if azure_openai else wire, {}).items():
        if sizes[what] > limit:
            yield f"{sizes[what]:,} {what}, and the limit is {limit:,}"


def _label_count(schema: Json) -> int:
    value = schema.get("anyOf", [schema])[0]
    return len(value.get("items", value).get("enum", ()))
