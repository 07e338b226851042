from opsagent import ToolCall, ToolRunner, User


def test_a_user_needs_the_role_and_the_service(use, fleet):
    viewer = User("engineer-2", {"viewer"}, {"checkout"})
    assert use("logs", viewer, containing="").outcome == "denied"
    assert use("status", viewer, service="payroll").outcome == "denied"
    assert fleet.requests == 0


def test_a_write_that_is_declined_does_not_run(fleet, engineer):
    runner = ToolRunner(fleet.tools(), approve=lambda *_: False)
    call = ToolCall("c1", "scale", {"service": "checkout", "replicas": 5})
    assert runner.run(engineer, call).outcome == "declined"
    assert fleet.requests == 0


def test_a_call_that_does_not_fit_is_invalid_and_is_audited(use, runner):
    use("reboot")
    use("scale", replicas="5")
    assert [record.outcome for record in runner.audit] == ["invalid", "invalid"]


def test_secrets_are_hidden(use):
    assert use("logs", containing="password").text == "INFO connected with password [secret]"


def test_a_read_shows_the_write_before_it(use):
    use("status")
    use("scale", replicas=1)
    assert use("status").text == "1 replicas: 1.4"
