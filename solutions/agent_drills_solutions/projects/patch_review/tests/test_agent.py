from opsagent import Agent, Reply, ScriptedModel, ToolCall


def asks_for_status(call_id):
    return Reply(calls=[ToolCall(call_id, "status", {"service": "checkout"})])


def test_the_model_can_try_again_after_a_timeout(fleet, runner, engineer):
    fleet.timeouts = 1
    model = ScriptedModel(asks_for_status("c1"), asks_for_status("c2"), Reply("It is up."))
    run = Agent(model, runner).ask(engineer, "Is checkout up?")
    assert [result.outcome for result in run.results] == ["failed", "ok"]
    assert run.answer == "It is up."


def test_a_model_that_never_answers_is_stopped(runner, engineer):
    model = ScriptedModel(asks_for_status("c1"))
    run = Agent(model, runner, max_steps=3).ask(engineer, "Is checkout up?")
    assert run.answer is None
    assert model.times_asked == 3
