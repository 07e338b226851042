"""How fast a class is graded. Each figure is a ratio of two runs of the same benchmark.

Every notebook is distinct, confinement is on, and each run is a new process that writes all
its outputs into an empty folder, so no result is used twice. Give it a quiet machine.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import click
import psutil
from sample_class import Sample, answered, first_challenges, samples, write_download

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.workspace.notebooks import build_notebook

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
DRILLS = [sys.executable, "-m", "agent_drills"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
SCORES = """
    select student_id, notebook.name, auto_score from grade
    join submitted_notebook on submitted_notebook.id = grade.notebook_id
    join notebook on notebook.id = submitted_notebook.notebook_id
    join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
"""

challenges_option = click.option(
    "--challenges", default=8, show_default=True, help="How many, from the first."
)


@dataclass(frozen=True)
class Cost:
    notebooks: int
    seconds: float
    cpu_seconds: float
    """Of the commands and of every process that they started."""
    megabytes: float
    """The most memory that one of the commands' own processes held."""

    def scaled_to(self, notebooks: int, start_up: "Cost") -> "Cost":
        times = notebooks / self.notebooks
        seconds = start_up.seconds + times * (self.seconds - start_up.seconds)
        cpu_seconds = start_up.cpu_seconds + times * (self.cpu_seconds - start_up.cpu_seconds)
        return Cost(notebooks, seconds, cpu_seconds, self.megabytes)

    def show(self, label: str) -> "Cost":
        click.echo(
            f"{label:26} {self.notebooks:6,} notebooks {self.seconds:7.1f} s "
            f"{self.notebooks / self.seconds:7.1f} a second "
            f"{1000 * self.cpu_seconds / self.notebooks:7.1f} ms of CPU each "
            f"{self.megabytes:5.0f} MB"
        )
        return self


def measure(command: Sequence[str], folders: Sequence[Path], notebooks: int) -> Cost:
    """Runs the command in all of the folders at once."""
    before, began, peak = os.times(), time.perf_counter(), 0
    with TemporaryFile() as log:
        running = [psutil.Popen(command, cwd=cwd, stdout=log, stderr=log) for cwd in folders]
        for process in running:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
            if process.returncode:
                log.seek(0)
                raise click.ClickException(log.read().decode(errors="replace")[-3000:])
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(notebooks, time.perf_counter() - began, cpu, peak / 10**6)


def grade(folder: Path, notebooks: int) -> Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    return add(folder, "class.zip", notebooks, notebooks)


def add(folder: Path, download: str, new: int, notebooks: int) -> Cost:
    """Grades `new` notebooks into `out`, which must then hold results for `notebooks`."""
    cost = measure([*DRILLS, "grade", "--class", download, "--out", "out"], [folder], new)
    checked = sum(result["status"] in ("passed", "failed") for result in results_in(folder))
    if checked != notebooks:
        raise click.ClickException(f"Only {checked} of {notebooks} notebooks were checked.")
    return cost


def results_in(folder: Path) -> Iterator[dict[str, Any]]:
    yield from json.loads((folder / "out" / "report.json").read_bytes())["results"]


def grade_sample(students: int, challenges: int, hang_every: int = 0, output: int = 0) -> Cost:
    with scratch() as folder:
        class_ = samples(students, first_challenges(challenges), hang_every)
        return grade(folder, write_download(folder / "class.zip", class_, output))


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="drills-benchmark-") as folder:
        yield Path(folder)


def plain_notebook(challenge: Challenge) -> dict[str, Any]:
    """Ours without the timer, and with a test cell that does not use our engine."""
    notebook = build_notebook(challenge, course=True)
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["id"] != "timer"]
    runner = Path(__file__).with_name("in_the_kernel.py").read_text(encoding="utf-8")
    core = [rule.id for rule in challenge.rules if rule.tier == "core"]
    [check] = (cell for cell in notebook["cells"] if cell["id"] == "check")
    check["source"] = f"{runner}\npoints_earned({str(challenge.checks_path)!r}, {core!r})"
    return notebook


def write_courses(
    folder: Path, challenges: list[Challenge], class_: list[Sample], shares: int, sampled: int
) -> list[Path]:
    """Courses that share the first `sampled` students. `class.zip` gets everyone's files."""
    courses = [folder / f"course-{share}" for share in range(min(shares, sampled))]
    (courses[0] / "source" / "ps1").mkdir(parents=True)
    for challenge in challenges:
        path = courses[0] / "source" / "ps1" / f"{challenge.stem}.ipynb"
        path.write_text(json.dumps(plain_notebook(challenge)), encoding="utf-8")
    release = [*NBGRADER, "generate_assignment", "ps1"]
    subprocess.run(release, cwd=courses[0], check=True, capture_output=True)
    first_kernel = [*NBGRADER, "validate", f"release/ps1/{challenges[0].stem}.ipynb"]
    subprocess.run(first_kernel, cwd=courses[0], check=True, capture_output=True)  # Not timed.
    for course in courses[1:]:
        shutil.copytree(courses[0], course)
    with ZipFile(folder / "class.zip", "w", ZIP_DEFLATED) as archive:
        for sample in class_:
            course = courses[sample.number % len(courses)]
            name = f"ps1/{sample.challenge.stem}.ipynb"
            text = answered(json.loads((course / "release" / name).read_bytes()), sample)
            archive.writestr(f"{sample.student}/{name}", text)
            if sample.number <= sampled:
                path = course / "submitted" / sample.student / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
    return courses


@click.group(help=__doc__)
def main() -> None:
    # nbgrader runs `alembic` and the kernel's `python` by name.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each kernel would compile IPython anew.
    grade_sample(students=1, challenges=1)  # Not timed: the first start fills the system's caches.
    with Grader() as grader:
        escapes = ", ".join(grader.escapes()) or "none"
    click.echo(f"Cores: {CORES}. Python {sys.version.split()[0]}. Escapes: {escapes}.")


@main.command()
@click.option("--students", default=50, show_default=True)
@click.option("--sampled", default=8, show_default=True, help="How many of them nbgrader grades.")
@click.option("--shares", default=1, show_default=True, help="nbgrader commands that run at once.")
@challenges_option
def nbgrader(students: int, sampled: int, shares: int, challenges: int) -> None:
    """Against `nbgrader autograde`, on the same notebooks, checks and cores.

    nbgrader starts a kernel for each notebook, so its time grows in step with their number. It
    grades a sample, and its time for the class is worked out from that, with one start-up.
    """
    sampled = min(sampled, students)
    chosen = first_challenges(challenges)
    class_ = list(samples(students, chosen))
    with scratch() as folder:
        courses = write_courses(folder, chosen, class_, shares, sampled)
        # Our run is short enough for a passing load to skew it, so it is made before and after.
        runs = [grade(folder, len(class_)) for _ in range(2)]
        command = [*NBGRADER, "autograde", "ps1"]
        part = measure(command, courses, sampled * len(chosen))
        start_up = measure(command, courses, 0)  # Run again, it finds nothing new to grade.
        runs.append(grade(folder, len(class_)))
        ours = sorted(runs, key=lambda run: run.seconds)[1].show("drills grade --class")
        part.show(f"nbgrader autograde, x{len(courses)}")
        theirs = part.scaled_to(len(class_), start_up).show("nbgrader, for the class")
        their_scores: set[tuple[str, str, float]] = set()
        for course in courses:
            with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
                their_scores.update(gradebook.execute(SCORES))
        our_scores = {
            (r["student"], Path(r["source"]).stem, r["score"]) for r in results_in(folder)
        }
    click.echo(
        f"Notebooks a second: {theirs.seconds / ours.seconds:.1f} times nbgrader's. "
        f"A CPU-second: {theirs.cpu_seconds / ours.cpu_seconds:.1f} times. "
        f"The same score on {len(our_scores & their_scores)} of {part.notebooks}."
    )


@main.command()
@click.option("--students", default=300, show_default=True, help="In the smaller class.")
@click.option("--factor", default=10, show_default=True, help="How much larger the other is.")
@challenges_option
def scale(students: int, factor: int, challenges: int) -> None:
    """Time and memory for a class, and for one that is several times as large."""
    small = grade_sample(students, challenges).show(f"{students:,} students")
    large = grade_sample(students * factor, challenges).show(f"{students * factor:,} students")
    click.echo(
        f"{factor} times the class: {large.seconds / small.seconds:.1f} times the time, and "
        f"{large.megabytes / small.megabytes:.1f} times the grader's memory."
    )


@main.command()
@click.option("--students", default=100, show_default=True)
@click.option("--every", default=20, show_default=True, help="One answer in this many hangs.")
@challenges_option
def hangs(students: int, every: int, challenges: int) -> None:
    """A class in which some answers loop without end in every function."""
    clean = grade_sample(students, challenges).show("none hangs")
    hanging = grade_sample(students, challenges, hang_every=every).show(f"1 in {every} hangs")
    each = (hanging.cpu_seconds - clean.cpu_seconds) / (hanging.notebooks / every)
    click.echo(
        f"{hanging.seconds / clean.seconds:.1f} times the time. "
        f"An answer that hangs everywhere costs {each:.2f} time limits of 1 s."
    )


@main.command()
@click.option("--students", default=500, show_default=True)
@challenges_option
def late(students: int, challenges: int) -> None:
    """Adding one student's hand-in to a class that has been graded, against grading that class."""
    everyone = list(samples(students + 1, first_challenges(challenges)))
    on_time = [sample for sample in everyone if sample.number <= students]
    with scratch() as folder:
        first = grade(folder, write_download(folder / "class.zip", on_time)).show("the class")
        new = write_download(folder / "late.zip", everyone[len(on_time) :])
        added = add(folder, "late.zip", new, len(everyone)).show("one more student")
    click.echo(f"{added.seconds / first.seconds:.3f} of the first run's time.")


@main.command()
@click.option("--students", default=40, show_default=True)
@click.option("--megabytes", default=2.0, show_default=True, help="Of pictures in each notebook.")
@challenges_option
def outputs(students: int, megabytes: float, challenges: int) -> None:
    """Notebooks with large saved outputs, against the same without."""
    clean = grade_sample(students, challenges).show("no saved output")
    heavy = grade_sample(students, challenges, output=int(megabytes * 10**6))
    heavy.show(f"{megabytes:g} MB of output each")
    click.echo(f"{heavy.seconds / clean.seconds:.2f} times the time.")


if __name__ == "__main__":
    main()
