"""Where an agent tells its user what it is doing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_drills.agents.parts import Parts


class Activity(NamedTuple):
    """One thing that happened. `part` is the id of the challenge whose code did it, if any."""

    label: str
    detail: str = ""
    part: str | None = None
    # Something went wrong, which the user should hear of even where activities are not shown.
    warning: bool = False


Tell = Callable[[Activity], None]


class Screen:
    """This one shows nothing, and keeps the notes and warnings for a view to show later."""

    def __init__(self) -> None:
        self.parts = Parts()
        self.notes: list[str] = []

    def begin(self, parts: Parts, challenge_ids: Sequence[str]) -> None:
        """Hears whose code is about to run."""
        self.parts = parts

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.note(text)

    def tell(self, activity: Activity) -> None:
        pass
