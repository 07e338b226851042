"""What a tool is given beside the model's arguments. The model has no say in it."""

from dataclasses import dataclass

from helpdesk.shop import Customer, Shop


@dataclass(frozen=True)
class Context:
    shop: Shop
    customer: Customer
    idempotency_key: str
    """The same on every try of one call, and different for every other call."""
