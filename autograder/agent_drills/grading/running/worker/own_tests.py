"""Collects and runs a learner's own tests, in the worker and only once it is confined."""

import os
import sys
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import pytest

from agent_drills.grading.running.jobs import is_test_file
from agent_drills.grading.running.worker.suite import Check, Suite

_CODE_OF = {"__code__", "gi_code", "cr_code", "ag_code", "f_code"}
_READERS = {"inspect", "dis", "linecache", "tokenize", "pathlib", "codecs", "shutil", "filecmp"}
_HARMLESS = ("signature", "is", "getfullargspec", "unwrap")
_WAS_READ = "It reads the implementation's code. Test what the code does instead."


class SourceGuard:
    """Notices a test that looks at the code under test, and not at what it does."""

    def __init__(self, module_name: str, files: Collection[str]) -> None:
        self.was_read = False
        code = (name for name in files if name.endswith(".py"))
        self._sources = {os.path.realpath(name) for name in code if not is_test_file(name)}
        tests = (_module_name(name) for name in files if is_test_file(name))
        self._tests = {module_name, *(part for n in tests for part in (n, n.rpartition(".")[2]))}
        self._is_looking = False
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "object.__getattr__") or self._is_looking:
            return
        self._is_looking = True
        try:
            if event == "open":
                name = arguments[0]
                is_code = not isinstance(name, int) and os.path.realpath(name) in self._sources
            else:
                is_code = arguments[1] in _CODE_OF
            self.was_read |= is_code and self._is_a_tests_doing(sys._getframe(1))
        finally:
            self._is_looking = False

    def _is_a_tests_doing(self, frame: FrameType | None) -> bool:
        called = ""
        while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in _READERS:
            called, frame = frame.f_code.co_name, frame.f_back
        is_a_test = frame is not None and frame.f_globals.get("__name__") in self._tests
        return is_a_test and not called.startswith(_HARMLESS)


class OwnTests:
    """Those in the files of a folder, or else in the module that was loaded."""

    def __init__(
        self, suite: Suite, loaded: ModuleType, files: Collection[str], guard: SourceGuard
    ) -> None:
        self._loaded, self._guard = loaded, guard
        self._tests: dict[str, Check | BaseException] = {}
        if not files:
            self._add("", loaded, suite)
        sys.path.append(str(Path("tests").resolve()))
        for name in sorted(n for n in files if Path(n).match("test_*.py")):
            try:
                self._add(f"{name}::", _with_shared_fixtures(name, files), suite)
            except BaseException as error:
                self._tests[name] = error
        self._was_read_by_all = guard.was_read

    @property
    def ids(self) -> list[str]:
        return list(self._tests)

    def run(self, test_id: str) -> None:
        """Returns if it passes. One whose file cannot be imported fails with that file's error."""
        test = self._tests.get(test_id) or self._tests[test_id.partition("::")[0]]
        if isinstance(test, BaseException):
            raise test
        self._guard.was_read = self._was_read_by_all
        try:
            test.run(lambda: self._loaded)
        finally:
            if self._guard.was_read:
                pytest.fail(_WAS_READ)

    def _add(self, prefix: str, module: ModuleType, suite: Suite) -> None:
        self._tests |= {prefix + test.id: test for test in suite.tests_in(module)}


def _with_shared_fixtures(name: str, files: Collection[str]) -> ModuleType:
    """The grader's session reads no `conftest.py`, so a module is given its fixtures."""
    module = import_module(_module_name(name))
    for shared in ((folder / "conftest.py").as_posix() for folder in Path(name).parents):
        if shared in files:
            for key, value in vars(import_module(_module_name(shared))).items():
                if hasattr(value, "__wrapped__") and not key.startswith("test"):
                    vars(module).setdefault(key, value)
    return module


def _module_name(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")
