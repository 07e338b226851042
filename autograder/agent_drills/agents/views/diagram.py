"""A picture of an agent that marks the learner's parts, with what was said as it was built."""

from collections.abc import Mapping, Sequence

from agent_drills.agents.screen import Screen
from agent_drills.agents.views.blocks import Paragraph, Picture, View


def diagram(
    name: str, sketch: str, drawn: Mapping[int, str], not_drawn: Sequence[str], screen: Screen
) -> View:
    """`drawn` has the parts that the picture shows, by their challenges' numbers."""

    def whose(part: str) -> str:
        return "yours" if part in screen.parts.mine else "reference"

    key = "\n".join(f"{number} {part:22} {whose(part)}" for number, part in drawn.items())
    others = ", ".join(f"{part} ({whose(part)})" for part in not_drawn)
    return [
        Picture(name, f"{sketch}\n\n{key}", screen.parts.mine),
        *(Paragraph(note, "quiet") for note in [f"Also used: {others}.", *screen.notes]),
    ]
