"""Measures the agent by what it leaves in a repository, and not by what it says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from coder.agent import Agent
from coder.cases import Case
from coder.files import Repository
from coder.shell import run_shell
from coder.tracing import Event, Listener, tokens_of

CHECK_SECONDS = 60
MakeAgent = Callable[[Path, Listener], Agent]


@dataclass(frozen=True)
class Outcome:
    name: str
    tokens: int
    failure: str | None

    @property
    def passed(self) -> bool:
        return self.failure is None


def evaluate(cases: Sequence[Case], make_agent: MakeAgent) -> list[Outcome]:
    outcomes = []
    for case in cases:
        events: list[Event] = []
        with TemporaryDirectory() as folder:
            try:
                failure = _attempt(case, Path(folder), make_agent, events.append)
            except Exception as error:  # A crash is this case's result, and the others still run.
                failure = f"{type(error).__name__}: {error}"
        outcomes.append(Outcome(case.name, sum(map(tokens_of, events)), failure))
    return outcomes


def report(outcomes: Sequence[Outcome]) -> str:
    lines = [f"{one.name} ({one.tokens} tokens): {one.failure or 'passed'}" for one in outcomes]
    passed = sum(one.passed for one in outcomes)
    return "\n".join([*lines, f"{passed} of {len(outcomes)} passed"])


def _attempt(case: Case, root: Path, make_agent: MakeAgent, listener: Listener) -> str | None:
    """Gives the reason why it failed, if it did."""
    _write(case.files, root)
    make_agent(root, listener).run(case.task)
    _write(case.tests, root)
    code, output = run_shell(case.check, root, CHECK_SECONDS)
    return None if code == 0 else f"the check failed\n{output}"


def _write(files: Mapping[str, str], root: Path) -> None:
    for path, text in files.items():
        Repository(root).write_file(path, text)
