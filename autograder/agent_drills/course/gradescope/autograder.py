"""Runs on Gradescope: grades one submission, and writes `results.json`."""

import json
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from agent_drills.basics.files import write_atomically
from agent_drills.course.attempts import grade_folder
from agent_drills.course.concerns import lost_to_a_file
from agent_drills.course.gradescope import PRIVATE_FOLDER, SETTINGS, SETTINGS_FORMAT
from agent_drills.course.keeping.readings import Reader
from agent_drills.course.keeping.store import open_store
from agent_drills.course.rounding import exact, rounded, share_met
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import BUNDLED_CHALLENGES, Challenge, load_challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result
from agent_drills.views.text import render_plain

_NOT_GRADED = (
    "This could not be graded, through no fault of your answer, and is not in the score yet. "
    "Submit again, and tell your instructor if it recurs."
)


def run(root: Path) -> None:
    """Only instructors see what this prints."""
    settings = json.loads((root / "source" / SETTINGS).read_text(encoding="utf-8"))
    if settings["format"] > SETTINGS_FORMAT:
        raise SystemExit(f"{SETTINGS} is from a newer agent-drills. Write the whole zip again.")
    known = _challenges(root / "source" / PRIVATE_FOLDER)
    usable = [known[name] for name in settings["challenges"] if name in known]
    submission = root / "submission"
    with Grader(settings["timeout"], settings["stretch"]) as grader, open_store(None) as store:
        is_confined = _confines(grader)
        work = grade_folder(Reader(store, grader, usable), submission, "student")
    for ungraded in work.ungraded:
        print(f"{ungraded.challenge} is not graded: {ungraded.cause}")
        del known[ungraded.challenge]
    by_challenge = {result.challenge: result for result in work.results}
    each = exact(settings["points"]) / len(settings["challenges"])
    scores, tests = [], []
    notes = [_described(result, submission) for result in work.unreadable]
    notes += (concern.text for concern in lost_to_a_file(work, usable))
    for name in settings["challenges"]:
        if name in known:
            result = by_challenge.get(name)
            scores.append(each * share_met(result, settings["stretch"]))
            own = _tests(known[name], result, scores[-1], each, submission)
            if known[name].hidden_checks_path.exists() and not is_confined:
                own[0]["visibility"] = "after_published"  # An answer could print those checks.
            tests += own
        else:
            notes.append(f"{name}: {_NOT_GRADED}")
            tests.append({"name": name, "status": "failed", "output": _NOT_GRADED})
    # Without a total, the specification wants a score on each test. So with nothing graded there
    # is no test either, rather than a score of 0.
    results: dict[str, object] = {"output": "\n".join(notes), "output_format": "text", "tests": []}
    if scores:
        results |= {"score": rounded(sum(scores, Fraction())), "tests": tests}
    (root / "results").mkdir(exist_ok=True)
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))


def _confines(grader: Grader) -> bool:
    try:
        escapes = grader.escapes()
    except DrillsError as error:
        print(error)
        return False
    for ability in escapes:
        print(f"In this container, a student's code can {ability}.")
    return not escapes


def _challenges(private: Path) -> dict[str, Challenge]:
    """Each is loaded by itself, so that a broken one costs no other its marks."""
    known = {}
    for parent in (BUNDLED_CHALLENGES, private):
        for manifest in sorted(parent.glob("*/challenge.toml")):
            try:
                challenge = load_challenge(manifest.parent)
            except DrillsError as error:
                print(error)
                continue
            if advice := challenge.install_advice:
                print(f"{challenge.id}: {advice}")
            else:
                known[challenge.id] = challenge
    return known


def _tests(
    challenge: Challenge, result: Result | None, score: Fraction, worth: Fraction, submission: Path
) -> list[dict[str, object]]:
    """The challenge's test. What hidden checks found is in a second one, until it is published."""
    output = "No answer to this challenge was found."
    if result:
        output = _described(result.concealed(), submission)
    points = {"score": rounded(score), "max_score": rounded(worth)}
    tests: list[dict[str, object]] = [{"name": challenge.title, **points, "output": output}]
    if result and (failed := [c for rule in result.rules for c in rule.failures if c.hidden]):
        tests.append(
            {
                "name": f"{challenge.title}: the hidden checks that failed",
                "status": "failed",
                "visibility": "after_published",
                "output": "\n\n".join(f"{check.name}\n{check.message}" for check in failed),
            }
        )
    return tests


def _described(result: Result, submission: Path) -> str:
    source = result.source.removeprefix(submission.as_posix()).lstrip("/")
    return render_plain(replace(result, source=source))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
