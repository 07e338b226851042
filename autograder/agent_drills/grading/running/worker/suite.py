"""Collects a challenge's checks with pytest, once, and runs them one at a time."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from agent_drills import pytest_plugin
from agent_drills.grading.running.worker.integrity import watch_for_changes

_UNUSED_PLUGINS = (
    *("cacheprovider", "stepwise", "doctest", "junitxml", "pastebin", "faulthandler"),
    *("unraisableexception", "threadexception", "warnings", "logging"),
)


class Check:
    def __init__(self, item: pytest.Function) -> None:
        self._item = item
        self.id = item.nodeid.partition("::")[2]
        call = getattr(item, "callspec", None)
        self._parameters = dict(call.params) if call else {}
        sentence = (inspect.getdoc(item.function) or "").partition("\n\n")[0]
        self.name = " ".join(sentence.split()).removesuffix(".") or _from_name(item.originalname)
        if call:
            self.name += f" [{call.id}]"
        marker = item.get_closest_marker("rule")
        self.rule = str(marker.args[0]) if marker and marker.args else None
        self._fixtures = _simple_fixtures(item, self._parameters)
        self._arguments = item._fixtureinfo.argnames
        self.has_fixtures = self._fixtures is None or next(iter(self._fixtures), "") != "answer"
        """Some fixture may be set up before the answer is loaded."""

    def run(self, load_answer: Callable[[], ModuleType]) -> None:
        """Returns if the check passes, and raises if it does not."""
        if self._fixtures is None:
            self._run_through_pytest(load_answer)
            return
        # pytest's set-up and tear-down cost more than most checks do.
        values = dict(self._parameters)
        with ExitStack() as stack:
            for name, make in self._fixtures.items():
                if name == "answer":
                    values[name] = load_answer()
                elif inspect.isgeneratorfunction(make):
                    values[name] = next(steps := make())
                    stack.callback(next, steps, None)
                else:
                    values[name] = make()
            self._item.obj(**{name: values[name] for name in self._arguments})

    def _run_through_pytest(self, load_answer: Callable[[], ModuleType]) -> None:
        item = self._item
        item.config.stash[pytest_plugin.LOAD_ANSWER] = load_answer
        try:
            item.ihook.pytest_runtest_setup(item=item)
            if "tmp_path" in item.fixturenames:  # Its tear-down looks for a report.
                set_up = pytest.CallInfo.from_call(lambda: None, "setup")
                item.ihook.pytest_runtest_makereport(item=item, call=set_up)
            item.ihook.pytest_runtest_call(item=item)
        finally:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=None)


@dataclass(frozen=True)
class Suite:
    checks: list[Check]
    first_change: Callable[[], str | None]
    """Names what an answer has changed in the grader or in these checks, if anything."""
    session: pytest.Session

    def tests_in(self, module: ModuleType) -> list[Check]:
        """Of a module that has been loaded already."""
        path = Path(f"{module.__name__}.py").resolve()
        collector = pytest.Module.from_parent(self.session, path=path, nodeid=path.name)
        collector.obj = module
        return [Check(item) for item in _items(collector)]


class Suites:
    """The checks in each file that has been asked for, or why there are none."""

    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        self._known: dict[str, Suite | str] = {}
        self._packages: dict[str, Path] = {}

    def __getitem__(self, checks_path: str) -> Suite | str:
        if checks_path not in self._known:
            self._known[checks_path] = self._collect(Path(checks_path))
        return self._known[checks_path]

    def forget(self, checks_path: str) -> None:
        """Also its modules, which a failed import leaves half made."""
        del self._known[checks_path]
        _forget_package(Path(checks_path).parent.name)

    def _collect(self, path: Path) -> Suite | str:
        # Two own challenges may have folders, and so packages, of the same name.
        if self._packages.setdefault(path.parent.name, path.parent) != path.parent:
            _forget_package(path.parent.name)
        try:
            module = pytest.Module.from_parent(self._session, path=path, nodeid=str(path))
            checks = [Check(item) for item in _items(module)]
            # Hidden checks may call what `checks.py` defines.
            public = sys.modules.get(f"{module.obj.__package__}.checks", module.obj)
            return Suite(checks, watch_for_changes({module.obj, public}), self._session)
        except BaseException as error:  # Even `sys.exit()` must not end a parent that is shared.
            cause = error.__cause__ or error
            frames = traceback.extract_tb(cause.__traceback__)
            lines = [f" (line {frame.lineno})" for frame in frames if frame.filename == str(path)]
            return f"{type(cause).__name__}: {cause}{''.join(lines[-1:])}"


def _forget_package(package: str) -> None:
    for name in [name for name in sys.modules if package in name.split(".")[:2]]:
        del sys.modules[name]


def with_suites(use: Callable[[Suites], None], *more_options: str) -> None:
    """Call `use` inside a pytest session that no setting or plugin of the user's can reach."""

    failures: list[Exception] = []

    class Plugin:
        def pytest_collection(self, session: pytest.Session) -> bool:
            try:
                use(Suites(session))
            except Exception as error:  # pytest would print it, and go on.
                failures.append(error)
            return True

    status = pytest.main([*_options(), *more_options], plugins=[pytest_plugin, Plugin()])
    if failures or status != pytest.ExitCode.NO_TESTS_COLLECTED:
        raise failures[0] if failures else RuntimeError(f"pytest ended with status {int(status)}")


def lasting_suites() -> Suites:
    """In a session that never ends, for a host that cannot stay within one call."""
    config = pytest.Config.fromdictargs({}, [*_options(), "-p", pytest_plugin.__name__])
    config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return Suites(session)


def _options() -> list[str]:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["-c", os.devnull, "--rootdir", ".", "--noconftest", "--import-mode=importlib", "-sq"]
    return [*options, "-o", "python_files=*checks.py", *(f"-pno:{n}" for n in _UNUSED_PLUGINS)]


def _simple_fixtures(
    item: pytest.Function, parameters: Collection[str]
) -> dict[str, Callable[[], Any]] | None:
    """The check's fixtures in order, if each is our `answer` or takes no arguments.

    pytest has no public way to ask this. So pyproject.toml bounds its version, and a test holds
    what is assumed of `_fixtureinfo`.
    """
    marks = list(item.iter_markers())
    if any(m.name not in ("rule", "parametrize") or m.kwargs.get("indirect") for m in marks):
        return None
    if item.cls or inspect.iscoroutinefunction(item.obj) or "request" in item._fixtureinfo.argnames:
        return None
    if any(name in vars(item.module) for name in parameters):  # They may be a fixture's.
        return None
    fixtures: dict[str, Callable[[], Any]] = {}
    for name in item.fixturenames:
        if name in parameters or name == "request":  # Our `answer` asks for `request`.
            continue
        match item._fixtureinfo.name2fixturedefs.get(name):
            case [ours] if name == "answer":
                fixtures[name] = ours.func
            case [own] if own.scope == "function" and not own.argnames:
                fixtures[name] = own.func
            case _:
                return None
    return fixtures


def _items(collector: pytest.Collector) -> list[pytest.Function]:
    items: list[pytest.Function] = []
    for node in collector.collect():
        if isinstance(node, pytest.Collector):
            items += _items(node)
        elif isinstance(node, pytest.Function):
            items.append(node)
    return items


def _from_name(function_name: str) -> str:
    return function_name.removeprefix("test").replace("_", " ").strip().capitalize()
