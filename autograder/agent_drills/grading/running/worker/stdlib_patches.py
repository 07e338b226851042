"""Changes to the standard library, in workers only. None alters what an answer computes."""

import collections
import dataclasses
import multiprocessing.context
import pdb
import sys
import tempfile
import threading
from functools import lru_cache, partial
from importlib.machinery import SourceFileLoader
from pathlib import PurePath
from types import CodeType
from typing import Any

from agent_drills.grading.program import in_file


def adapt_standard_library() -> None:
    # Nobody is there to debug, and a breakpoint that was left in must cost no rule.
    sys.breakpointhook = vars(pdb)["set_trace"] = lambda *args, **kwargs: None
    # `@dataclass` and `NamedTuple` compile methods from text, which costs more than most checks
    # do, and the answer is loaded anew for each check.
    vars(dataclasses)["exec"] = partial(_run_compiled_once, "exec")
    vars(collections)["eval"] = partial(_run_compiled_once, "eval")
    # A folder's modules are written and imported anew for each check.
    SourceFileLoader.source_to_code = _module_compiled_once  # type: ignore[method-assign, assignment]
    # `multiprocessing.pool.ThreadPool` takes a lock between processes, which is a file outside the
    # scratch folder. A confined answer has only threads.
    multiprocessing.context.BaseContext.Lock = lambda context: threading.Lock()  # type: ignore[method-assign, assignment, return-value]


_modules: dict[tuple[bytes, str], CodeType] = {}


def _module_compiled_once(loader: object, source: bytes, path: str, *_: Any, **__: Any) -> CodeType:
    if not path.startswith(tempfile.gettempdir()):
        return compile(source, path, "exec", dont_inherit=True)
    if (key := (source, PurePath(path).name)) not in _modules:
        _modules[key] = compile(source, path, "exec", dont_inherit=True)
    return in_file(_modules[key], path)


def _run_compiled_once(mode: str, source: str, *namespaces: Any) -> Any:
    return eval(_compiled(source, mode), *namespaces)


@lru_cache(maxsize=256)
def _compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<string>", mode)
