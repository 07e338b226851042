"""Web search through the Brave Search API."""

import html
import os

from pydantic import AliasPath, BaseModel, Field, ValidationError

from agent_drills.agents.errors import SourceError, SourceUnavailable, require
from agent_drills.agents.sources.search import Hit
from agent_drills.errors import DrillsError

_URL = "https://api.search.brave.com/res/v1/web/search"
_MAX_QUERY_WORDS = 50
_MAX_QUERY_LENGTH = 400
_MAX_COUNT = 20
_TIMEOUT = 15


class _Result(BaseModel):
    url: str
    title: str
    description: str | None = None


class _Response(BaseModel):
    # Brave leaves `web` out, or null, when nothing matches.
    results: list[_Result] = Field([], validation_alias=AliasPath("web", "results"))
    fault: str | None = Field(None, validation_alias=AliasPath("error", "detail"))


class BraveSearch:
    def __init__(self, api_key: str, url: str = _URL) -> None:
        require("httpx2")
        self._api_key = api_key.strip()
        self._url = url
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise DrillsError("BRAVE_API_KEY holds a character that no key has. Set it again.")

    def search(self, query: str, limit: int = 5) -> list[Hit]:
        words = " ".join(query.split()[:_MAX_QUERY_WORDS])[:_MAX_QUERY_LENGTH]
        if not words:
            return []
        status, body = self._get(words, min(limit, _MAX_COUNT))
        try:
            response = _Response.model_validate_json(body)
        except ValidationError:
            raise self._failure(status, "its reply cannot be read") from None
        if status != 200 or response.fault is not None:
            raise self._failure(status, response.fault or "no reason given")
        return [
            Hit(result.url, html.unescape(result.title), html.unescape(result.description or ""))
            for result in response.results[:limit]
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

    def _failure(self, status: int, fault: str) -> SourceError:
        detail = " ".join(fault.replace(self._api_key, "[key]").split())[:300]
        what = "is over its rate limit" if status == 429 else "failed"
        kind = SourceUnavailable if status == 429 or status >= 500 else SourceError
        return kind(f"Brave Search {what} (HTTP {status}): {detail}")


def open_web_search() -> BraveSearch | None:
    key = os.environ.get("BRAVE_API_KEY", "").strip()
    return BraveSearch(key) if key else None
