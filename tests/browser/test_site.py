"""The static site, from a plain server under a sub-path, in Chromium."""

import json
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from agent_drills.exercises.tests import task as tasks
from agent_drills.grading.answers import answer_from_code, answer_from_files
from agent_drills.grading.mistakes import read_mistakes, wrong_code
from agent_drills.grading.projects import reference_files
from agent_drills.grading.submission import Submission
from support.answers import LOSES_ZERO, RIGHT, TEST_OF_ZERO, on_unknown_tool
from support.classes import SECRET, column, write_exam
from support.jupyter import button
from support.practice import LEVEL_ONE, record_of
from support.site import SitePage, expose_the_app, outcomes, serving

pytestmark = pytest.mark.xdist_group("site")

NAME = "01_tool_dispatcher.ipynb"
IN_A_POOL = """\
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool:
    print(list(pool.map(ToolDispatcher().dispatch, "ab", "12"))[1])"""
NEEDS_REAL_THREADS = """\
import threading, time
threading.Thread(target=time.sleep, args=[1]).start()
time.sleep(0.01)"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with serving(root := tmp_path_factory.mktemp("host")) as (url, _):
        yield root, url


@pytest.fixture(scope="module")
def site(host, drills):
    """Gives a new address of the site, at which the browser has stored nothing."""
    root, url = host
    built = drills("site", root / "built")
    assert built.returncode == 0, built.stderr
    expose_the_app(root / "built")

    def at(name):
        (root / name).symlink_to(root / "built")
        return f"{url}{name}/"

    return at


def test_the_practice_loop_in_two_tabs_and_out_to_drills_lab(site, browser, page, drills, tmp_path):
    url, asked = site("loop"), []
    browser.on("request", note := lambda request: asked.append(request.url))
    page.goto(url)
    page.get_by_role("region", name="Home").get_by_role("link").first.click()
    lab = SitePage(page)
    button(lab.tab("Hints"), "Hint 1 of 4").click()
    lab.write(LOSES_ZERO)
    expect(lab.check()).to_contain_text("The result 0 was treated as no result.")

    button(lab.bench, "Debug this").first.click()
    expect(lab.cell("drills.replay")).to_contain_text("CheckFailed")
    expect(lab.output_of(lab.add_cell(IN_A_POOL))).to_contain_text("Unknown tool 'b'")
    expect(lab.output_of("check")).to_contain_text("Press Check in the workbench.")
    lab.write(RIGHT)
    expect(lab.check()).to_contain_text("✓ Passed")
    lab.wait_until_saved()

    other = SitePage.open(browser.new_page(), url, NAME)
    expect(other.bench.get_by_role("tabpanel")).to_contain_text("✓ Passed")
    expect(other.tab("History").locator("li")).to_have_count(2)
    other.write(RIGHT + "# From the second tab.")
    other.wait_until_saved()
    lab.confirm("History", "Again from blank", "Start again")
    expect(lab.bench).to_contain_text("Nothing was changed")
    other.page.close()
    page.evaluate("() => void window.dispatchEvent(new Event('focus'))")
    expect(lab.cell_with_id("answer")).to_contain_text("From the second tab")

    button(lab.tab("Verdict"), "Hunt a bug in it").click()
    lab.tab("Report")
    expect(lab.check()).to_contain_text("✗ Failed")
    button(lab.bench, "Home").click()
    home = page.get_by_role("region", name="Home")
    home.get_by_text("Show the answer").click()
    home.get_by_role("button", name="Knew it").click()
    expect(button(home, "Undo")).to_be_visible()
    button(home, "Mock interview, 45 minutes").click()
    lab.confirm("Scorecard", "End the interview", "End it")
    expect(lab.tab("Scorecard")).to_contain_text("0 of")
    lab.go_to("27_memory_store.ipynb", "level 1 of 4")
    lab.write(LEVEL_ONE)
    expect(lab.check()).to_contain_text("Level 1 of 4 passed")
    browser.remove_listener("request", note)
    origin = url.removesuffix("loop/")
    assert asked and all(one.startswith((origin, "blob:", "data:")) for one in asked)

    exported = lab.download("Export", tmp_path / "work.zip")
    zipfile.ZipFile(exported).extractall(folder := tmp_path / "work")
    [first, second] = record_of(folder).attempts("tool-dispatcher")[:2]
    assert (first.status, second.status, second.hints) == ("failed", "passed", 1) and second.seconds
    assert re.search(r"passed +tool-dispatcher", drills("grade", folder).stdout)
    assert json.loads((folder / NAME).read_bytes())["metadata"]["kernelspec"]["name"] == "python3"

    # After a reload with the storage cleared, Import brings it all back.
    session = browser.new_cdp_session(page)
    page.goto("about:blank")
    cleared = {"origin": origin.rstrip("/"), "storageTypes": "indexeddb"}
    session.send("Storage.clearDataForOrigin", cleared)
    lab = SitePage.open(page, url, NAME)
    expect(lab.cell_with_id("answer")).to_contain_text("NotImplementedError")
    lab.import_zip(exported)
    expect(lab.cell_with_id("answer")).to_contain_text("From the second tab")
    expect(lab.tab("Verdict")).to_contain_text("✓ Passed")


@pytest.fixture(scope="module")
def engine(site, browser):
    page = browser.new_page()
    yield SitePage.open(page, site("verdicts"), NAME)
    page.close()


def test_a_sample_of_answers_gets_the_verdicts_that_it_gets_here(engine, catalog, grader):
    """`benchmarks/site_verdicts.py` has them all."""
    not_checked = set()
    for number, challenge in enumerate(c for c in catalog if c.id != "approval-graph"):
        wrong = [wrong_code(challenge, mistake) for mistake in read_mistakes(challenge)]
        sample = [code for code in wrong if "as_completed" in code]
        sample += wrong[:1] if number % 4 == 0 else []
        for code in (challenge.reference, *sample):
            here = outcomes(grader.grade(answer_from_code(challenge, code)))
            there = engine.grade(challenge, code)
            unknown = {rule: None for rule in here if there[rule] is None}
            assert there == here | unknown, challenge.id
            not_checked |= {(challenge.id, rule) for rule in unknown}
    assert not_checked == {("safe-calculator", "hostile-input")}


def test_projects_and_written_tests_get_the_verdicts_that_they_get_here(engine, catalog, grader):
    for project in catalog.projects:
        files = reference_files(project)
        here = outcomes(grader.grade(answer_from_files(project, files, "")))
        assert engine.grade_folder(project, files) == here
    task = tasks.TestsTask.on(catalog["tool-dispatcher"])
    share = grader.grade(task.find(Submission.of_code(TEST_OF_ZERO))).share
    button(engine.bench, "Home").click()
    button(engine.page.get_by_role("region", name="Home"), "Write tests").last.click()
    expect(engine.bench).to_contain_text("Tests for: Tool dispatcher")
    engine.write(TEST_OF_ZERO)
    expect(engine.check()).to_contain_text(f"{share.done} of {share.total} wrong answers caught")


@pytest.mark.parametrize(
    "statement",
    ["while True: pass", "import time; time.sleep(600)", "import os; os._exit(1)"],
    ids=["loop", "sleep", "exit"],
)
def test_a_hang_or_a_crash_costs_one_check(engine, catalog, statement):
    challenge = catalog["tool-dispatcher"]
    met = engine.grade(challenge, on_unknown_tool(statement))
    assert (met["listing"], met["unknown-tool"]) == (True, False)
    assert all(engine.grade(challenge, challenge.reference).values())


def test_a_core_rule_that_cannot_be_checked_gives_no_score(engine, catalog):
    said = engine.grade(catalog["tool-dispatcher"], on_unknown_tool(NEEDS_REAL_THREADS))
    assert "nothing was recorded" in said and "`unknown-tool` is not checked here" in said


def test_a_handout_holds_no_answer_and_its_hand_in_is_graded(host, site, page, drills, tmp_path):
    root, url = host
    _, fails_a_hidden_check = write_exam(tmp_path / "own")
    (tmp_path / "course.toml").write_text(
        'format = 1\nown_folders = ["own"]\n'
        "[assignments.week1]\nchallenges = { tool-dispatcher = 10, exam = 10 }\n"
    )
    # In place of a whole site, of which nothing may stay.
    out = shutil.copytree(root / "built", root / "handout")
    (out / "CNAME").write_text("example.com")
    built = drills("site", out, "--assignment", "week1", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    assert (out / "CNAME").exists()
    [wheel] = out.glob("python/agent_drills-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        texts = [archive.read(name) for name in names]
    secret = r"solution\.py|_solutions/c|wrong\.toml|right/|debrief|hidden_checks|c02_|/agents/"
    assert not [name for name in names if re.search(secret, name)]
    assert not any(SECRET.encode() in text for text in texts)

    expose_the_app(out)
    page.goto(f"{url}handout/")
    page.get_by_role("link", name="Tool dispatcher").click()
    lab = SitePage(page)
    lab.bench.get_by_role("timer").wait_for()
    lab.write(RIGHT)
    expect(lab.check()).to_contain_text("✓ Passed")
    expect(button(lab.bench, "Show the reference")).to_have_count(0)
    lab.go_to("exam.ipynb", "Exam")
    lab.write(fails_a_hidden_check)
    expect(lab.check()).to_contain_text("✓ Passed")
    lab.download("Download to hand in", tmp_path / "class" / "s001" / "hand-in.zip")
    graded = drills("grade", "--class", "class", "--assignment", "week1", cwd=tmp_path)
    assert graded.returncode == 0, graded.stderr
    grades = tmp_path / "results/week1/grades.csv"
    assert (
        float(column(grades, "tool-dispatcher")["s001"]) > float(column(grades, "exam")["s001"]) > 0
    )
