"""What tokens cost, from `prices.toml` and from the user's own file of the same form."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from agent_drills.agents.model import Usage
from agent_drills.basics.tables import Table, read_table

_BUNDLED = Path(__file__).with_name("prices.toml")
_SNAPSHOT_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")

_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Price(Table):
    input: _Dollars
    output: _Dollars
    cache_read: _Dollars | None = None
    cache_write: _Dollars | None = None


class _PriceList(Table):
    format: Literal[1]
    models: dict[str, _Price]


def cost_cents(model_name: str, usage: Usage) -> float | None:
    """`None` for a model with no listed price: a cost of 0 would pass every limit."""
    prices = _read(_BUNDLED)
    if own := os.environ.get("DRILLS_PRICES"):
        prices |= _read(Path(own))
    price = prices.get(model_name) or prices.get(_SNAPSHOT_DATE.sub("", model_name))
    if price is None:
        return None
    tokens_at = (
        (usage.input_tokens, price.input),
        (usage.output_tokens, price.output),
        (usage.cache_read_tokens, price.cache_read),
        (usage.cache_write_tokens, price.cache_write),
    )
    per_million = sum(n * (price.input if rate is None else rate) for n, rate in tokens_at)
    return per_million * 100 / 1_000_000


def format_cost(cents: float | None) -> str:
    if cents is None:
        return "unknown"
    return "under 0.01 cents" if 0 < cents < 0.01 else f"{cents:.2f} cents"


def _read(path: Path) -> dict[str, _Price]:
    return read_table(path, _PriceList).models
