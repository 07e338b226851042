"""Whose code an agent runs for each challenge: the learner's answer, or else the reference."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from traceback import walk_tb
from types import ModuleType
from typing import Any, Literal, TypeVar, cast

from agent_drills.agents.errors import PartFailed
from agent_drills.errors import DrillsError

Owner = Literal["reference", "mine"]
T = TypeVar("T")


@dataclass(frozen=True)
class Parts:
    """`mine` maps a challenge's id to the learner's loaded answer."""

    mine: Mapping[str, ModuleType] = field(default_factory=dict)

    def pick(self, reference: T) -> T:
        """The learner's version of a function or class of a reference module, if there is one.

        An answer need not hold a challenge's given code, so that too falls back to the reference.
        """
        named: Any = reference
        # The module c05_agent_loop is the reference of the challenge agent-loop.
        _number, _, stem = named.__module__.rpartition(".")[2].partition("_")
        answer = self.mine.get(stem.replace("_", "-"))
        return cast(T, getattr(answer, named.__name__, reference))

    def owner(self, challenge_id: str) -> Owner:
        return "mine" if challenge_id in self.mine else "reference"

    def owners(self, challenge_ids: Iterable[str]) -> dict[str, Owner]:
        return {challenge_id: self.owner(challenge_id) for challenge_id in challenge_ids}

    @contextmanager
    def blame(self) -> Iterator[None]:
        """Turn an exception that came through a learner's code into one line that names it."""
        try:
            yield
        except (DrillsError, BrokenPipeError):
            raise
        except Exception as error:
            ids = {id(vars(answer)): challenge_id for challenge_id, answer in self.mine.items()}
            frames = [frame for frame, _ in walk_tb(error.__traceback__)]
            for frame in reversed(frames):
                if challenge_id := ids.get(id(frame.f_globals)):
                    where = f"Your {challenge_id} answer, in {frame.f_code.co_name}"
                    raise PartFailed(f"{where}, raised {error!r}.") from error
            raise
