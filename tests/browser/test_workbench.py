"""A learner at the workbench, in real JupyterLab and Notebook 7, in real Chromium."""

import json
import re

import pytest

from agent_drills.practice.review import DAY
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT
from support.jupyter import button, running_lab, seconds_on
from support.practice import LEVEL_ONE, SHOW, WITH_A_HELPER, has_passed

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

NAME = "01_tool_dispatcher.ipynb"


def start_again(lab):
    lab.confirm("History", "Again from blank", "Start again")
    expect(lab.cell("class ToolDispatcher")).to_contain_text("raise NotImplementedError")


def test_solving_a_challenge_with_no_cell_run(learner, page):
    lab = learner.open()
    expect(page.locator(".lm-MenuBar-itemLabel", has_text="Nbgrader")).to_have_count(0)
    expect(lab.bench.get_by_role("tabpanel")).to_contain_text("unknown-tool")
    expect(lab.cell("class ToolDispatcher").get_by_text("ToolDispatcher")).to_be_in_viewport()
    expect(lab.check()).to_contain_text("Not started")
    expect(button(lab.bench, "Start")).to_be_visible()

    lab.write(RIGHT.replace("str(result)", "result.upper()"))
    expect(button(lab.bench, "Pause")).to_be_visible()
    page.keyboard.press("Control+Shift+Enter")
    lab.bench.get_by_role("button", name="line 29").first.click()
    page.keyboard.press("Shift+End")
    page.keyboard.insert_text("return str(result)")
    assert RIGHT in lab.sources()
    expect(lab.bench.locator(".drills-outcome[data-outdated]:visible")).to_have_count(1)

    verdict = lab.check()
    expect(verdict).to_contain_text("✓ Passed")
    expect(button(lab.bench, "Resume")).to_be_in_viewport()
    button(verdict, "Show the reference").click()
    yours, reference = (page.locator("dialog .drills-code").nth(n) for n in (0, 1))
    expect(page.locator("dialog")).to_contain_text("The usual mistakes")
    assert yours.bounding_box()["y"] == reference.bounding_box()["y"]
    assert reference.bounding_box()["width"] > 550
    page.keyboard.press("Escape")
    lab.save()
    assert "The usual mistakes" not in (learner.folder / NAME).read_text(encoding="utf-8")
    first, last = learner.record.attempts()
    assert (first.status, last.status, last.saw_reference) == ("failed", "passed", False)
    assert 0 < first.seconds < last.seconds


def test_check_agrees_with_grade_whatever_the_kernel_has_run(learner, grader, catalog):
    lab = learner.open()
    helper = lab.add_cell(SHOW)
    lab.write(WITH_A_HELPER)
    lab.run_cells(helper, "answer")
    expect(lab.check()).to_contain_text("✓ Passed")
    for answer, shown in [
        (WITH_A_HELPER.replace("import json", ""), SHOW),
        (WITH_A_HELPER.replace("class", "Class"), SHOW),
        (WITH_A_HELPER, SHOW.replace("show", "render")),
    ]:
        lab.write(answer)
        lab.write(shown, helper)
        lab.save()
        [graded] = grader.grade_file(learner.folder / NAME, [catalog["tool-dispatcher"]])
        status = graded.status
        expect(lab.check().locator(f".drills-verdict.drills-{status}")).to_be_visible()
        assert status in ("failed", "error")


def test_one_clock_and_one_hint_whatever_the_kernel_does(learner, page):
    lab = learner.open()
    expect(lab.run_cells("timer")).to_contain_text("The clock is in the workbench")
    lab.write(RIGHT)
    lab.start_cell(lab.add_cell("import time; time.sleep(600)"))
    hints = lab.tab("Hints")
    button(hints, "Hint 1 of 4").dblclick()
    expect(button(hints, "Hint 2 of 4")).to_be_focused()
    expect(lab.check()).to_contain_text("✓ Passed")
    assert learner.record.attempts()[-1].hints == 1

    start_again(lab)
    expect(lab.bench.get_by_role("timer")).to_have_text("0:00")
    expect(button(lab.tab("Hints"), "Hint 1 of 4")).to_be_visible()
    button(lab.bench, "Start").click()
    lab.restart_kernel()
    learner.works(lab, 100)
    expect(lab.bench.get_by_role("timer")).to_have_text(re.compile(r"^[12]:"))
    button(lab.bench, "Pause").click()
    lab.write(RIGHT)
    expect(lab.run_cells("answer", "check")).to_contain_text("✓ Passed")
    expect(page.get_by_role("timer")).to_have_count(1)
    expect(lab.bench.locator(".drills-phase")).to_have_text("✓ Passed")
    taken = seconds_on(lab.bench)
    assert int(learner.record.attempts()[-1].seconds) == taken >= 100

    lab.save()
    learner.lab.end_sessions(page)
    lab = learner.open()
    expect(lab.bench.locator(".drills-phase")).to_have_text("✓ Passed")
    assert seconds_on(lab.bench) == taken
    expect(lab.cell_with_id("timer")).to_contain_text("in the workbench")


def test_a_verdict_outlives_a_reload_and_says_when_it_is_outdated(learner, page):
    lab = learner.open()
    helper = lab.add_cell(SHOW)
    lab.write(WITH_A_HELPER)
    expect(lab.check()).to_contain_text("✓ Passed")
    lab.save()

    lab = learner.open()
    expect(lab.tab("Verdict").locator(".drills-verdict")).to_contain_text("✓ Passed")
    outdated = lab.bench.locator(".drills-outcome[data-outdated]:visible")
    expect(outdated).to_have_count(0)
    lab.cell_with_id(helper)
    page.evaluate("() => jupyterapp.commands.execute('notebook:delete-cell')")
    expect(outdated).to_have_count(1)
    page.evaluate("() => jupyterapp.commands.execute('notebook:undo-cell-action')")
    expect(outdated).to_have_count(0)


def test_the_start_page_is_live_and_the_panel_follows_the_notebook(learner, page):
    lab = learner.open("00_start_here.ipynb")
    expect(lab.bench).to_contain_text("Next: start Tool dispatcher")
    expect(lab.run_cells("status")).to_contain_text("Your progress is in the workbench")
    has_passed(learner.store, "llm-judge", ago=3 * DAY)
    expect(lab.bench).to_contain_text("Next: review LLM as judge")
    expect(lab.bench.get_by_role("row", name="Systems")).to_contain_text("1 of")

    lab.bench.get_by_role("link", name="LLM as judge").first.click()
    expect(lab.bench.get_by_role("heading", name="LLM as judge")).to_be_visible()
    path = f"{learner.folder.name}/assistant.ipynb"
    page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", path)
    expect(lab.bench).to_have_count(0)
    page.locator(".lm-TabBar-tab", has_text="07_llm_judge").click()
    expect(lab.bench.get_by_role("heading", name="LLM as judge")).to_be_visible()


def test_a_level_appears_once_the_one_before_has_passed_and_then_stays(learner, catalog):
    challenge = catalog["memory-store"]
    lab = learner.open(f"{challenge.stem}.ipynb")
    expect(lab.bench).to_contain_text("Level 1 of 4")
    lab.write(LEVEL_ONE.replace("sorted(", "list("))
    expect(lab.check()).to_contain_text("2 of 3 core rules")
    assert "ranking" not in lab.bench.inner_html()

    lab.write(LEVEL_ONE)
    expect(lab.check()).to_contain_text(re.compile("Level 1 of 4 passed.*ranking", re.DOTALL))
    expect(button(lab.bench, "Pause")).to_be_visible()
    hints = lab.tab("Hints")
    button(hints, "Hint 1 of 2").click()
    expect(hints).to_contain_text(challenge.levels[1].hints[0][:30])
    lab.write(LEVEL_ONE.replace("sorted(", "list("))
    expect(lab.check()).to_contain_text("2 of 5 core rules")
    expect(lab.tab("Task")).to_contain_text("Level 2 of 4")
    assert "expiry" not in lab.bench.inner_html()
    *_, first_pass, _ = lab.tab("History").locator(".drills-history li").all_inner_texts()
    assert "Level 1 passed" in first_pass and "failed" not in first_pass


def test_a_course_offers_no_reference(learner, page, catalog):
    write_notebooks(learner.folder / "course", [catalog["tool-dispatcher"]], course=True)
    lab = learner.open(f"course/{NAME}")
    lab.write(RIGHT)
    expect(lab.check()).to_contain_text("✓ Passed")
    assert "Show the reference" not in lab.bench.inner_html()


def test_by_keyboard_in_notebook_7(learner, page):
    page.set_viewport_size({"width": 900, "height": 700})
    lab = learner.open(app="notebook")
    expect(button(lab.bench, "Check")).to_be_in_viewport(ratio=1)
    expect(lab.bench.get_by_role("tabpanel")).to_be_in_viewport(ratio=0.99)
    lab.write(LOSES_ZERO)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Control+Shift+Enter")
    expect(lab.bench.get_by_text("The result 0 was treated as no result.")).to_be_visible()
    press("Alt+Shift+W", "ArrowRight", "Tab", "Tab", "Space")
    expect(button(lab.bench, "Hint 2 of 4")).to_be_focused()
    press("Tab", "Enter")
    expect(button(lab.bench, "Cancel")).to_be_focused()
    press("Shift+Tab", "Enter")
    expect(page.locator("dialog.drills-comparison")).to_contain_text("The usual mistakes")
    press("Escape")
    expect(button(lab.bench, "Show the reference")).to_be_focused()
    press("Escape")
    expect(lab.cell("class ToolDispatcher").locator(".cm-content")).to_be_focused()
    press("Alt+Shift+W", "End", "Tab", "Tab", "Enter", "Shift+Tab", "Enter")
    expect(lab.cell("class ToolDispatcher")).to_contain_text("raise NotImplementedError")
    assert learner.record.attempts()[-1].code.strip() == LOSES_ZERO.strip()


def test_the_handlers_need_a_login_and_a_sound_request(learner, page):
    lab = learner.lab
    lab.end_sessions(page)
    page.context.clear_cookies()
    body = json.dumps({"action": "view", "page": json.loads((learner.folder / NAME).read_bytes())})
    url, login = f"{lab.url}agent-drills/", {"Authorization": f"token {lab.token}"}
    assert page.request.get(f"{url}style").status == 403
    assert page.request.post(f"{url}panel?path={NAME}", data=body).status == 403
    assert page.request.get(f"{url}style", headers=login).status == 200
    for junk in ("{", "[]", '{"action": 7}'):
        assert page.request.post(f"{url}panel?path={NAME}", data=junk, headers=login).status == 400


def test_files_may_be_served_from_another_folder_than_the_servers(tmp_path, page, catalog):
    served = tmp_path / "served"
    write_notebooks(served, [catalog["tool-dispatcher"]])
    with running_lab(tmp_path, f"--FileContentsManager.root_dir={served}") as server:
        lab = server.open(page, NAME, wait_for_kernel=False)
        lab.bench.get_by_role("tabpanel").wait_for()
        lab.write(RIGHT)
        expect(lab.check()).to_contain_text("✓ Passed")
        assert (served / ".drills").exists() and not (server.workspace / ".drills").exists()
        server.end_sessions(page)
