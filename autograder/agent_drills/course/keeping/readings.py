"""Grades the files in a store, and keeps what they come to. No answer is graded twice."""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from agent_drills.course.downloads.download import Delivery, KeptFile
from agent_drills.course.downloads.unpacking import files_of_a_folder, why_unreadable
from agent_drills.course.keeping.stamps import stamp_of
from agent_drills.course.keeping.store import Store, digest_of, from_json, to_json
from agent_drills.course.similarity import Sketch, sketch_of
from agent_drills.errors import MachineError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.files import grade_file
from agent_drills.grading.finding.folders import submission_of_files
from agent_drills.grading.grader import Grader
from agent_drills.grading.projects import changed_files
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.submission import Submission, UnreadableError, parse_submission
from agent_drills.grading.tasks import Task

MOST_ATTEMPTS = 10
MOST_CODE_IN_ANSWERS = 1_000_000
NO_ANSWER = "no answer to these challenges"

_LONGEST_TEXT = 200_000
_A_STATEMENT = re.compile(r"TASK\.md|\w+_level_\d+\.md")
_TOO_MANY = f"Only {MOST_ATTEMPTS} attempts at a challenge are checked."


@dataclass(frozen=True, slots=True)
class Found:
    """An answer in a student's file. `code`, `result` and `sketch` are digests in the store."""

    challenge: str
    path: str
    code: str
    started: bool
    incidental: bool
    is_demo: bool
    notes: tuple[str, ...]
    """On the code itself, whatever its result."""
    result: str = ""
    sketch: str = ""
    cause: str = ""
    """Why the machine could not grade it. With no cause and no result, it was one too many."""
    variant: str = ""


@dataclass(frozen=True, slots=True)
class Reading:
    """What one student's files in one download come to."""

    found: list[Found] = field(default_factory=list)
    without_answer: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """Both give the reason for each path."""
    texts: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each path, the digests of its code, if it has no answer, and of the student's notes."""


class Readings:
    """What has been graded. Much of a class has the very same result, which is one object."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._results: dict[str, Result] = {}

    def of(self, delivery: Delivery) -> Reading:
        return from_json(Reading, self._store.reading(_files_digest(delivery)))

    def result(self, digest: str) -> Result:
        if digest not in self._results:
            self._results[digest] = from_json(Result, self._store.content(digest))
        return self._results[digest]

    def code(self, found: Found) -> str:
        return self._store.text(found.code)

    def sketch(self, found: Found) -> Sketch:
        return Sketch.from_bytes(self._store.content(found.sketch))


class Reader:
    """Any thread may use it. Unless the challenges were `named`, a demo is no attempt."""

    def __init__(
        self, store: Store, grader: Grader, challenges: Sequence[Challenge], named: bool = True
    ) -> None:
        self.store = store
        self.grader = grader
        self.challenges, self._named = challenges, named
        self._stamps = {c.id: stamp_of(c, grader.timeout, grader.stretch) for c in challenges}
        self._stamp = _digest(sorted(self._stamps.items()), named)
        self._being_graded: dict[str, threading.Lock] = {}

    def outdated(self, deliveries: Sequence[Delivery]) -> list[Delivery]:
        """Those that are new, or whose checks or grader have changed. Equal ones come once."""
        by_files = {_files_digest(delivery): delivery for delivery in deliveries}
        return [d for key, d in by_files.items() if not self.store.has_reading(key, self._stamp)]

    def read(self, delivery: Delivery) -> None:
        reading = Reading()
        attempts: Counter[tuple[str, bool]] = Counter()
        code = 0
        for file in (file for file in delivery.files if file.content):
            try:
                submission = _parsed(self.store.content(file.content), file, code)
                attempt = partial(self._attempt, submission, attempts)
                graded = grade_file(
                    submission, self.challenges, attempt, named=self._named, wanted=_is_their_own
                )
                found = [self._found(file.path, *one, is_demo=False) for one in graded.counted]
                found += (self._found(file.path, *one, is_demo=True) for one in graded.demos)
            except MachineError:
                raise
            except Exception as error:
                reading.faults[file.path] = why_unreadable(error)
                continue
            reading.found.extend(found)
            others = () if found else (cell.source for cell in submission.cells if cell.is_code)
            notes = _notes_in(submission, self.challenges)
            reading.texts[file.path] = self._keep_text(others), self._keep_text(notes)
            if found:
                code += _size_of(submission)
            else:
                kinds = (f"a {answer.exercise}" for answer in graded.unwanted)
                reading.without_answer[file.path] = next(kinds, NO_ANSWER)
        stamp = "" if any(found.cause for found in reading.found) else self._stamp
        self.store.set_reading(_files_digest(delivery), stamp, to_json(Reading, reading))

    def _attempt(
        self, submission: Submission, attempts: Counter[tuple[str, bool]], answer: Answer
    ) -> Result | Ungraded:
        kind = answer.challenge.id, answer.incidental
        attempts[kind] += answer.started
        if answer.started and attempts[kind] > MOST_ATTEMPTS:
            return Ungraded(answer.source, answer.challenge.id, _TOO_MANY)
        cells = [(cell.place, cell.source) for cell in submission.cells if cell.is_code]
        files = [(name, digest_of(content)) for name, content in submission.files]
        key = _digest(
            self._stamps[answer.challenge.id],
            cells,
            files,
            answer.error,
            answer.notes,
            answer.suspects,
        )
        with self._being_graded.setdefault(key, threading.Lock()):
            if digest := self.store.result(key):
                return from_json(Result, self.store.content(digest))
            outcome = self.grader.attempt(answer)
            if isinstance(outcome, Result):
                self.store.set_result(key, self._keep(outcome))
            return outcome

    def _found(self, path: str, answer: Answer, outcome: Result | Ungraded, is_demo: bool) -> Found:
        code = self.store.keep(answer.code.encode(errors="replace"))
        found = Found(
            answer.challenge.id,
            path,
            code,
            answer.started,
            answer.incidental,
            is_demo,
            answer.notes,
            variant=answer.variant,
        )
        if isinstance(outcome, Ungraded):
            return found if outcome.cause == _TOO_MANY else replace(found, cause=outcome.cause)
        # Only code that was written from a starter of one file can be compared.
        is_plain = not (isinstance(answer.challenge, Task) or answer.challenge.is_project)
        is_comparable = outcome.was_checked and is_plain
        sketch = self.store.keep(sketch_of(answer).to_bytes()) if is_comparable else ""
        return replace(found, result=self._keep(outcome), sketch=sketch)

    def _keep_text(self, parts: Iterable[str]) -> str:
        text = "\n\n".join(filter(None, map(str.strip, parts)))[:_LONGEST_TEXT]
        return self.store.keep(text.encode(errors="replace")) if text else ""

    def _keep(self, result: Result) -> str:
        return self.store.keep(to_json(Result, replace(result, source="")).encode())


def submission_of(content: bytes, path: str) -> Submission:
    if path.endswith("/"):
        return submission_of_files(files_of_a_folder(content), path)
    return parse_submission(content, path)


def _notes_in(submission: Submission, challenges: Sequence[Challenge]) -> Iterator[str]:
    """The Markdown that the student wrote."""
    yield from (c.source for c in submission.cells if c.kind == "Markdown" and not c.is_ours)
    for project in (c for c in challenges if c.id == submission.challenge and c.is_project):
        for name, text in changed_files(project, dict(submission.files)).items():
            if name.endswith(".md") and not _A_STATEMENT.fullmatch(name):
                yield f"==== {name} ====\n{text}"


def _is_their_own(answer: Answer) -> bool:
    return not answer.exercise


def _parsed(data: bytes, file: KeptFile, code_so_far: int) -> Submission:
    """A script's lines are not named by its file, since others may get the same result."""
    submission = submission_of(data, file.path)
    if code_so_far + _size_of(submission) > MOST_CODE_IN_ANSWERS:
        raise UnreadableError(
            f"There is too much code: the limit is {MOST_CODE_IN_ANSWERS:,} characters in all."
        )
    cells = (
        replace(cell, place="the file") if cell.place == submission.file_name else cell
        for cell in submission.cells
    )
    return replace(submission, cells=tuple(cells))


def _size_of(submission: Submission) -> int:
    return sum(len(cell.source) for cell in submission.cells if cell.is_code)


def _files_digest(delivery: Delivery) -> str:
    return _digest([(file.path, file.content) for file in delivery.files if file.content])


def _digest(*facts: object) -> str:
    return digest_of(ascii(facts).encode())
