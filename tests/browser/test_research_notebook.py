"""The research notebook, in real JupyterLab."""

import json

import pytest
from playwright.sync_api import expect

from support.model_servers import Hang, Say, serve
from support.research import CHURN
from support.tours import interrupt, open_cells, restart, wait_for

pytestmark = pytest.mark.xdist_group("browser")

# As the notebooks of the first release have it.
IMPORT = "from agent_drills.agents.notebook.research import ResearchTour\n"


def test_a_person_runs_the_notebook_and_approves_by_keyboard(lab, page):
    page.set_viewport_size({"width": 1280, "height": 3400})  # Cells out of view are not drawn.
    notebook = lab.open(page, "research.ipynb")
    published = lab.workspace / ".drills" / "research" / "published"

    notebook.menu("Run", "Run All Cells")
    page.get_by_label("Your name").fill("Student One")
    assert 'Nothing was found on "What was the revenue' in page.locator(".da-report").inner_text()
    for key in ("Tab", "Enter", "Enter", "Enter"):  # Approve, cancel, and approve again.
        page.keyboard.press(key)
    assert not published.exists()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)

    page.get_by_text("approved by Student One").wait_for()
    assert len(list(published.iterdir())) == 1
    assert (
        page.locator(".da-figure svg").count() == page.locator("table:has(.da-axis)").count() == 1
    )
    assert page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count() == 0


def test_an_interrupted_run_stops_without_waiting_for_the_model_and_can_go_on(lab, page):
    plan = Say(json.dumps({"steps": [{"id": "s1", "goal": CHURN}]}))
    with serve("openai", [plan, Hang(), Say("Gap: Why."), Say('{"steps": []}')]) as server:
        tour = f"ResearchTour(None, {server.model_name!r}, {server.url!r}, home='interrupted')"
        cells = f"{IMPORT}tour = {tour}\ntour.start({CHURN!r})", "tour.resume()"
        notebook = open_cells(lab, page, "interrupted_run.ipynb", *cells)
        notebook.run(notebook.cell("tour.start("))
        wait_for(page, lambda: len(server.requests) == 2)

        interrupt(page)

        expect(notebook.cell("tour.start(")).to_contain_text("To carry it on, run tour.resume(")
        notebook.run(notebook.cell("tour.resume()"))
        expect(notebook.cell("tour.resume()")).to_contain_text("Waiting for approval")
    assert len(server.requests) == 4
    assert page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count() == 0


def test_after_a_restart_publish_names_the_cells_and_deny_asks_first(lab, page):
    page.set_viewport_size({"width": 1280, "height": 2000})
    make = f"{IMPORT}tour = ResearchTour(None, home='restarted')"
    cells = make, f"tour.start({CHURN!r})", "tour.approval()"
    notebook = open_cells(lab, page, "restarted_run.ipynb", *cells)
    notebook.menu("Run", "Run All Cells")
    page.get_by_label("Your name").fill("Student One")
    restart(notebook)

    page.get_by_role("button", name="Approve…").click()
    page.get_by_role("button", name="Publish for good").click()

    expect(page.locator(".dr-silence")).to_be_visible()
    expect(page.locator(".dr-silence")).to_contain_text("tour = ResearchTour(…)")
    notebook.run(notebook.cell("tour = ResearchTour("))
    notebook.run(notebook.cell("tour.approval()"))
    page.get_by_role("button", name="Deny…").dblclick()
    expect(page.get_by_label("Your name")).to_have_value("Student One")
    page.get_by_role("button", name="Deny for good").click()
    expect(page.locator(".dr-outcome")).to_contain_text("denied by Student One")
    assert not (lab.workspace / "restarted" / "published").exists()
