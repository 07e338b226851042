"""Scripted servers for the Anthropic and OpenAI wires, which refuse what the services refuse.

with serve("anthropic", [Say(calls=[("calculator", {"expression": "2+2"})]), Say("4")]) as server:
    model = open_model(server.model_name, server.url)

The wire "responses" is OpenAI's own host. While it is served, the SDK's requests to that host are
handed to the local server, and none leaves the machine.
"""

import json
import threading
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from unittest.mock import patch

import httpx2

from support.loopback import Response, loopback
from support.wire_rules import Refused, check_anthropic, check_openai, check_responses, signature

WIRES = ("anthropic", "openai")
ALL_WIRES = (*WIRES, "responses")
MODELS = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-6-luna", "responses": "gpt-6-luna"}
PATHS = {
    "anthropic": "/v1/messages",
    "openai": "/v1/chat/completions",
    "responses": "/v1/responses",
}
INCOMPLETE_REASONS = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}
FINISH_REASONS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "refusal": "content_filter",
}


@dataclass
class Say:
    """A reply. `calls` are (name, args), and args given as a string are sent as they are.

    `stop` is in Anthropic's words on both wires; `max_tokens` makes a cut-off reply.
    """

    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    stop: str | None = None
    input_tokens: int = 100
    output_tokens: int = 20
    cached_tokens: int = 0


@dataclass
class Fail:
    """An error. The SDKs try 429 and 5xx three times in all, here with next to no wait."""

    status: int
    message: str = "Scripted failure."
    retry_after_ms: int = 1


class Hang:
    """No reply for as long as the server runs."""


class ModelServer:
    """`requests` are the bodies received, and `refusals` the reasons for any that were invalid."""

    def __init__(self, wire, script, model):
        provider = "anthropic" if wire == "anthropic" else "openai"
        self.wire, self.model_name, self.url = wire, f"{provider}:{model}", None
        self.requests, self.headers, self.refusals = [], [], []
        self.closing = threading.Event()
        self._ids = count(1)
        self._thoughts = {}
        steps = iter(() if callable(script) else script)
        ended = Fail(400, "The script has no more replies.")
        self._next = script if callable(script) else lambda body: next(steps, ended)

    def respond(self, request):
        if request.path != PATHS[self.wire]:
            return self._error(Fail(404, "Not found."))
        body = json.loads(request.body)
        self.requests.append(body)
        self.headers.append(request.headers)
        try:
            if self.wire == "anthropic":
                check_anthropic(body, self._thoughts)
            elif self.wire == "responses":
                check_responses(body, self._thoughts)
            else:
                check_openai(body)
        except Refused as refusal:
            self.refusals.append(str(refusal))
            return self._error(Fail(400, str(refusal)))
        step = self._next(body)
        if isinstance(step, Hang):
            self.closing.wait()
            return Response(status=500)
        if isinstance(step, Fail):
            return self._error(step)
        if isinstance(step, Response):
            return step
        stop = step.stop or ("tool_use" if step.calls else "end_turn")
        write = getattr(self, f"_{self.wire}")
        return Response(write(step, stop, body))

    def _error(self, fail):
        body = {"error": {"type": "invalid_request_error", "message": fail.message}}
        if self.wire == "anthropic":
            body["type"] = "error"
        return Response(body, fail.status, {"retry-after-ms": str(fail.retry_after_ms)})

    def _anthropic(self, say, stop, body):
        thoughts = []
        if say.thinking:
            signed = signature(body, len(body["messages"]), say.thinking)
            thoughts = [{"type": "thinking", "thinking": say.thinking, "signature": signed}]
        text = [{"type": "text", "text": say.text}] if say.text else []
        # On this wire the input is always an object, so malformed arguments are the wrong ones.
        uses = [
            {
                "type": "tool_use",
                "id": f"toolu_{next(self._ids)}",
                "name": name,
                "input": args if isinstance(args, dict) else {"malformed": args},
            }
            for name, args in say.calls
        ]
        self._thoughts.update({use["id"]: thoughts for use in uses})
        return {
            "id": f"msg_{next(self._ids)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": thoughts + text + uses,
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {
                "input_tokens": say.input_tokens,
                "output_tokens": say.output_tokens,
                "cache_read_input_tokens": say.cached_tokens or None,
                "cache_creation_input_tokens": None,
            },
        }

    def _openai(self, say, stop, body):
        message = {"role": "assistant", "content": say.text or None, "refusal": None}
        if say.thinking:
            message["reasoning_content"] = say.thinking
        for name, args in say.calls:
            text = args if isinstance(args, str) else json.dumps(args)
            call = {"type": "function", "function": {"name": name, "arguments": text}}
            message.setdefault("tool_calls", []).append({"id": f"call_{next(self._ids)}", **call})
        prompt_tokens = say.input_tokens + say.cached_tokens
        return {
            "id": f"chatcmpl-{next(self._ids)}",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [
                {"index": 0, "message": message, "finish_reason": FINISH_REASONS.get(stop, stop)}
            ],
            "usage": {
                "prompt_tokens": prompt_tokens,
                "completion_tokens": say.output_tokens,
                "total_tokens": prompt_tokens + say.output_tokens,
                "prompt_tokens_details": {"cached_tokens": say.cached_tokens},
            },
        }

    def _responses(self, say, stop, body):
        items = []
        if say.thinking:
            thought = {"type": "reasoning", "summary": [], "encrypted_content": say.thinking}
            items.append({"id": f"rs_{next(self._ids)}", **thought})
        if say.text:
            content = [{"type": "output_text", "text": say.text, "annotations": []}]
            message = {"type": "message", "role": "assistant", "content": content}
            items.append({"id": f"msg_{next(self._ids)}", "status": "completed", **message})
        for name, args in say.calls:
            text, number = args if isinstance(args, str) else json.dumps(args), next(self._ids)
            call = {"type": "function_call", "name": name, "arguments": text}
            items.append({"id": f"fc_{number}", "call_id": f"call_{number}", **call})
        ids = ["", *(item["id"] for item in items), ""]
        self._thoughts.update({ids[n]: (ids[n - 1], ids[n + 1]) for n in range(1, len(ids) - 1)})
        finished = stop in ("end_turn", "tool_use")
        details = None if finished else {"reason": INCOMPLETE_REASONS.get(stop, stop)}
        return {
            "id": f"resp_{next(self._ids)}",
            "object": "response",
            "model": body["model"],
            "status": "completed" if finished else "incomplete",
            "error": None,
            "incomplete_details": details,
            "output": items,
            "usage": {
                "input_tokens": say.input_tokens + say.cached_tokens,
                "input_tokens_details": {"cached_tokens": say.cached_tokens},
                "output_tokens": say.output_tokens,
            },
        }


@contextmanager
def every_host_at(port):
    """Hands each request to this local port, with the headers that its host would have got."""
    direct, send = httpx2.HTTPTransport(verify=False), httpx2.HTTPTransport.handle_request

    def to_loopback(transport, request):
        url = request.url.copy_with(scheme="http", host="127.0.0.1", port=port)
        sent = httpx2.Request(request.method, url, headers=request.headers, stream=request.stream)
        sent.extensions = request.extensions
        return send(direct, sent)

    with direct, patch.object(httpx2.HTTPTransport, "handle_request", to_loopback):
        yield


@contextmanager
def _in_place_of_openai(port):
    with patch.dict("os.environ", OPENAI_API_KEY="made-up-key"), every_host_at(port):
        yield


@contextmanager
def serve(wire, script, model=None):
    """`script` is a list of `Say`, `Fail`, `Hang` or `Response`, or a function of the body."""
    server = ModelServer(wire, script, model or MODELS[wire])
    with (
        loopback(server.respond) as port,
        _in_place_of_openai(port) if wire == "responses" else nullcontext(),
    ):
        server.port = port
        server.url = {
            "anthropic": f"http://127.0.0.1:{port}",
            "openai": f"http://127.0.0.1:{port}/v1",
            "responses": "https://api.openai.com/v1",
        }[wire]
        try:
            yield server
        finally:
            server.closing.set()
