"""The agent: it takes a task to a model, and comes back with an answer."""

from coder.messages import Model


class Agent:
    def __init__(self, model: Model, system: str = "") -> None:
        raise NotImplementedError

    def run(self, task: str) -> str:
        raise NotImplementedError
