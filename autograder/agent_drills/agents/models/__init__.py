"""The models that `--model` names. An SDK is imported only when its model is opened."""

import re
from collections.abc import Mapping

from agent_drills.agents.errors import require
from agent_drills.agents.hosts import url_of
from agent_drills.agents.model import Model, Usage
from agent_drills.agents.models.offline import NOTICE, OfflineModel, Skill
from agent_drills.agents.prices import cost_cents
from agent_drills.errors import DrillsError

_OLLAMAS_PORT = re.compile(r":11434(/|$)")
_OLLAMA_NOTICE = (
    "Port 11434 is Ollama's. When its context is full, often at 4,096 tokens, it drops the oldest "
    "messages without a word, the task first. `ollama ps` shows the context. To raise it, start "
    "the server with: OLLAMA_CONTEXT_LENGTH=64000 ollama serve"
)


def open_model(
    name: str, base_url: str | None = None, skills: Mapping[str, Skill] | None = None
) -> Model:
    """`skills` teach the offline model the caller's own kinds of work, by `Request.purpose`."""
    cost_cents(name, Usage())  # A fault in the price list must show before anything is spent.
    if name == "offline":
        if base_url:
            raise DrillsError("--base-url needs a model to ask for: add --model openai:NAME.")
        return OfflineModel(skills)
    provider, _, model_id = name.partition(":")
    if provider == "anthropic" and model_id:
        require("anthropic")
        from agent_drills.agents.models.anthropic_model import AnthropicModel

        return AnthropicModel(name, base_url)
    if provider == "openai" and model_id:
        require("openai")
        from agent_drills.agents.models.openai_model import OpenAIModel

        return OpenAIModel(name, base_url)
    raise DrillsError(f"There is no model {name!r}. Use offline, anthropic:NAME or openai:NAME.")


def notice_for(name: str, base_url: str | None = None) -> str:
    """What a user must know before trusting this model's answers, or ""."""
    if name == "offline":
        return NOTICE
    return _OLLAMA_NOTICE if _OLLAMAS_PORT.search(url_of(name, base_url) or "") else ""
