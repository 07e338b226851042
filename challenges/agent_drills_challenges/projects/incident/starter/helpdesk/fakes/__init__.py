"""Stand-ins for the model's provider and the shop, which behave as the real ones do."""

from helpdesk.fakes.model import ScriptedModel, use
from helpdesk.fakes.shop import FakeShop

__all__ = ["FakeShop", "ScriptedModel", "use"]
