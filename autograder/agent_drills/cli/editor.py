"""What `drills check` and `drills watch` print."""

from pathlib import Path

import click

from agent_drills.errors import DrillsError, MachineError
from agent_drills.grading.answers import Answer, answer_from_code, find_answers
from agent_drills.grading.grader import Grader
from agent_drills.grading.submission import read_submission
from agent_drills.practice.reports import verdict_text
from agent_drills.views.wording import clock
from agent_drills.workspace.editor import EditorFolder
from agent_drills.workspace.pages import statement
from agent_drills.workspace.saves import latest_answers, saves, unchecked, work_files


def check_once(place: EditorFolder, challenge_id: str | None) -> bool:
    """Gives whether there was something to check, and all of it passed."""
    with Grader() as grader:
        challenges = [place.catalog[challenge_id]] if challenge_id else place.challenges
        paths = work_files(place.path)
        stems = {challenge.stem for challenge in challenges}
        unreadable = [p for p in paths if p.stem in stems and _answers_in(p, place) is None]
        answers = latest_answers(paths, challenges)
        if not answers and not unreadable:
            what = challenges[0].id if challenge_id else "any challenge"
            click.echo(f"{place.path} has no answer to {what} yet. Write one, and save it.")
        chosen = unchecked(answers, place.sitting_of) or answers[-1:]
        passes = [_check(place, grader, answer) for answer in chosen]
    return bool(passes) and all(passes) and not unreadable


def keep_checking(place: EditorFolder, timed: str | None) -> None:
    """Until Ctrl-C. `timed` is the challenge whose clock runs meanwhile."""
    challenge = place.catalog[timed] if timed else None
    if place.hunt:
        challenge = None if place.hunt.passed else place.hunt.challenge
    if place.interview and not place.interview.round.ended:
        place.interview.start_clock()
        click.echo(f"The interview's clock runs. You have {place.interview.minutes} minutes.")
    elif challenge and not place.interview:
        place.sitting_of(challenge.id).start_clock()
        par = (place.hunt or challenge).par_minutes
        click.echo(f"The clock of {challenge.id} runs. Par is {par} minutes.")
    where = "this folder" if place.path == Path() else place.path
    try:
        with Grader() as grader:
            for paths in saves(place.path):
                for answer in _to_check(place, paths):
                    try:
                        _check(place, grader, answer)
                    except MachineError as error:
                        click.echo(f"{answer.source} was not checked. {error}", err=True)
                click.secho(f"Watching {where}. Save to check; Ctrl-C stops.", dim=True)
    except KeyboardInterrupt:
        if challenge and not place.interview:
            place.sitting_of(challenge.id).stop_clock()


def _to_check(place: EditorFolder, saved: list[Path]) -> list[Answer]:
    """Before anything is saved, those that changed while nobody watched."""
    if saved:
        return [answer for path in saved for answer in _answers_in(path, place) or ()]
    found = latest_answers(work_files(place.path, [".py"]), place.challenges)
    bug = (own := place.interview or place.hunt) and own.bug
    # A planted bug that is still as it was written is no try of the learner's.
    untouched = answer_from_code(place.catalog[bug.challenge], bug.planted) if bug else None
    changed = (a for a in found if not untouched or a.fingerprint != untouched.fingerprint)
    return unchecked(changed, place.sitting_of)


def _answers_in(path: Path, place: EditorFolder) -> list[Answer] | None:
    """None, after saying why, if the file cannot be read."""
    try:
        return find_answers(read_submission(path), place.challenges)
    except DrillsError as error:
        click.echo(f"{path}: {error}")
        return None


def _check(place: EditorFolder, grader: Grader, answer: Answer) -> bool:
    """Prints the verdict, and gives whether it is a pass."""
    challenge = answer.challenge
    verdict, written = place.check(grader, answer)
    click.echo(f"\n{verdict_text(verdict)}")
    for level, path in zip(verdict.opened, written, strict=True):
        click.echo(f"\n{statement(challenge, level, stretch=not place.interview)}")
        click.echo(f"\nThis is also in {path}.")
    if seconds := place.sitting_of(challenge.id).seconds:
        timed = place.hunt or challenge
        limit = place.interview.minutes if place.interview else timed.limit_minutes
        target = f"of {limit}:00" if place.interview else f"(par {timed.par_minutes}:00)"
        late = ", over the limit" if seconds > limit * 60 else ""
        click.echo(f"Time {clock(seconds)} {target}{late}")
    return verdict.result.status == "passed"
