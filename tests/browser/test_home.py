"""The home page, as `drills lab` opens it."""

import time

import pytest

from agent_drills.practice.record import Attempt
from agent_drills.practice.review import DAY
from support.answers import RIGHT
from support.jupyter import NotebookPage, button
from support.practice import add_attempt

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("home")


def home_of(page):
    return page.get_by_role("region", name="Home").filter(visible=True)


def card(page, title):
    return home_of(page).get_by_role("region", name=title, exact=True)


def test_the_first_screen_has_the_next_step_what_is_due_and_a_route(lab, page):
    page.goto(f"{lab.url}lab/workspaces/first-screen?token={lab.token}")
    for title in ("agent-drills", "Due", "Route"):
        expect(card(page, title).get_by_role("heading")).to_be_in_viewport()
    card(page, "Route").get_by_role("link", name="Agent loop").click()
    notebook = NotebookPage(page)
    expect(notebook.bench).to_contain_text("Agent loop")

    answer = notebook.panel.locator(".jp-Cell.jp-mod-active")
    expect(answer).to_be_focused()
    page.keyboard.press("Enter")
    expect(answer.locator(".cm-content")).to_be_focused()
    line_heights = "lines => lines.map(line => line.offsetHeight)"
    assert len(set(answer.locator(".cm-line").evaluate_all(line_heights))) <= 2  # None wraps.

    page.set_viewport_size({"width": 1920, "height": 1000})
    expect(button(notebook.bench, "Check")).to_be_in_viewport(ratio=1)
    lab.end_sessions(page)


def test_it_follows_the_record_in_every_tab(learner, page):
    passed = Attempt("r", "tool-calls", time.time() - 2 * DAY, "passed", RIGHT, 100, 600)
    add_attempt(learner.store, passed)
    lab = learner.open()
    button(lab.bench, "Home").click()
    expect(card(page, "Due")).to_contain_text("Review Structured tool calls")
    expect(home_of(page).get_by_role("row", name="Structured tool calls")).to_contain_text("10:00")
    card(page, "Due").get_by_role("link", name="Quiz").click()
    expect(card(page, "Quiz")).to_be_in_viewport()

    assert "Route: One week, day 1" not in learner.drills("status", learner.folder).stdout
    button(card(page, "Route"), "One week").click()
    expect(card(page, "Route")).to_contain_text("day 1 of 7, 1 of")
    assert "Route: One week, day 1 of 7" in learner.drills("status", learner.folder).stdout
    learner.drills("route", "evening", learner.folder)
    expect(button(card(page, "Route"), "One evening")).to_have_attribute("aria-pressed", "true")

    button(card(page, "Mock interviews"), "Mock interview, 45 minutes").click()
    expect(button(lab.bench, "Pause")).to_be_visible()
    button(lab.bench, "Home").click()
    card(page, "Due").get_by_role("link", name="Resume the mock interview").click()
    lab.confirm("Scorecard", "End the interview", "End it")
    expect(lab.bench.locator(".drills-phase")).to_have_text("Ended")
    button(lab.bench, "Home").click()
    card(page, "Mock interviews").locator("summary").first.click()
    expect(card(page, "Mock interviews").get_by_text("Follow-ups").first).to_be_visible()
    expect(card(page, "Due")).not_to_contain_text("mock")
