"""Builds the notebooks, as plain nbformat 4.5 JSON with nbgrader's metadata."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.example import example_cell
from agent_drills.practice.routes import routes
from agent_drills.workspace.pages import page, statement

Notebook = dict[str, Any]
NotebookCell = dict[str, Any]

FORMAT = 1
KEY = "agent_drills"
"""Of our metadata, in a notebook and in each cell that we wrote."""
POINTS = 100
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
IMPORT = "import agent_drills.notebook as drills"
MAY_FAIL = ["raises-exception", "skip-execution"]
"""A cell's tags, by which Run All goes on after its error, and nbgrader does not run it."""
_INSTALL = """\
# Run this first. It installs agent-drills where that is missing, and changes no other package.
import importlib.util, subprocess, sys

if importlib.util.find_spec("agent_drills") is None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", {url}]
    print(subprocess.run(pip, capture_output=True).stderr.decode(errors="replace"), end="")
    importlib.invalidate_caches()
from agent_drills.workspace.install import add_missing_packages

add_missing_packages({arguments})"""
_TOURS = Path(__file__).with_name("tours")


def build_notebook(
    challenge: Challenge, course: bool = False, challenges_dir: str | None = None
) -> Notebook:
    """With `course`, it offers no reference and records no progress."""
    arguments = json.dumps(challenge.id)
    if challenges_dir:
        arguments += f", challenges={json.dumps(challenges_dir, ensure_ascii=False)}"
    if course:
        arguments += ", course=True"
    advice = "# Check: run your answer above, then this cell."
    cells = [
        new_cell("intro", "markdown", page("intro", challenge=challenge, course=course)),
        new_cell("timer", "code", f"{IMPORT}\ndrills.start({arguments})"),
        new_cell("statement", "markdown", f"{statement(challenge)}\n\n## Your answer"),
        new_cell("answer", "code", challenge.starter.strip(), solution=True),
        *example_cells("example", challenge),
        new_cell("check", "code", f"{advice}\n{IMPORT}\ndrills.check({arguments})", points=POINTS),
    ]
    return new_notebook(cells, challenge=challenge.id)


def example_cells(name: str, challenge: Challenge) -> list[NotebookCell]:
    """One that the learner may change, or none."""
    if not (source := example_cell(challenge)):
        return []
    cell = new_cell(name, "code", source)
    cell["metadata"] |= {"editable": True, "tags": MAY_FAIL}
    cell["metadata"]["nbgrader"]["locked"] = False
    return [cell]


def with_install_cell(
    notebook: Notebook, url: str, checked: Sequence[Challenge], agents: bool = False
) -> Notebook:
    """It installs what the `checked` challenges require too, or all that the agents need."""
    modules = dict.fromkeys(json.dumps(name) for c in checked for name in c.requires)
    arguments = "agents=True" if agents else ", ".join(modules)
    source = _INSTALL.format(url=json.dumps(url, ensure_ascii=False), arguments=arguments)
    return notebook | {"cells": [new_cell("install", "code", source), *notebook["cells"]]}


def build_handout_page(challenges: Sequence[Challenge]) -> Notebook:
    """A course's start page: only a list of its challenges."""
    intro = new_cell("intro", "markdown", page("handout"))
    return new_notebook([intro, new_cell("contents", "markdown", contents(challenges, ".ipynb"))])


def build_start_page(challenges: Sequence[Challenge], own_dirs: Sequence[str]) -> Notebook:
    arguments = f"challenges={json.dumps(own_dirs, ensure_ascii=False)}" if own_dirs else ""
    cells = [
        new_cell("intro", "markdown", page("start", suffix=".ipynb")),
        new_cell(
            "status",
            "code",
            f"# Your progress, as of when you run this.\n{IMPORT}\ndrills.status({arguments})",
        ),
        new_cell("contents", "markdown", contents(challenges, ".ipynb", tour_titles())),
        new_cell("routes", "markdown", route_page(challenges, ".ipynb")),
    ]
    return new_notebook(cells)


def contents(
    challenges: Sequence[Challenge], suffix: str, tours: Sequence[tuple[str, str]] = ()
) -> str:
    tracks = [(track, list(group)) for track, group in groupby(challenges, lambda c: c.track)]
    return page("contents", tracks=tracks, suffix=suffix, tours=tours)


def route_page(challenges: Sequence[Challenge], suffix: str) -> str:
    return page("routes", routes=routes(challenges), suffix=suffix)


@cache
def tour_titles() -> list[tuple[str, str]]:
    """Each after its notebook's name."""
    first_lines = ((name, tour["cells"][0]["source"][0]) for name, tour in build_tours().items())
    return [(name, line.strip("# \n")) for name, line in first_lines]


def build_tours() -> dict[str, Notebook]:
    """Each Markdown file in `tours/`, by name, with its Python blocks as code cells."""
    tours = {}
    for path in sorted(_TOURS.glob("*.md")):
        parts = re.split(r"(?ms)^```python\n(.*?)^```$", path.read_text(encoding="utf-8"))
        cells = [
            new_cell(
                f"part-{n}", "code" if n % 2 else "markdown", part.strip(), solution=bool(n % 2)
            )
            for n, part in enumerate(parts)
            if part.strip()
        ]
        tours[path.stem] = new_notebook(cells)
    return tours


def notebook_text(notebook: Notebook) -> str:
    """As Jupyter itself saves it, so that a save changes only what was changed."""
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def digest(source: str) -> str:
    """Stored with each cell that we write, to know later whether the learner has changed it."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]


def new_notebook(cells: list[NotebookCell], **ours: object) -> Notebook:
    metadata = {KEY: {"format": FORMAT, **ours}, "kernelspec": KERNEL}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def new_cell(
    name: str, kind: str, source: str, solution: bool = False, points: int | None = None
) -> NotebookCell:
    nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "solution": solution,
        "locked": not solution,
        "grade": points is not None,
        "task": False,
    }
    metadata = {
        KEY: {"written": digest(source)},
        "nbgrader": nbgrader | ({"points": points} if points else {}),
        "deletable": False,
        "editable": solution,
    }
    cell = {"id": name, "cell_type": kind, "metadata": metadata, "source": source.splitlines(True)}
    return cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})
