"""Bug hunts, the quiz and the routes, in the workbench and without it."""

import pytest

from agent_drills.exercises.hunt import set_hunt
from agent_drills.exercises.hunt.choosing import past_hunts
from support.jupyter import button, seconds_on
from support.practice import has_passed, workspace_at

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")


def test_from_the_start_page_to_a_mended_bug(learner):
    lab = learner.open("00_start_here.ipynb")
    button(lab.tab("Bug hunts"), "New bug hunt").click()
    expect(lab.bench.get_by_role("alert")).to_contain_text("Pass one first")
    has_passed(learner.store, "tool-dispatcher")
    expect(lab.bench.get_by_role("alert")).to_be_hidden()  # The refusal is no longer true.
    route = lab.tab("Route")
    expect(route).to_contain_text("1 of 35 done")

    button(lab.tab("Bug hunts"), "New bug hunt").click()
    expect(lab.bench.get_by_role("tabpanel")).to_contain_text("A user reports")
    lab.wait_until_idle()
    expect(button(lab.bench, "Pause")).to_be_visible()
    [hunt] = past_hunts(learner.record)
    expect(lab.check()).to_contain_text("Failed")
    assert hunt.bug.name not in lab.bench.text_content()

    lab.write(hunt.bug.mended)
    verdict = lab.check()
    expect(verdict).to_contain_text("You changed")
    expect(verdict.locator(".drills-added, .drills-removed").first).to_be_visible()
    assert past_hunts(learner.record)[0].found and len(learner.record.attempts()) == 1

    button(verdict, "Another hunt").click()
    expect(lab.bench.get_by_role("tab", selected=True)).to_have_text("Report")
    assert len({hunt.bug for hunt in past_hunts(learner.record)}) == 2


def test_giving_up_is_an_outcome_and_stops_the_clock(learner):
    assert learner.drills("hunt", "tool-calls", learner.folder).returncode == 0
    lab = learner.open(next((learner.folder / "hunts").glob("*.ipynb")))
    lab.confirm("The bug", "Give up, and show the bug", "Show it")
    expect(lab.bench).to_contain_text("The reference differs in")
    assert lab.bench.locator(".drills-phase").inner_text() == "Gave up"
    stopped = seconds_on(lab.bench)
    lab.write("# I go on reading.")
    learner.works(lab, 60)
    assert seconds_on(lab.bench) == stopped
    listed = learner.open("00_start_here.ipynb").tab("Bug hunts")
    expect(listed.locator(".drills-history")).to_contain_text("gave up", ignore_case=True)


def test_giving_up_without_the_workbench(learner, catalog):
    path, *_ = set_hunt(workspace_at(learner.folder), catalog["tool-calls"])
    lab = learner.open(path, workbench=False)
    timer = lab.run_cells("timer")
    button(timer, "Give up, and show the bug").click()
    button(timer, "Show it").click()
    expect(timer).to_contain_text("The reference differs in")
    lab.write(catalog["tool-calls"].reference)
    expect(lab.run_cells("answer", "check")).to_contain_text("You changed")
    [hunt] = past_hunts(learner.record)
    assert hunt.mend and not hunt.found


def test_the_quiz_by_keyboard(learner, page):
    has_passed(learner.store, "sliding-window-memory")
    quiz = learner.open("00_start_here.ipynb").tab("Quiz")
    expect(quiz).to_contain_text("four characters to a token")
    expect(quiz.get_by_text("Fair for English prose")).to_be_hidden()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(quiz.get_by_text("Fair for English prose")).to_be_visible()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(quiz).to_contain_text("The user's name has slid out")
    expect(button(quiz, "Knew it (3 days)")).to_be_hidden()
    assert [note.fields["rating"] for note in learner.record.noted("quiz")] == ["knew"]
    button(quiz, "Undo").click()
    expect(quiz).to_contain_text("four characters to a token")
