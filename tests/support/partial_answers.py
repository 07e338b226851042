"""Grades an answer to a challenge with levels that has been written only up to one of them."""

import inspect

from agent_drills.grading.answers import answer_from_code


def assert_meets_only_its_levels(grader, challenge, classes):
    """`classes` has one for each level so far, and each extends the one before."""
    parts = ["import re, time", *map(inspect.getsource, classes)]
    parts.append(f"class {challenge.defines[0]}({classes[-1].__name__}):\n    written = True")
    result = grader.grade(answer_from_code(challenge, "\n\n".join(parts)))
    met = [rule.id for rule in result.core if rule.met]
    due = [r.id for r in challenge.rules if r.tier == "core" and r.level <= len(classes)]
    assert met == due
