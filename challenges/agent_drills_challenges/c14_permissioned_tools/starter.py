from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple


class GuardedTool(NamedTuple):
    fn: Callable[..., Any]
    permission: str
    scoped: bool = False
    untrusted: bool = False


class AuditEntry(NamedTuple):
    scope: str
    tool: str
    args: dict[str, Any]
    allowed: bool


def wrap_untrusted(text: str, source: str) -> str:
    """Mark text as data, in a wrapper that it cannot close."""
    raise NotImplementedError


class PermissionedExecutor:
    def __init__(
        self,
        tools: Mapping[str, GuardedTool],
        grants: Mapping[str, Collection[str]],
        audit: Callable[[AuditEntry], object],
    ) -> None:
        """Keep the tools, each scope's permissions, and the audit function."""
        raise NotImplementedError

    def allowed_tools(self, scope: str) -> list[str]:
        """The names of the tools that this scope may call."""
        raise NotImplementedError

    def execute(self, scope: str, name: str, args: dict[str, Any]) -> str:
        """Audit a call, run it if allowed, and give its result or an error."""
        raise NotImplementedError
