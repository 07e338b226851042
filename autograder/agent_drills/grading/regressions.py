"""The rules of a project that the learner's own tests must meet: each `catches` a known fault."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge, Rule
from agent_drills.grading.mistakes import read_mistakes
from agent_drills.grading.own_tests import OwnTests
from agent_drills.grading.projects import Files, program_of, reference_files, wrong_files
from agent_drills.grading.results import CheckResult, Failure, Result, RuleResult
from agent_drills.grading.running.examination import BrokenChecksError
from agent_drills.grading.running.jobs import is_test_file

if TYPE_CHECKING:
    from agent_drills.grading.grader import Grader

_NAME = "Some test of yours catches this fault"
_NO_REFERENCE = "It needs the reference, which only your instructor has."
_MISSED = "With the fault put back into our mended code, all your tests that count still pass."
_WHY_NOT_COUNTED = ("fail on your own code", "pass on your code, but fail on our mended code")
_MOST_NAMED = 3


class Regressions(NamedTuple):
    by_rule: Mapping[str, CheckResult]
    notes: tuple[str, ...] = ()

    def explained_in(self, result: Result, project: Challenge) -> Result:
        """A fault that has no test is named once the code is mended, and can spoil nothing."""
        if not self.by_rule:
            return result
        faults = {rule.id: rule.catches for rule in project.rules if rule.catches}
        is_mended = all(rule.met for rule in result.core if rule.id not in faults)

        def explained(rule: RuleResult) -> RuleResult:
            if not (is_mended and rule.id in faults and rule.failures):
                return rule
            [check] = rule.checks
            failure = replace(check.failure or Failure(), hint=f"The fault: {faults[rule.id]}.")
            return replace(rule, checks=(replace(check, failure=failure),))

        rules = tuple(map(explained, result.rules))
        return replace(result, rules=rules, notes=(*result.notes, *self.notes))


def try_own_tests(grader: "Grader", answer: Answer) -> Regressions:
    project = answer.challenge
    if not (answer.program and (rules := [rule for rule in project.rules if rule.catches])):
        return Regressions({})
    if not project.reference_path.is_dir():
        not_here = CheckResult(_NAME, "not_here", Failure(_NO_REFERENCE))
        return Regressions({rule.id: not_here for rule in rules})
    theirs = answer.program.files

    def with_their_tests(files: Files) -> Files:
        """Any file of theirs that the reference lacks comes too, since a test may need it."""
        return {**theirs, **{name: data for name, data in files.items() if not is_test_file(name)}}

    tests = OwnTests(grader, project)
    tests.sort([answer.program, program_of(project, with_their_tests(reference_files(project)))])
    if tests.error:
        failed = CheckResult(_NAME, "failed", Failure(tests.error))
        return Regressions({rule.id: failed for rule in rules})
    faulty = [program_of(project, with_their_tests(_with_the_fault(project, r))) for r in rules]
    missed = _why_missed(tests)
    by_rule = {
        rule.id: replace(
            result, name=_NAME, failure=missed if result.outcome == "failed" else result.failure
        )
        for rule, result in zip(rules, tests.catching(faulty), strict=True)
    }
    return Regressions(by_rule, tuple(_not_counted(tests)))


def _with_the_fault(project: Challenge, rule: Rule) -> Files:
    for mistake in read_mistakes(project):
        if mistake.name == rule.catches:
            return wrong_files(project, mistake)
    raise BrokenChecksError(f"{rule.id} catches {rule.catches!r}, which wrong.toml lacks.")


def _not_counted(tests: OwnTests) -> Iterator[str]:
    for program, why in enumerate(_WHY_NOT_COUNTED):
        if names := [test.name for test, number in tests.failed_on.items() if number == program]:
            listed = ", ".join(names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)
            yield f"Tests that {why}, and so do not count: {listed}."


def _why_missed(tests: OwnTests) -> Failure:
    """With the first test that does not count, since it may have been meant for this fault."""
    for test in tests.unfair:
        first = test.failure or Failure()
        summary = f"{_MISSED}\n{test.name} does not count. {first.summary}"
        return Failure(summary, lines=first.lines, locations=first.locations)
    return Failure(_MISSED)
