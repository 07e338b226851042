"""Web search through the Brave Search API."""

import html
import os
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent_drills.agents.errors import (
    AgentError,
    SourceError,
    SourceUnavailable,
    require,
)
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.search import Hit, Search

_URL = "https://api.search.brave.com/res/v1/web/search"
_MAX_QUERY_WORDS = 50
_MAX_QUERY_LENGTH = 400
_MAX_COUNT = 20
_TIMEOUT = 15


class _Result(BaseModel):
    url: str
    title: str
    description: str | None = None


class _Web(BaseModel):
    results: list[_Result]


class _Error(BaseModel):
    detail: str = ""


class _Response(BaseModel):
    # Brave leaves `web` out, or null, when nothing matches.
    web: _Web | None = None
    error: _Error | None = None


class BraveSearch:
    def __init__(self, api_key: str, url: str = _URL) -> None:
        require("httpx2")
        self._api_key = api_key.strip()
        self._url = url
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise AgentError("BRAVE_API_KEY holds a character that no key has. Set it again.")

    def search(self, query: str, limit: int = 5) -> list[Hit]:
        words = " ".join(query.split()[:_MAX_QUERY_WORDS])[:_MAX_QUERY_LENGTH]
        if not words:
            return []
        status, body = self._get(words, min(limit, _MAX_COUNT))
        try:
            response = _Response.model_validate_json(body)
        except ValidationError:
            response = _Response(error=_Error(detail="its reply cannot be read"))
        if status != 200 or response.error:
            raise self._failure(status, response.error or _Error())
        return [
            Hit(result.url, html.unescape(result.title), html.unescape(result.description or ""))
            for result in (response.web.results[:limit] if response.web else [])
        ]

    def _get(self, words: str, count: int) -> tuple[int, bytes]:
        import httpx2

        from agent_drills.agents.connections import open_client, proxy_advice

        client = open_client(self._url)
        try:
            response = client.get(
                self._url,
                params={
                    "q": words.encode(errors="replace").decode(),
                    "count": count,
                    "text_decorations": "false",
                },
                headers={"Accept": "application/json", "X-Subscription-Token": self._api_key},
                timeout=_TIMEOUT,
            )
        except httpx2.RequestError as error:
            advice = proxy_advice(self._url)
            raise SourceUnavailable(f"Brave Search cannot be reached: {error}.{advice}") from None
        finally:
            client.close()
        return response.status_code, response.content

    def _failure(self, status: int, error: _Error) -> SourceError:
        detail = " ".join(error.detail.replace(self._api_key, "[key]").split())[:300]
        what = "is over its rate limit" if status == 429 else "failed"
        kind = SourceUnavailable if status == 429 or status >= 500 else SourceError
        return kind(f"Brave Search {what} (HTTP {status}): {detail or 'no reason given'}")


def web_or_documents(
    docs: Path | None, warn: Callable[[str], None], parts: Parts | None = None
) -> Search:
    """Brave when `BRAVE_API_KEY` is set, or else the documents."""
    if key := os.environ.get("BRAVE_API_KEY", "").strip():
        if docs:
            warn(f"BRAVE_API_KEY is set, so the web is searched and not {docs}.")
        return BraveSearch(key)
    return Documents(docs, warn, parts=parts)
