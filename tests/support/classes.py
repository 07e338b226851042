"""Small classes for tests: answers to the first challenge, and zips and folders of them."""

import csv
import io
import json
from contextlib import chdir, nullcontext
from zipfile import ZIP_DEFLATED, ZipFile

from click.testing import CliRunner

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.cli import main
from agent_drills.course import class_run
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.grader import Grader

DISPATCHER = load_catalog()["tool-dispatcher"]
NAME = f"{DISPATCHER.stem}.ipynb"
RIGHT = (DISPATCHER.folder / "right" / "core_only.py").read_text(encoding="utf-8")
WRONG = f"{RIGHT}\nToolDispatcher.list_tools = lambda self: []\n"
WRONG_SCORE = 83.3
MEMORY = load_catalog()["sliding-window-memory"]

SECRET = "a secret input"
HIDDEN_CHECKS = f"""\
from agent_drills.checking import call, expect, rule


@rule("fits")
def test_secret(answer):
    '''{SECRET} is unchanged.'''
    expect(call(answer.exam, {SECRET!r}, 99)).equals({SECRET!r})
"""


def write_exam(parent):
    """An own challenge with a hidden check, and checks that import a module beside them.

    Returns its folder, and an answer that fails only the hidden check.
    """
    folder = draft_challenge("exam", parent)
    checks = (folder / "checks.py").read_text(encoding="utf-8")
    files = {
        "checks.py": f"{checks}\nfrom .cases import TEXTS\n",
        "cases.py": "TEXTS = []\n",
        "hidden_checks.py": HIDDEN_CHECKS,
    }
    right = (write_folder(folder, files) / "solution.py").read_text(encoding="utf-8")
    return folder, right.replace("return text\n", "return text if limit < 99 else ''\n")


def drills_in(folder, command):
    """Runs a `drills` command in this process, which is quicker than starting one."""
    with chdir(folder):
        return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def sharing(grader, monkeypatch):
    """Runs of a class use this grader, which is warm, unless they want other settings."""

    def grader_for(timeout, stretch):
        is_alike = (timeout, stretch) == (grader.timeout, grader.stretch)
        return nullcontext(grader) if is_alike else Grader(timeout, stretch)

    monkeypatch.setattr(class_run, "Grader", grader_for)


class Unheard:
    def say(self, text):
        pass

    def waiting(self):
        pass

    def progress(self, total):
        return nullcontext(lambda: None)


def canvas_roster(grades, points="20.00"):
    """`grades` has each student's present grade, by id."""
    rows = [f'"Learner, {n}",{s},u{s},{grade}' for n, (s, grade) in enumerate(grades.items())]
    return "\n".join(["Student,ID,SIS Login ID,Week (5)", f"Points Possible,,,{points}", *rows])


def uploaded(path):
    return [
        row.get("Grade", row.get("Week (5)")) for row in read_table(path) if row.get("ID") != ""
    ]


def column(path, name):
    return {row["student"]: row[name] for row in read_table(path)}


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4})


def zipped(files, method=ZIP_DEFLATED):
    data = io.BytesIO()
    with ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def write_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
