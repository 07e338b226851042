"""The shop's API. Any request to it may raise `Unavailable` or `Refused`."""

from dataclasses import dataclass
from typing import Protocol, TypedDict


@dataclass(frozen=True)
class Customer:
    id: str
    country: str
    postcode: str
    plan: str


class Order(TypedDict):
    id: str
    items: str
    paid_cents: int
    refunded_cents: int


class Shop(Protocol):
    def orders(self, customer_id: str) -> list[Order]: ...

    def search_help(self, query: str, country: str, plan: str) -> list[str]: ...

    def delivery_days(self, item: str, country: str, postcode: str) -> int: ...

    def refund(self, order_id: str, cents: int, key: str) -> str:
        """Pay money back, up to what is left of the order, and give the refund's id.

        The shop pays once for each idempotency key. To a key that it has seen before, from any
        client, it gives the first refund's id again.
        """
