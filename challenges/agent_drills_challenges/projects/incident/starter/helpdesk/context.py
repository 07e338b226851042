"""What a tool is given beside the model's arguments. The model has no say in it."""

from dataclasses import dataclass

from helpdesk.shop import Customer, Shop


@dataclass(frozen=True)
class Context:
    shop: Shop
    customer: Customer
