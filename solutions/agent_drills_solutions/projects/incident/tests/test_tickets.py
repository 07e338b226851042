from dataclasses import replace

import pytest
from helpdesk import Agent, Chat, Customer
from helpdesk.fakes import FakeShop, ScriptedModel, use

CUSTOMER = Customer("1042", country="GB", postcode="LS1", plan="standard")
REFUND = use("refund", order_id="A-5512", cents=1200)
SEARCH = use("search_help", query="return policy")


def test_a_refund_is_paid_once_when_its_response_is_lost():
    shop, model = FakeShop(), ScriptedModel([REFUND], "Refunded.")
    shop.lose("refund", "response")
    Agent(model, shop, sleep=lambda seconds: None).reply(Chat(CUSTOMER), "A mug is cracked.")
    [payment] = shop.payments
    assert payment.id in model.results[0]["content"]


def test_equal_refunds_in_two_chats_are_both_paid():
    shop = FakeShop()
    for text in ("A mug is cracked.", "So is another."):
        Agent(ScriptedModel([REFUND], "Refunded."), shop).reply(Chat(CUSTOMER), text)
    assert [payment.cents for payment in shop.payments] == [1200, 1200]


@pytest.mark.parametrize(
    ("call", "difference", "wanted"),
    [
        (SEARCH, {"country": "DE"}, "14 days"),
        (SEARCH, {"plan": "plus"}, "We pay"),
        (use("delivery_time", item="pan"), {"postcode": "ZE1"}, "6 working days"),
    ],
)
def test_a_customer_does_not_get_the_answer_for_another(call, difference, wanted):
    model = ScriptedModel([call], "Here it is.", [call], "Here it is.")
    agent = Agent(model, FakeShop())
    for customer in (CUSTOMER, replace(CUSTOMER, id="3057", **difference)):
        agent.reply(Chat(customer), "Hello")
    assert wanted in model.results[1]["content"]


# Only some limits cut a chat between a call and its result, so one limit would prove little.
@pytest.mark.parametrize("max_tokens", range(50, 300, 50))
def test_a_long_chat_with_calls_goes_on(max_tokens):
    model = ScriptedModel(*[[SEARCH], "30 days."] * 5)
    agent, chat = Agent(model, FakeShop(), max_tokens=max_tokens), Chat(CUSTOMER)
    answers = [agent.reply(chat, "Can I return it?") for _ in range(5)]
    assert answers == ["30 days."] * 5
