"""What the checks cost, and whether they always give the same verdict.

python benchmarks/checks.py [ID...]              the CPU time of a right answer
python benchmarks/checks.py --runs 200 [ID...]   the same verdicts, with every core busy
"""

import multiprocessing
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import mean

import click
import psutil

from agent_drills.authoring.samples import right_answer, wrong_answer
from agent_drills.basics.threads import side_by_side
from agent_drills.grading.answers import Answer, reference_answer
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import read_mistakes
from agent_drills.grading.results import Result


@click.command(help=__doc__.splitlines()[0])
@click.argument("ids", nargs=-1)
@click.option("--repeats", type=click.IntRange(1), default=25, help="Timed gradings of an answer.")
@click.option("--runs", type=click.IntRange(2), help="Compare this many verdicts on each answer.")
@click.option("--wrong", type=click.IntRange(0), default=3, help="Wrong answers, with --runs.")
def main(ids: Sequence[str], repeats: int, runs: int | None, wrong: int) -> None:
    challenges = [c for c in load_catalog().select(ids) if not c.install_advice]
    with Grader() as grader:
        if runs is None:
            show_costs(grader, challenges, repeats)
        elif not show_steadiness(grader, challenges, runs, wrong):
            raise SystemExit(1)


def right_answers(challenge: Challenge) -> dict[str, Answer]:
    others = {path.name: right_answer(challenge, path) for path in challenge.right_paths}
    return {"the reference": reference_answer(challenge), **others}


def show_costs(grader: Grader, challenges: Sequence[Challenge], repeats: int) -> None:
    print(f"Milliseconds for one right answer, both tiers: the mean of {repeats} gradings of each.")
    print(f"{'':24}{'worker CPU':>12}{'grader CPU':>12}{'wall':>12}")
    worker_costs = []
    for challenge in challenges:
        answers = list(right_answers(challenge).values())
        for answer in answers:  # The first grading imports and collects the checks.
            if grader.grade(answer).status != "passed":
                raise click.ClickException(f"{challenge.id}: {answer.source} does not pass.")
        before = clocks()
        for answer in answers * repeats:
            grader.grade(answer)
        gradings = len(answers) * repeats
        costs = [1000 * (b - a) / gradings for a, b in zip(before, clocks(), strict=True)]
        worker_costs.append(costs[0])
        print(f"{challenge.id:24}" + "".join(f"{cost:12.1f}" for cost in costs))
    average = mean(worker_costs)
    print(f"{'mean':24}{average:12.1f}")


def clocks() -> tuple[float, float, float]:
    """A worker that has ended is counted in its parent's times, with its fork and its exit."""
    parents = psutil.Process().children()
    return sum(sum(p.cpu_times()[:4]) for p in parents), time.process_time(), time.perf_counter()


def show_steadiness(grader: Grader, challenges: Sequence[Challenge], runs: int, wrong: int) -> bool:
    unsteady = total = 0
    with every_core_busy():
        for challenge in challenges:
            mistakes = read_mistakes(challenge)
            count = min(wrong, len(mistakes))
            spread = (mistakes[index * len(mistakes) // count] for index in range(count))
            answers = right_answers(challenge) | {
                m.name: wrong_answer(challenge, m) for m in spread
            }
            steady = 0
            for name, answer in answers.items():
                verdicts = Counter(map(verdict, side_by_side(grader.grade, [answer] * runs)))
                if len(verdicts) == 1:
                    steady += 1
                    continue
                print(f"{challenge.id}: the verdict on {name} varies:")
                for text, times in verdicts.most_common():
                    print(f"  {times} times {text}")
            print(f"{challenge.id:24}{steady} of {len(answers)} answers steady", flush=True)
            total += len(answers)
            unsteady += len(answers) - steady
    print(f"{total - unsteady} of {total} answers got the same verdict on each of {runs} runs.")
    return not unsteady


def verdict(result: Result) -> str:
    failures = (f"{c.name}: {c.outcome}" for rule in result.rules for c in rule.failures)
    return "; ".join([result.status, *failures])


@contextmanager
def every_core_busy() -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    spinners = [context.Process(target=spin, daemon=True) for _ in range(os.cpu_count() or 1)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()


def spin() -> None:
    benchmark = multiprocessing.parent_process()
    while benchmark and benchmark.is_alive():
        sum(range(1_000_000))


if __name__ == "__main__":
    main()
