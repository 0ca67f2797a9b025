"""How a run was made, in enough detail to repeat it or to write a paper's method."""

import json
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from smoking_eval.extraction.labelling.provenance import describe
from smoking_eval.extraction.report.remarks import intervals
from smoking_eval.extraction.summary import ProviderSummary, Summary
from smoking_eval.run.formats import count
from smoking_eval.run.manifest import DatasetInfo, Manifest, ProviderInfo

# The kinds of provider that are sent no prompt.
_OWN_ANSWERS = {
    "file": "saved predictions, with the cost and latency that their file states",
    "python": "a Python function of the note",
}


def method(summary: Summary, manifest: Manifest) -> list[str]:
    """Plain sentences."""
    tests = " Paired tests are exact and two-sided, with Holm's correction." if summary.comparisons else ""
    promptless = {**_OWN_ANSWERS, **summary.presentation.own_providers}
    providers = manifest.all_providers
    methods = {each.method or manifest.method for each in providers.values() if each.model}
    described = {
        spec: [*_provider(each, summary.providers.get(spec), promptless)]
        + ([f"method {each.method or manifest.method}"] if each.model and len(methods) > 1 else [])
        for spec, each in providers.items()
    }
    return [
        _dataset(summary.dataset.name, manifest.dataset),
        *(describe(manifest.dataset.provenance) if manifest.dataset.provenance else ()),
        f"Task: {summary.presentation.asking(min(methods) if len(methods) == 1 else None)}; "
        f"{count(manifest.trials, 'trial')} a note.",
        *(f"Provider {spec}: {'; '.join(parts)}." for spec, parts in described.items()),
        f"Scoring: profile {manifest.dataset.profile}, {summary.presentation.scored_on()}. "
        f"{summary.presentation.matching()}. A missing or failed prediction is wrong in every field.",
        "Statistics: Clopper-Pearson with the Korn-Graubard effective sample size. "
        f"{intervals(summary.clusters, manifest.trials)}{tests}",
        *_prices(manifest),
        *_inputs(manifest),
        f"Software: smoking-eval {manifest.version}"
        + "".join(f", {name} {version}" for name, version in manifest.libraries.items())
        + ".",
    ]


def _dataset(name: str, dataset: DatasetInfo) -> str:
    chosen = ", the first in its files" if dataset.limit == dataset.notes else ""
    if dataset.sample:
        chosen += f", sampled with seed {dataset.seed}"
    if dataset.unlabelled:
        chosen += f", leaving out {dataset.unlabelled:,} that the answer key does not cover"
    fictional = " The patients are fictional." if dataset.bundled else ""
    return (
        f"Dataset: {name}, {count(dataset.notes, 'patient' if dataset.as_of else 'note')}{chosen}.{fictional}"
    )


def _provider(
    described: ProviderInfo, provider: ProviderSummary | None, promptless: Mapping[str, str]
) -> Iterator[str]:
    if described.stages:
        unsure = (
            f", or answers with a confidence below {described.threshold:g}" if described.threshold else ""
        )
        yield f"a cascade, in which {described.then} answers what {described.first} flags or fails on{unsure}"
    else:
        yield promptless.get(described.kind, f"{described.kind} API")
    if described.model:
        host = urlsplit(described.url or "").hostname
        yield f"asked for {described.model}" + (f" at {host}" if host else "")
    if described.parameters:
        yield f"parameters {json.dumps(described.parameters, sort_keys=True)}"
    if described.examples:
        yield f"shown {count(described.examples.notes, 'labelled note')} as examples, none of them scored"
    if provider and provider.served_models:
        yield "served " + ", ".join(f"{name} ({times:,})" for name, times in provider.served_models.items())
    if called := provider and provider.called:
        yield f"called {' to '.join(dict.fromkeys((called.first[:10], called.last[:10])))} (UTC)"
    if price := described.price:
        rates = [f"{kind.replace('_', ' ')} {rate}" for kind, rate in price.items()]
        yield f"USD per million tokens: {', '.join(rates)}"


def _prices(manifest: Manifest) -> Iterator[str]:
    pricing = manifest.pricing
    priced = any(each.price or each.from_tokens for each in manifest.all_providers.values())
    if pricing.date and priced:
        sources = f" Sources: {'; '.join(pricing.sources)}." if pricing.sources else ""
        yield f"Prices: the list of {pricing.date}; a replayed call keeps the price of its day.{sources}"


def _inputs(manifest: Manifest) -> Iterator[str]:
    providers = manifest.all_providers
    files = [
        *((source.role, source.path, source.sha256) for source in manifest.dataset.sources),
        *([("policy", manifest.policy.path, manifest.policy.sha256)] if manifest.policy.path else []),
        ("prices", manifest.pricing.path, manifest.pricing.sha256),
        *(("predictions", each.path, each.sha256) for each in providers.values() if each.sha256),
        *(
            (f"the {role} of {spec}", own.path, own.sha256)
            for spec, each in providers.items()
            for role, own in (("policy", each.policy), ("examples", each.examples))
            if own
        ),
    ]
    for role, path, sha256 in files:
        yield f"SHA-256 of {role}{f' ({path})' if path and not manifest.private else ''}: {sha256}"
