"""What an agent tells its user while it works."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """One thing that happened. `part` is the id of the challenge whose code did it, if any."""

    label: str
    detail: str = ""
    part: str | None = None
    # Something went wrong, which the user should hear of even where steps are not shown.
    warning: bool = False


OnStep = Callable[[Step], None]


def ignore_step(step: Step) -> None:
    """The `OnStep` of a run that nobody watches."""
