"""What the offline model needs to know to be the tool agent's model."""

import json
from dataclasses import replace

from agent_drills.agents.model import Message, Request
from agent_drills.agents.models.offline import Skill, act


def _act_on_task(request: Request) -> str | Message:
    """Only the first user message is the task. Later ones are a summary or a nudge."""
    system, task, *rest = request.messages
    turns = [message for message in rest if message["role"] != "user"]
    if rest and not turns:
        return str(rest[0]["content"])
    return act(replace(request, messages=[system, task, *turns]))


def _summarise(request: Request) -> Message:
    """With no tools to call, `act` quotes what the results say about the task."""
    work = json.loads(request.messages[-1]["content"])
    turns = [message for message in work["history"] if message["role"] != "user"]
    return act(Request([{"role": "user", "content": work["task"]}, *turns]))


SKILLS: dict[str, Skill] = {"act": _act_on_task, "summarise": _summarise}
