"""Brave's replies, from a local server."""

from urllib.parse import parse_qs, urlsplit

import pytest

from agent_drills.agents.errors import SourceError, SourceUnavailable
from agent_drills.agents.sources.brave import BraveSearch
from agent_drills.agents.sources.search import Hit
from support.loopback import Response, loopback


def search(response, query="otters", requests=None):
    def respond(request):
        if requests is not None:
            requests.append((parse_qs(urlsplit(request.path).query), request.headers))
        return response

    with loopback(respond) as port:
        return BraveSearch("made-up-key", f"http://127.0.0.1:{port}/").search(query)


def error(status, detail):
    body = {"type": "ErrorResponse", "error": {"id": "1", "status": status, "detail": detail}}
    return Response(body, status)


def test_results_become_hits():
    results = [
        {
            "url": "https://a.test/",
            "title": "Q &amp; A",
            "description": "It&#x27;s so.",
            "age": "1",
        },
        {"url": "https://b.test/", "title": "B"},
    ]
    requests = []
    hits = search(Response({"type": "search", "web": {"results": results}}), "a&b=c", requests)
    assert hits == [Hit("https://a.test/", "Q & A", "It's so."), Hit("https://b.test/", "B", "")]
    ((parameters, headers),) = requests
    assert parameters == {"q": ["a&b=c"], "count": ["5"], "text_decorations": ["false"]}
    assert headers["X-Subscription-Token"] == "made-up-key"


@pytest.mark.parametrize("body", [{}, {"web": None}, {"web": {"results": []}}])
def test_no_match_is_no_error(body):
    assert search(Response({"type": "search", **body})) == []


@pytest.mark.parametrize(("query", "length"), [("a " * 60, 99), ("a" * 500, 400)], ids=["n", "len"])
def test_a_long_query_is_cut_to_what_brave_takes(query, length):
    requests = []
    search(Response({}), query, requests)
    assert len(requests[0][0]["q"][0]) == length


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (error(429, "Slow down."), SourceUnavailable, r"rate limit \(HTTP 429\): Slow down"),
        (Response("<h1>Bad gateway</h1>", 502), SourceUnavailable, "HTTP 502"),
        (error(422, "made-up-key is invalid."), SourceError, r": \[key\] is invalid"),
        (Response("<h1>Sign in</h1>"), SourceError, "cannot be read"),
    ],
)
def test_a_fault_is_never_taken_for_no_results(response, kind, words):
    with pytest.raises(SourceError, match=words) as caught:
        search(response)
    assert caught.type is kind
