"""A model that follows a script, and refuses the requests that the provider would refuse."""

from copy import deepcopy
from itertools import count

from helpdesk.errors import Refused
from helpdesk.messages import Call, Message, Result, from_assistant


def use(name: str, **args: object) -> Call:
    """A call for a script. It gets its id when the model makes it."""
    return {"id": "", "name": name, "args": args}


class ScriptedModel:
    """Each step is a text to answer with, a list of calls to make, or an error to raise."""

    def __init__(self, *steps: str | list[Call] | Exception) -> None:
        self.requests: list[list[Message]] = []
        self.results: list[Result] = []  # Each that it was given, once.
        self._steps = list(steps)
        self._ids = (f"call_{number}" for number in count(1))

    def __call__(self, system: str, messages: list[Message]) -> Message:
        self.requests.append(deepcopy(messages))
        assert self._steps, "The script has run out."
        step = self._steps.pop(0)
        if isinstance(step, Exception):
            raise step
        _validate(messages)
        self.results += messages[-1].get("results", [])
        if isinstance(step, str):
            return from_assistant(step)
        calls = [Call(id=next(self._ids), name=call["name"], args=call["args"]) for call in step]
        return {"role": "assistant", "text": "", "calls": calls}


def _validate(messages: list[Message]) -> None:
    alternating = ["user", "assistant"] * (len(messages) // 2) + ["user"]
    if [message["role"] for message in messages] != alternating:
        raise Refused("400 invalid_request: roles must alternate, from user to user")
    asked: list[str] = []
    for index, message in enumerate(messages):
        answered = [result["call_id"] for result in message.get("results", [])]
        if answered != asked:
            raise Refused(f"400 invalid_request: messages.{index}: call ids do not match")
        if not (message["text"] or message.get("calls") or answered):
            raise Refused(f"400 invalid_request: messages.{index}: no content")
        asked = [call["id"] for call in message.get("calls", [])]
