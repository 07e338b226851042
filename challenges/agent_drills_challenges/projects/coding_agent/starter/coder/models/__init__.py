"""Opens the model that `--model` names, and decides which key goes to which host."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from coder.messages import Message, Model, ModelError, Tool
from coder.models.adapters import ask_anthropic, ask_chat_server, ask_openai

OWN_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
PLAIN_HEADERS = {"host", "accept", "content-type", "content-length", "anthropic-version"}


def open_model(name: str, base_url: str | None = None) -> Model:
    provider, _, model_id = name.partition(":")
    if provider not in OWN_URLS or not model_id:
        raise ModelError(f"There is no model {name!r}. Use anthropic:NAME or openai:NAME.")
    variable = "CODER_API_KEY" if base_url else f"{provider.upper()}_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not key and not base_url:
        raise ModelError(f"{name} needs a key or a server: set {variable}, or give --base-url.")
    try:
        sdk = import_module(provider)
    except ImportError as error:
        raise ModelError(f"{name} needs its SDK: pip install {provider}") from error

    def send_only_this_key(request: Any) -> None:
        """An SDK makes headers of several variables that were set for its provider alone."""
        for header in set(request.headers) - PLAIN_HEADERS:
            del request.headers[header]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    # Given no URL or no key, an SDK would take one from the environment.
    url = base_url or OWN_URLS[provider]
    hooks = {"request": [send_only_this_key] if base_url else []}
    http = sdk.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks)
    client = sdk.Client(api_key=key or "none", base_url=url, http_client=http)
    ask = ask_anthropic if provider == "anthropic" else ask_chat_server if base_url else ask_openai

    def model(messages: Sequence[Message], tools: Sequence[Tool]) -> Message:
        try:
            return ask(client, model_id, messages, tools)
        except sdk.APIError as error:
            raise ModelError(f"{name} at {url} failed: {error}") from error

    return model
