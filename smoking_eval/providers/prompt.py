"""The text and schema that every wire format sends, so that all providers are asked the same thing."""

import json

from smoking_eval.providers.base import Chat, Choose, Generate, Json, Option, Task


def system_text(task: Task) -> str:
    """What is the same for every document. It goes first, where prompt caches can reuse it.

    It spells out the JSON wanted, as some servers never show the schema to the model.
    """
    if isinstance(task, Chat):
        return task.instructions
    if isinstance(task, Generate):
        schema = json.dumps(task.schema, separators=(",", ":"), ensure_ascii=False)
        wanted = f"Reply with only one JSON object that fits this schema:\n{schema}"
    else:
        questions = "\n".join(f"{question.name}: {question.text}" for question in task.questions)
        shape = ",".join(f'{json.dumps(question.name)}:"CODE"' for question in task.questions[:2])
        wanted = (
            f"Questions:\n{questions}\n\n"
            "Each question's options follow the document, as CODE = meaning. Reply with only one JSON object "
            "that maps every question's name to the code of one of its options: "
            f"{{{shape}{',...' if len(task.questions) > 2 else ''}}}"
        )
    return f"{task.instructions.rstrip()}\n\n{wanted}"


def document_text(task: Choose | Generate) -> str:
    return f"<document>\n{task.document}\n</document>"


def turns(task: Task) -> list[Json]:
    """The messages that follow the system text."""
    if isinstance(task, Chat):
        return [{"role": message.role, "content": message.content} for message in task.messages]
    option_lists = _option_lists(task) if isinstance(task, Choose) else []
    return [{"role": "user", "content": "\n\n".join([document_text(task), *option_lists])}]


def _option_lists(task: Choose) -> list[str]:
    """Questions with identical options share one list, since each line is paid for."""
    sharing: dict[tuple[Option, ...], list[str]] = {}
    for question in task.questions:
        sharing.setdefault(question.options, []).append(question.name)
    return [
        "\n".join([f"Options for {', '.join(names)}:", *map(_option_line, options)])
        for options, names in sharing.items()
    ]


def _option_line(option: Option) -> str:
    # A meaning can quote the document, whose line breaks must not look like further options.
    return f"{option.code} = {' '.join(option.meaning.split())}"


def answer_schema(task: Choose | Generate) -> Json:
    """For a Choose, only names and codes.

    So no patient data reaches a provider's schema cache, and documents with equally many options share a
    schema, which matters where compiling a new one is rate-limited.
    """
    if isinstance(task, Generate):
        return task.schema
    return {
        "type": "object",
        "properties": {
            question.name: {"type": "string", "enum": [option.code for option in question.options]}
            for question in task.questions
        },
        "required": [question.name for question in task.questions],
        "additionalProperties": False,
    }
