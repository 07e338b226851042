"""One turn of tool use through Anthropic's client, with plain functions as the tools."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from anthropic import Anthropic
from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock
from pydantic import TypeAdapter, validate_call
from pydantic_core import to_json

MAX_TOKENS = 1024


@dataclass
class TurnResult:
    """How a turn ended. Only a stretch rule reads the two counts."""

    text: str
    stop_reason: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def anthropic_tool_for(function: Callable[..., object]) -> ToolParam:
    """Describe a function to the model, from its name, docstring and signature."""
    return {
        "name": function.__name__,
        "description": inspect.getdoc(function) or "",
        "input_schema": TypeAdapter(function).json_schema(),  # type: ignore[arg-type]
    }


def run_anthropic_turn(
    client: Anthropic,
    model: str,
    messages: list[MessageParam],
    functions: list[Callable[..., object]],
    max_requests: int = 5,
) -> TurnResult:
    """Ask the model, and run the functions that it calls, until it has answered."""
    tools = [anthropic_tool_for(function) for function in functions]
    by_name = {function.__name__: function for function in functions}
    history = list(messages)
    requests = input_tokens = output_tokens = 0
    while True:
        reply = client.messages.create(
            model=model, max_tokens=MAX_TOKENS, messages=history, tools=tools
        )
        requests += 1
        input_tokens += reply.usage.input_tokens
        output_tokens += reply.usage.output_tokens
        if reply.stop_reason not in ("tool_use", "pause_turn") or requests >= max_requests:
            text = "".join(block.text for block in reply.content if block.type == "text")
            return TurnResult(text, reply.stop_reason, input_tokens, output_tokens)

        history.append({"role": "assistant", "content": reply.content})
        if reply.stop_reason == "tool_use":
            calls = [block for block in reply.content if block.type == "tool_use"]
            results = [_result_of(call, by_name) for call in calls]
            history.append({"role": "user", "content": results})


def _result_of(
    call: ToolUseBlock, functions: dict[str, Callable[..., object]]
) -> ToolResultBlockParam:
    result: ToolResultBlockParam = {"type": "tool_result", "tool_use_id": call.id}
    try:
        function = functions.get(call.name)
        if function is None:
            raise LookupError(f"There is no tool named {call.name}.")
        output = validate_call(function)(**call.input)
    except Exception as error:
        # With its type, since the API refuses an error whose content is empty.
        result["content"] = f"{type(error).__name__}: {error}"
        result["is_error"] = True
    else:
        # The tool has done its work. Told that it failed, the model would run it again.
        result["content"] = output if isinstance(output, str) else _as_json(output)
    return result


def _as_json(value: object) -> str:
    try:
        return to_json(value).decode()  # It knows dates and dataclasses, and escapes no script.
    except ValueError:
        return repr(value)
