"""The agent is built from the challenges, and works with every known right answer to them."""

from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import pytest

from agent_drills.agents.model import Reply, assistant_message
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.agents.tool_agent.limits import Limits
from agent_drills.agents.tool_agent.loop import PARTS, ToolAgent
from agent_drills.agents.tool_agent.prompts import NUDGE
from agent_drills.agents.tool_agent.tools import Toolbox

LOOP_PARTS = [part for part in PARTS if part not in SEARCH_PARTS]


class StubbornModel:
    """Asks for one sum until it is nudged, and then gives the last result."""

    name = "stubborn"

    def complete(self, request):
        messages = request.messages
        if request.purpose == "summarise":
            return Reply(assistant_message("Notes."))
        if messages[-1]["content"] == NUDGE:
            return Reply(assistant_message(f"{messages[2]['content']} {messages[-2]['content']}"))
        call = {"id": "c1", "name": "calculator", "args": {"expression": "6 * 7"}}
        return Reply(assistant_message(tool_calls=[call]), stop="tool_use")


def assert_works_with(mine):
    parts = Parts(mine)
    toolbox = Toolbox({}, None, parts)
    run = ToolAgent("Multiply.", StubbornModel(), toolbox, parts, Limits(compact_at=500)).run()
    assert (run.stopped, run.steps) == ("answered", 4)
    assert "Notes." in run.answer and run.answer.endswith(" 42")


@pytest.mark.parametrize("part", LOOP_PARTS)
def test_every_name_that_a_learner_defines_is_used(catalog, part):
    reference = import_module(f"agent_drills_solutions.{catalog[part].folder.name}")
    used = set()

    def recording(name):
        return lambda *args, **kwargs: used.add(name) or getattr(reference, name)(*args, **kwargs)

    names = catalog[part].defines
    assert_works_with({part: SimpleNamespace(**{name: recording(name) for name in names})})
    assert used == set(names)


@pytest.mark.parametrize("part", LOOP_PARTS)
def test_every_right_answer_works_in_the_references_place(catalog, part):
    right = import_module(f"agent_drills_challenges.{catalog[part].folder.name}.right")
    designs = [module.name for module in iter_modules(right.__path__)]
    assert len(designs) >= 3
    for design in designs:
        assert_works_with({part: import_module(f"{right.__name__}.{design}")})
