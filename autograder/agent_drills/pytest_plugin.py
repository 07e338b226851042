"""Lets plain pytest run a challenge's checks: on its reference, or on `--answer FILE`."""

from collections.abc import Callable, Generator
from functools import cache
from pathlib import Path
from types import ModuleType

import pytest

from agent_drills.errors import DrillsError
from agent_drills.grading.running.tracing import forget

LOAD_ANSWER = pytest.StashKey[Callable[[], ModuleType]]()
"""Set by a worker, which has been handed its answer."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("agent-drills").addoption(
        "--answer",
        type=Path,
        metavar="FILE",
        help="run the checks on the answers in this notebook or Python file",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "rule(id): the rule of its challenge that a check tests")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    if _is_checks(file_path) and not parent.session.isinitpath(file_path):  # Else pytest does it.
        return pytest.Module.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Every challenge has a `checks.py`, and only the importlib mode can tell them apart."""
    with pytest.MonkeyPatch.context() as patch:
        if _is_checks(collector.path):
            patch.setattr(collector.config.option, "importmode", "importlib")
        return (yield)


def _is_checks(path: Path) -> bool:
    return (
        path.name in ("checks.py", "hidden_checks.py") and path.with_name("challenge.toml").exists()
    )


@pytest.fixture
def answer(request: pytest.FixtureRequest) -> ModuleType:
    """The answer under test, as a freshly loaded module."""
    if load := request.config.stash.get(LOAD_ANSWER, None):
        return load()
    forget()
    try:
        load = _loader(request.path.parent, request.config.getoption("answer"))
    except DrillsError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    return load()


@cache
def _loader(folder: Path, file: Path | None) -> Callable[[], ModuleType]:
    # Imported here, since every pytest run in this environment loads the plugin.
    from agent_drills.grading.answers import find_answers, reference_answer
    from agent_drills.grading.challenge import load_challenge
    from agent_drills.grading.submission import read_submission

    challenge = load_challenge(folder)
    if file is None:
        found = [reference_answer(challenge)]
    elif not (found := find_answers(read_submission(file), [challenge])):
        pytest.skip(f"{file} has no answer to {challenge.id}")
    if found[0].program is None:
        raise DrillsError(found[0].error)
    return found[0].program.load
