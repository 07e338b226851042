"""Changes to the standard library, in workers only. None alters what an answer computes."""

import collections
import dataclasses
import multiprocessing.context
import pdb
import sys
import threading
from functools import lru_cache, partial
from types import CodeType
from typing import Any


def adapt_standard_library() -> None:
    # Nobody is there to debug, and a breakpoint that was left in must cost no rule.
    sys.breakpointhook = vars(pdb)["set_trace"] = lambda *args, **kwargs: None
    # `@dataclass` and `NamedTuple` compile methods from text, which costs more than most checks
    # do, and the answer is loaded anew for each check.
    vars(dataclasses)["exec"] = partial(_run_compiled_once, "exec")
    vars(collections)["eval"] = partial(_run_compiled_once, "eval")
    # `multiprocessing.pool.ThreadPool` takes a lock between processes, which is a file outside the
    # scratch folder. A confined answer has only threads.
    multiprocessing.context.BaseContext.Lock = lambda context: threading.Lock()  # type: ignore[method-assign, assignment, return-value]


def _run_compiled_once(mode: str, source: str, *namespaces: Any) -> Any:
    return eval(_compiled(source, mode), *namespaces)


@lru_cache(maxsize=256)
def _compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<string>", mode)
