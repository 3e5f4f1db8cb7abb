import msgspec
import pytest

from skillhone.claude.known.prices import PRICES, Price, Usage, as_usage, cost, price_of

MILLION = 1_000_000


@pytest.mark.parametrize(
    ("spelling", "model"),
    [
        ("opus", "claude-opus-5-6"),
        ("sonnet[1m]", "claude-sonnet-5-6"),
        ("claude-opus-4-6[1m]", "claude-opus-4-6"),
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001"),
        ("claude-opus-4-0", "claude-opus-4-20250514"),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku-20241022"),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", "claude-opus-4-1-20250805"),
        ("anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-20241022"),
    ],
)
def test_every_spelling_of_a_model_has_its_price(spelling, model):
    assert price_of(spelling) is PRICES[model]


def test_an_unknown_model_is_priced_as_sonnet():
    assert price_of("claude-opus-5-9") is None
    assert cost("claude-opus-5-9", Usage(MILLION, MILLION)) == 12


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("opus", {"cache_creation_input_tokens": MILLION, "cache_read_input_tokens": None}, 5),
        (
            "opus",
            {
                "cache_creation_input_tokens": 2 * MILLION,
                "cache_creation": {"ephemeral_1h_input_tokens": MILLION},
            },
            13,
        ),
        ("opus", {"output_tokens": MILLION, "speed": "fast", "inference_geo": "us"}, 44),
        ("opus", {"server_tool_use": {"web_search_requests": 3}, "speed": "fast"}, 0.03),
        ("haiku", {"input_tokens": 100_000}, 0.01),
        ("haiku", {"input_tokens": 100_000, "cache_read_input_tokens": 100_000}, 0.055),
    ],
)
def test_cost(model, usage, dollars):
    assert cost(model, as_usage(usage)) == pytest.approx(dollars)


def test_an_override_sets_the_rates_and_keeps_the_surcharges():
    overrides = {"opus": Price(1, 1, 1, 1, 1), "local": Price(7, 0, 0, 0, 0)}
    assert cost("claude-opus-5-6", Usage(MILLION, speed="fast"), overrides) == 2
    assert cost("local", Usage(MILLION), overrides) == 7


def test_a_count_that_no_float_can_hold_is_refused():
    with pytest.raises(msgspec.ValidationError):
        as_usage({"input_tokens": 10**400})
