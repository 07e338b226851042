"""What tests that were written from the statement alone score, and what checking them costs.

The cost is that of a repeated Check in the workbench, from the click until the verdict is painted,
as a multiple of one on the challenge's reference. It is also given for the grader alone.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
from workbench import TIME_A_CHECK

from agent_drills.basics.files import read_text
from agent_drills.exercises.tests import set_tests
from agent_drills.exercises.tests.task import PASS_MARK, TestsTask
from agent_drills.grading.answers import reference_answer
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.submission import Submission
from agent_drills.workspace.files import Workspace


class Row(NamedTuple):
    score: float
    in_the_workbench: float
    in_the_grader: float


def seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median([once() for _ in range(repeats + 1)][1:])


def check_ms(lab: Any, page: Any, path: Path, code: str, repeats: int) -> float:
    notebook = lab.open(page, path.relative_to(lab.workspace).as_posix())
    notebook.bench.get_by_role("timer").wait_for()
    notebook.write(code)
    times = [page.evaluate(TIME_A_CHECK) for _ in range(repeats + 1)]
    lab.end_sessions(page)
    return float(median(times[1:]))


def measure(challenge: Challenge, code: str, lab: Any, page: Any, repeats: int) -> Row:
    task, tests = TestsTask.on(challenge), Submission.of_code(code)
    with Grader() as grader:
        result = grader.grade(task.find(tests))
        ordinary = seconds(lambda: grader.grade(reference_answer(challenge)), repeats)
        alone = seconds(lambda: grader.grade(task.find(tests)), repeats) / ordinary
    own = lab.workspace / f"{challenge.stem}.ipynb"
    ordinary_ms = check_ms(lab, page, own, challenge.reference, repeats)
    path = set_tests(Workspace(lab.workspace, load_catalog()), challenge)
    row = Row(result.score, check_ms(lab, page, path, code, repeats) / ordinary_ms, alone)
    length = len(code.splitlines()) / len(challenge.reference.splitlines())
    click.echo(
        f"{challenge.id:24}{row.score:5.1f}%  {len(result.stretch[0].failures)} unfair  "
        f"{length:.1f} times as long  {row.in_the_workbench:4.1f} Checks ({alone:.0f} alone)"
    )
    return row


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True)
def main(repeats: int) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    jupyter, catalog = import_module("support.jupyter"), load_catalog()
    paths = sorted(Path(__file__).with_name("from_the_statement").glob("*.py"))
    with (
        TemporaryDirectory() as folder,
        jupyter.running_lab(Path(folder)) as lab,
        jupyter.running_browser() as browser,
    ):
        page = browser.new_page()
        suites = ((catalog[path.stem.replace("_", "-")], read_text(path)) for path in paths)
        rows = [measure(challenge, code, lab, page, repeats) for challenge, code in suites]
    scores, *costs = zip(*rows, strict=True)
    passing = sum(score >= PASS_MARK for score in scores)
    click.echo(f"The median score is {median(scores):.0f}%, and {passing} reach {PASS_MARK}%.")
    for where, cost in zip(("In the workbench", "In the grader alone"), costs, strict=True):
        click.echo(f"{where}, it costs {median(cost):.0f} Checks, and at most {max(cost):.0f}.")


if __name__ == "__main__":
    main()
