"""The four tools, and what the model is told when a call goes wrong."""

import threading

import pytest

from agent_drills.agents.parts import Parts
from agent_drills.agents.tool_agent.tools import Toolbox
from support.loopback import Response, loopback
from support.model_servers import WIRES, Say, serve
from support.tool_agent import finalize, run_as_json, sum_up, texts


def results_of(calls, *flags, wire="openai"):
    with serve(wire, [Say(calls=calls), finalize("Done.")]) as server:
        assert run_as_json("Try it.", *flags, server=server)["answer"] == "Done."
    return texts(server.requests[1], "result")


def test_the_model_is_offered_four_tools():
    with serve("anthropic", [Say("Hello.")]) as server:
        assert run_as_json("Hello?", server=server)["answer"] == "Hello."
    offered = {t["name"]: t["input_schema"]["required"] for t in server.requests[0]["tools"]}
    assert offered == {
        "web_search": ["query"],
        "read_url": ["url"],
        "calculator": ["expression"],
        "finalize": ["answer"],
    }


@pytest.mark.parametrize("wire", WIRES)
def test_each_faulty_call_gets_an_error_and_spoils_no_other(wire):
    faulty = [
        ("teleport", {}),
        ("calculator", '{"expression": '),
        ("calculator", {"sum": "1"}),
        ("calculator", {"expression": "9**9**9"}),
        ("calculator", {"expression": "(1).real"}),
        ("read_url", {"url": "about.md"}),
        ("finalize", {"answer": " "}),
    ]
    *errors, last = results_of([*faulty, ("calculator", {"expression": "2 - 2"})], wire=wire)
    assert [error[:5] for error in errors] == ["Error"] * len(faulty)
    assert "web_search" in errors[0] and "too large" in errors[3]
    assert last == "0"


def test_finalize_ends_the_run_whatever_stands_beside_it():
    both = Say(calls=[*sum_up("1 + 1").calls, ("finalize", {"answer": 2})])
    with serve("openai", [both]) as server:
        report = run_as_json("Add.", server=server)
    assert report == {"answer": "2", "stopped": "answered", "steps": 1, "tokens": 120}


def test_search_gives_five_of_the_users_documents(tmp_path):
    for number in range(8):
        (tmp_path / f"{number}.md").write_text(f"Otter {number} swims.", encoding="utf-8")
    (found,) = results_of([("web_search", {"query": "otter"})], "--docs", tmp_path)
    assert found.count("Source: ") == 5


def test_a_local_page_is_read_only_if_its_host_is_allowed_and_is_cut():
    served = []

    def page(request):
        served.append(request.path)
        return Response("word " * 3000, headers={"Content-Type": "text/plain"})

    with loopback(page) as port:
        read = [("read_url", {"url": f"http://127.0.0.1:{port}/long"})]
        (refusal,) = results_of(read)
        assert "--allow-host" in refusal and served == []
        (text,) = results_of(read, "--allow-host", "127.0.0.1")
    assert len(text) == 5000 and text.startswith("word word") and text.endswith("cut.]")


def test_a_slow_search_is_given_only_the_time_that_is_left():
    released = threading.Event()

    class SlowSearch:
        def search(self, query, limit=5):
            released.wait()
            return []

    call = {"id": "c1", "name": "web_search", "args": {"query": "otter"}}
    result = Toolbox({"web_search": SlowSearch()}, None, Parts()).run(call, seconds_left=0.01)
    released.set()
    assert "took more than 0.01 seconds" in result
