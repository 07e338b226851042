"""The tool agent: challenge 9's loop, with challenge 10's care of the history, on a model."""

import time
from dataclasses import dataclass, field

from agent_drills.agents.errors import ModelError, ModelTimeout
from agent_drills.agents.model import Message, Model, Reply, Request, ToolCall, Usage, arguments_of
from agent_drills.agents.parts import Parts
from agent_drills.agents.screen import Activity, Tell
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.agents.tool_agent import prompts
from agent_drills.agents.tool_agent.limits import Limits, TaskOutcome
from agent_drills.agents.tool_agent.tools import Toolbox, final_answer
from agent_drills_solutions.c09_budgeted_loop import ModelTurn, RunBudget, run_budgeted_loop
from agent_drills_solutions.c10_context_compaction import add_nudge, compact_history, is_repeating

PARTS = ("tool-calls", "budgeted-loop", "context-compaction", "safe-calculator", *SEARCH_PARTS)


@dataclass
class ToolAgent:
    """One attempt at one task. The three methods after `run` are what the loop is handed."""

    task: str
    model: Model
    toolbox: Toolbox
    parts: Parts = field(default_factory=Parts)
    limits: Limits = field(default_factory=Limits)
    reasoning: bool = False
    tell: Tell = lambda activity: None

    def run(self) -> TaskOutcome:
        started, limits = time.monotonic(), self.limits
        self._budget = self.parts.pick(RunBudget)(
            max_tokens=limits.tokens, max_calls=limits.calls, max_seconds=limits.seconds
        )
        self._usage = Usage()
        # These two are kept apart from the history, so that they outlive its compaction.
        self._calls: list[ToolCall] = []
        self._finding = ""
        outcome = self.parts.pick(run_budgeted_loop)(
            self.task,
            self._take_turn,
            self._run_tool,
            self._budget,
            max_steps=limits.steps,
            prepare=self._prepare,
        )
        answer = outcome.answer
        if outcome.stopped != "answered" and self._finding:
            answer = f"{answer}\n\n{self._finding}".strip()
        return TaskOutcome(
            answer, outcome.stopped, outcome.steps, self._usage, time.monotonic() - started
        )

    def _take_turn(self, history: list[Message]) -> ModelTurn:
        turn = self.parts.pick(ModelTurn)
        request = Request(
            [{"role": "system", "content": prompts.SYSTEM}, *history],
            self.toolbox.specs,
            max_tokens=16_000 if self.reasoning else 4096,  # Thinking is paid out of these.
            timeout=self._budget.seconds_left(),
            reasoning=self.reasoning,
        )
        try:
            reply = self._complete(request)
        except ModelTimeout:
            return turn({"role": "assistant", "content": ""}, "seconds", 0)
        tokens = reply.usage.total
        self.tell(Activity("model", f"{tokens:,} tokens. {reply.text}", "budgeted-loop"))
        if answer := final_answer(reply.tool_calls):
            return turn({"role": "assistant", "content": answer}, "end_turn", tokens)
        return turn(reply.message, reply.stop, tokens)

    def _run_tool(self, call: ToolCall) -> str:
        args = arguments_of(call)
        self._calls.append(call | {"args": args})
        self.tell(Activity(call["name"], ", ".join(map(str, args.values())), "tool-calls"))
        result = self.toolbox.run(call, self._budget.seconds_left())
        part = "safe-calculator" if call["name"] == "calculator" else None
        self.tell(Activity("result", result, part))
        if not result.startswith("Error"):
            self._finding = f"The last result, from {call['name']}:\n{result}"
        return result

    def _prepare(self, history: list[Message]) -> list[Message]:
        # A service refuses thinking that is replayed after anything before it has changed.
        # Some models think without --reasoning, so the history is searched for thinking too.
        afresh = self.reasoning or any("provider" in message for message in history)
        history = self.parts.pick(compact_history)(
            history,
            self._summarise,
            max_chars=self.limits.compact_at,
            keep_turns=0 if afresh else 2,
        )
        if self.parts.pick(is_repeating)(self._calls):
            self.tell(Activity("nudge", "The same call three times.", "context-compaction"))
            history = self.parts.pick(add_nudge)(history, prompts.NUDGE)
        return history

    def _summarise(self, old: list[Message]) -> str:
        prompt, timeout = prompts.summary_prompt(self.task, old), self._budget.seconds_left()
        try:
            reply = self._complete(Request(prompt, purpose="summarise", timeout=timeout))
        except ModelError:  # If the model is gone for good, the next turn says so.
            reply = Reply({})
        self._budget.charge(reply.usage.total)
        summary = "" if reply.stop == "refusal" else reply.text.strip()
        what = "a summary" if summary else "an excerpt, as the model gave no summary"
        detail = f"{len(old)} messages became {what}."
        self.tell(Activity("compact", detail, "context-compaction", warning=not summary))
        return summary or prompts.excerpt(old)

    def _complete(self, request: Request) -> Reply:
        reply = self.model.complete(request)
        self._usage += reply.usage
        return reply
