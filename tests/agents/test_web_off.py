"""What a model has read of the user's documents stays off the web, unless they say --web."""

import json
from contextlib import contextmanager
from functools import partial

import pytest
from click.testing import CliRunner

from agent_drills.agents.notebook.assistant import AssistantChat
from agent_drills.agents.notebook.research import ResearchTour
from agent_drills.agents.sources import brave
from agent_drills.cli import main
from support.loopback import Response, loopback
from support.model_servers import WIRES, Fail, Say, serve

WEB_TOOLS = {"web_search", "read_url"}
PLAN = Say(json.dumps({"steps": [{"id": "s1", "goal": "Look"}]}))


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/deal.md").write_text("The merger closes in May.", encoding="utf-8")
    return tmp_path / "docs"


@pytest.fixture
def web(monkeypatch):
    """One local server as Brave and as every page. `reached` has the paths asked of it."""

    def respond(request):
        respond.reached.append(request.path.partition("?")[0])
        return Response({})

    with loopback(respond) as port:
        respond.reached, respond.page = [], f"http://127.0.0.1:{port}/page"
        search = partial(brave.BraveSearch, url=f"http://127.0.0.1:{port}/search")
        monkeypatch.setattr(brave, "BraveSearch", search)
        monkeypatch.setenv("BRAVE_API_KEY", "made-up-key")
        respond.calls = [("web_search", {"query": "merger"}), ("read_url", {"url": respond.page})]
        yield respond


@contextmanager
def model(*script, wire="openai"):
    with serve(wire, script) as server:
        server.flags = ("--model", server.model_name, "--base-url", server.url)
        yield server


def drills(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def offered(server):
    tools = (tool for body in server.requests for tool in body.get("tools", []))
    return {tool.get("function", tool)["name"] for tool in tools}


def research(web, server, *flags):
    question = f"What does {web.page} say?"
    return drills("research", "start", question, "--allow-host", "127.0.0.1", *server.flags, *flags)


def test_the_assistant_has_no_web_tool_at_all(docs, web):
    with model(Say(calls=web.calls), Say("No."), Say("{}"), Say(calls=web.calls)) as server:
        drills("ask", "What is it?", "--docs", docs, *server.flags)
        AssistantChat(None, server.model_name, server.url, docs).ask("What is it?")
    assert (offered(server), web.reached) == ({"search", "calculator"}, [])


@pytest.mark.parametrize("wire", WIRES)
def test_the_tool_agent_searches_only_the_documents(docs, web, wire):
    with model(Say(calls=web.calls), Say("Done."), wire=wire) as server:
        run = drills("agent", "Go.", "--docs", docs, "--allow-host", "127.0.0.1", *server.flags)
    assert (offered(server), web.reached) == ({"web_search", "calculator", "finalize"}, [])
    assert "closes in May" in json.dumps(server.requests[1])
    assert "--web turns it on" in run.stderr


@pytest.mark.parametrize("flags", [[], ["--docs", "docs", "--web"]], ids=["no docs", "--web"])
def test_otherwise_it_has_the_web_beside_any_documents(docs, web, flags):
    calls = [*web.calls, ("search_documents", {"query": "merger"})]
    with model(Say(calls=calls), Say("Done.")) as server:
        run = drills("agent", "Go.", *flags, "--allow-host", "127.0.0.1", *server.flags)
    assert (web.reached, run.stderr) == (["/search", "/page"], "")
    assert ("closes in May" in json.dumps(server.requests[1])) == bool(flags)


@pytest.mark.parametrize("flags", [[], ["--web"]])
def test_a_research_run_keeps_its_choice_when_it_is_resumed(docs, web, flags):
    with model(Fail(400), PLAN, Say(calls=web.calls), Say("Gap: All.")) as server:
        failed = research(web, server, "--docs", docs, "--json", *flags)
        run_id = json.loads(failed.stdout)["run"]
        resumed = drills("research", "resume", run_id)
    assert offered(server) & WEB_TOOLS == (WEB_TOOLS if flags else set())
    assert web.reached == (["/search", "/page"] if flags else [])
    assert ("The web is off" in resumed.stderr) == (not flags)
    assert ("web_search denied" in drills("research", "show", run_id).stdout) == (not flags)


@pytest.mark.parametrize(
    ("flags", "has_the_web"), [([], False), (["--web"], True), (["--scope", "other"], True)]
)
def test_a_memory_of_documents_turns_the_web_off_for_its_scope(docs, web, flags, has_the_web):
    first = drills("research", "start", "When does the merger close?", "--docs", docs, "--json")
    drills("research", "approve", json.loads(first.stdout)["run"], "--actor", "s001")

    with model(PLAN, Say(calls=web.calls), Say("Gap: All.")) as server:
        research(web, server, *flags)

    assert ("in May" in json.dumps(server.requests[0])) == ("--scope" not in flags)
    assert web.reached == (["/search", "/page"] if has_the_web else [])


@pytest.mark.parametrize("allowed", [False, True])
def test_the_research_notebook_takes_the_same_choice(docs, web, allowed):
    with model(PLAN, Say(calls=web.calls[:1]), Say("Gap: All.")) as server:
        chosen = {"web": True} if allowed else {}
        ResearchTour(None, server.model_name, server.url, docs, **chosen).start("Merger?")
    assert web.reached == (["/search"] if allowed else [])
