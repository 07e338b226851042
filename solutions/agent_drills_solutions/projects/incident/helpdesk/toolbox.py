"""Runs the model's calls. One that fails gets an error as its result, for the model to read."""

import json
from uuid import uuid4

from helpdesk.cache import Cache
from helpdesk.context import Context
from helpdesk.errors import Refused, Unavailable
from helpdesk.messages import Call, Result
from helpdesk.retry import Retry
from helpdesk.shop import Customer, Shop
from helpdesk.tools import TOOLS
from helpdesk.tracing import Note


class Toolbox:
    def __init__(self, shop: Shop, cache: Cache, retry: Retry) -> None:
        self._shop = shop
        self._cache = cache
        self._retry = retry

    def run(self, call: Call, customer: Customer, note: Note) -> Result:
        try:
            content = self._content(call, customer, note)
        except (Refused, Unavailable) as error:
            return {"call_id": call["id"], "content": str(error), "is_error": True}
        return {"call_id": call["id"], "content": content, "is_error": False}

    def _content(self, call: Call, customer: Customer, note: Note) -> str:
        name, args = call["name"], call["args"]
        if (tool := TOOLS.get(name)) is None:
            raise Refused(f"There is no tool called {name}.")
        if {parameter: type(value) for parameter, value in args.items()} != tool.parameters:
            raise Refused(f"The arguments of {name} must be {tool.parameters}.")
        # The key is made outside the retry: a try that timed out may still have taken effect.
        context = Context(self._shop, customer, idempotency_key=uuid4().hex)

        def fetch() -> str:
            return json.dumps(self._retry(lambda: tool.run(context, **args), note))

        if not tool.cached:
            return fetch()
        # A tool may read any field of the customer, so the whole customer is part of the key.
        cache_key = (customer, name, json.dumps(args, sort_keys=True))
        return self._cache.get(cache_key, fetch, note)
