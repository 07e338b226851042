"""Stand-ins for models and tools, which follow a script and record what they were given."""

import threading
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from agent_drills.checking import expect, trace

# Far more calls than any check needs, and few enough to stop an endless loop at once.
MOST_MODEL_CALLS = 60


class ScriptedModel:
    """Gives its replies in turn, and then the last one again. An exception is raised instead.

    `calls` holds a deep copy of each prompt or list of messages, as it was at the time: an answer
    may go on appending to the same list. Replies are copied too, so checks can share them.
    """

    def __init__(self, *replies: object, name: str = "model") -> None:
        self.calls: list[Any] = []
        self._replies = replies
        self._name = name

    def __call__(self, messages: object) -> Any:
        reply = self._replies[min(len(self.calls), len(self._replies) - 1)]
        expect(len(self.calls), f"the number of calls to the {self._name}").to(
            f"stay below {MOST_MODEL_CALLS}",
            lambda count: count < MOST_MODEL_CALLS,
            hint="Nothing seems to end the loop.",
        )
        self.calls.append(_copied(messages))
        trace.sent(messages, to=self._name)
        trace.said(reply, by=self._name)
        if isinstance(reply, BaseException):
            raise reply
        return _copied(reply)

    def __repr__(self) -> str:
        steps = (
            f"raises {reply!r}" if isinstance(reply, BaseException) else f"replies {reply!r}"
            for reply in self._replies
        )
        return f"<{self._name} that {', then '.join(steps)}>"


class RecordedFunction:
    """A function of one text, such as a search or an embedding, that lists its `calls`.

    A failure shows it as `<label>`, and its calls under the `name`.
    """

    def __init__(self, label: str, function: Callable[[str], object], name: str = "tool") -> None:
        self.calls: list[str] = []
        self._label = label
        self._function = trace.tool(function, name)

    def __call__(self, text: str) -> Any:
        self.calls.append(_copied(text))
        return self._function(text)

    def __repr__(self) -> str:
        return f"<{self._label}>"


class Overtaking:
    """Makes the first of several calls end last, if the answer runs them on threads of its own.

    Create it on the check's thread. A sequential answer then never waits.
    """

    def __init__(self) -> None:
        self.threaded = False
        self._caller = threading.get_ident()
        self._last_has_run = threading.Event()

    def first(self) -> None:
        self.threaded = threading.get_ident() != self._caller
        if self.threaded:
            self._last_has_run.wait(0.02)
            time.sleep(0.003)  # For the last call to return as well.

    def last(self) -> None:
        self._last_has_run.set()


def escape_hint(got: object) -> str:
    """The hint for a message in which a name of another script has become `\\u` escapes."""
    if "\\u" not in str(got):
        return ""
    return "Put names in as they are. json.dumps escapes whatever is not ASCII."


def abridged(value: object) -> str:
    """`repr`, but a long text is shown by its start and its length."""
    if isinstance(value, str) and len(value) > 100:
        return f"<{len(value):,} characters: {value[:20]!r}...>"
    return repr(value)


def _copied(value: Any) -> Any:
    """`deepcopy`, but several times quicker on what messages are made of."""
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) is list:
        return [_copied(item) for item in value]
    return value if type(value) in (str, int, float) else deepcopy(value)
