"""Grades the files in a store, and keeps what they come to. No answer is graded twice."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from agent_drills.course.downloads.download import Delivery, KeptFile
from agent_drills.course.downloads.unpacking import why_unreadable
from agent_drills.course.keeping.stamps import stamp_of
from agent_drills.course.keeping.store import Store, digest_of, from_json, to_json
from agent_drills.course.similarity import Sketch, sketch_of
from agent_drills.errors import MachineError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.files import grade_file
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.submission import Submission, UnreadableError, parse_submission

MOST_ATTEMPTS = 10
MOST_CODE_IN_ANSWERS = 1_000_000
NO_ANSWER = "no answer to these challenges"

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


@dataclass(frozen=True, slots=True)
class Reading:
    """What one student's files in one download come to."""

    found: list[Found] = field(default_factory=list)
    without_answer: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """Both give the reason for each path."""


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
        return self._store.content(found.code).decode()

    def sketch(self, found: Found) -> Sketch:
        return Sketch.from_bytes(self._store.content(found.sketch))


class Reader:
    """Any thread may use it. Unless the challenges were `named`, a demo is no attempt."""

    def __init__(
        self, store: Store, grader: Grader, challenges: Sequence[Challenge], named: bool = True
    ) -> None:
        self.store = store
        self.grader = grader
        self._challenges, self._named = challenges, named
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
                    submission, self._challenges, attempt, named=self._named, wanted=_is_their_own
                )
                found = [self._found(file.path, *one, is_demo=False) for one in graded.counted]
                found += (self._found(file.path, *one, is_demo=True) for one in graded.demos)
            except MachineError:
                raise
            except Exception as error:
                reading.faults[file.path] = why_unreadable(error)
                continue
            reading.found.extend(found)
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
        key = _digest(
            self._stamps[answer.challenge.id], cells, answer.error, answer.notes, answer.suspects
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
        )
        if isinstance(outcome, Ungraded):
            return found if outcome.cause == _TOO_MANY else replace(found, cause=outcome.cause)
        sketch = self.store.keep(sketch_of(answer).to_bytes()) if outcome.was_checked else ""
        return replace(found, result=self._keep(outcome), sketch=sketch)

    def _keep(self, result: Result) -> str:
        return self.store.keep(to_json(Result, replace(result, source="")).encode())


def _is_their_own(answer: Answer) -> bool:
    return not answer.exercise


def _parsed(data: bytes, file: KeptFile, code_so_far: int) -> Submission:
    """A script's lines are not named by its file, since others may get the same result."""
    submission = parse_submission(data, file.path)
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
