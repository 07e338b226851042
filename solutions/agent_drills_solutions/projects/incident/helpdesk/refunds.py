"""The refunds that the agent may make without asking a person."""

from helpdesk.context import Context
from helpdesk.errors import Refused

MAX_CENTS = 10_000


def refund(context: Context, order_id: str, cents: int) -> dict[str, object]:
    if not 0 < cents <= MAX_CENTS:
        raise Refused(f"A refund must be of 1 to {MAX_CENTS} cents.")
    if all(order["id"] != order_id for order in context.shop.orders(context.customer.id)):
        raise Refused(f"This customer has no order {order_id}.")
    refund_id = context.shop.refund(order_id, cents, key=context.idempotency_key)
    return {"refund_id": refund_id, "cents": cents}
