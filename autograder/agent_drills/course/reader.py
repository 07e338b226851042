"""Finds the attempts in one student's files, and in the zips among them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent_drills.course.downloads.download import HandIn, LeftOut
from agent_drills.course.downloads.files import File, open_inner_zip
from agent_drills.grading.answers import Answer, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.grading.submission import UnreadableError, check_size, parse_submission

DEEPEST_ZIP = 3
MOST_UNPACKED = 500_000_000
MOST_READ = 500
MOST_CODE_IN_ANSWERS = 1_000_000

_OTHER_ARCHIVE = re.compile(r"\.(rar|7z|tar|t?gz|bz2|xz)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Attempt:
    answer: Answer
    path: str
    number: int | None
    """Greater for a later attempt, where the download tells."""


class Reader:
    """Takes one student's files in turn, within limits that hold for all of them together."""

    def __init__(self, hand_in: HandIn, challenges: Sequence[Challenge]) -> None:
        self.unreadable: list[Result] = []
        self.left_out: list[LeftOut] = []
        self.unused: list[tuple[File, str]] = []
        self.attempts: dict[str, list[Attempt]] = defaultdict(list)
        self._hand_in = hand_in
        self._challenges = challenges
        self._bytes = self._code = self._count = 0

    def take(self, file: File, number: int | None, depth: int = 0) -> None:
        if not (file.is_code or file.is_zip):
            self._leave_out(file, file.left_out or _kind_of(file))
        elif self._count > MOST_READ:
            self.left_out.append(LeftOut(file.path, f"past the limit of {MOST_READ} files"))
        else:
            try:
                self._read(file, number, depth)
            except Exception as error:  # No file may stop the run, not even by a fault of ours.
                is_known = isinstance(error, UnreadableError)
                note = str(error) if is_known else f"agent-drills failed on this file: {error!r}"
                source, student = self._hand_in.source(file), self._hand_in.student
                result = Result(source, None, "error", notes=(note,), student=student)
                self.unreadable.append(result)

    def _read(self, file: File, number: int | None, depth: int) -> None:
        self._charge(file)
        if file.is_zip:
            if depth == DEEPEST_ZIP:
                raise UnreadableError(f"Zips are nested too deeply: the limit is {DEEPEST_ZIP}.")
            with open_inner_zip(file) as members:
                for member in members or [File(file.path, left_out="an empty zip")]:
                    self.take(member, number, depth + 1)
            return
        submission = parse_submission(file.read(), self._hand_in.source(file))
        code = sum(len(cell.source) for cell in submission.cells if cell.is_code)
        if self._code + code > MOST_CODE_IN_ANSWERS:
            raise UnreadableError(
                f"There is too much code: the limit is {MOST_CODE_IN_ANSWERS:,} characters in all."
            )
        found = find_answers(submission, self._challenges)
        answers = [answer for answer in found if not answer.hunt]
        for answer in answers:
            self.attempts[answer.challenge.id].append(Attempt(answer, file.path, number))
        if answers:
            self._code += code  # Their syntax trees stay in memory until they are graded.
        else:
            self._leave_out(file, "a bug hunt" if found else "no answer to these challenges")

    def _leave_out(self, file: File, why: str) -> None:
        self.left_out.append(LeftOut(file.path, why))
        if not file.left_out:
            self.unused.append((file, why))

    def _charge(self, file: File) -> None:
        self._count += 1
        if self._count > MOST_READ:
            raise UnreadableError(f"There are too many files to read: the limit is {MOST_READ}.")
        if file.is_code:
            check_size(file.size)
        if self._bytes + file.size > MOST_UNPACKED:
            limit = MOST_UNPACKED // 10**6
            raise UnreadableError(
                f"There is too much to unpack: the limit is {limit} MB a student."
            )
        self._bytes += file.size


def _kind_of(file: File) -> str:
    if _OTHER_ARCHIVE.search(file.path):
        return "an archive, but not a zip"
    return "not a notebook or a Python file"
