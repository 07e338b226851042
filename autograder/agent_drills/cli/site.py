"""`drills site`."""

from pathlib import Path

import click

from agent_drills.basics.text import count
from agent_drills.cli.class_options import COURSE_FILE, course_option
from agent_drills.cli.options import challenges_option
from agent_drills.errors import DrillsError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@course_option
@click.option("--assignment", metavar="NAME", help="Write this assignment's handout.")
@challenges_option
def site(
    folder: Path, course_file: Path | None, assignment: str | None, own_folders: tuple[Path, ...]
) -> None:
    """Write the drills as a static site, which runs in a browser.

    Any static host can serve DIR. With --assignment it is a handout, and holds no answer.
    """
    from agent_drills.course.course_file import read_course
    from agent_drills.course.handouts import varying
    from agent_drills.course.student_copies import prove_packed_copies
    from agent_drills.grading.challenge import load_catalog
    from agent_drills.site.building import write_site

    if course_file and not assignment:
        raise click.UsageError("--course needs --assignment.")
    if assignment:
        course = read_course(course_file or COURSE_FILE)
        challenges = course.challenges(assignment, course.catalog(own_folders))
    else:
        challenges = list(load_catalog(own_folders).with_projects)
    for varied in varying(challenges):
        raise DrillsError(f"{varied.id} differs by student, and a site is the same for all.")
    prove_packed_copies(challenges, "student")
    write_site(folder, challenges, is_handout=bool(assignment))
    answers = "no reference" if assignment else "their references"
    click.echo(f"{folder} holds a site with {count(len(challenges), 'challenge')}, and {answers}.")
    click.echo(f"To try it: python -m http.server --bind 127.0.0.1 --directory {folder}")
