"""What tokens cost."""

import pytest

from agent_drills.agents.model import Usage
from agent_drills.agents.prices import cost_cents, format_cost
from agent_drills.errors import DrillsError


@pytest.fixture
def own_prices(tmp_path, monkeypatch):
    monkeypatch.setenv("DRILLS_PRICES", str(tmp_path / "prices.toml"))
    return lambda text: (tmp_path / "prices.toml").write_text(text, encoding="utf-8-sig")


def test_each_kind_of_token_has_its_price(own_prices):
    own_prices('format = 1\n[models]\n"openai:m" = { input = 2, output = 10, cache_read = 0 }')
    assert cost_cents("openai:m", Usage(10_000, 1_000, 500_000, 5_000)) == pytest.approx(4)


def test_a_dated_snapshot_costs_what_its_model_does():
    usage = Usage(1000, 1000)
    cents = cost_cents("anthropic:claude-haiku-4-5", usage)
    assert cost_cents("anthropic:claude-haiku-4-5-20251001", usage) == cents > 0


def test_an_unknown_or_tiny_cost_is_never_shown_as_nothing():
    assert format_cost(cost_cents("openai:gpt-5-of-my-own", Usage(1000))) == "unknown"
    assert format_cost(0.001) == "under 0.01 cents"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 2", "from a newer agent-drills"),
        ("format = ", "not valid TOML"),
        ("format = 1\nmodels.m = { input = -1, output = 1 }", "models.m.input"),
        ("format = 1\nmodels.m = { input = 1, output = 1, cached = 1 }", "models.m.cached"),
    ],
)
def test_a_fault_in_the_file_is_named(own_prices, text, words):
    own_prices(text)
    with pytest.raises(DrillsError, match=f"prices.toml: .*{words}"):
        cost_cents("offline", Usage())
