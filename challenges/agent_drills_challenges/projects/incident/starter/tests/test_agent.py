import pytest
from helpdesk import HANDOVER, Agent, Chat, Customer, Refused, Unavailable
from helpdesk.fakes import FakeShop, ScriptedModel, use

CUSTOMER = Customer("1042", country="GB", postcode="LS1", plan="standard")


def ask(model, shop):
    """The answer to one message, in a new chat."""
    return Agent(model, shop, sleep=lambda seconds: None).reply(Chat(CUSTOMER), "Hello")


def test_the_model_gets_a_result_for_each_call():
    model = ScriptedModel([use("list_orders"), use("cancel_order")], "You have two orders.")
    assert ask(model, FakeShop()) == "You have two orders."
    orders, unknown = model.results
    assert "A-5512" in orders["content"]
    assert unknown["is_error"]


def test_a_refund_is_paid_after_a_timeout():
    shop = FakeShop()
    shop.lose("refund", "request")
    ask(ScriptedModel([use("refund", order_id="A-5512", cents=1200)], "Refunded."), shop)
    assert [payment.cents for payment in shop.payments] == [1200]


@pytest.mark.parametrize(("order_id", "cents"), [("A-5701", 100), ("A-5512", 0), ("A-5512", "9")])
def test_a_bad_refund_is_not_paid(order_id, cents):
    shop = FakeShop()
    model = ScriptedModel([use("refund", order_id=order_id, cents=cents)], "I cannot.")
    ask(model, shop)
    assert model.results[0]["is_error"]
    assert not shop.payments


def test_an_overloaded_model_is_asked_again():
    assert ask(ScriptedModel(Unavailable("529 overloaded"), "Hello."), FakeShop()) == "Hello."


def test_a_refused_request_is_handed_over():
    assert ask(ScriptedModel(Refused("401 unauthorized"), "Hello."), FakeShop()) == HANDOVER


@pytest.mark.parametrize(("seconds", "searches"), [(599, 1), (601, 2)])
def test_a_search_is_kept_for_ten_minutes(seconds, searches):
    shop, times = FakeShop(), [0]
    model = ScriptedModel(*[[use("search_help", query="returns")], "30 days."] * 2)
    agent = Agent(model, shop, clock=lambda: times[-1])
    agent.reply(Chat(CUSTOMER), "Can I return it?")
    times.append(seconds)
    agent.reply(Chat(CUSTOMER), "Can I return it?")
    assert shop.requests == ["search_help"] * searches


def test_a_long_chat_loses_its_oldest_turns():
    model = ScriptedModel("One.", "Two.", "Three.")
    agent, chat = Agent(model, FakeShop(), max_tokens=30), Chat(CUSTOMER)
    for text in ("One?", "Two?", "Three?"):
        agent.reply(chat, text)
    assert [message["text"] for message in model.requests[-1]] == ["Two?", "Two.", "Three?"]
