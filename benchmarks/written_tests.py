"""What tests that were written from the statement alone score, and what checking them costs.

The cost is that of a repeated Check, as a multiple of one on the challenge's reference.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click

from agent_drills.exercises.tests.task import PASS_MARK, TestsTask
from agent_drills.grading.answers import reference_answer
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.submission import read_submission


def seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median([once() for _ in range(repeats + 1)][1:])


def measure(challenge: Challenge, path: Path, grader: Grader, repeats: int) -> tuple[float, float]:
    task = TestsTask.on(challenge)
    result = grader.grade(task.find(read_submission(path)))
    ordinary = seconds(lambda: grader.grade(reference_answer(challenge)), repeats)
    cost = seconds(lambda: grader.grade(task.find(read_submission(path))), repeats) / ordinary
    unfair = len(result.stretch[0].failures)
    length = len(path.read_bytes().splitlines()) / len(challenge.reference.splitlines())
    figures = (
        f"{result.score:5.1f}%  {unfair} unfair  {cost:4.1f} Checks  {length:.1f} times as long"
    )
    click.echo(f"{challenge.id:24}{figures}")
    return result.score, cost


@click.command(help=__doc__)
@click.option("--repeats", default=3, show_default=True)
def main(repeats: int) -> None:
    catalog = load_catalog()
    paths = sorted(Path(__file__).with_name("from_the_statement").glob("*.py"))
    with Grader() as grader:
        rows = [measure(catalog[p.stem.replace("_", "-")], p, grader, repeats) for p in paths]
    scores, costs = zip(*rows, strict=True)
    passing = sum(score >= PASS_MARK for score in scores)
    click.echo(f"The median score is {median(scores):.0f}%, and {passing} reach {PASS_MARK}%.")
    click.echo(f"A Check costs {median(costs):.0f} ordinary ones, and at most {max(costs):.0f}.")


if __name__ == "__main__":
    main()
