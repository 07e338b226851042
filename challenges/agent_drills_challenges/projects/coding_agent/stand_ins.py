"""A scripted model, a scratch repository, and ways to reach the learner's code."""

import io
from contextlib import redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from importlib import import_module
from types import SimpleNamespace

import pytest

from agent_drills.checking import call, trace

TASK = "Mend the parser"
MOST_MODEL_CALLS = 60


def theirs(module, name):
    """Imported only now, when the stand-ins are in place."""
    try:
        if found := getattr(import_module(f"coder.{module}"), name, None):
            return found
    except ModuleNotFoundError as error:
        if error.name != f"coder.{module}":
            raise
    pytest.fail(f"There is no `{name}` in coder/{module}.py yet.")


def use(name, /, **args):
    return {"id": "", "name": name, "args": args}


def reply(*calls, text="", tokens=(100, 10)):
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    return {"role": "assistant", "content": text, "tool_calls": list(calls), "usage": usage}


class Model:
    """A step is a reply, an answer's text, one call, or an exception. The last step repeats.

    Given `summaries`, it answers a request that offers no tools with the next of those.
    """

    def __init__(self, *steps, summaries=()):
        self.requests, self.offered, self.replies = [], [], []
        self._steps, self._summaries = list(steps), list(summaries)

    def __call__(self, messages, tools):
        if len(self.requests) == MOST_MODEL_CALLS:
            pytest.fail(f"The model was called {MOST_MODEL_CALLS} times. Nothing ends the loop.")
        self.requests.append(deepcopy(list(messages)))
        self.offered.append(sorted(tool.name for tool in tools))
        trace.sent(self.requests[-1])
        script = self._summaries if self._summaries and not tools else self._steps
        step = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(step, Exception):
            trace.said(step)
            raise step
        step = reply(text=step) if isinstance(step, str) else reply(step) if "id" in step else step
        calls = enumerate(step["tool_calls"], 10 * len(self.requests))
        self.replies.append(step | {"tool_calls": [one | {"id": f"c{n}"} for n, one in calls]})
        trace.said(self.replies[-1])
        return deepcopy(self.replies[-1])

    @property
    def results(self):
        """Of the tools, in the last request."""
        return [message["content"] for message in self.requests[-1] if message["role"] == "tool"]

    def __repr__(self):
        return "<model>"


def tool(name, run, read_only=False):
    class Tool(theirs("messages", "Tool")):
        def __repr__(self):
            return f"<tool {name}>"

    return Tool(name, f"The tool {name}.", {}, trace.tool(run, name), read_only)


def run(model, **options):
    return call(call(theirs("agent", "Agent"), model, **options).run, TASK)


def result_of(tool, **args):
    """As the loop would give it, so that a tool may refuse in either way."""
    try:
        return trace.tool(tool.run, tool.name)(**args)
    except Exception as error:
        return f"Error: {error}"


def text_of(messages):
    return "\n".join(message["content"] for message in messages)


class Repository:
    """`root` lies in a folder of its own, so that `..` is safe to try."""

    def __init__(self, base, processes):
        self.root, self.processes = base / "repo", processes
        self.root.mkdir()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        path = self.root / name
        return path.read_bytes().decode() if path.exists() else None

    def link(self, name, target):
        """False on a system that allows no links."""
        with suppress(OSError):
            (self.root / name).symlink_to(target, (self.root / target).is_dir())
        return (self.root / name).is_symlink()

    @property
    def commands(self):
        return [process.command for process in self.processes]

    def coder(self, model, *options, typed="", work=(TASK,)):
        """Runs the command, while the user types `typed`."""
        main, out, err = theirs("cli", "main"), io.StringIO(), io.StringIO()
        try:
            with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
                patch.setattr("sys.stdin", io.StringIO(typed))
                code = call(main, [*work, *options, "--root", str(self.root)], model)
        finally:
            print(err.getvalue() + out.getvalue(), end="")
        return SimpleNamespace(code=code, out=out.getvalue(), err=err.getvalue())
