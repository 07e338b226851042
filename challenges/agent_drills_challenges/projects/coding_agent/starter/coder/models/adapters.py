"""One function for each API: it translates a conversation, sends it, and translates the reply."""

import json
from collections.abc import Sequence
from typing import Any

from coder.messages import Message, ModelError, Tool, ToolCall

MAX_REPLY_TOKENS = 8192
CUT_OFF = "The reply was cut off or refused, so its tool calls cannot be trusted."


def ask_anthropic(
    client: Any, model_id: str, messages: Sequence[Message], tools: Sequence[Tool]
) -> Message:
    """The Messages API. Results travel in a user turn, all those of one reply together."""
    body: dict[str, Any] = {"messages": []}
    turns = body["messages"]
    for message in messages:
        text = message["content"]
        if message["role"] == "system":
            body["system"] = text
        elif message["role"] == "assistant":
            turns.append({"role": "assistant", "content": message["raw"]})
        else:
            block = {"type": "text", "text": text}
            if call_id := message.get("tool_call_id"):
                block = {"type": "tool_result", "tool_use_id": call_id, "content": text}
            if not turns or turns[-1]["role"] != "user":
                turns.append({"role": "user", "content": []})
            turns[-1]["content"].append(block)
    if tools:
        body["tools"] = [_describe(tool, "input_schema") for tool in tools]
    response = client.messages.create(model=model_id, max_tokens=MAX_REPLY_TOKENS, **body)
    if response.stop_reason not in ("end_turn", "tool_use"):
        raise ModelError(CUT_OFF)
    blocks = [block for block in response.content if block.type != "text" or block.text.strip()]
    text = "".join(block.text for block in blocks if block.type == "text")
    calls = [ToolCall(id=b.id, name=b.name, args=b.input) for b in blocks if b.type == "tool_use"]
    raw = [block.to_dict() for block in blocks]
    return _reply(text, calls, raw, response.usage.input_tokens, response.usage.output_tokens)


def ask_openai(
    client: Any, model_id: str, messages: Sequence[Message], tools: Sequence[Tool]
) -> Message:
    """The Responses API. OpenAI's newer models take tools only there."""
    items = []
    for message in messages:
        text = message["content"]
        if message["role"] == "assistant":
            items += message["raw"]
        elif call_id := message.get("tool_call_id"):
            items.append({"type": "function_call_output", "call_id": call_id, "output": text})
        else:
            items.append({"role": message["role"], "content": text})
    offered = [{"type": "function", "strict": False, **_describe(tool)} for tool in tools]
    response = client.responses.create(model=model_id, input=items, tools=offered, store=False)
    if response.status != "completed":
        raise ModelError(CUT_OFF)
    asked = [item for item in response.output if item.type == "function_call"]
    calls = [_call(item.call_id, item) for item in asked]
    raw, usage = [item.to_dict() for item in response.output], response.usage
    return _reply(response.output_text, calls, raw, usage.input_tokens, usage.output_tokens)


def ask_chat_server(
    client: Any, model_id: str, messages: Sequence[Message], tools: Sequence[Tool]
) -> Message:
    """Chat completions, which Ollama, llama.cpp and vLLM serve."""
    body: dict[str, Any] = {"messages": [message.get("raw", message) for message in messages]}
    if tools:
        body["tools"] = [{"type": "function", "function": _describe(tool)} for tool in tools]
    response = client.chat.completions.create(model=model_id, **body)
    if not getattr(response, "choices", None):
        raise ModelError("What the server sent is no model's reply. Check --base-url.")
    choice, usage = response.choices[0], response.usage
    if choice.finish_reason in ("length", "content_filter"):
        raise ModelError(CUT_OFF)
    text = choice.message.content or ""
    calls = [_call(call.id, call.function) for call in choice.message.tool_calls or []]
    raw: dict[str, Any] = {"role": "assistant", "content": text}
    for call in calls:  # Written anew, since a server refuses a history with broken JSON in it.
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        written = {"id": call["id"], "type": "function", "function": function}
        raw.setdefault("tool_calls", []).append(written)
    tokens = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
    return _reply(text, calls, raw, *tokens)


def _describe(tool: Tool, schema_key: str = "parameters") -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, schema_key: tool.schema}


def _call(call_id: str, function: Any) -> ToolCall:
    """Broken JSON becomes an argument that no tool takes, so that the model hears of it."""
    try:
        args = dict(json.loads(function.arguments or "{}"))
    except (ValueError, TypeError):
        args = {"invalid_json": function.arguments}
    return {"id": call_id, "name": function.name, "args": args}


def _reply(text: str, calls: list[ToolCall], raw: Any, read: int, written: int) -> Message:
    return {
        "role": "assistant",
        "content": text,
        "tool_calls": calls,
        "usage": {"input_tokens": read, "output_tokens": written},
        "raw": raw,
    }
