"""The Messages API as a transport in this process, for the real client to talk to."""

import json
from typing import Any

import httpx2
from anthropic import Anthropic

from agent_drills.checking import expect, trace

Json = dict[str, Any]

MOST_REQUESTS = 15


class _Client(Anthropic):
    """The real client, which a failure shows by its script."""

    label = "<client>"

    def __repr__(self) -> str:
        return self.label


class FakeApi:
    """Gives its replies in turn, and then the last one again. A number is an HTTP error.

    `requests` holds the body of each request, as the API would see it.
    """

    def __init__(self, *replies: Json | int) -> None:
        self.requests: list[Json] = []
        self._replies = replies
        self._said: list[Json] = []
        connection = httpx2.Client(transport=httpx2.MockTransport(self._respond), trust_env=False)
        self.client = _Client(api_key="none", max_retries=0, http_client=connection)
        self.client.label = f"<client that gets {', then '.join(map(_summary, replies))}>"

    def _respond(self, request: httpx2.Request) -> httpx2.Response:
        reply = self._replies[min(len(self.requests), len(self._replies) - 1)]
        self.requests.append(json.loads(request.content))
        trace.sent(self._with_own_replies(self.requests[-1].get("messages")))
        expect(len(self.requests), "the number of requests").to(
            f"stay below {MOST_REQUESTS}",
            lambda count: count < MOST_REQUESTS,
            hint="Nothing seems to end the loop.",
        )
        if isinstance(reply, int):
            trace.said(f"HTTP {reply}")
            error = {"type": "api_error", "message": "The request failed."}
            return httpx2.Response(reply, json={"type": "error", "error": error})
        self._said.append({"stop_reason": reply["stop_reason"], "content": reply["content"]})
        trace.said(self._said[-1])
        return httpx2.Response(200, json=reply)

    def _with_own_replies(self, messages: object) -> object:
        """Each reply that came back whole, as it was traced, for the trace to call "its reply"."""
        if not isinstance(messages, list):
            return messages

        def as_traced(message: object) -> object:
            for said in reversed(self._said):
                if message == {"role": "assistant", "content": said["content"]}:
                    return said
            return message

        return [as_traced(message) for message in messages]


def reply(stop_reason: str, *blocks: Json, tokens: tuple[int, int] = (10, 5)) -> Json:
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "a-model",
        "content": list(blocks),
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }


def _summary(reply: Json | int) -> str:
    if isinstance(reply, int):
        return f"HTTP {reply}"
    blocks = (
        f"{block['name']}({block['input']})" if block["type"] == "tool_use" else block["type"]
        for block in reply["content"]
    )
    return f"[{', '.join(blocks)}] ending in {reply['stop_reason']}"
