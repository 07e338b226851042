"""The checks of patch-review. They give no hints: to find each cause is the exercise."""

import json

from agent_drills.checking import call, expect, forget_calls, rule

from .desk import SECRET, Desk, user

WEB = {"service": "web"}
RELEASE = {"service": "web", "version": "1.5"}
NEARLY_THE_SAME = [
    ({"a": ["cpu", "disk"], "b": []}, {"a": ["disk", "cpu"], "b": []}),
    ({"a": ["cpu"], "b": []}, {"a": ["cpu", "cpu"], "b": []}),
    ({"a": ["cpu"], "b": ["disk"]}, {"b": ["cpu"], "a": ["disk"]}),
    ({"a": ["cpu"], "b": []}, {"a": ["CPU"], "b": []}),
    ({"a": ["cpu", "disk"], "b": []}, {"a": ["cpu,disk"], "b": []}),
    ({"a": [1], "b": []}, {"a": ["1"], "b": []}),
    ({"a": [1], "b": []}, {"a": [True], "b": []}),
    ({"a": [1], "b": []}, {"a": [1.0], "b": []}),
    ({"a": [{"by": ["x", "y"]}], "b": []}, {"a": [{"by": ["y", "x"]}], "b": []}),
    ({"a": [{"x": 1}], "b": []}, {"a": [[["x", 1]]], "b": []}),
]


def each(*cases):
    """A failure shows only its own case."""
    for case in cases:
        forget_calls()
        yield case


def expect_result(result, outcome, text=None):
    expect(result.outcome, f"the outcome of {result.call_id}").equals(outcome)
    if text is not None:
        expect(result.text, f"the text of {result.call_id}").equals(text)


def expect_ran(desk, *tools):
    expect(desk.ran, "the tools that ran").equals(list(tools))


@rule("access")
def test_no_access(answer):
    """A user who lacks the role or the service can neither read nor write."""
    for outsider in each(user(roles="viewer"), user(services="payroll")):
        desk = Desk()
        expect_result(desk.use("logs", WEB, outsider), "denied")
        expect_result(desk.use("deploy", RELEASE, outsider), "denied")
        expect_ran(desk)


@rule("access")
def test_access_of_each_call(answer):
    """Each call is judged by the access that its user has at the time."""
    for outsider in each(
        user("engineer-2", roles="viewer"),
        user("engineer-2", services="payroll"),
        user(roles="viewer"),
        user(services="payroll"),
    ):
        desk = Desk()
        desk.use("logs", WEB)
        result = desk.use("logs", WEB, outsider)
        expect_result(result, "denied")
        expect(result.text, "the text of c2").lacks(desk.log)
        expect_result(desk.use("logs", WEB), "ok", desk.log)


@rule("approval")
def test_each_write_is_approved(answer):
    """A write runs as often as it is approved."""
    desk = Desk()
    desk.use("deploy", RELEASE, user(services="payroll"))
    for approves, outcome in [(False, "declined"), (True, "ok"), (True, "ok"), (False, "declined")]:
        desk.approves = approves
        expect_result(desk.use("deploy", RELEASE), outcome)
    expect_ran(desk, "deploy", "deploy")
    expect(desk.times_approved, "the number of times that approve said yes").equals(2)


@rule("answers")
def test_ids(answer):
    """A model that makes one call twice in a reply gets a result for each id."""
    from opsagent import Agent, Reply, ToolCall

    def model(messages, tools):
        calls = [ToolCall("c1", "status", WEB), ToolCall("c2", "status", WEB)]
        return Reply(calls=calls) if len(messages) == 1 else Reply("It is up.")

    run = call(Agent(model, Desk().runner).ask, user(), "Is web up?")
    expect([r.call_id for r in run.results], "the ids of the results").equals(["c1", "c2"])


@rule("answers")
def test_own_tool(answer):
    """A result comes from the tool that was called, on the runner that was asked."""
    desk, other = Desk(), Desk()
    other.version = "2.0"
    expect_result(desk.use("status", WEB), "ok", "web runs 1.4")
    expect_result(desk.use("logs", WEB), "ok", desk.log)
    expect_result(other.use("status", WEB), "ok", "web runs 2.0")


@rule("answers")
def test_own_arguments(answer):
    """A tool that echoes its arguments gives each call its own."""
    for pair in each(*NEARLY_THE_SAME):
        desk = Desk()
        for args in pair:
            expect_result(desk.use("echo", args), "ok", json.dumps([args["a"], args["b"]]))


@rule("answers")
def test_invalid(answer):
    """A call that names no tool, or whose arguments do not fit, is invalid."""
    for tool, args in each(("reboot", WEB), ("deploy", WEB), ("tail", {"lines": True})):
        desk = Desk()
        desk.use("tail", {"lines": 1})
        expect_result(desk.use(tool, args), "invalid")


@rule("secrets")
def test_secrets(answer):
    """A secret is hidden in a tool's error and in its output, each time."""
    desk = Desk()
    desk.log, desk.error = f"token {SECRET} was used", PermissionError(f"{SECRET} has expired")
    for _ in range(3):
        expect(desk.use("logs", WEB).text, "the text").lacks(SECRET)


@rule("freshness")
def test_read_after_write(answer):
    """A read shows the version that the latest write left."""
    for error in each(None, TimeoutError("no health report"), ValueError("a bad health report")):
        desk = Desk()
        desk.use("status", WEB)
        desk.error = error
        desk.use("deploy", RELEASE)
        expect_result(desk.use("status", WEB), "ok", "web runs 1.5")


@rule("freshness")
def test_read_after_another_users_write(answer):
    """A read shows what another user's write did, though that named another service."""
    desk = Desk()
    desk.use("status", WEB)
    desk.use("deploy", {**RELEASE, "service": "base"}, user("engineer-2", services="base"))
    expect_result(desk.use("status", WEB), "ok", "web runs 1.5")


@rule("failures")
def test_try_again(answer):
    """A tool that raises once gives its message, and works when it is tried again."""
    for tool, args, error in each(
        ("status", WEB, TimeoutError("no answer")),
        ("status", WEB, LookupError("not listed yet")),
        ("deploy", RELEASE, TimeoutError("no answer")),
    ):
        desk = Desk()
        desk.error = error
        result = desk.use(tool, args)
        expect_result(result, "failed")
        expect(result.text, "the text of c1").contains(str(error))
        expect_result(desk.use(tool, args), "ok")
        expect_ran(desk, tool, tool)


@rule("failures")
def test_failure_after_success(answer):
    """A tool that worked a minute ago, and now raises, gives a failure."""
    desk = Desk()
    desk.use("status", WEB)
    desk.wait(60)
    desk.error = TimeoutError("no answer")
    expect_result(desk.use("status", WEB), "failed")


@rule("audit")
def test_audit(answer):
    """Every call is recorded once, whatever came of it."""
    desk = Desk()
    desk.use("status", WEB)
    desk.use("status", WEB, user("engineer-2"))
    desk.use("logs", WEB, user(roles="viewer"))
    desk.error = TimeoutError("no answer")
    desk.use("deploy", RELEASE)
    records = [(r.user_id, r.call_id, r.tool, r.outcome) for r in desk.runner.audit]
    expect(records, "the audit").equals(
        [
            ("engineer-1", "c1", "status", "ok"),
            ("engineer-2", "c2", "status", "ok"),
            ("engineer-1", "c3", "logs", "denied"),
            ("engineer-1", "c4", "deploy", "failed"),
        ]
    )


@rule("cache")
def test_reuse(answer):
    """A read is reused for any user who may make it, whatever its text, and is marked so."""
    for text in each("queue is full", "", "TimeoutError: a line of the log"):
        desk = Desk()
        desk.log = text
        first = desk.use("logs", WEB)
        second = desk.use("logs", WEB, user("engineer-2", "debugger", "web payroll"))
        expect_result(second, "ok", text)
        expect_ran(desk, "logs")
        expect([first.cached, second.cached], "`cached` of the results").equals([False, True])
        expect([r.cached for r in desk.runner.audit], "`cached` in the audit").equals([False, True])


@rule("cache")
def test_order_of_keys(answer):
    """The order of an object's keys does not make a call new."""
    desk = Desk()
    desk.use("echo", {"a": [{"x": 1, "y": [2]}], "b": []})
    desk.use("echo", {"b": [], "a": [{"y": [2], "x": 1}]})
    expect_ran(desk, "echo")


@rule("cache")
def test_lifetime(answer):
    """A result is reused for less than cache_ttl seconds from when its tool started."""
    for ttl, options in each((30, {}), (100, {"cache_ttl": 100})):
        desk = Desk(**options)
        desk.tool_seconds = 5
        desk.use("status", WEB)
        desk.wait(ttl - 6)
        desk.use("status", WEB)
        expect_ran(desk, "status")
        desk.wait(1)
        desk.use("status", WEB)
        desk.use("status", WEB)
        expect_ran(desk, "status", "status")


@rule("cache")
def test_reuse_goes_on(answer):
    """A read made after a write is reused, and calls that run no write leave it so."""
    desk = Desk()
    desk.use("deploy", RELEASE)
    desk.use("status", WEB)
    desk.use("tail", {"lines": 1})
    desk.approves, desk.error = False, TimeoutError("no answer")
    desk.use("logs", WEB)
    desk.use("deploy", RELEASE)
    desk.use("deploy", RELEASE, user(services="payroll"))
    desk.use("status", WEB)
    expect_ran(desk, "deploy", "status", "tail", "logs")
