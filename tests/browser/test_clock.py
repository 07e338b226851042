"""A time is true or absent, whatever the learner, their laptop or its clock does."""

import re
import sqlite3
from contextlib import closing

import pytest

from support.answers import LOSES_ZERO, RIGHT
from support.jupyter import button, seconds_on

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

HOUR = 3600


def test_typing_runs_the_clock_after_a_double_click_and_after_a_pause(learner):
    lab = learner.open()
    button(lab.bench, "Start").dblclick()
    lab.write(LOSES_ZERO)
    learner.works(lab, 300)
    button(lab.bench, "Pause").click()
    learner.works(lab, 900)
    lab.write(RIGHT)
    learner.works(lab, 300)
    expect(lab.check()).to_contain_text("✓ Passed")
    assert 600 <= learner.standing()["best_seconds"] < 900


def test_typing_runs_the_clock_without_the_workbench_too(learner):
    lab = learner.open(workbench=False)
    timer = lab.run_cells("timer")
    button(timer, "Start").click()
    button(timer, "Pause").click()
    lab.write(RIGHT)
    expect(button(lab.cell_with_id("timer"), "Pause")).to_be_visible()


@pytest.mark.parametrize("server", ["sleeps too", "is elsewhere"])
def test_a_night_with_the_laptop_closed_is_not_counted(learner, server):
    lab = learner.open()
    lab.write(LOSES_ZERO)
    learner.works(lab, 300)
    time = learner.lab.time
    (time.is_set_by if server == "sleeps too" else time.passes)(10 * HOUR)
    lab.write(RIGHT)
    learner.works(lab, 300)
    expect(lab.check()).to_contain_text("✓ Passed")
    assert 600 <= seconds_on(lab.bench) < 900
    assert 600 <= learner.standing()["best_seconds"] < 900


def test_the_clock_still_stops_when_the_systems_time_goes_back(learner, page):
    lab = learner.open()
    lab.write(LOSES_ZERO)
    learner.works(lab, 300)
    learner.lab.time.is_set_by(-HOUR)
    button(lab.bench, "Pause").click()
    learner.works(lab, 900)
    lab = learner.open()
    expect(lab.bench.locator(".drills-phase")).to_have_text("Paused")
    assert 300 <= seconds_on(lab.bench) < 600

    lab.write(RIGHT)
    learner.works(lab, 300)
    learner.lab.time.is_set_by(-HOUR)
    expect(lab.check()).to_contain_text("✓ Passed")
    expect(lab.bench.locator(".drills-phase")).to_have_text("✓ Passed")
    assert 600 <= learner.standing()["best_seconds"] < 900


def test_the_clock_warns_at_the_limit_and_asks_before_a_reset(learner, page):
    lab = learner.open()
    button(lab.bench, "Start").click()
    page.evaluate("() => jupyterapp.shell.collapseRight()")
    learner.works(lab, 20 * 60)
    expect(page.get_by_text("the time is up")).to_be_visible()
    lab.panel.get_by_role("button", name=re.compile(r"⚠ 2\d:")).click()
    expect(lab.bench).to_contain_text("Over the limit")
    button(lab.bench, "Reset the clock").click()
    button(lab.bench, "Cancel").click()
    assert seconds_on(lab.bench) >= 20 * 60
    button(lab.bench, "Reset the clock").click()
    button(lab.bench, "Reset it").click()
    expect(lab.bench.get_by_role("timer")).to_have_text("0:00")


def test_a_pass_while_the_store_is_locked_is_recorded_later(learner):
    lab = learner.open()
    lab.write(RIGHT)
    learner.works(lab, 60)
    with closing(sqlite3.connect(learner.folder / ".drills" / "progress.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        expect(lab.check()).to_contain_text("✓ Passed")
    lab.settle()
    expect(lab.bench).not_to_contain_text("not being recorded")
    standing = learner.standing()
    assert standing["state"] == "passed" and standing["best_seconds"] >= 60
