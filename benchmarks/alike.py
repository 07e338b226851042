"""How well copies are found among the challenges' model-written sample answers, and at what cost.

Each right answer was written to a design of its own, so any two that are reported are a false
alarm. Each is then copied in disguise into a class of all the others.
"""

import ast
import random
import time
from collections.abc import Callable, Iterator
from itertools import combinations

import click

from agent_drills.authoring.samples import wrong_answer
from agent_drills.basics.files import read_text
from agent_drills.course.similarity import Sketch, find_alike, is_the_reference, sketch_of
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.mistakes import read_mistakes

Disguise = Callable[[ast.Module, Challenge, random.Random], None]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_PADDING = (
    "steps_{0} = []",
    "print('step {0} of my own solution')",
    "assert len(str({0})) > 0",
    "if {0} < 0:\n    raise ValueError('negative')",
    "total_{0} = sum(range({0})) + 1",
)


def rename(tree: ast.Module, challenge: Challenge, rng: random.Random) -> None:
    """Every variable, parameter, helper and attribute of the answer's own."""
    own = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()) | ast.arg(name):
                own.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                own |= {name} if name not in challenge.starter else set()
    new = {name: f"v{rng.randrange(10**6)}" for name in sorted(own)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Nonlocal | ast.Global):
            node.names = [new.get(name, name) for name in node.names]
        for field in ("id", "attr", "arg", "name"):
            if isinstance(old := getattr(node, field, None), str) and old not in challenge.defines:
                setattr(node, field, new.get(old, old))


def move(tree: ast.Module, challenge: Challenge, rng: random.Random) -> None:
    """Shuffles the functions, and swaps two neighbouring statements in each."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            places = [n for n, inner in enumerate(node.body) if isinstance(inner, _FUNCTIONS)]
            shuffled = rng.sample([node.body[n] for n in places], len(places))
            for place, function in zip(places, shuffled, strict=True):
                node.body[place] = function
        elif isinstance(node, _FUNCTIONS) and len(node.body) > 2:
            at = rng.randrange(len(node.body) - 2)
            node.body[at : at + 2] = reversed(node.body[at : at + 2])


def pad(tree: ast.Module, challenge: Challenge, rng: random.Random) -> None:
    """Adds three statements to each function."""
    for node in [node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)]:
        for line in rng.sample(_PADDING, 3):
            [added] = ast.parse(line.format(rng.randrange(10**6))).body
            node.body.insert(rng.randrange(len(node.body)), added)


def reword(tree: ast.Module, challenge: Challenge, rng: random.Random) -> None:
    """Changes every message."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
            node.value += f" ({rng.randrange(10**6)})" * (len(node.value) > 3)


DISGUISES: dict[str, tuple[Disguise, ...]] = {
    "new names": (rename,),
    "moved lines": (move,),
    "added lines": (pad,),
    "all three": (rename, move, pad),
    "all three, and new messages": (rename, move, pad, reword),
}


def disguised(code: str, challenge: Challenge, steps: tuple[Disguise, ...], seed: int = 0) -> str:
    tree, rng = ast.parse(code), random.Random(seed)
    for step in steps:
        step(tree, challenge, rng)
    return ast.unparse(tree)


def sketch(code: str, challenge: Challenge) -> Sketch:
    return sketch_of(answer_from_code(challenge, code))


def right_answers(challenge: Challenge) -> dict[str, str]:
    return {path.stem: read_text(path) for path in challenge.right_paths}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def accuracy() -> None:
    """Copies found, and false alarms."""
    found: dict[str, list[bool]] = {}
    pairs = 0
    alarms = []
    for challenge in load_catalog():
        codes = right_answers(challenge)
        honest = {name: sketch(code, challenge) for name, code in codes.items()}
        pairs += len(list(combinations([*honest, "the reference"], 2)))
        alarms += find_alike(challenge, honest)
        for label, steps in DISGUISES.items():
            for name, code in [*codes.items(), (None, challenge.reference)]:
                copy = sketch(disguised(code, challenge, steps), challenge)
                alike = {frozenset(a.students) for a in find_alike(challenge, honest | {"": copy})}
                source = "a classmate" if name else "the reference"
                found.setdefault(f"Of {source}, {label}", []).append({name, ""} in alike)
        found.setdefault("Of the reference, with a mistake put in", []).extend(
            is_the_reference(wrong_answer(challenge, m)) for m in read_mistakes(challenge)
        )
    for label, outcomes in sorted(found.items()):
        click.echo(f"{label:48} {sum(outcomes):5} of {len(outcomes):5} copies found")
    click.echo(f"False alarms: {len(alarms)} of {pairs} pairs.")
    for alarm in alarms:
        click.echo(f"  {alarm.challenge.id}: {alarm.students}, {alarm.share:.0%} shared")


@main.command()
@click.option("--students", default=300, show_default=True, help="In the smaller class.")
@click.option("--factor", default=10, show_default=True, help="How much larger the other is.")
def scale(students: int, factor: int) -> None:
    """The time for one challenge, in classes in which everyone has a copy of a classmate's."""
    challenge = next(iter(load_catalog()))
    seconds = []
    for size in (students, students * factor):
        answers = [answer_from_code(challenge, code) for code in _rings(challenge, size)]
        began = time.process_time()
        alike = find_alike(challenge, {str(n): sketch_of(a) for n, a in enumerate(answers)})
        seconds.append(time.process_time() - began)
        click.echo(f"{size:6,} students: {seconds[-1]:6.2f} s of CPU, {len(alike):,} pairs")
    click.echo(f"{factor} times the class: {seconds[1] / seconds[0]:.1f} times the time.")


def _rings(challenge: Challenge, students: int) -> Iterator[str]:
    """Each five students share an answer that has lines of its own."""
    codes = list(right_answers(challenge).values())
    for number in range(students):
        ring = number // 5
        shared = disguised(codes[ring % len(codes)], challenge, (pad, reword), ring)
        yield disguised(shared, challenge, (rename, move), number)


if __name__ == "__main__":
    main()
