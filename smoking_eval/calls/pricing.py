"""Prices in USD per million tokens, and the files that hold them."""

import math
from dataclasses import dataclass
from pathlib import Path

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.files.structured import read_json
from smoking_eval.files.text import read_bytes
from smoking_eval.providers.base import Json, Usage

FORMAT = 1
MOST_BYTES = 10 * 1024**2
_RATES = ("input", "output", "cache_read", "cache_write")


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cache_read: float
    cache_write: float

    @property
    def free(self) -> bool:
        return not any(vars(self).values())

    def of(self, usage: Usage) -> float:
        """Reasoning tokens are already inside `output`."""
        return float(sum(getattr(self, rate) * getattr(usage, rate) for rate in _RATES)) / 1e6

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        dearest = max(self.input, self.cache_read, self.cache_write)
        return (dearest * input_tokens + self.output * output_tokens) / 1e6


def parse_price(entry: object, where: str) -> Price:
    """`"free"`, or rates. Cached tokens cost the input rate unless they have their own."""
    if isinstance(entry, str) and entry.strip().lower() == "free":
        return Price(0, 0, 0, 0)
    rates = {name.strip().lower(): rate for name, rate in entry.items()} if isinstance(entry, dict) else {}
    if not {"input", "output"} <= rates.keys():
        raise InputError(f'{where}: a price is "free" or {{"input": 0.5, "output": 2}}, per million tokens')
    for name, rate in rates.items():
        if name not in _RATES:
            raise InputError(f"{where}: unknown rate {name!r}; the rates are {', '.join(_RATES)}")
        if isinstance(rate, bool) or not isinstance(rate, int | float) or not 0 <= rate < math.inf:
            raise InputError(f"{where}: {name} must be a number of 0 or more, with no quotes, not {rate!r}")
    return Price(**{"cache_read": rates["input"], "cache_write": rates["input"], **rates})


@dataclass(frozen=True)
class PriceList:
    prices: dict[str, Price]
    provenance: Json  # path, sha256, date and sources, for the manifest

    def find(self, wire: str, model: str) -> Price | None:
        return self.prices.get(f"{wire}:{model}".lower()) or self.prices.get(model.lower())


def load_prices(own: Path | None) -> PriceList:
    """The bundled prices, with those of the user's file laid over them."""
    shipped = _read(bundled.PRICING)
    if own is None:
        return PriceList(shipped.prices, {**shipped.provenance, "path": bundled.PRICING.name})
    added = _read(own)
    beneath = f"for models not in that file, the bundled prices of {shipped.provenance['date']}"
    provenance = {**added.provenance, "sources": [*added.provenance["sources"], beneath]}
    return PriceList(shipped.prices | added.prices, provenance)


def _read(path: Path) -> PriceList:
    data = read_bytes(path, limit=MOST_BYTES)
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content.get("models"), dict):
        raise InputError(f'{path}: expected {{"models": {{"NAME": {{"input": 0.5, "output": 2}}}}}}')
    if content.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise InputError(f"{path}: format {content['format']!r} is not {FORMAT}; upgrade smoking-eval")
    prices: dict[str, Price] = {}
    problems: list[str] = []
    for model, entry in content["models"].items():
        name = model.strip().lower()
        if name in prices:
            problems.append(f"{path}: model {model!r} is priced twice")
        try:
            prices[name] = parse_price(entry, f"{path}, model {model!r}")
        except InputError as error:
            problems.extend(error.problems)
    if problems:
        raise InputError(*problems)
    sources = content.get("sources") or []
    return PriceList(
        prices,
        {
            "path": path.as_posix(),
            "sha256": digest(data),
            "date": str(content.get("date") or "undated"),
            "sources": [str(source) for source in (sources if isinstance(sources, list) else [sources])],
        },
    )
