"""`drills grade`."""

from __future__ import annotations

import os
import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stderr
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import click

from agent_drills.basics.files import prepare_to_write, replacing
from agent_drills.basics.text import printable
from agent_drills.cli import options
from agent_drills.cli.class_options import class_options, given_options

if TYPE_CHECKING:
    from collections.abc import Sequence

    from agent_drills.grading.challenge import Catalog
    from agent_drills.grading.results import Result, Ungraded
    from agent_drills.grading.submission import Submission
    from agent_drills.grading.tasks import Task
    from agent_drills.workspace.grading_run import GradingRun

NOT_GRADED = 3
_STANDARD_OUTPUT = Path("-")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--reference", is_flag=True, help="Grade the references, on every rule.")
@options.challenge_option
@options.track_option
@options.challenges_option
@click.option("--stretch/--no-stretch", help="Count stretch rules toward status and score.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 100),
    metavar="N",
    help="Exit 0 if the mean score reaches N. A challenge not started counts 0.",
)
@click.option("--json", "json_file", type=_FILE, help="Write the report; - for standard output.")
@click.option("--junit", "junit_file", type=_FILE, help="Write JUnit XML.")
@options.jobs_option
@options.timeout_option
@class_options
def grade(
    paths: tuple[Path, ...],
    reference: bool,
    ids: tuple[str, ...],
    tracks: tuple[str, ...],
    own_folders: tuple[Path, ...],
    stretch: bool,
    min_score: float | None,
    json_file: Path | None,
    junit_file: Path | None,
    jobs: int | None,
    timeout: float,
    for_class: dict[str, Any],
) -> None:
    """Grade notebooks, Python files, folders of them, or a class.

    Exits 0 when every started challenge passes, 1 when one does not, 2 for a wrong call, and 3
    when the machine or a challenge's checks failed, so that an answer has no grade.
    """
    if bool(paths) + reference + bool(for_class) != 1:
        raise click.UsageError("Give one of: paths to grade, --reference, or --class PATH.")
    if for_class and min_score is not None:
        click.echo("Warning: --min-score does nothing with --class.", err=True)
    if json_file and json_file == junit_file:
        raise click.UsageError("--json and --junit need a file each.")
    for report in filter(None, (json_file, junit_file)):
        if report.suffix.lower() in (".ipynb", ".py") and report.exists():
            raise click.UsageError(f"The report would overwrite {report}. Give it another name.")
        if report != _STANDARD_OUTPUT:
            prepare_to_write(report)

    quiet = _STANDARD_OUTPUT in (json_file, junit_file)  # Standard output is the report's alone.
    if for_class:
        from agent_drills.cli.grade_class import grade_class
        from agent_drills.course.class_run import Request

        for_class |= given_options("ids", "tracks", "own_folders", "stretch", "timeout", "jobs")
        grades = grade_class(Request(**for_class), quiet)
        _write_files(grades.results, json_file, junit_file, grades.stretch, **grades.report_keys)
        raise SystemExit(NOT_GRADED if grades.ungraded else 0)

    from agent_drills.grading.grader import Grader

    with Grader(timeout, stretch) as grader:
        from agent_drills.workspace.grading_run import grade_work

        run = grade_work(
            grader,
            paths,
            ids=ids,
            tracks=tracks,
            own_folders=own_folders,
            min_score=min_score,
            jobs=jobs,
            tasks_in=_tasks_in,
        )
    if os.environ.get("GITHUB_ACTIONS") == "true":
        _print_for_github(run, every_rule=stretch or reference, to_stderr=quiet)
    else:
        _print(run, every_rule=stretch or reference, to_stderr=quiet)
    _write_files(run.results, json_file, junit_file, stretch or reference, ungraded=run.ungraded)
    raise SystemExit(NOT_GRADED if run.ungraded else 0 if run.succeeded else 1)


def _tasks_in(submission: Submission, catalog: Catalog) -> Sequence[Task]:
    from agent_drills.exercises.kind import tasks_in  # Most runs need not wait for this import.

    return tasks_in(submission, catalog)


def _print_for_github(run: GradingRun, every_rule: bool, to_stderr: bool) -> None:
    from agent_drills.views import github

    log = sys.stderr if to_stderr else sys.stdout
    with github.as_plain_text(log), redirect_stderr(log):  # Two streams may be read in any order.
        _print(run, every_rule, to_stderr)
    root = Path(os.environ.get("GITHUB_WORKSPACE", "")).absolute()
    for command in github.annotations(run.results, every_rule, root):
        click.echo(command, err=to_stderr)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        ending = [run.totals, run.mean or ""]
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(github.summary(run.results, run.ungraded, every_rule, ending))


def _print(run: GradingRun, every_rule: bool, to_stderr: bool) -> None:
    from agent_drills.views.text import render_not_started, render_text

    untouched = [r for r in run.results if r.status == "not_started" and not r.notes]
    untouched = untouched if untouched[1:] else []
    shown = [result for result in run.results if result not in untouched]
    width = max((len(result.challenge or "") for result in shown), default=0)
    for result in shown:
        click.echo(render_text(result, every_rule or len(run.results) == 1, width), err=to_stderr)
    if untouched:
        click.echo(render_not_started(untouched), err=to_stderr)
    for answer in run.ungraded:
        line = f"{answer.challenge} in {answer.source} was not graded. {answer.cause}"
        click.secho(printable(line), fg="red", err=True)
    for note in run.notes:
        click.echo(printable(note), err=True)
    click.secho(f"\n{run.totals}", bold=True, err=to_stderr)
    if run.mean:
        click.echo(run.mean, err=to_stderr)


def _write_files(
    results: list[Result],
    json_file: Path | None,
    junit_file: Path | None,
    stretch: bool,
    **more: object,
) -> None:
    if json_file:
        from agent_drills.views.report import write_report

        with _open(json_file) as file:
            write_report(results, file, **more)
    if junit_file:
        from agent_drills.views.junit import write_junit

        with _open(junit_file) as file:
            write_junit(results, file, stretch, cast("list[Ungraded]", more.get("ungraded", [])))


def _open(path: Path) -> AbstractContextManager[BinaryIO]:
    if path == _STANDARD_OUTPUT:
        return nullcontext(sys.stdout.buffer)
    return replacing(path)
