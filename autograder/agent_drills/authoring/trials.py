"""The faults of a challenge that show when answers are graded. Each trial grades one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_it import MarkdownIt

from agent_drills.authoring.findings import Fault, Finding, Remark, first_failure
from agent_drills.authoring.samples import CORE_ONLY, empty_answer, right_answer, wrong_answer
from agent_drills.basics.files import read_text
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import (
    Answer,
    answer_from_code,
    answer_from_files,
    reference_answer,
)
from agent_drills.grading.challenge import Challenge, Rule
from agent_drills.grading.finding.compiler import compile_program
from agent_drills.grading.finding.folders import is_one_answer, read_work
from agent_drills.grading.finding.statements import Broken, Statement, parts_of
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import Mistake
from agent_drills.grading.own_tests import OwnTests
from agent_drills.grading.projects import starter_files
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.submission import Cell
from agent_drills.packing import Receiver, pack


@dataclass(frozen=True)
class Trials:
    """With `details`, sample answers face every check, and remarks say what else they lose."""

    challenge: Challenge
    grader: Grader
    details: bool

    def reference(self) -> Iterator[Finding]:
        answer = reference_answer(self.challenge)
        result = self.grader.grade(answer)
        name = self.challenge.reference_path.name
        if result.status == "not_started":
            yield Fault("The reference is only a stub.", "Write the solution in it.")
        elif answer.notes or not _loaded(result):
            mend = f"Make {name} run by itself, and define each name in `defines`."
            yield Fault("The reference does not load.", mend, "\n".join(result.notes))
        elif lost := _lost(result):
            mend = f"Mend {name} or the check. To debug, run: pytest {self.challenge.checks_path}"
            yield Fault(f"The reference fails {', '.join(lost)}.", mend, first_failure(result))

    def packed_copies(self) -> Iterator[Finding]:
        """Students and Gradescope get only some of the files, and those must be enough."""
        reference = reference_answer(self.challenge)
        has_hidden = self.challenge.hidden_checks_path.exists()
        receivers: list[Receiver] = ["student", "grader"] if has_hidden else ["student"]
        for receiver in receivers:
            with TemporaryDirectory(prefix="drills-") as folder:
                copy = pack(self.challenge, receiver, Path(folder)).with_only_checked_rules()
                outcome = self.grader.attempt(replace(reference, challenge=copy))
            if isinstance(outcome, Ungraded):
                evidence = outcome.cause
            elif has_hidden and not all(rule.checks for rule in outcome.rules):
                evidence = "Each rule needs a check in checks.py, and not only a hidden one."
            elif _lost(outcome) or not outcome.was_checked:
                evidence = first_failure(outcome)
            else:
                continue
            yield Fault(
                f"The reference fails on the copy that a {receiver} gets.",
                "Import helpers as `from .cases import X`, and list data under `files` in "
                "challenge.toml.",
                evidence,
            )

    def starter(self) -> Iterator[Finding]:
        starter = answer_from_code(self.challenge, self.challenge.starter, "starter.py")
        if starter.error or starter.started or starter.notes:
            yield Fault(
                'The starter is not graded as "not started".',
                "Give starter.py a stub for each name in `defines`, "
                "with `raise NotImplementedError` as the body of each function.",
                "\n".join(filter(None, (starter.error, *starter.notes))),
            )
        elif error := self._error_in(Cell(self.challenge.starter, "starter.py", "script")):
            yield Fault("Running the starter raises.", "Call no stub at its top level.", error)
        else:
            result = self.grader.grade(empty_answer(self.challenge))
            if not result.was_checked:
                yield Fault(
                    "The starter does not load with `pass` in its stubs.",
                    "Call no stub at its top level.",
                    first_failure(result),
                )
            for rule in result.rules:
                if rule.met:
                    yield Fault(
                        f"An answer of empty methods meets the rule {rule.id}.",
                        "Make its checks assert something that the answer did.",
                    )

    def project_starter(self) -> Iterator[Finding]:
        project = self.challenge
        starter = answer_from_files(project, starter_files(project), "starter")
        if not is_one_answer(project.starter_path) or (
            read_work(project.starter_path).challenge != project.id
        ):
            mend = f'Give its pyproject.toml a [tool.agent-drills] with project = "{project.id}".'
            yield Fault("The starter does not say which project it is.", mend)
        result = self.grader.grade(replace(starter, started=True))
        if not result.was_checked:
            yield Fault("The starter does not load.", "Mend it.", first_failure(result))
        elif result.status == "passed":
            yield Fault("The starter passes.", "Add a core rule that it misses.")

    def project_tests(self) -> Iterator[Finding]:
        """The reference's own tests, and the starter's that it keeps."""
        program = reference_answer(self.challenge).program
        assert program
        tests = OwnTests(self.grader, self.challenge)
        tests.sort([program])
        if tests.error or tests.unfair or not tests.fair:
            first = "".join(f"{one.name}\n{one.message}" for one in tests.unfair[:1])
            what = "The reference does not pass tests of its own."
            yield Fault(what, "Mend its tests/test_*.py.", tests.error or first)

    def examples(self) -> Iterator[Finding]:
        reference = Cell(self.challenge.reference, self.challenge.reference_path.name, "script")
        paths = self.challenge.statement_paths
        blocks = [block for path in paths for block in _python_blocks(path)]
        if blocks and (error := self._error_in(reference, *blocks)):
            yield Fault(
                "An example in the statement does not run against the reference.",
                "Mend it, or fence it as ```text if it is not meant to run.",
                error,
            )

    def right(self, path: Path) -> Iterator[Finding]:
        name = f"right/{path.name}"
        answer = right_answer(self.challenge, path)
        result = self.grader.grade(answer, stop_at_failure=not self.details)
        lost = _lost(result)
        if not _loaded(result):
            notes = "\n".join(result.notes) or "It is only a stub."
            yield Fault(f"{name} does not load.", "Make it an answer that stands alone.", notes)
        elif any(rule.id in lost for rule in result.core):
            yield Fault(
                f"{name} fails a core check.",
                "If it keeps the rules, the check asks too much: loosen it. Else mend the answer.",
                first_failure(result),
            )
        elif path.stem == CORE_ONLY and result.stretch and not lost:
            yield Fault(
                f"{name} meets every stretch rule.",
                "Take out what only they ask for, to show that no core check needs it.",
            )
        elif self.details and lost:
            yield Remark(f"{name} misses the stretch rules {', '.join(lost)}")

    def wrong(self, mistake: Mistake) -> Iterator[Finding]:
        name = f'The wrong answer "{mistake.name}"'
        rules = {rule.id: rule for rule in self.challenge.rules}
        if mistake.rule not in rules:
            mend = f"In wrong.toml, set its `rule` to one of: {', '.join(rules)}."
            yield Fault(f"{name} has the unknown rule {mistake.rule}.", mend)
            return
        try:
            answer = wrong_answer(self.challenge, mistake)
        except DrillsError as error:
            mend = "In wrong.toml, make each `old` a text that occurs once, apart from the others."
            yield Fault(f"{name} cannot be made.", mend, str(error))
            return
        result = (
            self.grader.grade(answer) if self.details else self._on(rules[mistake.rule], answer)
        )
        if not _loaded(result) or _has_undefined_name(result, mistake.rule):
            evidence = "\n".join(result.notes) or first_failure(result)
            yield Fault(f"{name} does not run.", "Mend its edits in wrong.toml.", evidence)
        elif mistake.rule not in _lost(result):
            yield Fault(
                f"{name} meets the rule {mistake.rule}.",
                "Add a check of that rule that catches it, or name the rule that it does break.",
            )
        elif others := [rule_id for rule_id in _lost(result) if rule_id != mistake.rule]:
            remark = f'"{mistake.name}" ({mistake.rule}) also loses {", ".join(others)}'
            if result.first_unmet and result.first_unmet.id != mistake.rule:
                remark += f"; a learner sees {result.first_unmet.id} first"
            yield Remark(remark)

    def _on(self, rule: Rule, answer: Answer) -> Result:
        """Grade on one rule, and only as far as its first failure."""
        narrowed = self.challenge.model_copy(update={"rules": (rule,)})
        return self.grader.grade(replace(answer, challenge=narrowed), stop_at_failure=True)

    def _error_in(self, *cells: Cell) -> str | None:
        """Run every statement in a worker, where a hang or a crash does the audit no harm."""
        parts = parts_of(cells)
        for part in parts:
            if isinstance(part, Broken):
                return part.complaint
        statements = [part for part in parts if isinstance(part, Statement)]
        program = compile_program(statements, statements, statements)
        answer = Answer(self.challenge, cells[-1].place, program=program)
        result = self._on(self.challenge.rules[0], answer)
        if result.was_checked:
            return None
        return first_failure(result).removeprefix("The answer cannot be loaded. ")


def _python_blocks(path: Path) -> list[Cell]:
    """Each is padded with empty lines, so that an error gives its line in the statement."""
    tokens = MarkdownIt().parse(read_text(path))
    blocks = [t for t in tokens if t.info.strip().lower() in ("python", "py")]
    return [
        Cell("\n" * (block.map[0] + 1) + block.content, f"block {number} of {path.name}", "script")
        for number, block in enumerate(blocks, 1)
        if block.map
    ]


def _loaded(result: Result) -> bool:
    return result.was_checked and not result.dropped_steps


def _lost(result: Result) -> list[str]:
    """The rules with a check that ran and did not pass."""
    failing = (rule for rule in result.rules if rule.failures)
    return [rule.id for rule in failing if rule.failures[0].outcome != "skipped"]


def _has_undefined_name(result: Result, rule_id: str) -> bool:
    """A slip in an edit fails any check, and so proves nothing about this one."""
    firsts = (rule.failures[0] for rule in result.rules if rule.id == rule_id and rule.failures)
    return any(check.failure and check.failure.raised == "NameError" for check in firsts)
