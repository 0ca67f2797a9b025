import json
from datetime import date

import pytest

from smoking_eval import bundled
from smoking_eval.calls.pricing import load_prices
from smoking_eval.providers.registry import WIRE_FORMATS

PRICES = load_prices(None)


@pytest.mark.parametrize("wire", [wire for wire in WIRE_FORMATS.values() if wire.default_model])
def test_a_default_model_has_a_price_and_uncapped_output_is_free(wire):
    price = PRICES.find(wire.name, wire.default_model)
    assert price.input > 0
    assert (price.output == 0) == (wire.output_cap({}) == 0)


def test_prices_are_dated_and_no_two_rates_are_swapped():
    content = json.loads(bundled.PRICING.read_bytes())
    assert date.fromisoformat(content["date"]) >= date(2026, 12, 25)
    assert content["sources"]
    for model, price in PRICES.prices.items():
        assert 0 < price.cache_read <= price.input <= price.cache_write, model
        assert price.output == 0 or price.output > price.cache_write, model
