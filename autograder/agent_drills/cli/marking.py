"""`drills course marking` and `drills course viva`."""

from __future__ import annotations

from pathlib import Path

import click

from agent_drills.basics.text import count
from agent_drills.cli import options
from agent_drills.cli.class_options import (
    COURSE_FILE,
    assignment_option,
    course_option,
    unconfined_option,
)
from agent_drills.errors import DrillsError


@click.command()
@course_option
@assignment_option
@click.option("--split", type=click.IntRange(1, 100), metavar="N", help="A sheet for each marker.")
@unconfined_option
def marking(course_file: Path | None, assignment: str, split: int | None, unconfined: bool) -> None:
    """Write the sheet for marks by hand.

    Run again, it adds new students, and changes no mark.
    """
    from agent_drills.cli.class_display import Display, stopping_cleanly
    from agent_drills.course.class_run import Request, run_class
    from agent_drills.course.course_file import read_course
    from agent_drills.course.marking import write_sheets

    if not read_course(course_file or COURSE_FILE).assignment(assignment).manual:
        raise DrillsError(f"{assignment} has no criteria. Add some: manual = {{ quality = 5 }}")
    display = Display()
    with stopping_cleanly():
        request = Request(assignment=assignment, course_file=course_file, unconfined=unconfined)
        grades = run_class(request, display).grades
        assert grades.scheme
        sheets = write_sheets(grades, grades.scheme, split)
    for path, students in sheets.items():
        display.say(f"{path} has {count(students, 'student')}.")
    display.say(f"Fill in the marks, save as CSV, and run: drills grade --assignment {assignment}")


@click.command()
@course_option
@assignment_option
@unconfined_option
@options.jobs_option
def viva(course_file: Path | None, assignment: str, unconfined: bool, jobs: int | None) -> None:
    """Write questions on each student's own code, for a short talk."""
    from agent_drills.cli.class_display import Display, stopping_cleanly
    from agent_drills.course.class_run import Request, run_vivas
    from agent_drills.course.viva import QUESTIONS

    display = Display()
    with stopping_cleanly():
        request = Request(
            assignment=assignment, course_file=course_file, unconfined=unconfined, jobs=jobs
        )
        vivas, path, warnings = run_vivas(request, display)
    short = [
        f"{one.student.id}: {count(len(one.questions), 'question')}"
        for one in vivas
        if len(one.questions) < QUESTIONS
    ]
    display.listing("Too little of their code works", short)
    display.say(f"{path} has a sheet and a key for each of {count(len(vivas), 'student')}.")
    for warning in warnings:
        display.warn(warning)
