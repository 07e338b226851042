"""Model-written: a run is a generator of events, and the summary joins the task's own message.

A caller can stop or show a run between any two events. The size is a counter, which must be reset.
"""

import json
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any

from coder.messages import Message, Model, Tool, ToolCall

Event = dict[str, Any]
BeforeTool = Callable[[ToolCall], str | None]


class StepLimitError(Exception):
    pass


@dataclass
class Agent:
    model: Model
    system: str = ""
    tools: Sequence[Tool] = ()
    max_steps: int = 30
    before_tool: Sequence[BeforeTool] = ()
    after_tool: Sequence[Callable[[ToolCall, str], str]] = ()
    context_limit: int | None = None
    listeners: Sequence[Callable[[Event], object]] = ()
    clock: Callable[[], float] = time.monotonic

    def run(self, task: str) -> str:
        events = self.events(task)
        while True:
            began = self.clock()
            try:
                event = next(events) | {"seconds": self.clock() - began}
            except StopIteration as end:
                return str(end.value)
            for listener in self.listeners:
                listener(event)

    def events(self, task: str) -> Generator[Event, None, str]:
        system: list[Message] = [{"role": "system", "content": self.system}] if self.system else []
        turns: list[Message] = [{"role": "user", "content": task}]
        size = 0
        for _ in range(self.max_steps):
            if self.context_limit and size > self.context_limit:
                request = f"Summarise this work:\n{json.dumps(turns)}"
                summary = self.model([{"role": "user", "content": request}], ())
                yield {"type": "model", "purpose": "summary", **summary["usage"]}
                if text := summary["content"].strip():
                    turns = [{"role": "user", "content": f"{task}\n\nSo far: {text}"}]
            reply = self.model(system + turns, self.tools)
            yield {"type": "model", **reply["usage"]}
            if not reply["tool_calls"]:
                return reply["content"]
            turns.append(reply)
            size = reply["usage"]["input_tokens"] + reply["usage"]["output_tokens"]
            for call in reply["tool_calls"]:
                ok, result = self._attempt(call)
                yield {"type": "tool", "name": call["name"], "ok": ok}
                for hook in self.after_tool:
                    result = hook(call, result)
                turns.append({"role": "tool", "tool_call_id": call["id"], "content": result})
                size += len(result) // 4
        raise StepLimitError("Out of steps.")

    def _attempt(self, call: ToolCall) -> tuple[bool, str]:
        try:
            if reason := next(filter(None, (hook(call) for hook in self.before_tool)), None):
                return False, f"Error: {reason}"
            return True, {tool.name: tool for tool in self.tools}[call["name"]].run(**call["args"])
        except Exception as error:
            return False, f"Error: {error!r}"
