"""What the SDK adapters share: checks of the settings, and one line for each kind of failure."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from agent_drills.agents.connections import open_client, proxy_advice
from agent_drills.agents.errors import AgentError, ModelError, ModelTimeout
from agent_drills.agents.model import ToolCall
from agent_drills.basics.text import one_line

# The SDKs insist on a key, and a local server ignores it.
NO_KEY = "not-needed"

_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")
_STATUSES = {
    401: "did not accept the key",
    403: "did not allow the request",
    404: "was not found; check the model's name and --base-url",
    429: "is over its rate limit or quota",
}


def check_settings(base_url: str) -> None:
    """Refuse a bad key, address or proxy before any work starts."""
    for variable in _KEY_VARIABLES:
        key = os.environ.get(variable, "")
        if not (key.isascii() and key.isprintable()) or key != key.strip():
            raise AgentError(f"{variable} holds a character that no key has. Set it again.")
    if not _is_web_address(base_url):
        raise AgentError("The base URL must be a web address, such as http://localhost:8080/v1.")
    open_client(base_url).close()


def sendable(body: dict[str, Any]) -> Any:
    """`body` without lone surrogates, such as half an emoji, which UTF-8 cannot carry."""
    return json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))


def write_arguments(call: ToolCall) -> str:
    # llama.cpp and vLLM parse the arguments in a history, and refuse it if they are malformed.
    args = call["args"] if isinstance(call["args"], dict) else {"malformed": call["args"]}
    return json.dumps(args, ensure_ascii=False)


def read_arguments(written: object) -> dict[str, Any] | str:
    """A call's arguments or, if they are no JSON object, their text."""
    try:
        args = json.loads(written or "{}") if isinstance(written, str | None) else written
    except (ValueError, RecursionError):
        args = None
    return args if isinstance(args, dict) else str(written)


@contextmanager
def one_line_failures(sdk: ModuleType, model_name: str, timeout: float) -> Iterator[None]:
    """Both SDKs give their exceptions the same names."""
    try:
        yield
    except (TimeoutError, sdk.APITimeoutError):
        raise ModelTimeout(f"{model_name} gave no reply within {timeout:.3g} seconds.") from None
    except sdk.APIConnectionError as error:
        url = error.request.url
        advice = proxy_advice(str(url)) or " Is it running?"
        raise ModelError(
            f"{model_name} cannot be reached at {url.netloc.decode()}.{advice}"
        ) from None
    except sdk.APIStatusError as error:
        status = error.status_code
        what = _STATUSES.get(status, "failed" if status >= 500 else "refused the request")
        raise ModelError(f"{model_name} {what} (HTTP {status}): {reason_in(error.body)}") from None
    except sdk.APIError as error:
        raise ModelError(f"{model_name} failed: {reason_in(error.message)}") from None
    except json.JSONDecodeError:
        raise not_a_reply(model_name) from None


def not_a_reply(model_name: str) -> ModelError:
    return ModelError(f"What {model_name} sent is not a model's reply. Check --base-url.")


def reason_in(body: object) -> str:
    """What a service's error says, as one short line."""
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = str(body or "no reason given")
    # A service may quote the key that it refuses.
    for key in filter(None, map(os.environ.get, _KEY_VARIABLES)):
        text = text.replace(key, "[key]")
    return shorten(one_line(text), 300)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
