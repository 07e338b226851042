"""The rules of a project that the learner's own tests must meet: each `catches` a known fault."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge, Rule
from agent_drills.grading.mistakes import read_mistakes
from agent_drills.grading.own_tests import OwnTests
from agent_drills.grading.projects import Files, program_of, reference_files, wrong_files
from agent_drills.grading.results import CheckResult, Failure
from agent_drills.grading.running.examination import BrokenChecksError
from agent_drills.grading.running.jobs import is_test_file

if TYPE_CHECKING:
    from agent_drills.grading.grader import Grader

_NAME = "Some test of yours catches this fault"
_NO_REFERENCE = "It needs the reference, which only your instructor has."
_MISSED = "None that passes on your code and on the reference fails once the fault is put back."
_MOST_NAMED = 3


def regression_results(grader: "Grader", answer: Answer) -> Mapping[str, CheckResult]:
    """By the rule's id."""
    project = answer.challenge
    if not (answer.program and (rules := [rule for rule in project.rules if rule.catches])):
        return {}
    if not project.reference_path.is_dir():
        return {rule.id: CheckResult(_NAME, "not_here", Failure(_NO_REFERENCE)) for rule in rules}
    theirs = answer.program.files

    def with_their_tests(files: Files) -> Files:
        """Any file of theirs that the reference lacks comes too, since a test may need it."""
        return {**theirs, **{name: data for name, data in files.items() if not is_test_file(name)}}

    tests = OwnTests(grader, project)
    tests.sort([answer.program, program_of(project, with_their_tests(reference_files(project)))])
    if tests.error:
        return {rule.id: CheckResult(_NAME, "failed", Failure(tests.error)) for rule in rules}
    faulty = [program_of(project, with_their_tests(_with_the_fault(project, r))) for r in rules]
    missed = _why_missed(tests)
    return {
        rule.id: replace(
            result, name=_NAME, failure=missed if result.outcome == "failed" else result.failure
        )
        for rule, result in zip(rules, tests.catching(faulty), strict=True)
    }


def _with_the_fault(project: Challenge, rule: Rule) -> Files:
    for mistake in read_mistakes(project):
        if mistake.name == rule.catches:
            return wrong_files(project, mistake)
    raise BrokenChecksError(f"{rule.id} catches {rule.catches!r}, which wrong.toml lacks.")


def _why_missed(tests: OwnTests) -> Failure:
    """With the first test that does not count, since it may have been meant for this fault."""
    if not (unfair := tests.unfair):
        return Failure(_MISSED)
    first = unfair[0].failure or Failure()
    names = ", ".join(result.name for result in unfair[:_MOST_NAMED])
    summary = f"{_MISSED}\nThese fail on one of the two, and do not count: {names}\n{first.summary}"
    return Failure(summary, lines=first.lines, locations=first.locations)
