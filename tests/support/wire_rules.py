"""What the Anthropic and OpenAI services demand of a request, for the test servers to enforce."""

import hashlib
import json
import re

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
ANTHROPIC_FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice"}
BLOCK_FIELDS = {
    "text": {"text"},
    "thinking": {"thinking", "signature"},
    "tool_use": {"id", "name", "input"},
    "tool_result": {"tool_use_id", "content", "is_error"},
}
OPENAI_FIELDS = {"model", "max_tokens", "max_completion_tokens", "messages", "tools"}
RESPONSES_FIELDS = {"model", "input", "max_output_tokens", "store", "reasoning", "tools"}
ITEM_FIELDS = {
    "message": ({"role", "content"}, {"id", "status", "phase"}),
    "reasoning": ({"id", "summary"}, {"encrypted_content", "status"}),
    "function_call": ({"call_id", "name", "arguments"}, {"id", "status"}),
    "function_call_output": ({"call_id", "output"}, set()),
}
MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id", "reasoning_content"}


class Refused(Exception):
    pass


def demand(condition, reason):
    if not condition:
        raise Refused(reason)


def signature(body, turn, thinking):
    """Like the newest Claude models, bind a thought to all that came before its turn."""
    signed = [body.get("system"), body.get("tools"), body["messages"][:turn], thinking]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def check_anthropic(body, thoughts_by_call):
    extra = body.keys() - ANTHROPIC_FIELDS - {"thinking", "output_config"}
    demand(not extra, f"{extra}: extra inputs are not permitted")
    demand(body.get("max_tokens", 0) >= 1, "max_tokens must be at least 1")
    _check_thinking(body)
    for tool in body.get("tools", []):
        demand(NAME.fullmatch(tool["name"]), "a tool's name is invalid")
        demand(tool.get("input_schema", {}).get("type") == "object", "input_schema is no object")
        combined = tool["input_schema"].keys() & {"oneOf", "allOf", "anyOf"}
        demand(not combined, f"input_schema does not support {combined} at the top level")
    turns = body["messages"]
    demand(turns and turns[0]["role"] == "user", "the first message must be the user's")
    demand(turns[-1]["role"] == "user", "the last message must be the user's")
    waiting, seen = [], set()
    for number, turn in enumerate(turns):
        blocks = _check_blocks(turn)
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        demand(sorted(results) == sorted(waiting), "each tool_use needs its tool_result next")
        leading = blocks[: len(results)]
        demand(all(b["type"] == "tool_result" for b in leading), "tool_result must come first")
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        demand(len(seen) + len(waiting) == len(seen := seen | set(waiting)), "ids must be unique")
        thoughts = [block for block in blocks if block["type"] == "thinking"]
        for thought in thoughts:
            expected = signature(body, number, thought["thinking"])
            demand(thought["signature"] == expected, "thinking is bound to another conversation")
        if waiting and number == len(turns) - 2:
            demand(thoughts == thoughts_by_call.get(waiting[0], thoughts), "thinking was dropped")


def _check_blocks(turn):
    role, content = turn["role"], turn["content"]
    demand(role in ("user", "assistant") and len(turn) == 2, f"unexpected message: {role}")
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    demand(blocks, "a message must have content")
    for block in blocks:
        kind = block["type"]
        demand(block.keys() <= {"type", *BLOCK_FIELDS.get(kind, ())}, f"bad {kind} block")
        demand(kind != "text" or block["text"].strip(), "text must not be blank")
        demand(kind != "tool_result" or role == "user", "tool_result is for the user's turn")
        if kind == "tool_use":
            demand(role == "assistant" and NAME.fullmatch(block["id"]), "bad tool_use block")
            demand(isinstance(block["input"], dict), "tool_use.input must be an object")
    return blocks


def _check_thinking(body):
    thinking = body.get("thinking", {})
    budget_only = "-4-5" in body["model"]
    if thinking.get("type") == "enabled":
        demand(budget_only, "this model takes no thinking budget")
        demand(1024 <= thinking["budget_tokens"] < body["max_tokens"], "bad budget_tokens")
    if thinking.get("type") == "adaptive" or "output_config" in body:
        demand(not budget_only, "this model takes neither adaptive thinking nor an effort")
    demand(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "forced tool_choice")


def check_openai(body):
    extra = body.keys() - OPENAI_FIELDS - {"reasoning_effort"}
    demand(not extra, f"unsupported parameter: {extra}")
    limits = [body[name] for name in ("max_tokens", "max_completion_tokens") if name in body]
    demand(len(limits) < 2 and min(limits, default=1) >= 1, "give one limit, of at least 1")
    demand(body["messages"] and body.get("tools") != [], "an array must not be empty")
    for tool in body.get("tools", []):
        demand(NAME.fullmatch(tool["function"]["name"]), "a tool's name is invalid")
        demand(tool["function"]["parameters"].get("type") == "object", "parameters are no object")
        for parameter in tool["function"]["parameters"].get("properties", {}).values():
            pattern = parameter.get("pattern", "^$")
            demand(pattern[0] + pattern[-1] == "^$", "llama.cpp takes only anchored patterns")
    waiting = []
    for message in body["messages"]:
        role = message["role"]
        demand(role in ("system", "user", "assistant", "tool"), f"unknown role {role}")
        demand(message.keys() <= MESSAGE_FIELDS, "a message has an unknown field")
        calls = message.get("tool_calls")
        demand(calls != [], "tool_calls must not be empty")
        demand(calls or isinstance(message.get("content"), str), "content must be a string")
        if role == "tool":
            demand(message.get("tool_call_id") in waiting, "a tool message must answer a call")
            waiting.remove(message["tool_call_id"])
            continue
        demand(not waiting, "tool_calls must be followed by a tool message for each")
        waiting = [call["id"] for call in calls or []]
        for call in calls or []:
            demand(_is_json(call["function"]["arguments"]), "arguments must be JSON in a string")
    demand(not waiting, "tool_calls must be followed by a tool message for each")


def check_responses(body, items_by_id):
    """`items_by_id` has, for each item that was sent, the ids before and after it in its reply."""
    demand(body.keys() <= RESPONSES_FIELDS, f"unknown parameter: {body.keys() - RESPONSES_FIELDS}")
    demand(body.get("max_output_tokens", 16) >= 16, "max_output_tokens must be at least 16")
    effort = body.get("reasoning", {}).get("effort")
    demand(not (effort and body["model"].startswith("gpt-4")), "reasoning.effort is not supported")
    demand(effort in (None, "low", "medium", "high"), "this model does not take that effort")
    for tool in body.get("tools", []):
        demand(NAME.fullmatch(tool.get("name", "")), "a tool's name is missing or invalid")
        demand(tool["parameters"].get("type") == "object" and "strict" in tool, "bad tool")
    ids = [None, *(item.get("id") for item in body["input"]), None]
    waiting = set()
    for place, item in enumerate(body["input"], start=1):
        kind = item.get("type", "message")
        needed, optional = ITEM_FIELDS[kind]
        demand(needed <= item.keys() <= {"type", *needed, *optional}, f"bad {kind} item")
        if kind == "reasoning":
            demand(item.get("encrypted_content"), "items are not persisted when store is false")
            following = items_by_id[item["id"]][1]
            demand(following and ids[place + 1] == following, "reasoning needs its following item")
        elif (before := items_by_id.get(item.get("id"), [""])[0]).startswith("rs_"):
            demand(ids[place - 1] == before, "an item needs its reasoning item")
        if kind == "function_call":
            waiting.add(item["call_id"])
        elif kind == "function_call_output":
            demand(item["call_id"] in waiting, "no tool call found for this output")
            waiting.remove(item["call_id"])
    demand(not waiting, "no tool output found for a function call")


def _is_json(text):
    try:
        json.loads(text)
    except (TypeError, ValueError):
        return False
    return True
