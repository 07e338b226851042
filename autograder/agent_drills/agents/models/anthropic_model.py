"""Claude, through the Messages API of the `anthropic` SDK."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import anthropic

from agent_drills.agents.model import Message, Reply, Request, Usage, assistant_message
from agent_drills.agents.models.schemas import as_one_object
from agent_drills.agents.models.served import ServedModel, sendable

_Block = dict[str, Any]

_LEAST_THINKING_BUDGET = 1024
_GENERATION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:-(\d)\b)?")


class AnthropicModel(ServedModel):
    sdk = anthropic

    def send(self, client: anthropic.Anthropic, request: Request) -> Any:
        body = {
            "model": self.model_id,
            "max_tokens": request.max_tokens,
            "messages": _turns(request.messages),
            **_thinking(self.model_id, request),
        }
        if system := [m["content"] for m in request.messages if m["role"] == "system"]:
            body["system"] = "\n\n".join(system)
        if request.tools:
            body["tools"] = [
                {
                    "name": t.name,
                    "description": t.description,
                    "input_schema": as_one_object(t.parameters),
                }
                for t in request.tools
            ]
        return client.messages.create(**sendable(body))

    def read(self, response: anthropic.types.Message, request: Request) -> Reply:
        stop = response.stop_reason or "end_turn"
        blocks: list[_Block] = [
            block.to_dict(mode="json", warnings=False)
            for block in response.content
            if (block.type != "tool_use" or stop == "tool_use")
            and (block.type != "text" or block.text.strip())
        ]
        calls = [
            {"id": block["id"], "name": block["name"], "args": block["input"]}
            for block in blocks
            if block["type"] == "tool_use"
        ]
        message = assistant_message(
            "".join(b["text"] for b in blocks if b["type"] == "text"), calls
        )
        if any(block["type"] not in ("text", "tool_use") for block in blocks):
            # Thinking is signed with its place among the blocks, so all go back as they came.
            message["provider"] = {"anthropic": blocks}
        usage = Usage(
            response.usage.input_tokens or 0,
            response.usage.output_tokens or 0,
            response.usage.cache_read_input_tokens or 0,
            response.usage.cache_creation_input_tokens or 0,
        )
        finished = stop == "stop_sequence" or (stop == "tool_use" and not calls)
        return Reply(message, usage, "end_turn" if finished else stop)


def _thinking(model_id: str, request: Request) -> dict[str, Any]:
    """Up to 4.5 Claude takes a budget, and later an effort. From 5 on it thinks by default."""
    match = _GENERATION.search(model_id)
    generation = (int(match[1]), int(match[2] or 0)) if match else None
    if not request.reasoning:
        # Some of these refuse to have thinking turned off, but all take a low effort.
        return {"output_config": {"effort": "low"}} if generation and generation >= (5, 0) else {}
    if generation is None or generation > (4, 5):
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}
    if request.max_tokens <= _LEAST_THINKING_BUDGET:
        return {}
    budget = max(_LEAST_THINKING_BUDGET, request.max_tokens // 2)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _turns(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Results travel in a user turn, and all those of one reply in the same turn."""
    blocks = [
        ("assistant" if message["role"] == "assistant" else "user", block)
        for message in messages
        if message["role"] != "system"
        for block in _blocks(message)
    ]
    return [
        {"role": role, "content": [block for _, block in run]}
        for role, run in groupby(blocks, key=lambda pair: pair[0])
    ]


def _blocks(message: Message) -> list[_Block]:
    text = message.get("content") or ""
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}
        return [result | {"is_error": True} if text.startswith("Error") else result]
    if received := message.get("provider", {}).get("anthropic"):
        return list(received)
    blocks: list[_Block] = [{"type": "text", "text": text}] if text.strip() else []
    for call in message.get("tool_calls") or []:
        args = call["args"] if isinstance(call["args"], dict) else {}
        blocks.append({"type": "tool_use", "id": call["id"], "name": call["name"], "input": args})
    return blocks
