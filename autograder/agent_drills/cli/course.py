"""`drills course`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_drills.basics.text import count
from agent_drills.cli import options
from agent_drills.cli.class_options import (
    COURSE_FILE,
    assignment_option,
    course_option,
    publish_option,
    unconfined_option,
)
from agent_drills.cli.grade import NOT_GRADED
from agent_drills.cli.marking import marking, viva
from agent_drills.errors import DrillsError

if TYPE_CHECKING:
    from agent_drills.cli.class_display import Display
    from agent_drills.grading.challenge import Challenge


@click.group()
def course() -> None:
    """Run a term, by itself or through nbgrader or Gradescope.

    To grade a zip from a course site, use `drills grade --class`.
    """


course.add_command(marking)
course.add_command(viva)


@course.command()
@course_option
@assignment_option
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to give to students.",
)
@click.option(
    "--install",
    metavar="URL",
    help="Begin each notebook with a cell that installs agent-drills from here, as Colab needs.",
)
@click.option(
    "--students",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A list of ids. Each gets a folder, as a bug hunt needs.",
)
@options.challenges_option
def handout(
    course_file: Path | None,
    assignment: str,
    out: Path,
    install: str | None,
    students: Path | None,
    own_folders: tuple[Path, ...],
) -> None:
    """Write one assignment's notebooks, which reveal no reference."""
    from agent_drills.cli.class_display import Display
    from agent_drills.course.course_file import read_course
    from agent_drills.course.handouts import folders_for, hand_out
    from agent_drills.course.student_copies import PRIVATE_FOLDER, outdated_copies

    display = Display()
    settings = read_course(course_file or COURSE_FILE)
    catalog = settings.catalog(own_folders)
    challenges = settings.challenges(assignment, catalog)
    display.notes(catalog)
    if not challenges:
        raise DrillsError(f"{assignment} has no challenges to hand out.")
    if settings.file.resolve().is_relative_to(out.resolve()):
        raise DrillsError(f"Students would get {settings.file} too. Give --out a new folder.")
    stems = {challenge.stem for challenge in challenges}
    for other in (c for c in catalog if c.stem not in stems and (out / f"{c.stem}.ipynb").exists()):
        raise DrillsError(
            f"{out} holds {other.id}, which is not in {assignment}. Use a new folder."
        )
    for student, folder in folders_for(challenges, out, students).items():
        outdated = outdated_copies(challenges, folder)
        for path, reason in hand_out(challenges, folder, student, install).left_alone:
            display.warn(f"{path} is left as it is. {reason}")
        _tell_of_copies(display, outdated, folder)
    display.say(f"{out} holds {assignment}: {', '.join(c.id for c in challenges)}.")
    whose = "each student the folder with their id" if students else "students the whole folder"
    display.say(f"Give {whose}. They open it with `drills lab FOLDER`.")
    if install and (own := [c.id for c in challenges if not c.is_bundled]):
        display.warn(
            f"A notebook alone cannot check {', '.join(own)}. In Colab, students must also upload "
            f"the folder {PRIVATE_FOLDER}/, which has those checks."
        )


@course.command()
@course_option
def term(course_file: Path | None) -> None:
    """Sum up the assignments that have been graded."""
    from agent_drills.cli.class_display import Display, stopping_cleanly
    from agent_drills.course.course_file import read_course
    from agent_drills.course.reports.outputs import write_term
    from agent_drills.course.term import read_term

    display = Display()
    with stopping_cleanly():
        so_far = read_term(read_course(course_file or COURSE_FILE), display.waiting)
        about_edits = write_term(so_far, display.waiting)
    people = {f"{r.person.id} {r.person.name}".strip(): r for r in so_far.records}
    behind = [f"{who}: {' '.join(r.behind)}" for who, r in people.items() if r.behind]
    display.listing("Falling behind", behind)
    unknown = [
        f"{who}: {entry.assignment} has no grade yet."
        for who, record in people.items()
        for entry in record.entries
        if entry.is_unknown
    ]
    display.listing("No total", unknown)
    over = ", ".join(so_far.assignments)
    display.say(f"\n{count(len(so_far.records), 'student')}, over: {over}.", bold=True)
    results = so_far.course.results
    display.say(f"The totals are in {results / 'term.csv'}. Open {results / 'term.html'} first.")
    for warning in (*so_far.warnings, *about_edits):
        display.warn(warning)


@course.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@options.challenge_option
@options.track_option
@options.challenges_option
@click.option(
    "--assignment", default="ps1", show_default=True, metavar="NAME", help="What to call it."
)
def init(
    folder: Path,
    ids: tuple[str, ...],
    tracks: tuple[str, ...],
    own_folders: tuple[Path, ...],
    assignment: str,
) -> None:
    """Write an nbgrader course, or add an assignment to one."""
    import shlex

    from agent_drills.cli.class_display import Display
    from agent_drills.course.nbgrader_course.source import write_course
    from agent_drills.course.student_copies import outdated_copies
    from agent_drills.grading.challenge import load_catalog

    display = Display()
    catalog = load_catalog(own_folders)
    challenges = _without_projects(catalog.select(ids, tracks))
    display.notes(catalog)
    source = folder / "source" / assignment
    outdated = outdated_copies(challenges, source)
    written = write_course(folder, assignment, challenges)
    display.say(f"Wrote {count(len(written), 'notebook')} in {source}.")
    if kept := len(challenges) - len(written):
        display.say(f"Kept {count(kept, 'notebook')} that it had already, with your edits.")
    _tell_of_copies(display, outdated, source)
    command = f"nbgrader generate_assignment {shlex.quote(assignment)}{' --force' * bool(kept)}"
    display.say(f"Next, in {folder}: {command}")
    for challenge in challenges:
        if advice := challenge.install_advice:
            display.warn(f"{challenge.id}: {advice}")
        if challenge.hidden_checks_path.exists():
            display.say(f"Only `drills course autograde` runs the hidden checks of {challenge.id}.")


@course.command()
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--assignment", "names", multiple=True, metavar="NAME", help="Only this one. Repeatable."
)
@options.challenges_option
@options.jobs_option
@options.timeout_option
@publish_option
@unconfined_option
def autograde(
    folder: Path,
    names: tuple[str, ...],
    own_folders: tuple[Path, ...],
    jobs: int | None,
    timeout: float,
    publish_hidden: bool,
    unconfined: bool,
) -> None:
    """Grade submitted/, in place of `nbgrader autograde`.

    Writes the gradebook and autograded/. Manual grades and comments are kept.
    """
    from agent_drills.cli.class_display import Display, stopping_cleanly
    from agent_drills.course.safety import refuse_an_unconfined_machine
    from agent_drills.grading.grader import Grader
    from agent_drills.views.text import render_totals

    display = Display()
    resolved = [own.resolve() for own in own_folders]
    ungraded = []
    with stopping_cleanly(), Grader(timeout) as grader:
        from agent_drills.course.nbgrader_course import autograding
        from agent_drills.course.nbgrader_course.course import open_course

        with open_course(folder) as opened:
            assignments = opened.assignments(names, resolved)
            if not unconfined:
                refuse_an_unconfined_machine(grader)
            for assignment in assignments:
                display.notes(assignment.catalog)
                with display.progress(len(assignment.submitted)) as advance:
                    outcome = autograding.autograde(
                        grader, opened, assignment, jobs, advance, publish_hidden
                    )
                ungraded += outcome.ungraded
                display.listing("Need a look", outcome.problems)
                display.listing("Scores that change", outcome.changes)
                students = count(len(assignment.submitted), "student")
                totals = render_totals(outcome.results) or "nothing has been handed in"
                display.say(f"{assignment.name}, {students}: {totals}.", bold=True)
                for warning in outcome.warnings:
                    display.warn(warning)
    display.say(
        "To grade by hand, run `jupyter lab` in the course, and open Nbgrader > Formgrader."
    )
    display.ungraded(ungraded)
    raise SystemExit(NOT_GRADED if ungraded else 0)


@course.command()
@click.argument("file", metavar="FILE.zip", type=click.Path(dir_okay=False, path_type=Path))
@options.challenge_option
@options.track_option
@options.challenges_option
@click.option(
    "--points",
    type=click.FloatRange(0, 1_000_000, min_open=True),
    default=100,
    show_default=True,
    metavar="N",
    help="What the assignment is worth. The challenges share it equally.",
)
@click.option("--stretch", is_flag=True, help="Count stretch rules toward the score.")
@options.timeout_option
def gradescope(
    file: Path,
    ids: tuple[str, ...],
    tracks: tuple[str, ...],
    own_folders: tuple[Path, ...],
    points: float,
    stretch: bool,
    timeout: float,
) -> None:
    """Write a Gradescope autograder."""
    if file.suffix.lower() != ".zip":
        raise click.BadParameter("the name must end in .zip.", param_hint="FILE.zip")

    from agent_drills.cli.class_display import Display
    from agent_drills.course.gradescope.archive import write_autograder
    from agent_drills.grading.challenge import load_catalog

    catalog = load_catalog(own_folders)
    challenges = _without_projects(catalog.select(ids, tracks))
    Display().notes(catalog)
    write_autograder(file, challenges, points, timeout, stretch)
    click.echo(f"Wrote {file}, for: {', '.join(challenge.id for challenge in challenges)}.")
    click.echo(f"Upload it to a programming assignment that is worth {points:g} points.")


def _without_projects(challenges: list[Challenge]) -> list[Challenge]:
    for project in (challenge for challenge in challenges if challenge.is_project):
        raise DrillsError(f"{project.id} is a project. Assign it in a course.toml instead.")
    return challenges


def _tell_of_copies(display: Display, were_outdated: Sequence[Challenge], folder: Path) -> None:
    from agent_drills.course.student_copies import PRIVATE_FOLDER, outdated_copies

    kept = outdated_copies(were_outdated, folder)
    for challenge in were_outdated:
        if challenge not in kept:
            display.say(f"Renewed the students' copy of {challenge.id}.")
            continue
        display.warn(
            f"The students' copy of {challenge.id} differs from {challenge.folder}, and is kept, "
            "since it may have been edited. To replace it, delete "
            f"{folder / PRIVATE_FOLDER / challenge.folder.name} and run this again."
        )
