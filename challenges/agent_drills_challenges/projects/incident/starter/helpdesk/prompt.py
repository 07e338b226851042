"""The system prompt."""

from helpdesk.tools import TOOLS

_INSTRUCTIONS = """\
You answer the customers of a kitchenware shop, briefly and kindly.
State only what a tool has told you. Refund an item that came broken, or did not come.

Your tools:
"""

SYSTEM_PROMPT = _INSTRUCTIONS + "\n".join(
    f"- {name}({', '.join(tool.parameters)}): {tool.description}" for name, tool in TOOLS.items()
)
