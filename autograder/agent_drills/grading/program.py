"""An answer as compiled steps, and loading those as a module."""

import inspect
import linecache
import marshal
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType, ModuleType

from agent_drills.grading.running.shell import Shell, folder_for_written_files

FILENAME_PREFIX = "<answer: "
MODULE_NAMES = ("answer", "__main__")
"""The answer's name in the quick pass, and with the whole notebook, where it is a kernel's."""


def filename_of(place: str) -> str:
    return f"{FILENAME_PREFIX}{place}>"


@dataclass(frozen=True)
class CompiledStatement:
    """One top-level statement, and so one step of loading the answer."""

    compiled: bytes
    where: str
    essential: bool
    """It defines the answer itself: if it fails, there is nothing to check."""
    imports: bool
    """It imports something, which may rightly take seconds."""
    replaced: bool
    """A later step binds its names again, so its failure is not worth a note."""
    quick: bool = True
    """The answer refers to it, so the quick pass runs it."""
    whole: bool = True
    """A kernel would run it, and so does the pass with the whole notebook."""


@dataclass(frozen=True)
class Program:
    steps: tuple[CompiledStatement, ...]
    sources: dict[str, str]
    """The text of each cell that a step comes from, by its place."""
    imports: tuple[str, ...]
    """Modules that its functions import when they are called."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The files of an answer that has several, by their paths in its folder."""
    given: tuple[bytes, ...] = ()
    """Compiled code with no source, which is run first and apart."""
    given_names: tuple[str, ...] = ()
    """Those of its names that the steps begin with."""

    @property
    def has_more(self) -> bool:
        """Whether the whole notebook is other than what the quick pass runs."""
        return any(step.quick != step.whole for step in self.steps)

    def only_quick(self) -> "Program":
        return replace(self, steps=tuple(replace(s, whole=True) for s in self.steps if s.quick))

    def indices(self, whole: bool, without: Iterable[int] = ()) -> list[int]:
        left_out = set(without)
        runs = (step.whole if whole else step.quick for step in self.steps)
        return [index for index, run in enumerate(runs) if run and index not in left_out]

    def line(self, place: str, number: int) -> str:
        source = self.sources.get(place) or self.sources.get(place.rpartition("/")[2], "")
        return "".join(source.split("\n")[number - 1 : number]).strip()

    def load(
        self,
        name: str = "answer",
        without: Iterable[int] = (),
        whole: bool = False,
        filenames: Mapping[str, str] | None = None,
    ) -> ModuleType:
        """Run the steps in this process, with no confinement and no limit.

        To load what was graded, pass the result's `dropped_steps` and `whole_notebook`.
        `filenames` say what a debugger calls each cell, by its place.
        """
        show_in_tracebacks(self.sources)
        if self.files:
            sys.path.insert(0, tempfile.mkdtemp(dir=folder_for_written_files()))
            write_files(self.files, Path(sys.path[0]))
        module = new_module(name, Shell(folder_for_written_files))
        renamed = {filename_of(place): name for place, name in (filenames or {}).items()}
        for index in self.indices(whole, without):
            code = marshal.loads(self.steps[index].compiled)
            run_step(in_file(code, renamed.get(code.co_filename, code.co_filename)), module)
        return module


def in_file(code: CodeType, filename: str) -> CodeType:
    inner = (in_file(c, filename) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=filename, co_consts=tuple(inner))


def show_in_tracebacks(sources: Mapping[str, str]) -> None:
    for place, source in sources.items():
        filename = filename_of(place)
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Modules of their names are forgotten, so that the next import reads these."""
    write_folder(files, folder)
    packages = {
        name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")
    }
    packages -= {"agent_drills", "__main__", *sys.builtin_module_names}
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


def names_from(given: Iterable[bytes], names: Iterable[str]) -> dict[str, object]:
    if not (steps := list(given)):
        return {}
    module = new_module("implementation")
    for step in steps:
        run_step(marshal.loads(step), module)
    return {name: vars(module)[name] for name in names}


def new_module(name: str = "answer", shell: Shell | None = None) -> ModuleType:
    # dataclasses and pydantic look a class's module up in sys.modules.
    module = sys.modules[name] = ModuleType(name)
    ipython = shell or Shell(Path.cwd, confined=True)
    vars(module).update(get_ipython=lambda: ipython, display=print, __file__=f"{name}.py")
    return module


def run_step(code: CodeType, module: ModuleType) -> None:
    awaitable = eval(code, vars(module))
    if code.co_flags & inspect.CO_COROUTINE:  # It has a top-level `await`.
        import asyncio

        asyncio.run(awaitable)
