"""Requests and replies of the Responses API. OpenAI's newer models take tools only there."""

import re
from typing import Any

from openai.types.responses import Response, ResponseUsage

from agent_drills.agents.model import (
    Message,
    Reply,
    Request,
    Usage,
    assistant_message,
    estimate_usage,
)
from agent_drills.agents.models.served import read_arguments, write_arguments

_Item = dict[str, Any]

_STOPS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}
_GENERATION = re.compile(r"gpt-(\d+)")


def write_request(request: Request, model_id: str) -> dict[str, Any]:
    body: dict[str, Any] = {
        "input": [item for message in request.messages for item in _items(message)],
        "max_output_tokens": request.max_tokens,
        "store": False,  # By default OpenAI keeps each response for 30 days or more.
    }
    generation = _GENERATION.match(model_id)
    if request.reasoning:
        body["reasoning"] = {"effort": "high"}
    elif generation and int(generation[1]) >= 6:
        # These think by default. Some refuse the effort "none", but all take "low".
        body["reasoning"] = {"effort": "low"}
    if request.tools:
        # A strict tool could have no optional parameter.
        body["tools"] = [{"type": "function", "strict": False, **vars(t)} for t in request.tools]
    return body


def read_reply(response: Response, request: Request) -> Reply:
    items: list[_Item] = [item.to_dict(mode="json", warnings=False) for item in response.output]
    said = [part for item in items if item["type"] == "message" for part in item["content"]]
    stop = "refusal" if any(part["type"] == "refusal" for part in said) else _stop(response)
    calls = [
        {"id": item["call_id"], "name": item["name"], "args": read_arguments(item["arguments"])}
        for item in items
        if item["type"] == "function_call" and stop == "end_turn"
    ]
    text = "".join(part.get("text") or part.get("refusal") or "" for part in said)
    message = assistant_message(text, calls)
    if stop == "end_turn" and _must_go_back_whole(items):
        message["provider"] = {"openai_responses": items}
    usage = _read_usage(response.usage) if response.usage else estimate_usage(request, message)
    return Reply(message, usage, "tool_use" if calls else stop)


def _items(message: Message) -> list[_Item]:
    text = message.get("content") or ""
    if message["role"] == "tool":
        return [
            {"type": "function_call_output", "call_id": message["tool_call_id"], "output": text}
        ]
    if received := message.get("provider", {}).get("openai_responses"):
        return list(received)
    calls = [
        {
            "type": "function_call",
            "call_id": call["id"],
            "name": call["name"],
            "arguments": write_arguments(call),
        }
        for call in message.get("tool_calls") or []
    ]
    return [{"role": message["role"], "content": text}, *calls] if text or not calls else calls


def _stop(response: Response) -> str:
    if response.status == "completed":
        return "end_turn"
    details = response.incomplete_details
    reason = str((details and details.reason) or response.status)
    return _STOPS.get(reason, reason)


def _must_go_back_whole(items: list[_Item]) -> bool:
    """The model wants its reasoning back with the items that followed it, and a message's phase.

    The service refuses reasoning that nothing follows, and has not stored any that lacks content.
    """
    thoughts = [item for item in items if item["type"] == "reasoning"]
    return (
        any(item["type"] == "reasoning" or item.get("phase") for item in items)
        and all(thought.get("encrypted_content") for thought in thoughts)
        and items[-1]["type"] != "reasoning"
    )


def _read_usage(usage: ResponseUsage) -> Usage:
    """The cache counts are part of the input's."""
    details = usage.input_tokens_details
    read, written = details.cached_tokens or 0, details.cache_write_tokens or 0
    return Usage(usage.input_tokens - read - written, usage.output_tokens, read, written)
