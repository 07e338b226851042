"""Finds the answers in a submission by what they define."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from agent_drills.grading import projects
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.example import example_cell, with_example
from agent_drills.grading.finding import causes
from agent_drills.grading.finding.compiler import (
    compile_importer,
    compile_program,
    imports_the_grader,
)
from agent_drills.grading.finding.dependencies import assigned_into, needed_statements
from agent_drills.grading.finding.statements import Broken, Part, Statement, parts_of, statements_of
from agent_drills.grading.finding.stubs import has_own_code, is_stub
from agent_drills.grading.program import Program
from agent_drills.grading.results import Location
from agent_drills.grading.running.jobs import is_test_file
from agent_drills.grading.submission import Cell, Submission
from agent_drills.grading.tasks import Task

BETWEEN_CELLS = "\n\n# %%\n"
"""Editors know this mark, and a file with it is read as those cells."""

_REFERENCES = "agent_drills_solutions"
_CHECK_CALL = re.compile(r"""\n(\w+)\.check\(\s*["']([a-z0-9-]+)["']""")
_MADE_BY_DRILLS = re.compile(r"\n(\w+) = drills\.")
_LAZY_ANNOTATIONS_FROM = (3, 14)


@dataclass(frozen=True)
class Answer:
    """What a submission holds for one challenge: a `program`, or the `error` that prevents one."""

    challenge: Challenge
    source: str
    statements: tuple[Statement, ...] = ()
    """The learner's statements that the answer refers to, in order."""
    program: Program | None = None
    error: str | None = None
    started: bool = True
    notes: tuple[str, ...] = ()
    broken: Cell | None = None
    """The cell with the answer in it, if that is not Python."""
    location: Location | None = None
    """Of the `error`."""
    suspects: tuple[str, ...] = ()
    """Possible causes outside the answer's logic. They become notes only if it does not pass."""
    incidental: bool = False
    """The file is for another challenge, so this may be only a demo with the same name."""
    exercise: str | None = None
    """The kind of exercise that gave the learner this code, if the file names one. Then it is no
    answer of their own, and never counts as a pass of its challenge."""
    text: str | None = None
    """In place of the cells, as its `code`."""
    variant: str = ""
    """Which one it answers, of a task that differs by student."""

    @property
    def code(self) -> str:
        """The text of the cells that the answer is in, for a person to read or run again."""
        if self.text is not None:
            return self.text
        if self.broken:
            return self.broken.source
        cells = dict.fromkeys(s.cell for s in self.statements if not s.is_import)
        imports = {s.text.strip(): s.cell for s in self.statements if s.is_import}
        elsewhere = "\n".join(text for text, cell in imports.items() if cell not in cells)
        parts = [elsewhere, *(cell.source.strip("\n") for cell in cells)]
        return BETWEEN_CELLS.join(filter(None, parts)) + "\n"

    @property
    def fingerprint(self) -> frozenset[str]:
        """Equal for two answers that differ only in layout, comments, imports and scratch code."""
        if self.text is not None:
            return frozenset([self.text])
        return frozenset(ast.dump(s.node) for s in self.statements if not s.is_import)


def find_answers(submission: Submission, challenges: Iterable[Challenge]) -> list[Answer]:
    """An answer for each of `challenges` that the submission defines, or tries to."""
    challenges = list(challenges)
    tasks = [c for c in challenges if isinstance(c, Task) and c.is_held_by(submission)]
    taken = {task.base.id for task in tasks}
    plain = [c for c in challenges if not isinstance(c, Task) and c.id not in taken]
    if submission.files:
        named = (c for c in plain if c.id == submission.challenge)
        return [
            answer_from_files(c, dict(submission.files), submission.source)
            if c.is_project
            else _find_in_modules(c, submission)
            for c in named
        ]
    in_cells = _find_in_cells(submission, [c for c in plain if not c.is_project])
    return [*in_cells, *(task.find(submission) for task in tasks)]


def _find_in_cells(submission: Submission, challenges: list[Challenge]) -> list[Answer]:
    text = "".join(f"\n{cell.source}" for cell in submission.cells)
    declared = {submission.challenge, *_checked_in(text)} - {None}
    declared = declared or {c.id for c in challenges if c.stem in submission.file_name}
    candidates = [
        c
        for c in challenges
        if any(name in text for name in c.defines)
        or (c.id in declared if declared else _may_be_renamed_in(text, c))
    ]
    if not candidates:
        return []
    examples = set(map(example_cell, candidates))
    theirs = (cell for cell in submission.cells if cell.source.strip() not in examples)
    parts = parts_of(theirs, (submission.python or (3, 0)) >= _LAZY_ANNOTATIONS_FROM)
    found = [a for c in candidates if (a := _find(c, submission, parts, c.id in declared))]
    if declared:
        return [replace(a, incidental=a.challenge.id not in declared) for a in found]
    return [replace(a, incidental=len(found) > 1 and _is_a_demo(a, parts)) for a in found]


def answer_in(submission: Submission, challenge: Challenge, missing: str = "") -> Answer:
    """For a Check of one challenge. `missing` is the note for when no cell names the answer."""
    for answer in find_answers(submission, [challenge]):
        if answer.statements or answer.error or answer.started or not missing:
            return answer
    note = missing or f"No code cell defines {' or '.join(challenge.defines)}."
    return Answer(challenge, submission.source, started=False, notes=(note,))


def answer_from_code(challenge: Challenge, code: str, source: str = "answer.py") -> Answer:
    """The answer in a text of Python. If there is none, its `error` says so."""
    found = find_answers(Submission.of_code(code, source), [challenge])
    missing = f"The code does not define {' or '.join(challenge.defines)}."
    return found[0] if found else Answer(challenge, source, error=missing)


def answer_from_files(project: Challenge, files: projects.Files, source: str) -> Answer:
    """It is started once a Python file differs from the starter's."""
    changed = {n: t for n, t in projects.changed_files(project, files).items() if n.endswith(".py")}
    text = "\n".join(f"# ==== {name} ====\n{code}" for name, code in changed.items())
    answer = Answer(project, source, started=bool(changed), text=text)
    own = (name for name in changed if name.partition("/")[0] in project.defines)
    for at, cause in filter(None, (projects.syntax_fault(name, files[name]) for name in own)):
        return replace(answer, error=f"There is a syntax error in {at}: {cause}.", location=at)
    return replace(answer, program=projects.program_of(project, files))


def given_names(challenge: Challenge) -> frozenset[str]:
    """Those that the learner defines, and those of the code that the starter gives."""
    return _starter_of(challenge.starter, challenge.defines).names


def reference_answer(challenge: Challenge) -> Answer:
    if challenge.is_project:
        return answer_from_files(challenge, projects.reference_files(challenge), "the reference")
    return answer_from_code(challenge, challenge.reference, challenge.reference_path.name)


@dataclass(frozen=True)
class _Starter:
    statements: list[Statement]
    stubs: dict[str, Statement]
    """The definition of each name that the learner writes."""
    names: frozenset[str]
    """Those, and the names of the code that it gives."""


@cache
def _starter_of(code: str, defines: tuple[str, ...]) -> _Starter:
    parts = statements_of(Cell(code, "the starter", "script"))
    statements = [part for part in parts if isinstance(part, Statement)]
    stubs = {name: s for s in statements for name in defines if name in s.binds}
    demos = [s for s in statements if s.within == "main" or isinstance(s.node, ast.If)]
    given = (n for s in statements if not (s.is_import or s in demos) for n in s.binds)
    return _Starter(statements, stubs, frozenset([*defines, *given]))


def _given_with_the_example(challenge: Challenge) -> list[Statement]:
    """As a script has them."""
    return _starter_of(with_example(challenge.starter, challenge), challenge.defines).statements


def _checked_in(text: str) -> list[str]:
    """The ids in Check cells, which call `drills` or something that it made."""
    ours = {"drills", *_MADE_BY_DRILLS.findall(text)}
    return [challenge_id for name, challenge_id in _CHECK_CALL.findall(text) if name in ours]


def _may_be_renamed_in(text: str, challenge: Challenge) -> bool:
    stubs = _starter_of(challenge.starter, challenge.defines).stubs.values()
    shapes = (causes.telling_parts(stub.node) for stub in stubs)
    return any(shape and all(part in text for part in shape) for shape in shapes)


def _find(
    challenge: Challenge, submission: Submission, parts: list[Part], declared: bool
) -> Answer | None:
    names, starter = challenge.defines, _starter_of(challenge.starter, challenge.defines)
    everything = [part for part in parts if isinstance(part, Statement)]
    usable = _usable(everything, names)
    definitions = [s for s in usable if _defines(s, names)]
    last = {name: s for s in definitions for name in names if name in s.binds}
    python = tuple(filter(None, [causes.newer_python(submission)]))
    exercise = next((kind for kind, id_ in submission.exercises if id_ == challenge.id), None)
    answer = Answer(challenge, submission.source, suspects=python, exercise=exercise)
    if fault := causes.syntax_fault(parts, names, last):
        return replace(answer, error=fault.complaint, broken=fault.cell, location=fault.location)

    needed = needed_statements(usable, starter.names)
    patched = any(assigned_into(statement.node) in last for statement in needed)
    started = patched or not all(is_stub(statement.node) for statement in last.values())
    if not started and (misplaced := causes.in_a_text_cell(submission, names)):
        return replace(answer, error=misplaced)
    unwritten = {n: s for n, s in starter.stubs.items() if n not in last or is_stub(last[n].node)}
    misnamed = causes.renamed(unwritten, everything)
    if not started and misnamed:
        return replace(answer, error=misnamed)
    if not last and not declared:
        return None

    notes = [*causes.broken_helpers(parts, needed), *_forbidden_imports(needed)]
    if not started and (earlier := [s for s in definitions if not is_stub(s.node)]):
        notes.append(
            f"The stub in {next(iter(last.values())).where}, replaces the answer in "
            f"{earlier[-1].where}: the last definition is the one that counts."
        )
    notes += (f"{name} is not defined in this file." for name in names if name not in last)
    unbound = starter.names.difference(*(statement.binds for statement in needed))
    supplied = needed_statements(starter.statements, unbound)
    # A stub may be filled in by code that no analysis follows. Without such code, nothing is run.
    worth_running = started or has_own_code(everything, _given_with_the_example(challenge))
    program = compile_program([*supplied, *everything], [*supplied, *needed], last.values())
    misfits = () if patched else causes.misfits(starter.stubs, last)
    return replace(
        answer,
        statements=_without_replaced(needed),
        program=program if worth_running else program.only_quick(),
        started=started,
        notes=tuple(notes),
        suspects=(*filter(None, [misnamed]), *misfits, *causes.rebound(needed), *python),
    )


def _find_in_modules(challenge: Challenge, submission: Submission) -> Answer:
    """The program imports each name from the module that defines it. Python does the rest."""
    names, starter = challenge.defines, _starter_of(challenge.starter, challenge.defines)
    parts = parts_of(cell for cell in submission.cells if not is_test_file(cell.place))
    statements = [part for part in parts if isinstance(part, Statement)]
    definitions = [s for s in statements if s.within == "cell" and _defines(s, names)]
    last = {name: s for s in definitions for name in names if name in s.binds}
    answer = Answer(challenge, submission.source, tuple(statements))
    if fault := causes.syntax_fault(parts, [name for name in names if name not in last], {}):
        return replace(answer, error=fault.complaint, location=fault.location)
    if error := causes.not_in_one_module(names, definitions):
        return replace(answer, error=error)

    homes = {statement.cell for statement in last.values()}
    # A name that the starter gives is taken from beside the answer, if it is in several modules.
    binders = sorted((s for s in statements if s.within == "cell"), key=lambda s: s.cell in homes)
    exported = {name: s for s in binders for name in s.binds & starter.names} | last
    supplied = needed_statements(starter.statements, starter.names.difference(exported))
    complaints = (part.complaint for part in parts if isinstance(part, Broken))
    return replace(
        answer,
        program=compile_importer(submission, exported, supplied),
        started=not all(is_stub(statement.node) for statement in last.values()),
        suspects=(*causes.misfits(starter.stubs, last), *complaints),
    )


def _usable(statements: list[Statement], names: Sequence[str]) -> list[Statement]:
    """Under `__main__` or `%%writefile`, only the answer's own definition may replace a name."""
    in_cells = {name for s in statements if s.within == "cell" for name in s.binds}
    return [
        s
        for s in statements
        if s.within == "cell"
        or in_cells.isdisjoint(s.binds)
        or (s.is_definition and _defines(s, names))
    ]


def _defines(statement: Statement, names: Sequence[str]) -> bool:
    """An import is no definition, unless it is of the reference: that is graded, and fails."""
    if statement.binds.isdisjoint(names):
        return False
    return not statement.is_import or any(m.startswith(_REFERENCES) for m in statement.imports)


def _forbidden_imports(needed: list[Statement]) -> Iterable[str]:
    if any(module.startswith(_REFERENCES) for s in needed for module in s.imports):
        yield "The answer imports the reference, which is out of reach of the checks."
    if reaching := next(filter(imports_the_grader, needed), None):
        yield f"The answer imports the grader itself, agent_drills, in {reaching.where}."


def _without_replaced(statements: list[Statement]) -> tuple[Statement, ...]:
    """Without copies of a statement, and without definitions that a later one replaces."""
    last: dict[object, Statement] = {}
    for s in statements:
        is_fresh = s.binds and not s.is_import and s.binds.isdisjoint(_inputs(s.node))
        last[s.binds if is_fresh else (s.binds, s.text)] = s
    current = set(last.values())
    return tuple(statement for statement in statements if statement in current)


def _inputs(node: ast.stmt) -> set[str]:
    """The names that a statement builds on, as `class A(A)` and `x = x + 1` do."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return set()
    if isinstance(node, ast.ClassDef):
        used: list[ast.AST] = [*node.bases]
    else:
        used = (
            [node.value] if isinstance(node, ast.Assign | ast.AnnAssign) and node.value else [node]
        )
    return {name.id for part in used for name in ast.walk(part) if isinstance(name, ast.Name)}


def _is_a_demo(answer: Answer, parts: list[Part]) -> bool:
    """In a file that names no challenge: it has only some of the names, or is handed to a call."""
    names = set(answer.challenge.defines)
    if not answer.broken and not names <= {n for s in answer.statements for n in s.binds}:
        return True
    own = set(answer.statements)
    users = (s for s in parts if isinstance(s, Statement) and s not in own)
    return any(
        isinstance(node, ast.Name) and node.id in names
        for statement in users
        if not statement.reads.isdisjoint(names)
        for call in ast.walk(statement.node)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        for node in (*call.args, *(keyword.value for keyword in call.keywords))
    )
