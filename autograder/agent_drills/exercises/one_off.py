"""An exercise that is set for one occasion, and written into a folder named for its kind."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Self

import tomlkit

from agent_drills.basics.files import write_atomically
from agent_drills.basics.tables import read_table
from agent_drills.errors import DrillsError
from agent_drills.exercises.exercise import Exercise
from agent_drills.exercises.question import Question
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.example import with_example
from agent_drills.grading.submission import read_submission
from agent_drills.grading.tasks import Task
from agent_drills.workspace.calls import Setting, call_in
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.notebooks import (
    IMPORT,
    NotebookCell,
    example_cells,
    new_cell,
    new_notebook,
    notebook_text,
    with_install_cell,
)
from agent_drills.workspace.pages import own_dirs
from agent_drills.workspace.saves import read_work, work_files
from agent_drills.workspace.settings import read_settings

_DATE = re.compile(r"\d{4}-\d\d-\d\d_\d+(?:_\d+)?")


class OneOff(Exercise):
    """It is `<kind>s/<name>.ipynb`, or plain files in `<kind>s/<name>/` beside a `<kind>.toml`."""

    kind: ClassVar[str]
    folder_name: ClassVar[str]
    call_type: ClassVar[type[Setting]]

    def __init_subclass__(cls) -> None:
        cls.folder_name = vars(cls).get("folder_name", f"{cls.kind}s")

    @classmethod
    def write(cls, workspace: Workspace, stem: str, plain: bool = False, **setting: object) -> Path:
        """Set a new one, with a name that begins with `stem`. Gives its notebook or its folder."""
        if workspace.is_handout:
            raise DrillsError(f"This is a course's handout, which sets no {cls.kind}.")
        path = _new_name(workspace, workspace.folder / cls.folder_name, stem)
        exercise = cls(workspace, cls.call_type.of(path.name, **setting))
        return exercise._write_plain_files(path) if plain else exercise._write_notebook(path)

    @classmethod
    def hand_out(cls, workspace: Workspace, task: Task, **setting: object) -> None:
        """As a notebook beside the handout's others."""
        if not (path := workspace.folder / task.first_file).exists():
            with TemporaryDirectory() as scratch:  # No record of its being set goes to students.
                unrecorded = replace(workspace, folder=Path(scratch))
                exercise = cls(unrecorded, cls.call_type.of(path.stem, **setting))
            exercise.workspace = workspace
            exercise._write_notebook(path.with_suffix(""), [task])

    @classmethod
    def workspace_of(cls, folder: Path) -> Path:
        """`folder` is where its notebook lies."""
        return folder.parent if folder.name == cls.folder_name else folder

    @classmethod
    def workspace_around(cls, folder: Path) -> Path:
        """`folder` is the one with its plain files."""
        return cls.workspace_of(folder.resolve().parent)

    @classmethod
    def setting_in(cls, folder: Path) -> Setting | None:
        path = folder / f"{cls.kind}.toml"
        return (
            read_table(path, cls.call_type, name=folder.resolve().name) if path.exists() else None
        )

    @classmethod
    def all_in(cls, workspace: Workspace, most: int) -> Iterator[tuple[Path, Self]]:
        """The latest that can be opened, each with the file to go to, within the workspace."""
        folder = workspace.folder / cls.folder_name
        files = [*folder.glob("*.ipynb"), *folder.glob(f"*/{cls.kind}.toml")]
        for path in sorted(files, key=lambda path: _DATE.findall(str(path)), reverse=True)[:most]:
            with suppress(DrillsError, OSError):
                if setting := _setting_in(path, path.stat().st_mtime_ns, cls.call_type):
                    first = path if path.suffix == ".ipynb" else path.with_name("README.md")
                    yield first.relative_to(workspace.folder), cls(workspace, setting)

    def work_in(self, folder: Path) -> Work:
        """As it is saved in its folder of plain files."""
        return read_work(work_files(folder), [question.challenge for question in self.questions])[0]

    @property
    def to_the_start(self) -> str:
        """A link from its notebook. In a handout, that lies beside the start page."""
        return f"[All challenges]({'../' * (not self.workspace.is_handout)}00_start_here.ipynb)"

    def intro(self, suffix: str) -> str:
        """Its first page, in Markdown. `suffix` is that of the file with the answer."""
        return f"# {self.title}"

    def cells(self, variable: str) -> list[NotebookCell]:
        """Those after the intro and the timer, which has put the exercise in `variable`."""
        question = self.questions[0]
        check = f"# Check: run the code above, then this cell.\n{variable}.check()"
        return [
            new_cell("statement", "markdown", f"{question.statement()}\n\n## The code"),
            new_cell("answer", "code", question.given.strip(), solution=True),
            *(example_cells("example", question.challenge) if question.has_example else ()),
            new_cell("check", "code", check),
        ]

    def plain_files(self) -> dict[str, str]:
        """By name."""
        question = self.questions[0]
        return {
            "README.md": f"{self.intro('.py')}\n\n{question.statement()}",
            f"{question.challenge.stem}.py": plain_code(question, "README.md"),
        }

    def _write_notebook(self, name: Path, copies: Sequence[Challenge] = ()) -> Path:
        """`copies` are its challenges as the notebook will find them."""
        challenges = copies or [question.challenge for question in self.questions]
        fields = self.call.model_dump(exclude={"name"}, exclude_defaults=True)
        if own := own_dirs(challenges, name.parent):
            fields["challenges"] = own
        arguments = ", ".join([repr(self.name), *(f"{k}={v!r}" for k, v in fields.items())])
        variable = (function := self.call_type.functions[0]).lower()
        timer = f"{IMPORT}\n{variable} = drills.{function}({arguments})\n{variable}.start()"
        cells = [
            new_cell("intro", "markdown", self.intro(".ipynb")),
            new_cell("timer", "code", timer),
            *self.cells(variable),
        ]
        notebook = new_notebook(cells, **{q.mark: q.challenge.id for q in self.questions if q.mark})
        if url := read_settings(self.workspace.folder).install:
            notebook = with_install_cell(notebook, url, challenges)
        write_atomically(path := name.with_suffix(".ipynb"), notebook_text(notebook))
        return path

    def _write_plain_files(self, folder: Path) -> Path:
        files = {f"{self.kind}.toml": tomlkit.dumps(self.call.as_table())} | self.plain_files()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, f"{text.strip()}\n")
        return folder


def plain_code(question: Question, task_file: str) -> str:
    """Grading knows a question's mark by how the first line begins."""
    mark = f"agent-drills {question.mark} in {question.challenge.id}"
    code = question.given
    code = with_example(code, question.challenge) if question.has_example else code
    opening = mark if question.mark else question.title
    return f"# {opening}. The task and its rules: {task_file}\n\n{code}"


@lru_cache(maxsize=64)  # The home page asks every few seconds.
def _setting_in(path: Path, changed: int, call_type: type[Setting]) -> Setting | None:
    if path.suffix == ".toml":
        return read_table(path, call_type, name=path.parent.name)
    return call_in(read_submission(path), [call_type])


def _new_name(workspace: Workspace, folder: Path, stem: str) -> Path:
    """With the date in it, and free for a folder, a notebook and the record."""
    record = workspace.store.record
    taken = {*record.turns, *(note.subject for note in record.notes)}
    folder.mkdir(exist_ok=True)
    dated = f"{stem}_{datetime.now():%Y-%m-%d_%H%M%S}"
    paths = (folder / (f"{dated}_{n}" if n > 1 else dated) for n in count(1))
    free = (p for p in paths if not p.exists() and not p.with_suffix(".ipynb").exists())
    return next(path for path in free if path.name not in taken)
