"""The tools that the model is offered."""

from collections.abc import Callable
from dataclasses import dataclass

from helpdesk.context import Context
from helpdesk.refunds import refund
from helpdesk.shop import Order


@dataclass(frozen=True)
class Tool:
    run: Callable[..., object]
    description: str
    parameters: dict[str, type]
    cached: bool = False


def list_orders(context: Context) -> list[Order]:
    return context.shop.orders(context.customer.id)


def search_help(context: Context, query: str) -> list[str]:
    customer = context.customer
    return context.shop.search_help(query, customer.country, customer.plan)


def delivery_time(context: Context, item: str) -> str:
    customer = context.customer
    days = context.shop.delivery_days(item, customer.country, customer.postcode)
    return f"{days} working days"


TOOLS = {
    "list_orders": Tool(list_orders, "Lists the customer's orders.", {}),
    "search_help": Tool(search_help, "Finds help articles.", {"query": str}, cached=True),
    "delivery_time": Tool(delivery_time, "Says when an item can come.", {"item": str}, cached=True),
    "refund": Tool(refund, "Pays back all or part of an order.", {"order_id": str, "cents": int}),
}
