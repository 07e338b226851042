"""The `openai` SDK: the Responses API at OpenAI's own host, and chat completions at any other."""

from typing import Any

import openai

from agent_drills.agents.errors import ModelError
from agent_drills.agents.model import Reply, Request
from agent_drills.agents.models import openai_chat, openai_responses
from agent_drills.agents.models.served import ServedModel, sendable


class OpenAIModel(ServedModel):
    sdk = openai
    _limit_field = "max_tokens"  # The only one that Ollama reads.

    def send(self, client: openai.OpenAI, request: Request) -> Any:
        if self.at_provider:
            body = openai_responses.write_request(request, self.model_id)
            return client.responses.create(model=self.model_id, **sendable(body))
        try:
            return self._chat(client, request)
        except openai.BadRequestError as error:
            if (error.param, error.code) != ("max_tokens", "unsupported_parameter"):
                raise
        # A gateway to OpenAI's reasoning models takes only the newer name.
        self._limit_field = "max_completion_tokens"
        return self._chat(client, request)

    def read(self, response: Any, request: Request) -> Reply:
        if not self.at_provider:
            return openai_chat.read_reply(response, request)
        if response.error:
            raise ModelError(f"{self.name} failed: {self.reason_in(response.error.message)}")
        return openai_responses.read_reply(response, request)

    def _chat(self, client: openai.OpenAI, request: Request) -> Any:
        body = openai_chat.write_request(request, self._limit_field)
        return client.chat.completions.create(model=self.model_id, **sendable(body))
