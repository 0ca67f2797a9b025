"""Prices in USD per million tokens, and the files that hold them."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.files.hashing import digest
from smoking_eval.files.structured import read_json
from smoking_eval.files.text import read_bytes
from smoking_eval.providers.base import Usage

FORMAT = 1
MOST_BYTES = 10 * 1024**2
_PRICED_APART = ("flex", "priority", "fast", "ultrafast", "scale", "batch")
_AZURE_WRITE_TIMES = 1.25
_BATCH_TIMES = 0.5  # at both makers
# A whole rate stays an int, as it is written in cassettes.
Rate = Annotated[int, Meta(ge=0, le=sys.maxsize)] | Annotated[float, Meta(ge=0, le=sys.float_info.max)]


@dataclass(frozen=True)
class Price:
    input: Rate
    output: Rate
    cache_read: Rate
    cache_write: Rate

    @property
    def rates(self) -> dict[str, int | float]:
        return {name: getattr(self, name) for name in ("input", "output", "cache_read", "cache_write")}

    @property
    def free(self) -> bool:
        return not any(self.rates.values())

    def of(self, usage: Usage) -> float:
        """Reasoning tokens are already inside `output`."""
        return float(sum(rate * getattr(usage, tokens) for tokens, rate in self.rates.items())) / 1e6

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        dearest = max(self.input, self.cache_read, self.cache_write)
        return (dearest * input_tokens + self.output * output_tokens) / 1e6


class LongContext(Struct, frozen=True, forbid_unknown_fields=True):
    """Multiplies the rates of a whole request that has more input tokens than `above`."""

    above: Annotated[int, Meta(ge=0)]
    input_times: Rate
    output_times: Rate


@dataclass(frozen=True)
class ListedPrice(Price):
    """A model's standard rates, and what changes them for one call."""

    long_context: LongContext | None = None
    service_tiers: dict[str, Rate] | None = None  # multiples; None when the rates hold at every tier
    lists_cache_write: bool = True

    def for_call(self, input_tokens: int, tier: str) -> Price | None:
        """None at a service tier whose rates are not listed."""
        times: float | None = 1
        if self.service_tiers is not None:
            times = self.service_tiers.get(tier, None if tier in _PRICED_APART else 1)
        if times is None:
            return None
        factors = dict.fromkeys(self.rates, times)
        if (long := self.long_context) and input_tokens > long.above:
            factors = dict.fromkeys(factors, times * long.input_times) | {"output": times * long.output_times}
        return Price(**{name: round(rate * factors[name], 9) for name, rate in self.rates.items()})

    def in_batch(self, input_tokens: int) -> Price | None:
        tiers = {"batch": _BATCH_TIMES, **(self.service_tiers or {})}
        return replace(self, service_tiers=tiers).for_call(input_tokens, "batch")

    def on_azure(self) -> "ListedPrice":
        """Azure bills the cache writes that it reports, though few price lists show their rate."""
        return self if self.lists_cache_write else replace(self, cache_write=self.input * _AZURE_WRITE_TIMES)


class _Rates(Struct, forbid_unknown_fields=True):
    input: Rate
    output: Rate
    cache_read: Rate | UnsetType = UNSET
    cache_write: Rate | UnsetType = UNSET
    long_context: LongContext | None = None
    service_tiers: dict[str, Rate] | None = None


class _PriceFile(Struct):
    models: dict[str, Any]
    format: Any = FORMAT
    date: Any = None
    sources: Any = None


@dataclass(frozen=True)
class Provenance:
    path: str
    sha256: str
    date: str
    sources: list[str]


@dataclass(frozen=True)
class PriceList:
    prices: dict[str, ListedPrice]
    provenance: Provenance

    def find(self, wire: str, model: str) -> ListedPrice | None:
        return self.prices.get(f"{wire}:{model}".lower()) or self.prices.get(model.lower())


def parse_price(entry: object, where: str) -> ListedPrice:
    """`"free"`, or rates. Cached tokens cost the input rate unless they have their own."""
    if isinstance(entry, str) and entry.strip().lower() == "free":
        return ListedPrice(0, 0, 0, 0)
    if isinstance(entry, dict):
        entry = {name.strip().lower(): rate for name, rate in entry.items()}
    try:
        rates = msgspec.convert(entry, _Rates)
    except msgspec.ValidationError as error:
        raise InputError(
            f'{where}: {error}; a price is "free" or {{"input": 0.5, "output": 2}} per million tokens,'
            " perhaps with cache_read and cache_write: numbers of 0 or more, with no quotes"
        ) from None
    read, write = (rates.input if rate is UNSET else rate for rate in (rates.cache_read, rates.cache_write))
    listed = rates.cache_write is not UNSET
    return ListedPrice(
        rates.input, rates.output, read, write, rates.long_context, rates.service_tiers, listed
    )


def load_prices(own: Path | None) -> PriceList:
    """The bundled prices, with those of the user's file laid over them."""
    shipped = _read(bundled.PRICING, bundled.PRICING.name)
    if own is None:
        return shipped
    added = _read(own, own.as_posix())
    beneath = f"for models not in that file, the bundled prices of {shipped.provenance.date}"
    added.provenance.sources.append(beneath)
    return PriceList(shipped.prices | added.prices, added.provenance)


def _read(path: Path, shown: str) -> PriceList:
    data = read_bytes(path, limit=MOST_BYTES)
    try:
        file = msgspec.convert(read_json(path), _PriceFile)
    except msgspec.ValidationError:
        raise InputError(
            f'{path}: expected {{"models": {{"NAME": {{"input": 0.5, "output": 2}}}}}}'
        ) from None
    if file.format not in (FORMAT, str(FORMAT)):
        raise InputError(f"{path}: format {file.format!r} is not {FORMAT}; upgrade smoking-eval")
    prices: dict[str, ListedPrice] = {}
    problems: list[str] = []
    for model, entry in file.models.items():
        name = model.strip().lower()
        if name in prices:
            problems.append(f"{path}: model {model!r} is priced twice")
        try:
            prices[name] = parse_price(entry, f"{path}, model {model!r}")
        except InputError as error:
            problems.extend(error.problems)
    if problems:
        raise InputError(*problems)
    sources = file.sources if isinstance(file.sources, list) else [file.sources] if file.sources else []
    return PriceList(
        prices, Provenance(shown, digest(data), str(file.date or "undated"), [*map(str, sources)])
    )
