"""What the agents' two notebooks share: where an agent's words go, and the widgets' script."""

from collections.abc import Sequence
from pathlib import Path

from agent_drills.agents.assembly import Choices
from agent_drills.agents.parts import Parts
from agent_drills.agents.steps import Step
from agent_drills.basics.text import one_line

FILES = Path(__file__).with_name("templates")


class Notes:
    """A screen that keeps notices and warnings for a view to show, and shows no steps."""

    def __init__(self) -> None:
        self.parts = Parts()
        self.lines: list[str] = []

    def begin(self, notice: str, parts: Parts, challenge_ids: Sequence[str]) -> None:
        self.parts = parts
        if notice:
            self.warn(notice)

    def warn(self, text: str) -> None:
        self.lines.append(text)

    def step(self, step: Step) -> None:
        pass


class Printer(Notes):
    """A screen that prints everything under the cell as it happens."""

    def warn(self, text: str) -> None:
        print(one_line(text))

    def step(self, step: Step) -> None:
        whose = f" (your {step.part})" if step.part in self.parts.mine else ""
        # One write, so that the lines of parallel steps do not run into each other.
        print(f"{step.label:11} {one_line(step.detail)[:300]}{whose}\n", end="")


def choices_from(
    mine: str | Path | None, model: str, base_url: str | None, docs: str | Path | None
) -> Choices:
    paths = [] if mine is None else [Path(mine).expanduser()]
    return Choices(model, base_url, Path(docs).expanduser() if docs else None, paths)


def script(name: str) -> str:
    """A widget's script, after the part by which it talks to the kernel."""
    return "\n".join((FILES / file).read_text(encoding="utf-8") for file in ("kernel.js", name))
