"""What the SDK adapters share: which key goes where, a call's deadline, and its failures."""

import json
from abc import ABC, abstractmethod
from textwrap import shorten
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import httpx2

from agent_drills.agents.connections import key_in, open_client, proxy_advice
from agent_drills.agents.deadline import within
from agent_drills.agents.errors import ModelError, ModelTimeout
from agent_drills.agents.hosts import OTHER_HOSTS_KEY, PROVIDERS, url_of
from agent_drills.agents.model import Reply, Request, ToolCall, arguments_of
from agent_drills.basics.text import one_line
from agent_drills.errors import DrillsError

# The SDKs insist on a key, and a local server ignores it.
_NO_KEY = "not-needed"
_PLAIN_HEADERS = {
    *("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"),
    "anthropic-version",
}
_STATUSES = {
    401: "did not accept the key",
    403: "did not allow the request",
    404: "was not found; check the model's name and --base-url",
    429: "is over its rate limit or quota",
}


class ServedModel(ABC):
    """A bad key, address or proxy is refused when it is opened, before any work starts."""

    sdk: ModuleType  # Both SDKs give their client's arguments and their exceptions the same names.

    def __init__(self, name: str, base_url: str | None) -> None:
        provider_name, _, self.model_id = name.partition(":")
        self.name, self._url = name, str(url_of(name, base_url))
        self._provider = provider = PROVIDERS[provider_name]
        if not _is_web_address(self._url):
            raise DrillsError(
                "The base URL must be a web address, such as http://localhost:8080/v1."
            )
        self.at_provider = provider.owns(self._url)
        variables = provider.key_variables if self.at_provider else [OTHER_HOSTS_KEY]
        self._key = next(filter(None, map(key_in, variables)), "")
        if self.at_provider and not self._key:
            raise DrillsError(
                f"{name} needs a key or a server: set {variables[0]}, or give --base-url."
            )
        open_client(self._url).close()

    @abstractmethod
    def send(self, client: Any, request: Request) -> Any: ...

    @abstractmethod
    def read(self, response: Any, request: Request) -> Reply: ...

    def complete(self, request: Request) -> Reply:
        sdk, name = self.sdk, self.name
        try:
            # A client for each call, since closing it ends the SDK's retries at the deadline.
            with self._open_sdk_client(request.timeout) as client:
                response = within(request.timeout, lambda: self.send(client, request))
        except (TimeoutError, sdk.APITimeoutError):
            raise ModelTimeout(
                f"{name} gave no reply within {request.timeout:.3g} seconds."
            ) from None
        except sdk.APIConnectionError as error:
            place, advice = error.request.url.netloc.decode(), proxy_advice(self._url)
            raise ModelError(
                f"{name} cannot be reached at {place}.{advice or ' Is it running?'}"
            ) from None
        except sdk.APIStatusError as error:
            raise ModelError(self._refusal(error.status_code, error.body)) from None
        except sdk.APIError as error:
            raise ModelError(f"{name} failed: {self.reason_in(error.message)}") from None
        except json.JSONDecodeError:
            response = None
        try:
            return self.read(response, request)
        except (AttributeError, LookupError, TypeError):
            # The SDKs do not validate what a server sends.
            raise ModelError(
                f"What {name} sent is not a model's reply. Check --base-url."
            ) from None

    def reason_in(self, body: object) -> str:
        """What a service's error says, as one short line."""
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = inner
        text = str(body or "no reason given")
        # A service may quote the key that it refuses.
        return shorten(one_line(text.replace(self._key, "[key]") if self._key else text), 300)

    def _open_sdk_client(self, timeout: float) -> Any:
        http = open_client(self._url)
        if not self.at_provider:
            http.event_hooks = {"request": [self._for_another_host]}
        # Given no key, an SDK finds the provider's. Given one, it looks in no credentials file.
        key = None if self.at_provider else _NO_KEY
        return self.sdk.Client(api_key=key, base_url=self._url, timeout=timeout, http_client=http)

    def _for_another_host(self, request: httpx2.Request) -> None:
        """Only listed headers stay: an SDK makes headers of many variables, and may add more."""
        for header in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[header]
        if request.url.userinfo:  # A password in the URL was given for this host too.
            next(httpx2.BasicAuth(request.url.username, request.url.password).auth_flow(request))
        else:
            request.headers["Authorization"] = f"Bearer {self._key or _NO_KEY}"

    def _refusal(self, status: int, body: object) -> str:
        what = _STATUSES.get(status, "failed" if status >= 500 else "refused the request")
        if status in (401, 403) and not self._key:
            own = f"{self._provider.key_variables[0]} goes only to {self._provider.url}"
            what = f"wants a key: set {OTHER_HOSTS_KEY} to the one for that host, since {own}"
        return f"{self.name} {what} (HTTP {status}): {self.reason_in(body)}"


def sendable(body: dict[str, Any]) -> Any:
    """`body` without lone surrogates, such as half an emoji, which UTF-8 cannot carry."""
    return json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))


def write_arguments(call: ToolCall) -> str:
    # llama.cpp and vLLM parse the arguments in a history, and refuse it if they are malformed.
    return json.dumps(arguments_of(call), ensure_ascii=False)


def read_arguments(written: object) -> dict[str, Any] | str:
    """A call's arguments or, if they are no JSON object, their text."""
    try:
        args = json.loads(written or "{}") if isinstance(written, str | None) else written
    except (ValueError, RecursionError):
        args = None
    return args if isinstance(args, dict) else str(written)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
