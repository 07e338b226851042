"""A shop in memory, behind a network that can be made to fail. Its data is model-written."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from helpdesk.errors import Refused, Unavailable
from helpdesk.shop import Order

# Each order's customer, items and price in cents.
_ORDERS = {
    "A-5512": ("1042", "4 stoneware mugs", 4800),
    "A-5630": ("1042", "1 cast-iron pan", 6500),
    "A-5701": ("3057", "1 bread knife", 3900),
    "A-5744": ("4418", "6 wine glasses", 5400),
    "A-5790": ("4418", "1 stand mixer", 32900),
}
_RETURN_DAYS = {"US": 60, "GB": 30, "DE": 14}


class Payment(NamedTuple):
    id: str
    order_id: str
    cents: int
    key: str


class FakeShop:
    def __init__(self) -> None:
        self.requests: list[str] = []  # The method of each, even if it was lost.
        self.payments: list[Payment] = []
        self._losses: dict[str, list[str]] = defaultdict(list)

    def lose(self, method: str, *losses: Literal["request", "response"]) -> None:
        """Make the next uses of this method time out, one for each loss."""
        self._losses[method] += losses

    def orders(self, customer_id: str) -> list[Order]:
        with self._network("orders"):
            return [
                Order(id=id_, items=items, paid_cents=cents, refunded_cents=self._refunded(id_))
                for id_, (owner, items, cents) in _ORDERS.items()
                if owner == customer_id
            ]

    def search_help(self, query: str, country: str, plan: str) -> list[str]:
        postage = "We pay the postage." if plan == "plus" else "You pay the postage."
        articles = {
            "return": f"Return an unused item within {_RETURN_DAYS[country]} days. {postage}",
            "broken": "We refund an item that came broken. There is no need to send it back.",
            "care": "Wash glass, wood and cast iron by hand, and dry them at once.",
        }
        with self._network("search_help"):
            return [text for topic, text in articles.items() if topic in query.lower()]

    def delivery_days(self, item: str, country: str, postcode: str) -> int:
        is_island = country == "GB" and postcode.startswith(("HS", "ZE"))
        with self._network("delivery_days"):
            return (5 if "mixer" in item else 2) + (4 if is_island else 0)

    def refund(self, order_id: str, cents: int, key: str) -> str:
        with self._network("refund"):
            for payment in self.payments:
                if payment.key == key:
                    return payment.id
            _, _, paid = _ORDERS[order_id]
            if cents > (left := paid - self._refunded(order_id)):
                raise Refused(f"Only {left} cents of {order_id} are left to refund.")
            self.payments.append(Payment(f"R-{901 + len(self.payments)}", order_id, cents, key))
            return self.payments[-1].id

    def _refunded(self, order_id: str) -> int:
        return sum(payment.cents for payment in self.payments if payment.order_id == order_id)

    @contextmanager
    def _network(self, method: str) -> Iterator[None]:
        self.requests.append(method)
        lost = self._losses[method].pop(0) if self._losses[method] else None
        if lost == "request":
            raise Unavailable("504 gateway timeout")
        yield
        if lost == "response":
            raise Unavailable("504 gateway timeout")
