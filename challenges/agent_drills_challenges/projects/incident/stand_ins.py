"""The checks' own model and shop, and an agent that is wired to them."""

import json
from collections import Counter, defaultdict
from copy import deepcopy

from agent_drills.checking import call, expect, trace


def tokens(messages):
    return sum(len(json.dumps(message)) // 4 for message in messages)


def days_to(country, postcode):
    return {"GB": 10, "DE": 20, "US": 30}[country] + int(postcode[-1])


def outline(messages):
    """Each message in a few words, since whole ones would fill the screen."""

    def words(message):
        if calls := message.get("calls"):
            return "makes " + ", ".join(f"{one['id']} ({one['name']})" for one in calls)
        if results := message.get("results"):
            return "result of " + ", ".join(one["call_id"] for one in results)
        return message["text"].partition(".")[0]

    return [f"{message['role']}: {words(message)}" for message in messages] or ["no message"]


def is_acceptable(messages):
    """Roles alternate from user to user, and each message answers the calls of the one before."""
    asked = []
    for index, message in enumerate(messages):
        answered = [result["call_id"] for result in message.get("results", [])]
        is_empty = not (message["text"] or message.get("calls") or answered)
        if message["role"] != ("user", "assistant")[index % 2] or answered != asked or is_empty:
            return False
        asked = [one["id"] for one in message.get("calls", [])]
    return len(messages) % 2 == 1


class Shop:
    """Customer 7 owns the order B-7, and so on. `losses` says what the next requests lose."""

    def __init__(self, helpdesk):
        self.helpdesk = helpdesk
        self.requests = Counter()
        self.losses = defaultdict(list)
        self.payments = {}

    def orders(self, customer_id):
        order = {"id": f"B-{customer_id}", "items": "pans", "paid_cents": 30_000}
        refunded = sum(cents for _, of, cents in self.payments.values() if of == order["id"])
        return self._serve("orders", lambda: [{**order, "refunded_cents": refunded}], customer_id)

    def search_help(self, query, country, plan):
        article = f"On {query}, for {plan} in {country}"
        return self._serve("search_help", lambda: [article], query, country, plan)

    def delivery_days(self, item, country, postcode):
        days = days_to(country, postcode)
        return self._serve("delivery_days", lambda: days, item, country, postcode)

    def refund(self, order_id, cents, key):
        def pay():
            self.payments.setdefault(key, (f"R-{len(self.payments) + 1}", order_id, cents))
            return self.payments[key][0]

        return self._serve("refund", pay, order_id, cents, key)

    def _serve(self, method, work, *args):
        def serve(*_):
            self.requests[method] += 1
            lost = self.losses[method].pop(0) if self.losses[method] else None
            answer = None if lost == "request" else work()
            if lost:
                raise self.helpdesk.Unavailable(f"timeout (the {lost} was lost)")
            return answer

        return trace.tool(serve, f"shop.{method}")(*args)


class Server:
    """An agent, with a clock that the check moves and a model that follows `say`'s script."""

    def __init__(self, helpdesk, shop=None, max_tokens=10_000):
        self.helpdesk = helpdesk
        self.shop = shop or Shop(helpdesk)
        self.now, self.waits = 1000.0, []
        self.requests, self.replies = [], []
        self._calls_in = Counter()
        self._chats = []  # Keeps each alive, so that `id` tells them apart.
        options = {"max_tokens": max_tokens, "clock": lambda: self.now, "sleep": self.waits.append}
        self._agent = helpdesk.Agent(self._model, self.shop, **options)

    def chat(self, id="7", country="GB", postcode="N1", plan="standard"):
        self._chats.append(self.helpdesk.Chat(self.helpdesk.Customer(id, country, postcode, plan)))
        return self._chats[-1]

    def say(self, chat, *steps, text="Hello"):
        """A step is an answer, a list of `(tool, arguments)`, or an error. The last repeats."""
        self._chat, self._steps = chat, list(steps)
        self.requests, self.replies = [], []
        answer = call(self._agent.reply, chat, text)
        refused = [outline(sent) for sent in self.requests if not is_acceptable(sent)]
        expect(refused, "the requests that the provider refused").equals([])
        return answer

    def use(self, chat, *calls):
        """The results that the model gets when it makes these calls in one reply."""
        self.say(chat, list(calls), "Done.")
        results = self.requests[-1][-1].get("results", []) if self.requests else []
        expect(len(results), "the number of results that the model got").equals(len(calls))
        return results

    def _model(self, system, messages):
        self.requests.append(deepcopy(messages))
        trace.sent(outline(messages))
        step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        if not is_acceptable(messages):
            step = self.helpdesk.Refused("400 invalid_request")
        if isinstance(step, Exception):
            trace.said(step)
            raise step
        reply = {"role": "assistant", "text": step}
        if isinstance(step, list):
            reply = {"role": "assistant", "text": "", "calls": [self._call(*one) for one in step]}
        trace.said(reply.get("calls", step))
        self.replies.append(deepcopy(reply))
        return reply

    def _call(self, name, args):
        self._calls_in[id(self._chat)] += 1
        return {"id": f"call_{self._calls_in[id(self._chat)]}", "name": name, "args": dict(args)}
