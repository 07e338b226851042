import pytest
from opsagent import Fleet, ToolCall, ToolRunner, User


@pytest.fixture
def fleet():
    return Fleet()


@pytest.fixture
def engineer():
    return User("engineer-1", {"viewer", "debugger", "operator"}, {"checkout"})


@pytest.fixture
def runner(fleet):
    return ToolRunner(fleet.tools(), approve=lambda *_: True, secrets=["example-password"])


@pytest.fixture
def use(runner, engineer):
    """Makes one call: `use("scale", replicas=5)`."""

    def use(tool, user=engineer, service="checkout", **args):
        call_id = f"c{len(runner.audit) + 1}"
        return runner.run(user, ToolCall(call_id, tool, {"service": service, **args}))

    return use
