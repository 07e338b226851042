"""What a run may spend, and what it did spend."""

from dataclasses import dataclass
from typing import NamedTuple

from agent_drills.agents.model import Usage

# The values of `TaskOutcome.stopped` that name a limit. Each has a flag `--max-NAME`.
LIMIT_NAMES = ("steps", "tokens", "calls", "seconds")


@dataclass(frozen=True)
class Limits:
    """A step is a turn of the loop. Calls are all model calls, so summaries too."""

    steps: int = 12
    tokens: int = 100_000
    calls: int = 20
    seconds: float = 120
    compact_at: int = 80_000


class TaskOutcome(NamedTuple):
    """`stopped` is `answered`, one of `LIMIT_NAMES`, or the model's own reason."""

    answer: str
    stopped: str
    steps: int
    usage: Usage
    seconds: float
