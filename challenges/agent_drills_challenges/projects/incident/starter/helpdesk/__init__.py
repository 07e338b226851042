"""The support agent of a kitchenware shop."""

from helpdesk.agent import HANDOVER, Agent, Chat
from helpdesk.errors import Refused, Unavailable
from helpdesk.shop import Customer

__all__ = ["HANDOVER", "Agent", "Chat", "Customer", "Refused", "Unavailable"]
