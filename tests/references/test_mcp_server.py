"""The mcp-server reference as a real process, driven by the official client over stdio."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import mcp
import pytest
from pydantic import BaseModel

from agent_drills.grading.answers import answer_from_code
from agent_drills_challenges import c23_mcp_server as challenge
from agent_drills_solutions import c23_mcp_server as reference

STARTER = Path(challenge.__file__).with_name("starter.py")

NOISY_SERVER = """
from pydantic import BaseModel
from agent_drills_solutions.c23_mcp_server import McpTool, McpToolServer, serve_stdio

class Pair(BaseModel):
    a: int
    b: int

def divide(pair):
    print("dividing")
    return {"quotient": pair.a / pair.b}

serve_stdio(McpToolServer("sums", "2", [McpTool("divide", "Divide.", Pair, divide)]))
"""


def client_of(*arguments, **options):
    server = mcp.StdioServerParameters(command=sys.executable, args=list(arguments))
    return mcp.Client(server, **options)


def run_reference(lines):
    command = [sys.executable, reference.__file__]
    done = subprocess.run(command, input=lines, capture_output=True, check=True, timeout=60)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_official_client_discovers_lists_and_calls():
    async def use():
        async with client_of(reference.__file__) as client:
            assert client.protocol_version == "2026-07-28"
            assert client.server_info.name == "words"
            [tool] = (await client.list_tools()).tools
            assert tool.input_schema["required"] == ["text"]

            counted = await client.call_tool(tool.name, {"text": "東京 is\nlarge"})
            assert (counted.content[0].text, counted.is_error) == ("3", False)

            refused = await client.call_tool(tool.name)
            assert refused.is_error
            assert "Field required" in refused.content[0].text

            with pytest.raises(mcp.MCPError, match="Unknown tool: tides") as unknown:
                await client.call_tool("tides")
            assert unknown.value.code == reference.INVALID_PARAMS

    asyncio.run(use())


def test_a_tool_may_print_fail_and_give_data():
    async def use():
        async with client_of("-c", NOISY_SERVER) as client:
            failed = await client.call_tool("divide", {"a": 1, "b": 0})
            assert failed.is_error
            assert "division by zero" in failed.content[0].text
            result = await client.call_tool("divide", {"a": 1, "b": 4})
            assert result.structured_content == {"quotient": 0.25}

    asyncio.run(use())


def test_data_in_any_script_reaches_the_model_unescaped():
    class Nothing(BaseModel):
        pass

    tool = reference.McpTool("city", "Name a city.", Nothing, lambda given: ["東京"])
    meta = {reference.VERSION_KEY: reference.PROTOCOL_VERSION, reference.CAPABILITIES_KEY: {}}
    params = {"name": "city", "_meta": meta}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}

    response = reference.McpToolServer("atlas", "1", [tool]).handle(request)

    assert response["result"]["content"] == [{"type": "text", "text": '["東京"]'}]


def test_a_client_of_the_older_revision_is_told_the_version():
    async def use():
        async with client_of(reference.__file__, mode="legacy"):
            pass

    with pytest.RaisesGroup(
        pytest.RaisesExc(mcp.MCPError, match="2026-07-28"), flatten_subgroups=True
    ):
        asyncio.run(use())


def test_bad_lines_get_errors_and_the_server_goes_on():
    notification = b'{"jsonrpc": "2.0", "method": "notifications/cancelled"}'

    replies = run_reference(b"\n".join([b"{", b'"\xff"', b"[" * 100_000, notification, b"[]"]))

    assert [reply["error"]["code"] for reply in replies] == [-32700, -32700, -32700, -32600]
    # The revision's schema allows an error to have no id, but not an id of null.
    assert all(reply.keys() == {"jsonrpc", "error"} for reply in replies)


@pytest.mark.parametrize("unknown_id", ["", '"id": None, '])
def test_an_unknown_id_may_be_left_out_or_null(grader, catalog, unknown_id):
    server = catalog["mcp-server"]
    before, after = server.reference.split('{"jsonrpc": "2.0", **outcome}')
    code = before + '{"jsonrpc": "2.0", ' + unknown_id + "**outcome}" + after

    assert all(rule.met for rule in grader.grade(answer_from_code(server, code)).rules)


def test_a_finished_starter_serves_as_the_reference_does():
    def serving_code(path):
        return Path(path).read_text(encoding="utf-8").split("def serve_stdio")[1]

    assert serving_code(STARTER) == serving_code(reference.__file__)
