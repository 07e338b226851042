"""Notebooks and progress as each release saved them, in today's workbench and by their own cells.

The answers in them are model-written. Never regenerate the files in `format_1`.
"""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.answers import RIGHT
from support.jupyter import button, seconds_on

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

STORED = Path(__file__).with_name("format_1")
RELEASES = "first_release", "second_release"


def unpack(release, learner):
    """In place of today's files, and with no `drills init` after it."""
    shutil.rmtree(learner.folder)
    shutil.copytree(STORED / release, learner.folder, ignore=shutil.ignore_patterns("*.sql"))
    (learner.folder / ".drills").mkdir()
    with closing(sqlite3.connect(learner.folder / ".drills" / "progress.sqlite3")) as database:
        database.executescript((STORED / release / "progress.sql").read_text(encoding="utf-8"))


def only_notebook_in(learner, folder):
    [path] = (learner.folder / folder).glob("*.ipynb")
    return path


@pytest.mark.parametrize(
    ("release", "phase", "seconds", "checks"),
    [("first_release", "✓ Passed", 4, 3), ("second_release", "Paused", 3, 4)],
)
def test_in_the_workbench(learner, catalog, release, phase, seconds, checks):
    unpack(release, learner)
    lab = learner.open("00_start_here.ipynb")
    expect(lab.bench.get_by_role("row", name="Tool dispatcher")).to_contain_text("passed0:03")

    lab = learner.open()
    expect(lab.bench.locator(".drills-phase")).to_have_text(phase)
    assert seconds_on(lab.bench) == seconds
    expect(lab.tab("History").locator(".drills-history li")).to_have_count(checks)
    lab.confirm("History", "Restore attempt 1", "Restore it")
    expect(lab.cell("class ToolDispatcher")).to_contain_text("if result else")
    expect(button(lab.tab("Hints"), "Hint 2 of 4")).to_be_visible()
    lab.write(RIGHT)
    expect(lab.check()).to_contain_text("✓ Passed")

    lab = learner.open(only_notebook_in(learner, "mocks"))
    assert seconds_on(lab.bench) == 3
    lab.write(catalog["tool-calls"].reference, "answer-2")
    lab.confirm("Scorecard", "End the interview", "End it")
    expect(lab.bench.get_by_role("tabpanel")).to_contain_text("2 of 3 passed")


@pytest.mark.parametrize("release", RELEASES)
def test_by_their_own_cells(learner, release):
    unpack(release, learner)
    lab = learner.open("00_start_here.ipynb", workbench=False)
    expect(lab.run_cells("status")).to_contain_text(re.compile("As of.*passed0:03", re.DOTALL))

    lab = learner.open(workbench=False)
    expect(button(lab.run_cells("timer"), "Resume")).to_be_visible()
    lab.write(RIGHT + "# today\n")
    expect(lab.run_cells("answer", "check")).to_contain_text("✓ Passed")
    assert learner.standing()["scores"][0] == 83.3

    lab = learner.open(only_notebook_in(learner, "mocks"), workbench=False)
    expect(lab.run_cells("timer").get_by_role("timer")).to_have_text("0:03")
    expect(lab.run_cells("answer-1", "check-1")).to_contain_text("no more questions")
    expect(lab.run_cells("scorecard")).to_contain_text("1 of 3 passed so far")


def test_the_second_releases_hunt(learner, catalog):
    unpack("second_release", learner)
    path = only_notebook_in(learner, "hunts")
    lab = learner.open(path, workbench=False)
    expect(lab.run_cells("timer", "answer", "check")).to_contain_text("Failed")

    lab = learner.open(path, page=learner.page.context.new_page())
    expect(lab.tab("Report")).to_contain_text("no open tickets")
    lab.write(catalog["tool-dispatcher"].reference)
    expect(lab.check()).to_contain_text("a falsy result is treated as no result")
