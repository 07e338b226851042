"""Tells whether a loaded answer is still as it was loaded. If so, loading it again is needless."""

import enum
import re
from collections import namedtuple
from collections.abc import Iterator
from types import (
    BuiltinFunctionType,
    FunctionType,
    GenericAlias,
    MemberDescriptorType,
    ModuleType,
    NoneType,
    UnionType,
)
from typing import Any

from agent_drills.grading.program import FILENAME_PREFIX

MOST_VALUES = 2000
_CONSTANT = (str, bytes, int, float, bool, complex, range, object, NoneType, re.Pattern)
_FIELD = type(namedtuple("Pair", "first").first)  # type: ignore[attr-defined]
_CONSTANT_TYPES = (ModuleType, enum.Enum, GenericAlias, UnionType, MemberDescriptorType, _FIELD)
_TYPE_HINTS = ("typing", "collections.abc", "__future__")


class _MayHoldState(Exception):
    """An object such as a lock or a cache, which can change without our seeing it."""


class Snapshot:
    """Shallow copies of every dict, list and set that the module's own code can reach."""

    def __init__(self, module: ModuleType) -> None:
        self._name = module.__name__
        self._live: list[Any] = []
        self._copies: list[Any] = []
        self._is_complete = True
        seen: set[int] = set()
        pending = list(self._inside_namespace(vars(module)))
        try:
            while pending:
                if id(value := pending.pop()) not in seen:
                    seen.add(id(value))
                    pending += self._inside(value)
                if len(seen) + len(pending) > MOST_VALUES:
                    raise _MayHoldState
        except Exception:  # Looking at an answer's object can run any of its code.
            self._is_complete = False

    def is_unchanged(self) -> bool:
        try:
            return self._is_complete and self._live == self._copies
        except Exception:
            return False

    def _inside(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in _CONSTANT or isinstance(value, _CONSTANT_TYPES):
            return
        if kind in (dict, list, set):
            self._watch(value)
            yield from [*value, *value.values()] if kind is dict else value
        elif kind in (tuple, frozenset):
            yield from value
        elif isinstance(value, type):
            if value.__module__ == self._name:
                yield from (*value.__bases__, kind, *self._inside_namespace(vars(value)))
        elif kind is FunctionType:
            yield from self._inside_function(value)
        elif kind in (staticmethod, classmethod):
            yield value.__func__
        elif kind is property:
            yield from (value.fget, value.fset, value.fdel)
        elif kind is BuiltinFunctionType:
            yield value.__self__
        elif kind.__module__ not in _TYPE_HINTS:
            raise _MayHoldState

    def _inside_namespace(self, namespace: Any) -> Iterator[object]:
        """Without what Python, dataclasses and pydantic keep there about the definitions."""
        self._watch(namespace)
        for name, value in namespace.items():
            is_bookkeeping = name == "_abc_impl" or (name[:2] == name[-2:] == "__")
            if not is_bookkeeping or isinstance(value, FunctionType):
                yield value

    def _inside_function(self, function: FunctionType) -> Iterator[object]:
        yield from self._inside_namespace(vars(function))
        if function.__code__.co_filename.startswith(FILENAME_PREFIX):
            yield from (function.__defaults__, function.__kwdefaults__)
            for cell in function.__closure__ or ():
                if not isinstance(cell.cell_contents, type):  # The class, for `super()`.
                    raise _MayHoldState

    def _watch(self, container: Any) -> None:
        self._live.append(container)
        self._copies.append(container.copy())
