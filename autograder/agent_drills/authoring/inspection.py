"""The faults of a challenge that show without grading an answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from agent_drills.authoring.findings import Fault
from agent_drills.authoring.samples import CORE_ONLY, right_answer
from agent_drills.basics.files import read_text
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import reference_answer
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.mistakes import Mistake
from agent_drills.grading.running.examination import CheckInfo

FEWEST_RIGHT_ANSWERS = 3
FEWEST_RIGHT_PROJECTS = 2


def file_faults(challenge: Challenge) -> Iterator[Fault]:
    folder = challenge.folder
    contents = {
        **dict.fromkeys(challenge.statement_paths, "the statement, with a worked example"),
        folder / "starter.py": "the imports, the given code and the stubs",
        challenge.reference_path: "the reference, which meets every rule",
        challenge.checks_path: "the checks of each rule",
        folder / "debrief.md": "what a learner reads after a pass",
        folder / "wrong.toml": "a known wrong answer for each rule",
    }
    if challenge.is_project:
        del contents[folder / "starter.py"], contents[challenge.reference_path]
        contents[challenge.starter_path / "pyproject.toml"] = "the table [tool.agent-drills]"
        if not challenge.reference_path.is_dir():
            yield Fault("There is no solution/.", "Put there the files that the reference changes.")
    for path, content in contents.items():
        mend = f"Make {path.name} a UTF-8 file that holds {content}."
        try:
            if not read_text(path).strip():
                yield Fault(f"{path} is empty.", mend)
        except DrillsError as error:
            yield Fault(str(error), mend)


def name_faults(challenge: Challenge, catalog: Catalog) -> Iterator[Fault]:
    """Answers are found by their names. Of two challenges that share one, the later gives way."""
    others = () if challenge.is_project else catalog
    for other in takewhile(lambda other: other is not challenge, others):
        for name in sorted({*challenge.defines} & {*other.defines}):
            yield Fault(
                f"{other.id} defines {name} too, so an answer to one is graded for both.",
                "Choose another name, in `defines` and in each file.",
            )


def hint_faults(challenge: Challenge) -> Iterator[Fault]:
    count = len(challenge.hints_up_to(1))
    if challenge.is_bundled and not challenge.levels and count not in (3, 4):
        yield Fault(f"The number of hints is {count}.", "Give 3 or 4 `hints` in challenge.toml.")
    elif not count:
        yield Fault(
            "There are no hints.", 'Add hints = ["..."] to challenge.toml, above [[rules]].'
        )


def check_faults(challenge: Challenge, checks: Sequence[CheckInfo]) -> Iterator[Fault]:
    rule_ids = [rule.id for rule in challenge.rules]
    by_tests = {rule.id for rule in challenge.rules if rule.catches}
    for rule_id in rule_ids:
        if rule_id not in by_tests and not any(check.rule == rule_id for check in checks):
            yield Fault(
                f"The rule {rule_id} has no check.",
                f'Add a function test_... to checks.py, marked @rule("{rule_id}").',
            )
    for check in checks:
        if check.rule not in rule_ids:
            has = "no rule" if check.rule is None else f"the unknown rule {check.rule}"
            yield Fault(
                f'The check "{check.name}" has {has}, so it never runs.',
                f'Mark it @rule("ID"), with one of: {", ".join(rule_ids)}.',
            )
    for name, count in Counter(check.name for check in checks).items():
        if count > 1:
            yield Fault(f'{count} checks are called "{name}".', "Give each its own docstring.")


def mistake_faults(challenge: Challenge, mistakes: Sequence[Mistake]) -> Iterator[Fault]:
    for rule in challenge.rules:
        if not any(mistake.rule == rule.id for mistake in mistakes):
            yield Fault(
                f"The rule {rule.id} has no known wrong answer.",
                f'Add a [[wrong]] with rule = "{rule.id}" to wrong.toml.',
            )


def design_faults(challenge: Challenge) -> Iterator[Fault]:
    paths = challenge.right_paths
    fewest = FEWEST_RIGHT_PROJECTS if challenge.is_project else FEWEST_RIGHT_ANSWERS
    if len(paths) < fewest:
        yield Fault(
            f"right/ holds {len(paths)} of the {fewest} answers that it needs.",
            "Add one to right/, with a design that differs from the others.",
        )
    has_stretch = any(rule.tier == "stretch" for rule in challenge.rules)
    if has_stretch and CORE_ONLY not in (path.stem for path in paths):
        yield Fault(
            f"right/{CORE_ONLY}{challenge.starter_path.suffix} is missing.",
            "Write an answer there that meets only the core rules.",
        )
    designs = defaultdict(list, {reference_answer(challenge).fingerprint: ["the reference"]})
    for path in paths:
        designs[right_answer(challenge, path).fingerprint].append(f"right/{path.name}")
    for fingerprint, names in designs.items():
        if fingerprint and len(names) > 1:
            yield Fault(f"The same code is in {' and '.join(names)}.", "Solve it in another way.")
