"""The `openai` SDK: the Responses API at OpenAI's own host, and chat completions at any other."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import openai

from agent_drills.agents.connections import open_client
from agent_drills.agents.deadline import within
from agent_drills.agents.errors import AgentError
from agent_drills.agents.model import Reply, Request
from agent_drills.agents.models import openai_chat, openai_responses, served

_OWN_URL = "https://api.openai.com/v1"


class OpenAIModel:
    def __init__(self, model_id: str, base_url: str | None = None) -> None:
        self.name = f"openai:{model_id}"
        self._model_id = model_id
        self._base_url = base_url or os.environ.get("OPENAI_BASE_URL") or _OWN_URL
        served.check_settings(self._base_url)
        # Regional hosts, such as eu.api.openai.com, are OpenAI's own too.
        self._at_openai = f".{urlsplit(self._base_url).hostname}".endswith(".api.openai.com")
        self._limit_field = "max_tokens"  # The only one that Ollama reads.
        if self._at_openai and not os.environ.get("OPENAI_API_KEY"):
            raise AgentError(
                f"{self.name} needs a key or a server: set OPENAI_API_KEY, or give --base-url."
            )

    def complete(self, request: Request) -> Reply:
        # A client for each call, since closing it is what ends the SDK's retries at the deadline.
        client = openai.OpenAI(
            api_key=os.environ.get("OPENAI_API_KEY") or served.NO_KEY,
            base_url=self._base_url,
            timeout=request.timeout,
            http_client=open_client(self._base_url),
        )
        ask = self._respond if self._at_openai else self._chat
        with client, served.one_line_failures(openai, self.name, request.timeout):
            response = within(request.timeout, lambda: ask(client, request))
        wire = openai_responses if self._at_openai else openai_chat
        try:
            reply: Reply = wire.read_reply(response, request)
        except (AttributeError, LookupError, TypeError):
            # The SDK does not validate what a server sends.
            raise served.not_a_reply(self.name) from None
        return reply

    def _respond(self, client: openai.OpenAI, request: Request) -> Any:
        body = openai_responses.write_request(request, self._model_id)
        return self._send(client.responses.create, body)

    def _chat(self, client: openai.OpenAI, request: Request) -> Any:
        create = client.chat.completions.create
        try:
            return self._send(create, openai_chat.write_request(request, self._limit_field))
        except openai.BadRequestError as error:
            if (error.param, error.code) != ("max_tokens", "unsupported_parameter"):
                raise
        # A gateway to OpenAI's reasoning models takes only the newer name.
        self._limit_field = "max_completion_tokens"
        return self._send(create, openai_chat.write_request(request, self._limit_field))

    def _send(self, create: Callable[..., Any], body: dict[str, Any]) -> Any:
        return create(model=self._model_id, **served.sendable(body))
