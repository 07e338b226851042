"""Grades a learner's tests of a challenge: by how many of its known wrong answers they catch."""

import ast
import marshal
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Self

from agent_drills.basics.files import read_text
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import Answer, given_names
from agent_drills.grading.challenge import Challenge, Rule
from agent_drills.grading.finding.compiler import compile_program
from agent_drills.grading.finding.dependencies import needed_statements
from agent_drills.grading.finding.statements import Broken, Statement, parts_of
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import Mistake, read_mistakes, wrong_code
from agent_drills.grading.own_tests import OwnTests
from agent_drills.grading.passes import unchecked
from agent_drills.grading.program import Program, names_from
from agent_drills.grading.results import CheckResult, Failure, Result, RuleResult, Share
from agent_drills.grading.submission import Submission
from agent_drills.grading.tasks import Task

PASS_MARK = 60
FAIR = Rule(id="fair-tests", tier="stretch", text="Every right answer passes each of your tests.")
_SURVIVOR = CheckResult("A wrong answer", "failed", Failure("It passes all your fair tests."))
_NO_ANSWERS = "The answers that tests are tried on are not here. Your instructor will grade them."


class TestsTask(Task):
    mark = "tests"
    shows_checks = False  # They would be the answer.

    @classmethod
    def on(cls, challenge: Challenge) -> Self:
        if challenge.is_project:
            raise DrillsError(f"{challenge.id} is a project. Name a challenge.")
        core = (r.model_copy(update={"level": 1}) for r in challenge.rules if r.tier == "core")
        return cls.of(challenge, title=f"Tests for: {challenge.title}", rules=(*core, FAIR))

    def find(self, submission: Submission) -> Answer:
        """The tests, and what they refer to, but no implementation of the learner's own."""
        parts, names = parts_of(submission.cells), given_names(self.base)
        statements = [p for p in parts if isinstance(p, Statement) and p.binds.isdisjoint(names)]
        tests = [s for s in statements if _is_a_test(s)]
        fixtures = [s for s in statements if _is_a_fixture(s)]
        needed = needed_statements(statements, {n for s in tests + fixtures for n in s.binds})
        answer = Answer(self, submission.source, tuple(needed), exercise=self.exercise)
        for part in parts:
            if isinstance(part, Broken) and "def test" in part.cell.source:
                return replace(
                    answer, error=part.complaint, broken=part.cell, location=part.location
                )
        if not any(_has_a_body(test.node) for test in tests):
            return replace(answer, started=False)
        explaining = list(map(_with_values_in_asserts, needed))
        return replace(answer, program=compile_program(explaining, explaining, ()))

    def reference_names(self) -> dict[str, object]:
        """For a kernel, in which tests can then be tried. They come with no source."""
        given = _compiled(self.base.starter), _compiled(self.base.reference)
        return names_from(given, given_names(self.base))

    def grade(self, grader: Grader, answer: Answer) -> Result:
        base, names = self.base, tuple(given_names(self.base))
        if not (base.reference_path.exists() and (base.folder / "wrong.toml").exists()):
            return unchecked(answer, "not_started", _NO_ANSWERS)

        def tried_on(code: str) -> Program:
            assert answer.program
            given = _compiled(base.starter), _compiled(code)
            return replace(answer.program, given=given, given_names=names)

        tests = OwnTests(grader, base)
        tests.sort([tried_on(code) for code in (base.reference, *map(read_text, base.right_paths))])
        if tests.error:
            return unchecked(answer, "error", tests.error)
        mistakes = targets_in(base)
        outcomes = tests.catching([tried_on(wrong_code(base, mistake)) for mistake in mistakes])
        checks = [
            (m.rule, _concealed(outcome)) for m, outcome in zip(mistakes, outcomes, strict=True)
        ]
        checks += ((FAIR.id, result) for result in tests.results.values())
        rules = tuple(
            RuleResult(r.id, r.tier, r.text, tuple(c for rule, c in checks if rule == r.id))
            for r in self.rules
        )
        known = [
            outcome.outcome == "passed" for outcome in outcomes if outcome.outcome != "not_here"
        ]
        score = round(100 * sum(known) / (len(known) or 1), 1)
        return Result(
            answer.source,
            self.id,
            "passed" if score >= PASS_MARK else "failed",
            score,
            tuple(tests.notes),
            rules,
            exercise=self.exercise,
            share=Share(sum(known), len(known), "wrong answers caught"),
        )


def targets_in(challenge: Challenge) -> list[Mistake]:
    """The wrong answers that break a core rule."""
    core = {rule.id for rule in challenge.rules if rule.tier == "core"}
    return [mistake for mistake in read_mistakes(challenge) if mistake.rule in core]


def survivors_in(result: Result, challenge: Challenge) -> list[Mistake]:
    """A result names none of them, but says which of each rule's they are."""
    targets = targets_in(challenge)
    return [
        mistake
        for rule in result.core
        for mistake, check in zip(
            (m for m in targets if m.rule == rule.id), rule.checks, strict=False
        )
        if check.outcome == "failed"
    ]


def _concealed(outcome: CheckResult) -> CheckResult:
    if outcome.outcome == "passed":
        return CheckResult(f"Caught by {outcome.name}", "passed")
    return _SURVIVOR if outcome.outcome == "failed" else replace(outcome, name=_SURVIVOR.name)


def _is_a_test(statement: Statement) -> bool:
    """By its name, as for pytest."""
    prefix = "Test" if isinstance(statement.node, ast.ClassDef) else "test"
    return statement.is_definition and any(name.startswith(prefix) for name in statement.binds)


def _is_a_fixture(statement: Statement) -> bool:
    decorators = getattr(statement.node, "decorator_list", ())
    return any("fixture" in ast.unparse(decorator) for decorator in decorators)


def _has_a_body(test: ast.stmt) -> bool:
    return any(isinstance(node, ast.Assert | ast.Call) for node in ast.walk(test))


def _with_values_in_asserts(statement: Statement) -> Statement:
    """As pytest has them. It has no public way to do this to code that is in no file."""
    from _pytest.assertion.rewrite import rewrite_asserts

    if not statement.is_definition:
        return statement
    module = ast.Module([deepcopy(statement.node)], [])
    rewrite_asserts(module, statement.cell.source.encode(errors="replace"))
    return replace(statement, code=compile(module, statement.code.co_filename, "exec"))


@lru_cache(maxsize=512)
def _compiled(code: str) -> bytes:
    return marshal.dumps(compile(code, "<the implementation>", "exec", dont_inherit=True))
