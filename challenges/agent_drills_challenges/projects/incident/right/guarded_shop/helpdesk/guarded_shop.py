"""The shop, with a retry around each request and a cache around the slow ones."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from helpdesk.cache import Cache
from helpdesk.retry import Retry
from helpdesk.shop import Order, Shop
from helpdesk.tracing import Note


@dataclass(frozen=True)
class GuardedShop:
    shop: Shop
    cache: Cache
    retry: Retry
    note: Note

    def orders(self, customer_id: str) -> list[Order]:
        return self.retry(lambda: self.shop.orders(customer_id), self.note)

    def search_help(self, query: str, country: str, plan: str) -> list[str]:
        return list(self._cached(self.shop.search_help, query, country, plan))

    def delivery_days(self, item: str, country: str, postcode: str) -> int:
        return int(self._cached(self.shop.delivery_days, item, country, postcode))

    def refund(self, order_id: str, cents: int, key: str) -> str:
        return self.retry(lambda: self.shop.refund(order_id, cents, key), self.note)

    def _cached(self, method: Callable[..., object], *args: str) -> Any:
        def fetch() -> str:
            return json.dumps(self.retry(lambda: method(*args), self.note))

        return json.loads(self.cache.get((method.__name__, *args), fetch, self.note))
