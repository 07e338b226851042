"""The JSON report. Keys may be added to it, and none is taken away."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import BinaryIO

from pydantic_core import to_json

from agent_drills.grading.results import Result

REPORT_FORMAT = 1


def result_as_dict(result: Result) -> dict[str, object]:
    has_levels = any(rule.level > 1 for rule in result.rules)
    return {
        # First, so that a file that calls its kind "score" replaces no key of ours.
        **({result.exercise: True} if result.exercise else {}),
        "student": result.student,
        "source": result.source.encode(errors="replace").decode(),  # A name need not be UTF-8.
        "challenge": result.challenge,
        "status": result.status,
        "score": result.score,
        "notes": [note.encode(errors="replace").decode() for note in result.notes],
        "rules": [
            {
                "id": rule.id,
                "tier": rule.tier,
                **({"level": rule.level} if has_levels else {}),
                "met": rule.met,
                "checks": [
                    {"name": check.name, "outcome": check.outcome, "message": check.message}
                    for check in rule.checks
                ],
            }
            for rule in result.rules
        ],
    }


def write_report(results: Iterable[Result], file: BinaryIO, **more: object) -> None:
    """One result a line, so that a class of any size is never in memory as text.

    `more` are further keys of the report, such as `ungraded`, a list of `Ungraded`.
    """
    file.write(b'{"format": %d, "results": [' % REPORT_FORMAT)
    for number, result in enumerate(results):
        file.write((b",\n" if number else b"\n") + to_json(result_as_dict(result)))
    file.write(b"\n]")
    for key, value in more.items():
        file.write(b",\n%s: %s" % (to_json(key), json.dumps(value, default=asdict).encode()))
    file.write(b"}\n")
