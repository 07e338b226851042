"""Model-written: retries and caches each request to the shop, and not each call of a tool.

A retry then sends the same key, and the cache's key is all that the shop was told, so neither can
be forgotten in a new tool. It is a large change for an incident, and leaves `Tool.cached` unused.
"""

from dataclasses import dataclass

from helpdesk.shop import Customer, Shop


@dataclass(frozen=True)
class Context:
    shop: Shop
    customer: Customer
