"""The options that only `drills grade --class` takes. Importing this loads nothing else."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

COURSE_FILE = Path("course.toml")
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

course_option = click.option(
    "--course",
    "course_file",
    type=_EXISTING_FILE,
    metavar="FILE",
    help=f"The course file.  [default: {COURSE_FILE}]",
)
assignment_option = click.option(
    "--assignment", required=True, metavar="NAME", help="Its name in the course file."
)
publish_option = click.option(
    "--publish-hidden", is_flag=True, help="Show students the inputs of hidden checks."
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Grade a class even where its code can reach your files."
)
_OPTIONS = (
    click.option(
        "--class",
        "downloads",
        multiple=True,
        type=click.Path(exists=True, path_type=Path),
        help="Add a folder or zip that holds many students' work, and grade it. Repeatable.",
    ),
    click.option(
        "--withdraw",
        multiple=True,
        metavar="DOWNLOAD",
        help="Take out a download that was given by mistake, by its name or number.",
    ),
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="With --class: where the hand-ins, grades and feedback are kept.",
    ),
    click.option(
        "--roster", type=_EXISTING_FILE, help="With --class: the site's gradebook export."
    ),
    click.option("--column", metavar="NAME", help="With --roster: the assignment's column."),
    click.option("--student-pattern", metavar="REGEX", help="With --class: the student in a path."),
    click.option("--assignment", metavar="NAME", help="With --class: grade by the course file."),
    course_option,
    publish_option,
    unconfined_option,
)
_NAMES = (
    *("downloads", "withdraw", "out", "roster", "column", "student_pattern"),
    *("assignment", "course_file", "publish_hidden", "unconfined"),
)


def given_options(*names: str) -> dict[str, Any]:
    """Of the running command, without those that were left to their defaults."""
    context = click.get_current_context()
    return {
        name: context.params[name]
        for name in names
        if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT
    }


def class_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options. The command gets those that are given as `for_class`."""

    @wraps(command)
    def collecting(**arguments: Any) -> None:
        given = {name: value for name in _NAMES if (value := arguments.pop(name))}
        if given and "downloads" not in given and (arguments["paths"] or arguments["reference"]):
            parameters = click.get_current_context().command.params
            stray = next(p.opts[0] for p in parameters if p.name in given)
            raise click.UsageError(f"{stray} goes with --class.")
        command(for_class=given, **arguments)

    decorated: Callable[..., None] = collecting
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
