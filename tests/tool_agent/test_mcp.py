"""`drills agent --mcp`, with real servers in processes of their own."""

import json
import shlex
import sys

import nbformat
import psutil
import pytest

from support.model_servers import Fail, Say, serve
from support.tool_agent import finalize, run_agent, run_as_json, texts

REFERENCE = shlex.join([sys.executable, "-m", "agent_drills_solutions.c23_mcp_server"])
OFFICIAL = """
import os, time
from mcp.server.mcpserver import MCPServer

server = MCPServer("sample")

@server.tool(name="sums.add")
def add(a: int, b: int) -> int:
    "Add two numbers."
    return a + b

@server.tool()
def calculator() -> str:
    return f"key={os.environ.get('OPENAI_API_KEY')} pid={os.getpid()}"

@server.tool()
def wait() -> str:
    time.sleep(60)

@server.tool()
def crash() -> str:
    os._exit(1)

server.run()
"""


def python(tmp_path, source):
    (tmp_path / "my server.py").write_text(source, encoding="utf-8")
    return shlex.join([sys.executable, str(tmp_path / "my server.py")])


@pytest.mark.parametrize("task", ["count_words: one two three", 'count_words {"text": "a b c"}'])
def test_the_offline_model_calls_a_tool_that_the_task_names(task):
    assert run_as_json(task, "--mcp", REFERENCE)["answer"] == "count_words gave: 3"


def test_a_model_uses_the_tools_of_two_servers_and_outlives_one(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    calls = [
        ("sums_add", {"a": 1, "b": 2}),
        ("sums_add", {"a": "one"}),
        ("calculator", {"expression": "6 * 7"}),
        ("calculator_2", {}),
        ("crash", {}),
        ("count_words", {"text": "a b"}),
    ]
    servers = ("--mcp", python(tmp_path, OFFICIAL), "--mcp", REFERENCE)
    with serve("openai", [Say(calls=calls), finalize("Done.")]) as server:
        assert run_as_json("Go.", *servers, server=server)["answer"] == "Done."

    assert "Add two numbers." in json.dumps(server.requests[0]["tools"])
    added, invalid, own, renamed, crashed, counted = texts(server.requests[1], "result")
    assert (added, own, counted) == ("3", "42", "2")
    assert invalid.startswith("Error: ")
    assert renamed.startswith("key=None")
    assert crashed.startswith("Error: the MCP server failed.")


def test_a_slow_tool_gets_only_the_time_that_is_left(tmp_path):
    report = run_as_json("wait: now", "--mcp", python(tmp_path, OFFICIAL), "--max-seconds", 0.3)
    assert report["stopped"] == "seconds"


def test_the_server_is_stopped_when_the_model_fails():
    before = set(psutil.Process().children())
    with serve("openai", [Fail(401)]) as server:
        run = run_agent("Go.", "--mcp", REFERENCE, server=server)
    assert (run.exit_code, run.stderr.count("\n")) == (1, 1)
    assert set(psutil.Process().children()) <= before


def test_my_notebook_is_a_server_once_its_answer_passes(catalog, tmp_path):
    path = tmp_path / "my server.ipynb"

    def run_with(source):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
        return run_agent("count_words: one two", "--mcp", path)

    assert "no answer to mcp-server yet" in run_with(catalog["mcp-server"].starter).stderr
    assert "count_words gave: 2" in run_with(catalog["mcp-server"].reference).stdout


def test_my_answer_in_a_python_file_is_a_server_without_a_main_block(catalog, tmp_path):
    path = tmp_path / "my server.py"
    path.write_text(catalog["mcp-server"].reference.partition("if __name__")[0], encoding="utf-8")
    assert "count_words gave: 2" in run_agent("count_words: one two", "--mcp", path).stdout


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "needs a command"),
        ('"open', "No closing quotation"),
        ("no-such-program", "no such program or answer file"),
        ("no such.ipynb", "no such program or answer file"),
    ],
)
def test_a_wrong_command_is_one_line(command, words):
    run = run_agent("Go.", "--mcp", command)
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    assert words in run.stderr


def test_a_server_that_fails_at_its_start_is_quoted(tmp_path):
    run = run_agent("Go.", "--mcp", python(tmp_path, "print('hello')\nimport nowhere"))
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    assert "No module named 'nowhere'" in run.stderr


UNUSUAL = """
import json, sys

EITHER = [{"properties": {name: {"type": "string"}}, "required": [name]} for name in ("id", "url")]
PAGES = {
    None: {"tools": [{"name": "first", "inputSchema": {"type": "object"}}], "nextCursor": ""},
    "": {"tools": [{"name": "find", "inputSchema": {"type": "object", "oneOf": EITHER}}]},
}
HELLO = {"capabilities": {"tools": {}}, "serverInfo": {"name": "unusual", "version": "1"}}
LINK = {"type": "resource_link", "name": "the report", "uri": "file:///report.md"}

for request in map(json.loads, sys.stdin):
    given, reply = request.get("params", {}), {"jsonrpc": "2.0", "id": request.get("id")}
    results = {
        "initialize": HELLO | {"protocolVersion": given.get("protocolVersion")},
        "tools/list": PAGES.get(given.get("cursor")),
        "tools/call": {"content": [LINK]},
    }
    result = results.get(request["method"])
    outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in request:
        print(json.dumps(reply | outcome), flush=True)
"""


def test_an_empty_cursor_alternatives_in_a_schema_and_a_link(tmp_path):
    with serve("anthropic", [Say(calls=[("find", {"id": "7"})]), finalize("Done.")]) as server:
        report = run_as_json("Go.", "--mcp", python(tmp_path, UNUSUAL), server=server)
    assert (report["answer"], server.refusals) == ("Done.", [])
    schemas = {tool["name"]: tool["input_schema"] for tool in server.requests[0]["tools"]}
    assert "first" in schemas and set(schemas["find"]["properties"]) == {"id", "url"}
    assert "file:///report.md" in json.dumps(server.requests[1])
