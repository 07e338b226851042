"""What every node of one run works with, and the one way that a node asks the model."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Event

from agent_drills.agents.deadline import unless_stopped
from agent_drills.agents.model import Message, Reply, Request, ToolSpec
from agent_drills.agents.parts import Parts
from agent_drills.agents.research.equipment import Equipment
from agent_drills.agents.research.storage import runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.research.storage.trace import Trace
from agent_drills.agents.screen import Tell
from agent_drills_solutions.c14_permissioned_tools import wrap_untrusted

# Long, since parallel steps queue up at a local server, which is slow to begin with.
_SECONDS_FOR_A_REPLY = 300


@dataclass(frozen=True)
class RunContext:
    home: Home
    run: runs.ResearchRun
    parts: Parts
    trace: Trace
    tell: Tell
    # A function, since deciding on a report needs neither the model's key nor the documents.
    equipment: Callable[[], Equipment]
    # Once it is set, each step ends at its next wait for the model or a tool.
    stop: Event = field(default_factory=Event)

    def prompt(self, system: str, task: str, material: object) -> list[Message]:
        """`material` comes from documents, even if reworded, so it is marked as untrusted."""
        fenced = self.parts.pick(wrap_untrusted)(json.dumps(material, ensure_ascii=False), "notes")
        content = "\n".join(filter(None, [f"Question: {self.run.question}", task, fenced]))
        return [{"role": "system", "content": system}, {"role": "user", "content": content}]

    def ask(
        self, purpose: str, step: str, messages: Sequence[Message], tools: Sequence[ToolSpec] = ()
    ) -> Reply:
        equipment = self.equipment()
        model = equipment.model
        with self.trace.call("chat", model.name, step) as span:
            request = Request(list(messages), tools, purpose, timeout=_SECONDS_FOR_A_REPLY)
            reply = unless_stopped(self.stop, lambda: model.complete(request))
            usage, cents = reply.usage, equipment.price(model.name, reply.usage)
            runs.charge(self.home, self.run.id, usage.total, cents)
            # By OpenTelemetry's convention, cached tokens count as input.
            span.set_attribute("gen_ai.usage.input_tokens", usage.total - usage.output_tokens)
            span.set_attribute("gen_ai.usage.output_tokens", usage.output_tokens)
            span.set_attribute("gen_ai.response.finish_reasons", [reply.stop])
            if cents is not None:
                span.set_attribute("research.cost_cents", cents)
        return replace(reply, message={**reply.message, "content": storable(reply.text)})


def storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which neither SQLite nor a checkpoint accepts."""
    return text.encode(errors="replace").decode()
