"""What reports call each provider."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from smoking_eval.extraction.summary import ProviderSummary
from smoking_eval.run.formats import some

# spec -> what to call that provider
Names = Mapping[str, str]

_LONGEST = 30
_EXTENSION = re.compile(r"(\.(csv|tsv|xlsx|jsonl?|ndjson|parquet|gz))+$", re.I)


def short_names(specs: Collection[str], longest: int = _LONGEST) -> dict[str, str]:
    """A spec that is too long goes by the part that tells it apart. No two names are the same."""
    parts = {spec: _parts(spec) for spec in specs}
    uses = Counter(part for each in parts.values() for part in set(each))
    names = {
        spec: spec if len(spec) <= longest else _shortened(spec, parts[spec], uses, longest) for spec in specs
    }
    if len(set(names.values())) == len(names):
        return names
    return {spec: f"[{number}] {name}" for number, (spec, name) in enumerate(names.items(), 1)}


def full_names(providers: Mapping[str, ProviderSummary]) -> dict[str, str]:
    """For tables and plots, which are read apart from the method: with the model that answered, never cut."""
    names = short_names(providers)
    for spec, provider in providers.items():
        name = names[spec] if provider.kind in ("file", "python") else spec
        models = [model for model in provider.served_models if model not in name]
        names[spec] = f"{name} ({some(list(provider.served_models), 2)})" if models else name
    return names


def legend(names: Names) -> Iterator[str]:
    return (f"Provider {name} is {spec}" for spec, name in names.items() if name != spec)


def _parts(spec: str) -> list[str]:
    """The folders and stem of a path, the module and name of a function, or the maker and name of a model."""
    kind, _, rest = spec.partition(":")
    parts = re.split(r"[.:]" if kind == "python" else r"[/\\]", _EXTENSION.sub("", rest))
    return [part for part in parts if part and part != "predictions"]


def _shortened(spec: str, parts: list[str], uses: Counter[str], longest: int) -> str:
    part = min(reversed(parts), key=uses.__getitem__, default=spec)
    for name in (f"{spec.partition(':')[0]}:{part}", part):
        if len(name) <= longest:
            return name
    # Variants of one model differ at the end.
    tail = longest // 3
    return f"{part[: longest - tail - 3]}...{part[-tail:]}"
