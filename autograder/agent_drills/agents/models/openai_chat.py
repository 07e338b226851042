"""Requests and replies of chat completions, which Ollama, llama.cpp and vLLM serve."""

from typing import Any
from uuid import uuid4

from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion

from agent_drills.agents.model import (
    Message,
    Reply,
    Request,
    ToolCall,
    Usage,
    assistant_message,
    estimate_usage,
)
from agent_drills.agents.models.served import read_arguments, write_arguments

_STOPS = {
    "stop": "end_turn",
    "tool_calls": "end_turn",
    "length": "max_tokens",
    "content_filter": "refusal",
}
# Where servers other than OpenAI's put a model's thinking, and look for it in a history.
_THINKING_FIELDS = ("reasoning_content", "reasoning")


def write_request(request: Request, limit_field: str) -> dict[str, Any]:
    """`limit_field` is the name by which this server takes the longest reply."""
    body = {
        limit_field: request.max_tokens,
        "messages": [_write(message) for message in request.messages],
    }
    if request.reasoning:
        body["reasoning_effort"] = "high"
    if request.tools:
        body["tools"] = [{"type": "function", "function": vars(t)} for t in request.tools]
    return body


def _write(message: Message) -> dict[str, Any]:
    written = {"role": message["role"], "content": message.get("content") or ""}
    if message["role"] == "tool":
        written["tool_call_id"] = message["tool_call_id"]
    if calls := message.get("tool_calls"):
        written["tool_calls"] = [_write_call(call) for call in calls]
    return {**written, **message.get("provider", {}).get("openai", {})}


def _write_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call["name"], "arguments": write_arguments(call)}
    return {"id": call["id"], "type": "function", "function": function}


def read_reply(response: ChatCompletion, request: Request) -> Reply:
    choice = response.choices[0]
    said = choice.message
    reason = choice.finish_reason or "stop"
    stop = "refusal" if said.refusal else _STOPS.get(reason, reason)
    # Some servers say "stop" beside tool calls, so the calls themselves decide.
    calls = [_read_call(call) for call in said.tool_calls or []] if stop == "end_turn" else []
    message = assistant_message(said.content or said.refusal or "", calls)
    if thinking := {f: text for f in _THINKING_FIELDS if (text := getattr(said, f, None))}:
        message["provider"] = {"openai": thinking}
    usage = _read_usage(response.usage) if response.usage else estimate_usage(request, message)
    return Reply(message, usage, "tool_use" if calls else stop)


def _read_call(call: Any) -> ToolCall:
    return {
        "id": call.id or f"call_{uuid4().hex[:12]}",
        "name": call.function.name,
        "args": read_arguments(call.function.arguments),
    }


def _read_usage(usage: CompletionUsage) -> Usage:
    """Unlike Anthropic's, these cache counts are part of the prompt's."""
    details = usage.prompt_tokens_details
    read = (details and details.cached_tokens) or 0
    written = (details and details.cache_write_tokens) or 0
    return Usage(usage.prompt_tokens - read - written, usage.completion_tokens or 0, read, written)
