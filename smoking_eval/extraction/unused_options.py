"""What a run says of options that change nothing in it, and of API keys that it leaves unused."""

from collections.abc import Collection, Iterator

from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import DateField, NumberField
from smoking_eval.extraction.settings import Settings
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling


def unused_options(settings: Settings, scored: Collection[str], *, asks_model: bool) -> Iterator[str]:
    """Of those typed. The configuration serves many runs, and limits such as --max-cost hold in any."""
    fields = [settings.task.fields[name] for name in scored]
    sections = [settings.calls.configuration.providers.get(spec, {}) for spec in settings.provider]
    staged = [section[name].text for section in sections for name in ("first", "then") if name in section]
    specs = [*settings.provider, *staged]
    needs = {
        "seed": (settings.sample, "--sample"),
        "openai-model": ("openai" in specs, "--provider=openai, with no :MODEL"),
        "typesafe-model": ("typesafe" in specs, "--provider=typesafe, with no :MODEL"),
        **dict.fromkeys(("policy", "method", "call-timeout"), (asks_model, "a model among the providers")),
        "tolerance": (any(isinstance(each, NumberField) for each in fields), "a number to score"),
        "date-precision": (any(isinstance(each, DateField) for each in fields), "a date to score"),
    }
    for name, (met, need) in needs.items():
        if name in settings.typed and not met:
            yield f"--{name} has no effect without {need}"


def comparison_hint(settings: Settings, calling: Calling) -> Iterator[str]:
    """For someone who has set API keys, and may think that their models are being scored."""
    if not set(settings.provider) <= set(settings.task.asked.own_providers()):
        return
    try:
        environment = calling.environment
    except InputError:  # a faulty .env must not stop a run that needs nothing from it
        return
    ready: dict[str, str] = {}
    for name, wire in WIRE_FORMATS.items():
        if wire.default_url and wire.api_key_variable in environment:
            ready.setdefault(wire.api_key_variable, name if wire.default_model else f"{name}:MODEL")
    if ready:
        options = " ".join(f"--provider={spec}" for spec in (*settings.provider, *ready.values()))
        yield f"Only {settings.provider[0]} runs, though API keys are set. For a paired comparison: {options}"
