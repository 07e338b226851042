"""Checks for the MCP server. In core checks every message is well formed, and tools give text."""

import json

from pydantic import BaseModel, Field

from agent_drills.checking import call, expect, forget_calls, rule, trace

VERSION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo"
META = {VERSION_KEY: VERSION, CAPABILITIES_KEY: {}}
METHODS = ("server/discover", "tools/list", "tools/call")
CODES = {
    "INVALID_REQUEST": -32600,
    "METHOD_NOT_FOUND": -32601,
    "INVALID_PARAMS": -32602,
    "UNSUPPORTED_VERSION": -32022,
}


class Forecast(BaseModel):
    city: str
    days: int = Field(default=1, ge=1)


class Nothing(BaseModel):
    pass


class Stopped(Exception):
    pass


class Spy:
    """A tool that lists its `calls`."""

    def __init__(self):
        self.calls = []

    def __call__(self, asked):
        self.calls.append(asked)
        return "Done"


def tool_of(answer, name, run, description="Tell the time.", parameters=Nothing):
    return answer.McpTool(name, description, parameters, trace.tool(run, name))


def server_with(answer, weather=lambda asked: "Rain", clock=lambda asked: "Noon"):
    forget_calls()
    tools = [
        tool_of(answer, "weather", weather, "Get a forecast.", Forecast),
        tool_of(answer, "clock", clock),
    ]
    return answer.McpToolServer("town", "3.1", tools)


def request(method, request_id=1, meta=META, **params):
    params["_meta"] = dict(meta)
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def valid(method, **options):
    params = {"name": "clock", "arguments": {}} if method == "tools/call" else {}
    return request(method, **options, **params)


def response_to(server, message):
    response = call(server.handle, message)
    falsy_id = isinstance(message, dict) and message.get("id") in (0, "")
    hint = "Only a message with no id at all is a notification." if falsy_id else ""
    expect(response, "the response").is_a(dict, hint)
    return response


def part_of(response, key, hint=""):
    expect(response, "the response").to(
        f"hold a dict under {key!r}", lambda got: isinstance(got[key], dict), hint
    )
    return response[key]


def result_of(server, message, hint=""):
    return part_of(response_to(server, message), "result", hint)


def expect_fields(found, what, wanted):
    for key, value in wanted.items():
        expect(found, what).to(f"have the key {key!r}", lambda got, key=key: key in got)
        expect(found[key], f"{what}'s {key!r}").equals(value)


def expect_error(server, message, name):
    error = part_of(response_to(server, message), "error")
    expect(error.get("code"), f"the error's code, {name},").equals(CODES[name])
    expect(error.get("message"), "the error's message").is_a(str)
    return error


def text_of(server, *, failed, **params):
    hint = "The model reads only results. Use one with isError." if failed else ""
    result = result_of(server, request("tools/call", **params), hint)
    expect_fields(result, "the result", {"resultType": "complete", "isError": failed})
    expect(result.get("content"), "the result's content").to(
        "be one block of text",
        lambda got: len(got) == 1 and got[0]["type"] == "text" and type(got[0]["text"]) is str,
    )
    return result["content"][0]["text"]


def expect_not_run(tool):
    expect(len(tool.calls), "the number of times that the tool ran").equals(0)


def raising(error):
    def run(asked):
        raise error

    return run


@rule("responses")
def test_ids(answer):
    """A response carries its request's id, be it a number, a string, 0 or empty."""
    for request_id in (7, "7", 0, "", 2**53 + 1):
        response = response_to(server_with(answer), request("tools/list", request_id))
        expect_fields(response, "the response", {"jsonrpc": "2.0", "id": request_id})


@rule("responses")
def test_results_complete(answer):
    """Every result is marked complete, and has no error beside it."""
    for message in map(valid, METHODS):
        response = response_to(server_with(answer), message)
        expect_fields(part_of(response, "result"), "the result", {"resultType": "complete"})
        expect(set(response), "the response's keys").equals({"jsonrpc", "id", "result"})


@rule("responses")
def test_error_response(answer):
    """An error carries the id too, and has no result beside it."""
    old = request("tools/list", "b", META | {VERSION_KEY: "1"})
    for message in (request("prompts/list", "a"), request("prompts/list", 0), old):
        response = response_to(server_with(answer), message)
        expect(set(response), "the response's keys").equals({"jsonrpc", "id", "error"})
        expect_fields(response, "the response", {"jsonrpc": "2.0", "id": message["id"]})


@rule("responses")
def test_notifications(answer):
    """A notification gets no response, not even an error, and runs no tool."""
    tool = Spy()
    without_id = {key: value for key, value in valid("tools/call").items() if key != "id"}
    for message in ({"jsonrpc": "2.0", "method": "notifications/cancelled"}, without_id):
        expect(call(server_with(answer, clock=tool).handle, message)).equals(None)
    expect_not_run(tool)
    response_to(server_with(answer), valid("tools/list"))


@rule("discovery")
def test_discover(answer):
    """server/discover gives the version, the capabilities and who the server is."""
    result = result_of(server_with(answer), valid("server/discover"))
    wanted = {"supportedVersions": [VERSION], "capabilities": {"tools": {}}}
    expect_fields(result, "the result", wanted | {"ttlMs": 0, "cacheScope": "private"})
    info = {SERVER_INFO_KEY: {"name": "town", "version": "3.1"}}
    expect_fields(result.get("_meta"), "the result's _meta", info)


@rule("discovery")
def test_list(answer):
    """tools/list describes each tool, in the order given, every time."""
    server = server_with(answer)
    wanted = [("weather", "Get a forecast.", Forecast), ("clock", "Tell the time.", Nothing)]
    for _ in range(2):
        result = result_of(server, valid("tools/list"))
        expect_fields(result, "the result", {"ttlMs": 0, "cacheScope": "private"})
        expect(result.get("tools"), "the result's tools").to(
            "be a list of two", lambda tools: isinstance(tools, list) and len(tools) == 2
        )
        for tool, (name, description, model) in zip(result["tools"], wanted, strict=True):
            expect_fields(tool, "the tool", {"name": name, "description": description})
            expect_fields(tool, "the tool", {"inputSchema": model.model_json_schema()})


@rule("discovery")
def test_own_tools(answer):
    """A server lists only its own tools. With none, it still has the capability."""
    server_with(answer)
    empty = call(answer.McpToolServer, "empty", "1.0", [])
    expect_fields(result_of(empty, valid("tools/list")), "the result", {"tools": []})
    result = result_of(empty, valid("server/discover"))
    expect_fields(result, "the result", {"capabilities": {"tools": {}}})


@rule("discovery")
def test_name_as_given(answer):
    """A tool is listed under its name, letter for letter."""
    tool = tool_of(answer, "getTime", Spy())
    result = result_of(answer.McpToolServer("town", "3.1", [tool]), valid("tools/list"))
    expect(result.get("tools"), "the result's tools").to(
        "be one named 'getTime'", lambda tools: [tool["name"] for tool in tools] == ["getTime"]
    )


@rule("discovery")
def test_many_tools(answer):
    """All of 60 tools are listed."""
    tools = [tool_of(answer, f"clock_{n}", Spy()) for n in range(60)]
    result = result_of(answer.McpToolServer("town", "3.1", tools), valid("tools/list"))
    expect(result.get("tools"), "the result's tools").is_a(list)
    expect(len(result["tools"]), "the number of tools listed").equals(60)


@rule("calls")
def test_call(answer):
    """A tool runs once, on validated arguments with their defaults, as the very first request."""
    for arguments, days in [({"city": "Oslo", "days": "3"}, 3), ({"city": "Oslo"}, 1)]:
        tool = Spy()
        text = text_of(server_with(answer, tool), failed=False, name="weather", arguments=arguments)
        expect(text, "the text").equals("Done")
        expect(tool.calls, "what the tool was given").equals([Forecast(city="Oslo", days=days)])


@rule("calls")
def test_no_arguments(answer):
    """The arguments may be empty or left out, and each call runs the tool anew."""
    times = iter(["Noon", "One"])
    server = server_with(answer, clock=lambda asked: next(times))
    expect(text_of(server, failed=False, name="clock", arguments={}), "the text").equals("Noon")
    expect(text_of(server, failed=False, name="clock"), "the text").equals("One")


@rule("calls")
def test_called_by_name(answer):
    """A tool is called by its name, letter for letter."""
    tool = tool_of(answer, "getTime", Spy())
    server = answer.McpToolServer("town", "3.1", [tool])
    expect(text_of(server, failed=False, name="getTime", arguments={}), "the text").equals("Done")


@rule("calls")
def test_text_unchanged(answer):
    """A tool's string comes back as it is, even if it is empty or long, or reads like an error."""
    for text in ("", ' 東京 "a"\n', "Error: none", '{"error": "none"}', "word " * 4000 + "end"):
        server = server_with(answer, clock=lambda asked, text=text: text)
        expect(text_of(server, failed=False, name="clock", arguments={}), "the text").equals(text)


@rule("tool-errors")
def test_bad_arguments(answer):
    """Arguments that do not fit give a failed result that names the field, and run nothing."""
    for arguments, field in [({}, "city"), ({"city": "Oslo", "days": 0}, "days")]:
        tool = Spy()
        text = text_of(server_with(answer, tool), failed=True, name="weather", arguments=arguments)
        expect(text, "the text").contains(field)
        expect_not_run(tool)


@rule("tool-errors")
def test_tool_raises(answer):
    """Any exception of a tool is a failed result with its message, and the server goes on."""
    for kind in (ValueError, KeyError, OSError, Stopped):
        server = server_with(answer, clock=raising(kind("it has stopped")))
        text = text_of(server, failed=True, name="clock", arguments={})
        expect(text, "the text").contains("it has stopped")
        text_of(server, failed=False, name="weather", arguments={"city": "Oslo"})


@rule("tool-errors")
def test_no_message(answer):
    """An exception with no message is a failure all the same."""
    server = server_with(answer, clock=raising(TimeoutError()))
    text_of(server, failed=True, name="clock", arguments={})


@rule("protocol-errors")
def test_unknown_method(answer):
    """An unknown method is METHOD_NOT_FOUND. Letter case counts, and an id needs an answer."""
    for method in ("resources/list", "tools/delete", "clock", "Tools/List", "notifications/x"):
        expect_error(server_with(answer), request(method), "METHOD_NOT_FOUND")


@rule("protocol-errors")
def test_unknown_tool(answer):
    """An unknown tool is INVALID_PARAMS, and is named. Letter case counts."""
    for name in ("tides", "Clock", "clock ", "天気"):
        message = request("tools/call", name=name, arguments={})
        error = expect_error(server_with(answer), message, "INVALID_PARAMS")
        expect(error["message"], "the error's message").contains(name)


def expect_unsupported(server, message, version):
    error = expect_error(server, message, "UNSUPPORTED_VERSION")
    expect_fields(error, "the error", {"data": {"supported": [VERSION], "requested": version}})


@rule("versions")
def test_other_version(answer):
    """Every method refuses any other version, and says which one it speaks."""
    for method in METHODS:
        for version in ("2025-11-25", "2099-01-01", f"{VERSION}-draft", ""):
            tool, message = Spy(), valid(method, meta=META | {VERSION_KEY: version})
            expect_unsupported(server_with(answer, clock=tool), message, version)
            expect_not_run(tool)


@rule("versions")
def test_missing_meta(answer):
    """A request without params, _meta or one of its two keys is INVALID_PARAMS."""
    bare = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    halves = [valid("tools/call", meta={key: value}) for key, value in META.items()]
    for message in (bare, bare | {"params": {}}, *halves):
        expect_error(server_with(answer), message, "INVALID_PARAMS")


@rule("versions")
def test_client_capabilities(answer):
    """A client may have capabilities, or none."""
    for capabilities in ({"elicitation": {}}, {}):
        meta = META | {CAPABILITIES_KEY: capabilities}
        result_of(server_with(answer), valid("tools/list", meta=meta))


@rule("versions")
def test_no_session(answer):
    """What one request said does not hold for the next."""
    server = server_with(answer)
    result_of(server, valid("server/discover"))
    expect_error(server, valid("tools/list", meta={}), "INVALID_PARAMS")
    expect_unsupported(server, valid("tools/list", meta=META | {VERSION_KEY: "1"}), "1")
    result_of(server, valid("tools/list", meta=META | {"traceparent": "00"}))


@rule("structured")
def test_structured(answer):
    """Other output, falsy values too, is given both as it is and as JSON text."""
    like_a_result = {"content": [], "error": "none", "isError": True}
    for output in ({"hour": 12, "sharp": True}, [], 0, None, 0.123456789, like_a_result):
        server = server_with(answer, clock=lambda asked, output=output: output)
        result = result_of(server, valid("tools/call"))
        expect_fields(result, "the result", {"structuredContent": output})
        expect(text_of(server, failed=False, name="clock"), "the text").to(
            f"be the JSON {json.dumps(output)}",
            lambda text, output=output: (
                "".join(text.split()) == json.dumps(output, separators=(",", ":"))
            ),
        )


@rule("structured")
def test_not_json(answer):
    """A set or a NaN from a tool is a tool error."""
    for output in ({1, 2}, [float("nan")]):
        server = server_with(answer, clock=lambda asked, output=output: output)
        text_of(server, failed=True, name="clock")


def expect_invalid_request(answer, message, request_id):
    server = server_with(answer)
    response = response_to(server, message)
    expect_fields(response, "the response", {"jsonrpc": "2.0"})
    # MCP's schema leaves an unknown id out. Plain JSON-RPC makes it null. Either passes.
    expect(response.get("id"), "the response's id").equals(request_id)
    forget_calls()
    expect_error(server, message, "INVALID_REQUEST")


@rule("malformed")
def test_not_a_request(answer):
    """What is no JSON-RPC request is INVALID_REQUEST, with its id if it has one."""
    for message in ([valid("tools/list")], None, {}, {"method": "x"}, {"jsonrpc": "2.0"}):
        expect_invalid_request(answer, message, None)
    expect_invalid_request(answer, {"jsonrpc": "2.0", "method": 5}, None)
    for change in ({"jsonrpc": "1.0"}, {"method": 5}):
        expect_invalid_request(answer, valid("tools/list") | change, 1)


@rule("malformed")
def test_bad_id(answer):
    """An id of null, true or 1.5 is INVALID_REQUEST."""
    for request_id in (None, True, 1.5):
        expect_invalid_request(answer, request("tools/list", request_id), None)


@rule("malformed")
def test_wrong_types(answer):
    """Params of the wrong type are INVALID_PARAMS."""
    for message in (
        valid("tools/list") | {"params": []},
        valid("tools/list") | {"params": {"_meta": list(META)}},
        request("tools/call"),
        request("tools/call", name=["clock"]),
        request("tools/call", name="clock", arguments=[]),
    ):
        expect_error(server_with(answer), message, "INVALID_PARAMS")


@rule("old-clients")
def test_initialize(answer):
    """initialize is told which version the server speaks. Other methods still need _meta."""
    params = {"protocolVersion": "2025-06-18", "capabilities": {}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    expect_unsupported(server_with(answer), message, "2025-06-18")
    expect_error(server_with(answer), message | {"method": "tools/list"}, "INVALID_PARAMS")
