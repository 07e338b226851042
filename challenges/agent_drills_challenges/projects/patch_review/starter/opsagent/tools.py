"""Tools, their users, and which calls are allowed."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from opsagent.messages import Outcome


@dataclass(frozen=True)
class User:
    """As of one request: roles and services change with the on-call rota."""

    id: str
    roles: Set[str]
    services: Set[str]


@dataclass(frozen=True)
class Tool:
    name: str
    function: Callable[..., object]
    parameters: Mapping[str, type]
    role: str = "viewer"
    writes: bool = False


class Refused(Exception):
    """The call may not run. The message is for the model."""

    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


def check_permission(tool: Tool, user: User) -> None:
    if tool.role not in user.roles:
        raise Refused("denied", f"{tool.name} needs the role {tool.role}.")


def check_arguments(tool: Tool, args: Mapping[str, Any], user: User) -> None:
    if args.keys() != tool.parameters.keys():
        raise Refused("invalid", f"{tool.name} takes: {', '.join(tool.parameters)}.")
    for name, kind in tool.parameters.items():
        if type(args[name]) is not kind:
            raise Refused("invalid", f"{name} must be of type {kind.__name__}.")
    if "service" in args and args["service"] not in user.services:
        raise Refused("denied", f"{user.id} is not on call for {args['service']}.")
