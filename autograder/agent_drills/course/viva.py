"""Questions for a short talk about a student's own code: one-line changes that the checks catch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from agent_drills.authoring.mutants import Mutant, mutants_of
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.keeping.readings import submission_of
from agent_drills.course.keeping.store import Store, digest_of
from agent_drills.course.writings import Writing
from agent_drills.grading.answers import Answer, answer_from_code, answer_from_files
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.projects import changed_files, starter_files
from agent_drills.grading.results import CheckResult, Result, RuleResult
from agent_drills.grading.running.jobs import is_test_file
from agent_drills.grading.tasks import Task

QUESTIONS = 3
_MOST_TRIED = 40
_MOST_LINES = 600
_TOO_PLAIN = ("NameError", "UnboundLocalError")


@dataclass(frozen=True)
class Listing:
    """One text of the student's that can be changed."""

    title: str
    code: str
    given: str
    """What the starter had, which is not theirs."""
    as_answer: Callable[[str], Answer]


@dataclass(frozen=True)
class VivaQuestion:
    listing: Listing
    change: Mutant
    rule: RuleResult
    check: CheckResult
    """The first that the student's code passes, and the changed code fails."""


@dataclass(frozen=True)
class Viva:
    student: Student
    questions: list[VivaQuestion]

    @property
    def listings(self) -> list[Listing]:
        return list(dict.fromkeys(question.listing for question in self.questions))


def viva_of(student: Student, grades: ClassGrades, store: Store, grader: Grader) -> Viva:
    """The order in which changes are tried comes from the student's id, and from nothing else."""
    listings = [
        listing
        for challenge in grades.challenges
        for writing in student.writings
        if writing.challenge == challenge.id
        for listing in _listings(challenge, writing, store)
    ]
    changes = [(listing, mutant) for listing in listings for mutant in _changes(listing)]
    changes.sort(key=lambda pair: _place_in_line(student, *pair))
    before: dict[Listing, Result] = {}
    questions: list[VivaQuestion] = []
    for listing, change in changes[:_MOST_TRIED]:
        if any((q.listing, q.change.line) == (listing, change.line) for q in questions):
            continue
        if listing not in before:
            before[listing] = grader.grade(listing.as_answer(listing.code))
        after = grader.grade(listing.as_answer(change.code))
        if broken := next(_newly_failing(before[listing], after), None):
            questions.append(VivaQuestion(listing, change, *broken))
        if len(questions) == QUESTIONS:
            break
    return Viva(student, sorted(questions, key=lambda q: (q.listing.title, q.change.line)))


def _listings(challenge: Challenge, writing: Writing, store: Store) -> Iterator[Listing]:
    if challenge.is_project:
        project, starter = challenge.with_only_checked_rules(), starter_files(challenge)
        files = dict(submission_of(store.content(writing.content), writing.path).files)
        for name, code in changed_files(project, files).items():
            if name.endswith(".py") and not is_test_file(name):
                given = starter.get(name, b"").decode()
                yield Listing(name, code, given, partial(_with_file, project, files, name))
        return
    base = challenge.base if isinstance(challenge, Task) else challenge
    if statements := answer_from_code(base, store.text(writing.code)).statements:
        spaced = ("\n" * one.is_definition + one.text.strip("\n") for one in statements)
        code = "\n".join(spaced).lstrip("\n")
        if any(name in statement.binds for statement in statements for name in base.defines):
            yield Listing(challenge.title, code, base.starter, partial(answer_from_code, base))


def _with_file(project: Challenge, files: dict[str, bytes], name: str, code: str) -> Answer:
    return replace(answer_from_files(project, files | {name: code.encode()}, name), started=True)


def _changes(listing: Listing) -> list[Mutant]:
    """Those that can be said in one line."""
    try:
        is_short = listing.code.count("\n") <= _MOST_LINES
        mutants = mutants_of(listing.code, listing.given) if is_short else []
    except (SyntaxError, ValueError, RecursionError):
        return []
    return [m for m in mutants if m.old and "\n" not in m.old + m.new]


def _place_in_line(student: Student, listing: Listing, change: Mutant) -> tuple[bool, bool, str]:
    """Their own lines come first, and a slip that a person could make before a blanked value."""
    is_given = change.old.strip() in listing.given
    is_blunt = any(change.new.count(word) > change.old.count(word) for word in ("XX", "None"))
    return is_given, is_blunt, digest_of(ascii((student.id, change.old, change.new)).encode())


def _newly_failing(before: Result, after: Result) -> Iterator[tuple[RuleResult, CheckResult]]:
    """Nothing if the change breaks the code altogether, which would be no question."""
    pairs = [
        (rule, old, new)
        for earlier, rule in zip(before.rules, after.rules, strict=True)
        for old, new in zip(earlier.checks, rule.checks, strict=False)
        if old.outcome == "passed" and not old.hidden
    ]
    if 2 * sum(new.outcome == "passed" for _, _, new in pairs) < len(pairs):
        return
    for rule, _, new in pairs:
        if new.outcome == "failed" and new.failure and new.failure.raised not in _TOO_PLAIN:
            yield rule, replace(new, failure=replace(new.failure, hint="", trace=(), lines=()))
