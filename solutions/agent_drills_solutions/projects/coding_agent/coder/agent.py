"""The loop: ask the model, run the tools that it calls, and ask again until it answers."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from coder.compaction import compacted, size_in_tokens, summary_request
from coder.messages import Message, Model, Tool, ToolCall
from coder.tracing import Event, Listener

BeforeTool = Callable[[ToolCall], str | None]
"""Gives the reason to refuse the call, or None to let it go on."""
AfterTool = Callable[[ToolCall, str], str]
"""Gives the result as the model should see it."""


class StepLimitError(Exception):
    """The model was still calling tools when its steps ran out."""


@dataclass(frozen=True)
class Agent:
    """It holds only settings. A conversation lives and ends in `run`."""

    model: Model
    system: str = ""
    tools: Sequence[Tool] = ()
    max_steps: int = 30
    before_tool: Sequence[BeforeTool] = ()
    after_tool: Sequence[AfterTool] = ()
    context_limit: int | None = None
    listeners: Sequence[Listener] = ()
    clock: Callable[[], float] = time.monotonic

    def run(self, task: str) -> str:
        opening: list[Message] = [{"role": "user", "content": task}]
        if self.system:
            opening.insert(0, {"role": "system", "content": self.system})
        messages = list(opening)
        for _ in range(self.max_steps):
            if self.context_limit is not None and size_in_tokens(messages) > self.context_limit:
                summary = self._ask(summary_request(messages), [])["content"]
                if summary.strip():  # A long conversation is better than a lost one.
                    messages = compacted(opening, summary)
            reply = self._ask(messages, self.tools)
            if not reply["tool_calls"]:
                return reply["content"]
            messages.append(reply)
            messages += [self._answer(call) for call in reply["tool_calls"]]
        raise StepLimitError(f"No answer after {self.max_steps} steps.")

    def _ask(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Message:
        began = self.clock()
        reply = self.model(messages, tools)
        self._report({"type": "model", **reply["usage"]}, began)
        return reply

    def _answer(self, call: ToolCall) -> Message:
        began = self.clock()
        try:
            result, ok = self._run_tool(call), True
        except Exception as error:  # The model can often mend its own mistake, if it is told.
            result, ok = f"Error: {str(error) or type(error).__name__}", False
        self._report({"type": "tool", "name": call["name"], "ok": ok}, began)
        for after in self.after_tool:
            result = after(call, result)
        return {"role": "tool", "tool_call_id": call["id"], "content": result}

    def _run_tool(self, call: ToolCall) -> str:
        tools = {tool.name: tool for tool in self.tools}
        if call["name"] not in tools:
            raise LookupError(f"There is no tool {call['name']}. There are: {', '.join(tools)}.")
        for before in self.before_tool:
            if (reason := before(call)) is not None:
                raise PermissionError(reason)
        return tools[call["name"]].run(**call["args"])

    def _report(self, event: Event, began: float) -> None:
        event["seconds"] = self.clock() - began
        for listener in self.listeners:
            listener(event)
