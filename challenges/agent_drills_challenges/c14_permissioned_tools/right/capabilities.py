"""Model-written answer: each scope gets a table of ready-made functions, and nothing else.

What a scope may not call is simply not in its table, but a later change to the grants has no
effect.
"""

import json
from collections.abc import Callable, Collection, Mapping
from functools import partial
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


ENTITIES = {ord(character): f"&#{ord(character)};" for character in '&<>"'}


def wrap_untrusted(text: str, source: str) -> str:
    opening = f'<untrusted source="{source.translate(ENTITIES)}">'
    return "\n".join([opening, text.translate(ENTITIES), "</untrusted>"])


def grants_for(permission: str) -> set[str]:
    """Every grant that would cover this permission."""
    colons = [index for index, character in enumerate(permission) if character == ":"]
    return {permission, *(permission[:index] + ":*" for index in colons)}


def use_tool(tool: GuardedTool, name: str, scope: str, args: dict[str, Any]) -> str:
    prefix = ""
    try:
        text = str(tool.fn(**(args | {"scope": scope} if tool.scoped else args)))
    except Exception as error:
        prefix, text = "Error from the tool:\n", f"{type(error).__name__}: {error}"
    return prefix + (wrap_untrusted(text, name) if tool.untrusted else text)


class PermissionedExecutor:
    def __init__(
        self,
        tools: Mapping[str, GuardedTool],
        grants: Mapping[str, Collection[str]],
        audit: Callable[[AuditEntry], object],
    ) -> None:
        self.audit = audit
        self.scoped = {name for name, tool in tools.items() if tool.scoped}
        self.table = {
            (scope, name): partial(use_tool, tool, name, scope)
            for scope in grants
            for name, tool in tools.items()
            if grants_for(tool.permission).intersection(grants[scope])
        }

    def allowed_tools(self, scope: str) -> list[str]:
        return [name for owner, name in self.table if owner == scope]

    def execute(self, scope: str, name: str, args: dict[str, Any]) -> str:
        names_another_scope = name in self.scoped and "scope" in args and args["scope"] != scope
        capability = None if names_another_scope else self.table.get((scope, name))
        self.audit(AuditEntry(scope, name, json.loads(json.dumps(args)), capability is not None))
        return capability(args) if capability else f"Error: permission denied ({name})"
