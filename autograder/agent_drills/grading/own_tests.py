"""Tries a learner's own tests on right code and on wrong code.

A test is fair if all the right code passes it. Only a fair one can catch anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.program import Program
from agent_drills.grading.results import CheckResult, Failure
from agent_drills.grading.running.examination import CheckInfo, Examination
from agent_drills.grading.running.jobs import LIST_THE_TESTS, CheckFile

if TYPE_CHECKING:
    from agent_drills.grading.grader import Grader

MOST_TESTS = 300
_MOST_ROUNDS = 4
# Of a check's time. A test gets more on wrong code, so that being slow catches nothing.
_ON_RIGHT_CODE, _ON_WRONG_CODE = 0.25, 0.4
_WITH_A_LARGE_LIBRARY = 4
_UNSTEADY = (
    "The tests do not give the same results each time. Let none depend on another, or on chance."
)


@dataclass
class OwnTests:
    """After `sort`, either `error` says why there are no results, or every test has one."""

    grader: "Grader"
    challenge: Challenge
    error: str = ""
    notes: list[str] = field(default_factory=list)
    results: dict[CheckInfo, CheckResult] = field(default_factory=dict)
    """On the right code."""
    failed_on: dict[CheckInfo, int] = field(default_factory=dict)
    """For each test that is not fair, the number of the first right program that it fails."""

    @property
    def fair(self) -> list[CheckInfo]:
        return [test for test, result in self.results.items() if result.outcome == "passed"]

    @property
    def unfair(self) -> list[CheckResult]:
        return [self.results[test] for test in self.failed_on]

    def sort(self, right: Sequence[Program]) -> None:
        """The tests are those that the first program has."""
        listing = self._examine(right[0], [self._test(LIST_THE_TESTS, "")], 1)
        failures = (result.message for result in listing.results.values() if result.failure)
        self.error, self.notes = listing.error or next(failures, ""), listing.notes
        if len(listing.own_tests) > MOST_TESTS:
            self.error = f"There are too many tests: the limit is {MOST_TESTS}."
        if self.error:
            return
        tests = [self._test(number, name) for number, name in enumerate(listing.own_tests)]
        self.results = {test: test.passed for test in tests}
        # Until all that are left pass by themselves, since that is how they meet the wrong code.
        for left in reversed(range(_MOST_ROUNDS)):
            if not (fair := self.fair) or self._all_pass(right, fair, may_wait=left > 1):
                return
        self.error = _UNSTEADY

    def catching(self, wrong: Sequence[Program]) -> list[CheckResult]:
        """For each: passed, and named for the test that caught it, or else failed."""
        fair = self.fair

        def outcome(program: Program) -> CheckResult:
            run = self._examine(program, fair, _ON_WRONG_CODE, stop_at_failure=True)
            for test in fair[:1] if run.error else run.with_outcome("failed", "timeout", "crashed"):
                return test.passed
            for test in run.with_outcome("not_here"):
                return run.results[test]
            return CheckResult("", "failed", Failure())

        return self.grader.each(outcome, wrong)

    def _all_pass(self, right: Sequence[Program], tests: list[CheckInfo], may_wait: bool) -> bool:
        """A test that was not run, after others had hung, `may_wait` for the next round."""
        excused = ("passed", "skipped") if may_wait else ("passed",)
        runs = self.grader.each(lambda one: self._examine(one, tests, _ON_RIGHT_CODE), right)
        for number, run in enumerate(runs):
            self.error = self.error or run.error or ""
            for test, result in run.results.items():
                if result.outcome not in excused and self.results[test].outcome == "passed":
                    self.results[test], self.failed_on[test] = replace(result, id=""), number
        return bool(self.error) or self.fair == tests

    def _test(self, number: int, name: str) -> CheckInfo:
        path = Path(__file__).parent / "running" / "worker" / "no_checks.py"
        requires, starter = self.challenge.requires, str(self.challenge.starter_path)
        file = CheckFile(str(path), requires, for_own_tests=True, starter=starter)
        return CheckInfo(file, number, name, None, CheckResult(name, "passed"))

    def _examine(
        self, program: Program, tests: list[CheckInfo], share: float, stop_at_failure: bool = False
    ) -> Examination:
        share *= _WITH_A_LARGE_LIBRARY if self.challenge.requires else 1
        return self.grader.examine(program, tests, share, stop_at_failure)
