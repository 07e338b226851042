"""What a learner reads in the bundled challenges: starters, debriefs and bug hunts."""

import ast
import re

import pytest

from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.example import example_cell
from agent_drills.grading.mistakes import read_mistakes

# A question in bold, and then its answer, which may go on in indented lines.
QUESTION = r"- \*\*[^*]+\*\*\s+\S.*\n(?:  \S.*\n)*"

pytestmark = pytest.mark.parametrize(
    "challenge", list(load_catalog()), ids=lambda challenge: challenge.id
)


def test_the_starter_and_the_example_fit_beside_the_panel(challenge):
    lines = f"{challenge.starter}\n{example_cell(challenge)}".splitlines()
    assert example_cell(challenge) and [line for line in lines if len(line) > 80] == []


def test_each_other_way_says_what_it_trades(challenge):
    for path in challenge.right_paths:
        design, trade = ast.get_docstring(ast.parse(path.read_bytes())).split("\n\n")
        assert design.startswith("Model-written") and trade.endswith(".")


def hunts_of(challenge):
    return [mistake for mistake in read_mistakes(challenge) if mistake.symptom]


def test_a_debrief_ends_in_a_list_of_questions(challenge):
    debrief = (challenge.folder / "debrief.md").read_text(encoding="utf-8")
    _, questions = debrief.split("## What an interviewer asks next\n\n")
    assert re.fullmatch(f"(?:{QUESTION}){{3,}}", questions)


def test_hunts_are_spread_over_the_core_rules(challenge):
    rules = {hunt.rule for hunt in hunts_of(challenge)}
    assert len(rules) >= 4
    assert rules <= {rule.id for rule in challenge.rules if rule.tier == "core"}


def test_the_code_of_a_hunt_runs_the_example(challenge):
    statement = (challenge.folder / "problem.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?ms)^```python\n(.*?)^```$", statement)
    assert examples
    for hunt in hunts_of(challenge):
        code = challenge.reference
        for edit in hunt.edits:
            code = code.replace(edit.old, edit.new)
        # Not as "__main__": run as a script, the MCP server waits for input.
        exec(compile("\n".join([code, *examples]), hunt.name, "exec"), {"__name__": __name__})
