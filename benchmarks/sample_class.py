"""Makes a class of invented students, from the challenges' model-written sample answers.

python benchmarks/sample_class.py submissions.zip --students 120
"""

import base64
import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import click

from agent_drills.authoring.samples import wrong_answer
from agent_drills.basics.files import read_text
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import read_mistakes
from agent_drills.grading.results import Result
from agent_drills.workspace.notebooks import build_notebook

WRONG_EVERY = 3
MISTAKES = 10
# What students leave beside an answer. All of it runs in a kernel, so nbgrader can grade it too.
SCRATCH = (
    "import json\nimport time\nfrom pprint import pprint",
    "examples = [{{'id': n, 'text': f'example {{n}}'}} for n in range(5)]\nprint(examples[0])",
    "def shout(text):\n    return text.upper() + '!'\n\n\nprint(shout('does this work'))",
    "print({name})\n{name}.__doc__",
    "%time total = sum(n * n for n in range(1000))",
    "try:\n    mine = {name}()\nexcept Exception as error:\n    print('not like that:', error)",
    "# TODO: tidy up\nnotes = {{}}\nfor word in 'try the empty case'.split():\n    notes[word] = 1",
)
SCRATCH_CELLS = 3


@dataclass(frozen=True)
class Sample:
    """One student's answer to one challenge."""

    number: int
    challenge: Challenge
    code: str
    scratch: Sequence[str]

    @property
    def student(self) -> str:
        return f"s{self.number:04}"


def first_challenges(count: int) -> list[Challenge]:
    return list(load_catalog())[:count]


def samples(
    students: int, challenges: Sequence[Challenge], hang_every: int = 0
) -> Iterator[Sample]:
    """Seeded. A third of the answers are wrong, and each has scratch cells.

    With `hang_every`, one answer in that many loops without end in every function.
    """
    rng = random.Random(0)
    for number in range(1, students + 1):
        for index, challenge in enumerate(challenges):
            right, wrong = _answers(challenge)
            code = rng.choice(right if (number + index) % WRONG_EVERY else wrong)
            if hang_every and (number * len(challenges) + index) % hang_every == 0:
                code = challenge.starter.replace("raise NotImplementedError", "while True: pass")
            name = challenge.defines[0]
            scratch = [cell.format(name=name) for cell in rng.sample(SCRATCH, SCRATCH_CELLS)]
            yield Sample(number, challenge, _made_distinct(code, challenge, number), scratch)


def answered(notebook: dict[str, Any], sample: Sample, output_bytes: int = 0) -> str:
    """The notebook with the answer, its scratch cells, and pictures of that size as output."""
    cells = []
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") != "answer":
            cells.append(cell)
            continue
        outputs = [_picture(output_bytes)] if output_bytes else []
        cells.append(cell | {"source": sample.code.splitlines(keepends=True), "outputs": outputs})
        cells += (
            cell | {"id": f"scratch-{number}", "metadata": {}, "source": source}
            for number, source in enumerate(sample.scratch)
        )
    return json.dumps(notebook | {"cells": cells}, indent=1)


def write_download(path: Path, class_: Iterable[Sample], output_bytes: int = 0) -> int:
    """A zip as Canvas makes it. Returns the number of notebooks."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for upload, sample in enumerate(class_, start=77001):
            name = f"{sample.student}_{1000 + sample.number}_{upload}_{sample.challenge.stem}.ipynb"
            archive.writestr(name, answered(_blank(sample.challenge), sample, output_bytes))
        return len(archive.infolist())


@cache
def _blank(challenge: Challenge) -> dict[str, Any]:
    return build_notebook(challenge, course=True)


@cache
def _answers(challenge: Challenge) -> tuple[list[str], list[str]]:
    """Right answers, and wrong ones that do not hang: those are measured by themselves."""
    right = [read_text(path) for path in challenge.right_paths]
    # In nbgrader's kernel these bind `sleep` before a check can replace it, and so time out.
    right = [code for code in right if "import sleep" not in code]
    mistakes = read_mistakes(challenge)
    picked = random.Random(0).sample(mistakes, min(MISTAKES, len(mistakes)))
    with Grader(timeout=0.25) as grader:
        answers = [wrong_answer(challenge, mistake) for mistake in picked]
        return right, [answer.code for answer in answers if _ends(grader.grade(answer))]


def _ends(result: Result) -> bool:
    outcomes = {check.outcome for rule in result.rules for check in rule.checks}
    return outcomes <= {"passed", "failed"}


def _made_distinct(code: str, challenge: Challenge, number: int) -> str:
    """Adds a statement that the answer depends on, so that no two programs are the same."""
    future = re.match(r"(?s).*from __future__ import annotations\n", code)
    at = future.end() if future else 0
    mark = f"\n{challenge.defines[0]}.written_by = STUDENT\n"
    return f"{code[:at]}STUDENT = {number}\n{code[at:]}{mark}"


@cache
def _picture(size: int) -> dict[str, Any]:
    data = base64.b64encode(random.Random(0).randbytes(size * 3 // 4)).decode()
    return {"output_type": "display_data", "metadata": {}, "data": {"image/png": data}}


@click.command(help=__doc__)
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--students", default=120, show_default=True)
@click.option("--challenges", default=8, show_default=True, help="How many, from the first.")
@click.option("--hang-every", default=0, help="One answer in this many hangs.")
def main(path: Path, students: int, challenges: int, hang_every: int) -> None:
    count = write_download(path, samples(students, first_challenges(challenges), hang_every))
    click.echo(f"Wrote {count:,} notebooks in {path}.")


if __name__ == "__main__":
    main()
