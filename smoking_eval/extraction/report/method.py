"""How a run was made, in enough detail to repeat it or to write a paper's method."""

import json
from collections.abc import Iterator
from urllib.parse import urlsplit

from smoking_eval.extraction.notes import ACCEPTED_RANGES
from smoking_eval.extraction.report.headline import profile
from smoking_eval.extraction.report.remarks import intervals
from smoking_eval.run.formats import Json, count
from smoking_eval.run.manifest import Manifest

_METHODS = {
    "choose": "a model chooses each field from options that a shared parser proposes",
    "generate": "a model writes each field's value, with no candidates",
}
# The kinds of provider that are sent no prompt.
_OWN_ANSWERS = {
    "rules": "the shared parser's own answers, which use neither a model nor the policy",
    "file": "saved predictions, with the cost and latency that their file states",
    "python": "a Python function of the note",
}


def method(summary: Json, manifest: Manifest) -> list[str]:
    """Plain sentences."""
    tests = " Paired tests are exact and two-sided, with Holm's correction." if summary["comparisons"] else ""
    return [
        _dataset(summary["dataset"]["name"], manifest.dataset),
        _task(manifest),
        *(
            f"Provider {spec}: {'; '.join(_provider(described, summary['providers'][spec]))}."
            for spec, described in manifest.providers.items()
        ),
        _scoring(manifest),
        "Statistics: Clopper-Pearson with the Korn-Graubard effective sample size. "
        f"{intervals(summary['clusters'], manifest.trials)}{tests}",
        *_prices(manifest),
        *_inputs(manifest),
        f"Software: smoking-eval {manifest.version}"
        + "".join(f", {name} {version}" for name, version in manifest.libraries.items())
        + ".",
    ]


def _task(manifest: Manifest) -> str:
    models = any(described.get("kind") not in _OWN_ANSWERS for described in manifest.providers.values())
    asked = f"{_METHODS.get(manifest.method, manifest.method)}, and " if models else ""
    return f"Task: {asked}shared code normalizes every answer; {count(manifest.trials, 'trial')} a note."


def _dataset(name: str, dataset: Json) -> str:
    chosen = ", the first in its files" if dataset.get("limit") == dataset["notes"] else ""
    if dataset.get("sample"):
        chosen += f", sampled with seed {dataset.get('seed')}"
    fictional = " The patients are fictional." if dataset.get("bundled") else ""
    return f"Dataset: {name}, {count(dataset['notes'], 'note')}{chosen}.{fictional}"


def _provider(described: Json, provider: Json) -> Iterator[str]:
    kind = str(described.get("kind"))
    yield _OWN_ANSWERS.get(kind, f"{kind} API")
    if described.get("model"):
        host = urlsplit(described.get("url") or "").hostname
        yield f"asked for {described['model']}" + (f" at {host}" if host else "")
    if described.get("parameters"):
        yield f"parameters {json.dumps(described['parameters'], sort_keys=True)}"
    if provider["served_models"]:
        yield "served " + ", ".join(
            f"{name} ({times:,})" for name, times in provider["served_models"].items()
        )
    if called := provider["called"]:
        yield f"called {' to '.join(dict.fromkeys((called['first'][:10], called['last'][:10])))} (UTC)"
    if price := described.get("price"):
        rates = [f"{kind.replace('_', ' ')} {rate}" for kind, rate in price.items() if rate is not None]
        yield f"USD per million tokens: {', '.join(rates)}"


def _scoring(manifest: Manifest) -> str:
    dataset, scoring = manifest.dataset, manifest.scoring
    if dataset["profile"] == ACCEPTED_RANGES:
        rules = f"Numbers match within {scoring['tolerance']:g} of the key's range, and dates by year"
    else:
        rules = f"Numbers match within {scoring['tolerance']:g}, and dates to the {scoring['date_precision']}"
    return (
        f"Scoring: profile {dataset['profile']}, {profile(dataset)}. {rules}; labels and nulls match "
        "exactly. A missing or failed prediction is wrong in every field."
    )


def _prices(manifest: Manifest) -> Iterator[str]:
    pricing = manifest.pricing
    priced = any(each.get("price") or each.get("from_tokens") for each in manifest.providers.values())
    if pricing.get("date") and priced:
        sources = f" Sources: {'; '.join(pricing['sources'])}." if pricing.get("sources") else ""
        yield f"Prices: the list of {pricing['date']}; a replayed call keeps the price of its day.{sources}"


def _inputs(manifest: Manifest) -> Iterator[str]:
    files = [
        *((source["role"], source) for source in manifest.dataset.get("sources", ())),
        ("policy", manifest.policy),
        ("prices", manifest.pricing),
        *(("predictions", described) for described in manifest.providers.values()),
    ]
    for role, file in files:
        if file.get("sha256"):
            yield (
                f"SHA-256 of {role}"
                + (f" ({file['path']})" if file.get("path") and not manifest.private else "")
                + f": {file['sha256']}"
            )
