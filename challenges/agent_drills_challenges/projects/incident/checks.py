"""The checks of incident. Their chats and their data are model-written."""

import sys
from importlib import import_module
from itertools import chain

import pytest

from agent_drills.checking import expect, forget_calls, rule

from .stand_ins import Server, days_to, outline, tokens

ORDERS = ("list_orders", {})
SEARCH = ("search_help", {"query": "warranty"})
DELIVERY = ("delivery_time", {"item": "wok"})
SLOW_TOOLS = {"search_help": SEARCH, "delivery_days": DELIVERY}


def refund(cents=700, order_id="B-7"):
    return "refund", {"order_id": order_id, "cents": cents}


@pytest.fixture
def helpdesk(answer):
    import helpdesk

    return helpdesk


@pytest.fixture
def server(helpdesk):
    return Server(helpdesk)


def expect_paid(shop, amounts):
    paid = [cents for _, _, cents in shop.payments.values()]
    hint = "A refund that the model asked for was not paid." if len(paid) < len(amounts) else ""
    expect(paid, "the payments, in cents,").equals(amounts, hint=hint)


def expect_error(result, is_error=True):
    expect(result, "the call's result").to(
        "be an error" if is_error else "be no error", lambda got: got["is_error"] is is_error
    )


@rule("ticket-1")
def test_refund_and_timeouts(helpdesk):
    """A refund is paid once, and the model gets its id, whichever tries time out."""
    for losses in (["response"], ["request"], ["response"] * 2, ["response", "request"]):
        forget_calls()
        server = Server(helpdesk)
        server.shop.losses["refund"] += losses
        [result] = server.use(server.chat(), refund())
        expect_paid(server.shop, [700])
        expect(result["content"], "the call's result").contains("R-1")
        expect_error(result, False)


@rule("ticket-1")
def test_refund_never_confirmed(server):
    """A refund that times out on every try is an error, and is not paid twice."""
    server.shop.losses["refund"] += ["response"] * 9
    [result] = server.use(server.chat(), refund())
    expect_paid(server.shop, [700])
    expect_error(result)


@rule("ticket-1")
def test_equal_refunds_in_a_chat(server):
    """Equal refunds of one order are each paid, in one reply or in a later turn."""
    chat = server.chat()
    server.shop.losses["refund"] += [None, "response"]
    server.use(chat, refund(), refund())
    expect_paid(server.shop, [700] * 2)
    server.use(chat, refund())
    expect_paid(server.shop, [700] * 3)


@rule("ticket-1")
def test_equal_refunds_in_two_chats(server):
    """Equal refunds in two chats are each paid."""
    for _ in range(2):
        server.use(server.chat(), refund())
    expect_paid(server.shop, [700] * 2)


@rule("ticket-1")
def test_equal_refunds_on_two_servers(server):
    """Equal refunds are each paid on two servers, which share nothing but the shop."""
    server.use(server.chat(), refund())
    for name in [name for name in sys.modules if name.partition(".")[0] == "helpdesk"]:
        del sys.modules[name]  # As in another process, the package starts afresh.
    other = Server(import_module("helpdesk"), server.shop)
    other.use(other.chat(), refund())
    expect_paid(server.shop, [700] * 2)


def expect_own_answers(server, tool, id="8", **other):
    """Two customers, who differ only as given, ask in turn, and then again in the same chats."""
    chats = [server.chat("7"), server.chat(id, **other)]
    for chat in chats * 2:
        who = chat.customer
        if tool is SEARCH:
            wanted = f"for {who.plan} in {who.country}"
        else:
            wanted = f"{days_to(who.country, who.postcode)} working days"
        [result] = server.use(chat, tool)
        expect(result["content"], f"the result for customer {who.id}").contains(wanted)


@rule("ticket-2")
def test_articles(helpdesk):
    """Each customer gets the help articles that hold for them."""
    for other in ({"country": "US"}, {"plan": "plus"}):
        forget_calls()
        expect_own_answers(Server(helpdesk), SEARCH, **other)


@rule("ticket-2")
def test_delivery_times(helpdesk):
    """Each customer gets their own delivery time."""
    for other in ({"country": "DE"}, {"postcode": "N9"}):
        forget_calls()
        expect_own_answers(Server(helpdesk), DELIVERY, **other)


@rule("ticket-2")
def test_changed_details(helpdesk):
    """A customer whose details have changed is told what holds now."""
    for tool, other in ((SEARCH, {"plan": "plus"}), (DELIVERY, {"postcode": "N9"})):
        forget_calls()
        expect_own_answers(Server(helpdesk), tool, id="7", **other)


@rule("ticket-2")
def test_orders(server):
    """Each customer gets their own orders, however alike they are."""
    for customer_id in ("7", "8"):
        [result] = server.use(server.chat(customer_id), ORDERS)
        expect(result["content"], "the call's result").contains(f"B-{customer_id}")


def expect_whole_chat(helpdesk, max_tokens, turns):
    """`turns` has, for each turn, the calls of each reply before the answer."""
    server, earlier = Server(helpdesk, max_tokens=max_tokens), []
    chat = server.chat()
    for number, steps in enumerate(turns, 1):
        forget_calls()
        question = f"Question {number}." + " Here are more words to make it long." * (number % 3)
        expect(server.say(chat, *steps, "Answer.", text=question), "the answer").equals("Answer.")
        turn = [{"role": "user", "text": question}]
        for sent, reply in zip(server.requests, server.replies, strict=True):
            if len(turn) > 1:
                turn.append(sent[-1])  # The results of the last reply's calls.
            expect_latest_turns(sent, earlier, turn, max_tokens)
            turn.append(reply)
        earlier.append(turn)


def expect_latest_turns(sent, earlier, turn, max_tokens):
    choices = ([*chain(*earlier[start:]), *turn] for start in range(len(earlier)))
    due = next((choice for choice in choices if tokens(choice) <= max_tokens), turn)
    hint = f"It has {tokens(sent)} tokens, and max_tokens is {max_tokens}."
    expect(outline(sent), "the request").equals(outline(due), hint=hint)
    expect(sent, "the request").equals(due, hint="A message was changed.")


@rule("ticket-3")
def test_long_chat(helpdesk):
    """A long chat goes on to its end."""
    for max_tokens in range(150, 400, 35):
        expect_whole_chat(helpdesk, max_tokens, [[[SEARCH]], [[ORDERS]], [[DELIVERY]]] * 2)


@rule("ticket-3")
def test_turns_of_many_shapes(helpdesk):
    """So does one whose turns differ in shape and length."""
    turns = [[[ORDERS, SEARCH]], [], [[SEARCH], [refund(0)], [DELIVERY]], [], [], [[ORDERS]], []]
    for max_tokens in range(250, 550, 45):
        expect_whole_chat(helpdesk, max_tokens, turns)


@rule("ticket-3")
def test_long_turn(helpdesk):
    """A turn that is over max_tokens by itself is sent whole, and the chat goes on."""
    expect_whole_chat(helpdesk, 100, [[], [[ORDERS], [SEARCH, DELIVERY], [ORDERS]], [], []])


@rule("still-works")
def test_plain_chat(helpdesk):
    """A chat with no calls keeps the latest turns that fit, down to the last token."""
    for max_tokens in range(60, 95):
        expect_whole_chat(helpdesk, max_tokens, [[]] * 4)


@rule("still-works")
def test_shop_retries(helpdesk):
    """Each request to the shop gets three tries, with waits of 0.5 s and 1 s."""
    uses = [("orders", ORDERS), *SLOW_TOOLS.items(), ("orders", refund()), ("refund", refund())]
    for method, tool in uses:
        for losses in (2, 3):
            forget_calls()
            server = Server(helpdesk)
            server.shop.losses[method] += ["request"] * losses
            [result] = server.use(server.chat(), tool)
            expect(server.shop.requests[method], f"the number of tries of {method}").equals(3)
            expect(server.waits, "the waits").equals([0.5, 1.0])
            expect_error(result, losses == 3)


@rule("still-works")
def test_model_failures(helpdesk, server):
    """A model gets three tries if unavailable, one if it refuses, and eight steps to answer."""
    chat, overloaded = server.chat(), helpdesk.Unavailable("529 overloaded")
    for steps, calls, answer in [
        ([overloaded], 3, helpdesk.HANDOVER),
        ([helpdesk.Refused("401 unauthorized")], 1, helpdesk.HANDOVER),
        ([[ORDERS]], 8, helpdesk.HANDOVER),
        ([overloaded, overloaded, "Hello."], 3, "Hello."),
    ]:
        forget_calls()
        expect(server.say(chat, *steps), "the answer").equals(answer)
        expect(len(server.requests), "the number of model calls").equals(calls)


@rule("still-works")
def test_asking_again(helpdesk):
    """A customer who asks again, in any chat, costs the shop nothing for ten minutes."""
    for method, tool in SLOW_TOOLS.items():
        forget_calls()
        server = Server(helpdesk)
        server.use(server.chat("7"), tool)
        server.use(server.chat("8", country="US"), tool)
        for seconds, wanted in [(599, 0), (601, 1)]:
            server.now, before = 1000.0 + seconds, server.shop.requests[method]
            server.use(server.chat("7"), tool)
            made = server.shop.requests[method] - before
            expect(made, f"the number of new requests after {seconds} s").equals(wanted)


@rule("still-works")
def test_fresh_answers(server):
    """A failed search is tried again, another search gets its own answer, and orders are fresh."""
    chat = server.chat()
    server.shop.losses["search_help"] += ["request"] * 3
    server.use(chat, SEARCH, ORDERS, refund(725))
    results = server.use(chat, SEARCH, ("search_help", {"query": "gifts"}), ORDERS)
    for result, wanted in zip(results, ["warranty", "gifts", "725"], strict=True):
        expect(result["content"], f"the result of {result['call_id']}").contains(wanted)


@rule("still-works")
def test_bad_calls(server):
    """A refund of another's order or of too much is an error, as is a call that fits no tool."""
    for bad in (refund(order_id="B-8"), refund(10_001), refund("700"), ("cancel_order", {})):
        forget_calls()
        expect_error(*server.use(server.chat(), bad))
    server.use(server.chat(), refund(10_000))
    expect_paid(server.shop, [10_000])
