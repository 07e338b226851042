"""The site has packages that few answers need. Each is fetched when it is first imported."""

import sys
from collections.abc import Collection
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType


class NotFetchedYet(BaseException):
    """Fetching cannot be waited for here. The page does it, and asks again."""

    def __init__(self, module: str) -> None:
        self.module = module


class _Fetchable(Loader):
    """The last of the finders, so it is asked only for what is not there."""

    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        asked_for.append(module.__name__)
        raise NotFetchedYet(module.__name__)


asked_for: list[str] = []
"""For a caller that runs code which catches everything."""


def offer(modules: Collection[str]) -> None:
    sys.meta_path.append(_Fetchable(modules))
