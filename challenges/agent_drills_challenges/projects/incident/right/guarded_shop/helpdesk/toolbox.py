"""Runs the model's calls. One that fails gets an error as its result, for the model to read."""

import json

from helpdesk.cache import Cache
from helpdesk.context import Context
from helpdesk.errors import Refused, Unavailable
from helpdesk.guarded_shop import GuardedShop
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
        shop = GuardedShop(self._shop, self._cache, self._retry, note)
        return json.dumps(tool.run(Context(shop, customer), **args))
