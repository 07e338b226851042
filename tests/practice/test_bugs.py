"""Every bundled bug makes a fair hunt, and a mend's size is that of its code."""

import json
import re
import subprocess
import sys

import pytest

from agent_drills.exercises.hunt import Hunt
from agent_drills.exercises.hunt.bugs import Bug, bugs_of, lines_changed
from agent_drills.grading.answers import find_answers
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.mistakes import read_mistakes
from agent_drills.grading.submission import read_submission
from agent_drills.workspace.files import Workspace
from support.answers import LOSES_ZERO, RIGHT


@pytest.mark.parametrize("challenge", list(load_catalog()), ids=lambda challenge: challenge.id)
def test_each_hunt_builds_fails_its_core_rule_and_hides_its_bug(
    challenge, catalog, grader, tmp_path
):
    bugs = bugs_of(challenge)
    assert len(bugs) == sum(bool(mistake.symptom) for mistake in read_mistakes(challenge)) >= 4
    for bug in bugs:
        path = Hunt.write(Workspace(tmp_path, catalog), challenge.id, bug=bug.key)
        [answer] = find_answers(read_submission(path), [challenge])
        result = grader.grade(answer)
        assert (result.status, result.exercise) == ("failed", "hunt"), bug.name
        assert bug.rule in [rule.id for rule in result.core if not rule.met], bug.name
        for check in (check for rule in result.rules for check in rule.failures):
            assert not re.search("agent_drills_challenges|<locals>", check.message)
            assert len(check.message.partition("\nTrace:")[0]) < 1500, check.message

        notebook = json.loads(path.read_bytes())
        assert notebook["metadata"]["agent_drills"] == {"format": 1, "hunt": challenge.id}
        said = "".join(line for cell in notebook["cells"] for line in cell["source"])
        assert bug.name not in said or bug.name in challenge.problem
        assert lines_changed(challenge, bug.planted, bug.mended) <= 10, bug.name


def test_no_hunt_has_an_unused_name_that_points_to_its_bug(catalog, tmp_path):
    for challenge in catalog:
        for number, bug in enumerate(bugs_of(challenge), start=1):
            path = tmp_path / f"{challenge.stem}_symptom_{number}.py"
            path.write_text(bug.planted, encoding="utf-8")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F"]
    command += ["--target-version=py311", "--output-format=concise", tmp_path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("mend", "size"),
    [
        (RIGHT, 1),
        (RIGHT.replace('"', "'", 4).replace("\n\n", "\n\n# A comment.\n"), 1),
        (RIGHT.replace("Dispatcher:\n", 'Dispatcher:\n    """Runs tools."""\n'), 1),
        (f"{RIGHT}\n# %%\n%time print(ToolDispatcher().list_tools())\nscratch = 1\n", 1),
        (RIGHT.replace("return str(result)", "text = str(result)\n        return text"), 2),
    ],
)
def test_only_the_answers_code_counts_toward_a_mend(catalog, mend, size):
    bug = Bug("tool-dispatcher", "0 is lost", "result", "Sums come back empty.", LOSES_ZERO, RIGHT)
    assert lines_changed(catalog["tool-dispatcher"], bug.planted, mend) == size
    assert [line for line in bug.mend if line[0] in "+-"] == [
        '-        return str(result) if result else ""',
        "+        return str(result)",
    ]
