"""How a hunt is set."""

from agent_drills.basics.tables import Text
from agent_drills.workspace.calls import Setting


class HuntSetting(Setting):
    functions = ("Hunt",)
    positions = ("name", "bug", "challenges")

    bug: Text
    """Its key."""
