"""The assistant's diagram, and one exchange with it."""

from agent_drills.agents.assistant import CHALLENGES
from agent_drills.agents.assistant.conversation import Exchange
from agent_drills.agents.parts import Parts
from agent_drills.agents.screen import Screen
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.agents.views.blocks import Answer, Paragraph, Row, Table, Tone, View
from agent_drills.agents.views.diagram import diagram
from agent_drills.basics.text import count, cut

_SKETCH = """\
message -> 6 -> 5 or 8 -> 3 -> 7 -> reply
each tool call of 5 or 8 -> 2 -> 1 -> 4 -> search or calculator"""


def whose_parts(screen: Screen) -> View:
    mine = sum(part in screen.parts.mine for part in CHALLENGES)
    return [
        Paragraph(f"{mine} of {len(CHALLENGES)} parts are yours.", "strong"),
        *diagram("assistant", _SKETCH, dict(enumerate(CHALLENGES, 1)), SEARCH_PARTS, screen),
    ]


def reply(exchange: Exchange, parts: Parts) -> View:
    rows = []
    for label, detail, part, warning in exchange.activities:
        whose = f" (your {part})" if part in parts.mine else f" ({part})" if part else ""
        tone: Tone = "problem" if warning else "strong" if part in parts.mine else "plain"
        rows.append(Row([label, cut(detail, 400) + whose], tone))
    title = f"{count(len(rows), 'step')}. {exchange.summary}"
    return [Answer(exchange.answer), Table(rows, title=title)]
