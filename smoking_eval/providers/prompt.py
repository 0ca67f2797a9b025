"""The text and schema that every wire format sends, so that all providers are asked the same thing."""

import functools
import json

from smoking_eval.providers.base import Chat, Choose, Generate, Json, Option, Prompt


def system_text(prompt: Prompt) -> str:
    """What is the same for every document. It goes first, where prompt caches can reuse it.

    It spells out the JSON wanted, as some servers never show the schema to the model.
    """
    if isinstance(prompt, Chat):
        return prompt.instructions
    if isinstance(prompt, Generate):
        schema = json.dumps(prompt.schema, separators=(",", ":"), ensure_ascii=False)
        wanted = f"Reply with only one JSON object that fits this schema:\n{schema}"
    else:
        questions = "\n".join(f"{question.name}: {question.text}" for question in prompt.questions)
        shape = ",".join(f'{json.dumps(question.name)}:"CODE"' for question in prompt.questions[:2])
        wanted = (
            f"Questions:\n{questions}\n\n"
            "Each question's options follow the document, as CODE = meaning. Reply with only one JSON object "
            "that maps every question's name to the code of one of its options: "
            f"{{{shape}{',...' if len(prompt.questions) > 2 else ''}}}"
        )
    return f"{prompt.instructions.rstrip()}\n\n{wanted}"


def document_text(prompt: Choose | Generate) -> str:
    return f"<document>\n{prompt.document}\n</document>"


def turns(prompt: Prompt) -> list[Json]:
    """The messages that follow the system text."""
    if isinstance(prompt, Chat):
        return [{"role": message.role, "content": message.content} for message in prompt.messages]
    option_lists = _option_lists(prompt) if isinstance(prompt, Choose) else []
    return [{"role": "user", "content": "\n\n".join([document_text(prompt), *option_lists])}]


def _option_lists(prompt: Choose) -> list[str]:
    """Questions with identical options share one list, since each line is paid for."""
    sharing: dict[tuple[Option, ...], list[str]] = {}
    for question in prompt.questions:
        sharing.setdefault(question.options, []).append(question.name)
    return [
        "\n".join([f"Options for {', '.join(names)}:", *map(_option_line, options)])
        for options, names in sharing.items()
    ]


@functools.lru_cache(maxsize=256)  # most options are the same for every document
def _option_line(option: Option) -> str:
    # A meaning can quote the document, whose line breaks must not look like further options.
    return f"{option.code} = {' '.join(option.meaning.split())}"


def answer_schema(prompt: Choose | Generate) -> Json:
    """For a Choose, only names and codes.

    So no patient data reaches a provider's schema cache, and documents with equally many options share a
    schema, which matters where compiling a new one is rate-limited.
    """
    if isinstance(prompt, Generate):
        return prompt.schema
    return {
        "type": "object",
        "properties": {
            question.name: {"type": "string", "enum": [option.code for option in question.options]}
            for question in prompt.questions
        },
        "required": [question.name for question in prompt.questions],
        "additionalProperties": False,
    }
