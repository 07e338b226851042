"""`drills grade`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import click

from agent_drills.basics.files import prepare_to_write, replacing
from agent_drills.basics.text import count, printable
from agent_drills.cli import options
from agent_drills.cli.class_options import ClassOptions, class_options

if TYPE_CHECKING:
    from agent_drills.grading.challenge import Challenge
    from agent_drills.grading.results import Result, Ungraded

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
    for_class: ClassOptions | None,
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

    from agent_drills.grading.grader import Grader

    quiet = _STANDARD_OUTPUT in (json_file, junit_file)  # Standard output is the report's alone.
    with Grader(timeout, stretch) as grader:
        if for_class:
            from agent_drills.cli.grade_class import grade_class

            grades = grade_class(grader, for_class, ids, tracks, own_folders, jobs, quiet)
            _write_files(grades.results, json_file, junit_file, stretch, **grades.report_keys)
            raise SystemExit(NOT_GRADED if grades.ungraded else 0)

        from agent_drills.cli.grade_catalog import catalog_for
        from agent_drills.grading.paths import attempt_paths, attempt_references
        from agent_drills.grading.results import Result, Ungraded

        named = bool(ids or tracks)
        catalog, unreached = catalog_for(paths, own_folders)
        for note in catalog.notes:
            click.echo(printable(note), err=True)
        challenges = catalog.select(ids, tracks)
        if reference:
            outcomes = attempt_references(grader, challenges, jobs)
        else:
            known = {c.id for c in catalog} | {bundled.id for bundled, _ in catalog.replaced}
            outcomes = attempt_paths(grader, paths, challenges, jobs, named, known)

    unreached = [] if named else unreached
    results = [*unreached, *(outcome for outcome in outcomes if isinstance(outcome, Result))]
    ungraded = [outcome for outcome in outcomes if isinstance(outcome, Ungraded)]
    _print(results, ungraded, every_rule=stretch or reference, to_stderr=quiet)
    _write_files(results, json_file, junit_file, stretch or reference, ungraded=ungraded)
    if ungraded:
        raise SystemExit(NOT_GRADED)
    if min_score is not None:
        succeeded = _reaches(min_score, results, challenges, named, quiet) and not unreached
    elif reference:
        succeeded = all(r.status == "not_started" or all(x.met for x in r.rules) for r in results)
    else:
        succeeded = all(result.status in ("passed", "not_started") for result in results)
    raise SystemExit(0 if succeeded else 1)


def _print(
    results: list[Result], ungraded: list[Ungraded], every_rule: bool, to_stderr: bool
) -> None:
    from agent_drills.views.text import render_text, render_totals

    width = max((len(result.challenge or "") for result in results), default=0)
    for result in results:
        click.echo(render_text(result, every_rule or len(results) == 1, width), err=to_stderr)
    for answer in ungraded:
        line = f"{answer.challenge} in {answer.source} was not graded. {answer.cause}"
        click.secho(printable(line), fg="red", err=True)
    totals = [render_totals(results), f"{len(ungraded)} not graded" if ungraded else ""]
    click.secho(f"\n{', '.join(filter(None, totals))}", bold=True, err=to_stderr)


def _reaches(
    min_score: float,
    results: Sequence[Result],
    challenges: Sequence[Challenge],
    named: bool,
    to_stderr: bool,
) -> bool:
    from agent_drills.grading.results import mean_score

    started = {r.challenge for r in results if r.status != "not_started" and not r.exercise}
    wanted = [c for c in challenges if named or not c.is_elective or c.id in started]
    if not (counted := [challenge.id for challenge in wanted if not challenge.install_advice]):
        click.echo("No challenge could be checked, so there is no mean score.", err=to_stderr)
        return False
    mean = mean_score(results, counted)
    verdict = "reaches" if mean >= min_score else "is below"
    over = count(len(counted), "challenge")
    click.echo(f"The mean score over {over}, {mean:g}, {verdict} {min_score:g}.", err=to_stderr)
    return mean >= min_score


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
