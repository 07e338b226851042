from collections.abc import Callable
from typing import Any


class ToolDispatcher:
    def __init__(self) -> None:
        """Start with no tools."""
        raise NotImplementedError

    def register(
        self,
        name: str,
        description: str,
        fn: Callable[..., Any],
    ) -> None:
        """Make `fn` available under `name`."""
        raise NotImplementedError

    def list_tools(self) -> list[dict[str, str]]:
        """The name and description of each tool."""
        raise NotImplementedError

    def dispatch(self, tool_name: str, args_json: str) -> str:
        """Run a tool, and return its result or an error as text."""
        raise NotImplementedError
