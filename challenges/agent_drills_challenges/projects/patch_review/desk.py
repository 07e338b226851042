"""The learner's runner, with tools, an approver and a clock that the checks control."""

import json

from agent_drills.checking import call, trace

SECRET = "example-token"


class Desk:
    def __init__(self, **options):
        from opsagent import Tool, ToolRunner

        self.version = "1.4"
        self.log = "queue is full"
        self.approves = True
        self.times_approved = 0
        self.error = None  # The next tool to run does its work, and then raises this.
        self.tool_seconds = 0
        self.ran = []
        self._now = 1000
        self._calls = 0

        def tool(function, parameters, role="viewer", writes=False):
            return Tool(function.__name__, self._watched(function), parameters, role, writes)

        def approve(user, request):
            trace.called("approve", user.id, request.id)
            trace.returned("approve", self.approves)
            self.times_approved += self.approves
            return self.approves

        tools = [
            tool(self.status, {"service": str}),
            tool(self.logs, {"service": str}, "debugger"),
            tool(self.tail, {"lines": int}),
            tool(self.echo, {"a": list, "b": list}),
            tool(self.deploy, {"service": str, "version": str}, "operator", writes=True),
        ]
        self.runner = ToolRunner(
            tools, approve=approve, secrets=[SECRET], clock=lambda: self._now, **options
        )

    def use(self, tool, args, by=None):
        """The calls have the ids c1, c2 and so on."""
        from opsagent import ToolCall

        self._calls += 1
        return call(self.runner.run, by or user(), ToolCall(f"c{self._calls}", tool, args))

    def wait(self, seconds):
        trace.slept(seconds)
        self._now += seconds

    def status(self, service):
        return f"{service} runs {self.version}"

    def logs(self, service):
        return self.log

    def tail(self, lines):
        return f"the last {lines} lines"

    def echo(self, a, b):
        return json.dumps([a, b])

    def deploy(self, service, version):
        self.version = version
        return "deployed"

    def _watched(self, function):
        def watched(**args):
            self.ran.append(function.__name__)
            result = function(**args)
            if self.tool_seconds:
                self.wait(self.tool_seconds)
            error, self.error = self.error, None
            if error:
                raise error
            return result

        return trace.tool(watched, function.__name__)


def user(user_id="engineer-1", roles="viewer debugger operator", services="web"):
    from opsagent import User

    return User(user_id, set(roles.split()), set(services.split()))
