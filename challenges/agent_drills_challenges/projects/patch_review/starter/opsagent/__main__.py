"""Plays an incident from a model-written script."""

from opsagent import Agent, Fleet, Reply, ScriptedModel, ToolCall, ToolRunner, User

CHECKOUT = {"service": "checkout"}
CALLS = [
    ToolCall("c1", "status", CHECKOUT),
    ToolCall("c2", "metrics", {**CHECKOUT, "names": ["cpu_percent", "p95_ms"]}),
    ToolCall("c3", "logs", {**CHECKOUT, "containing": ""}),
    ToolCall("c4", "status", CHECKOUT),
    ToolCall("c5", "scale", {**CHECKOUT, "replicas": 5}),
    ToolCall("c6", "status", CHECKOUT),
]


def main() -> None:
    fleet = Fleet()
    runner = ToolRunner(fleet.tools(), approve=lambda *_: True, secrets=["example-password"])
    answer = Reply("It was short of CPU, so I scaled it to 5 replicas.")
    model = ScriptedModel(*(Reply(calls=[call]) for call in CALLS), answer)
    user = User("engineer-1", {"viewer", "debugger", "operator"}, {"checkout"})
    run = Agent(model, runner).ask(user, "Why is checkout slow?")
    for call, result in zip(CALLS, run.results, strict=True):
        print(f"{call.name} {call.args}\n    {result}")
    print(f"{run.answer}\n{fleet.requests} requests to the platform.")


if __name__ == "__main__":
    main()
