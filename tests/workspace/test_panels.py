"""What the server extension does with a notebook's cells, with no server or browser."""

import os
from dataclasses import asdict

import pytest

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.errors import MachineError
from agent_drills.grading.challenge import load_challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.trust import trust
from agent_drills.practice.store import Store
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import RIGHT, on_unknown_tool
from support.panels import NAME, Browser, verdict_in
from support.practice import record_of, write_mock


@pytest.fixture
def browser(tmp_path, catalog):
    write_notebooks(tmp_path / "root", [catalog["tool-dispatcher"]])
    return Browser(tmp_path / "root")


def test_a_notebook_that_is_none_of_ours_has_no_view(browser):
    assert browser.ask("view", "assistant.ipynb").view is None


def test_a_repeated_or_outdated_request_changes_nothing(browser):
    first = browser.ask("view").view.timer.round
    for number in (1, 1, 3):
        browser.ask("hint", value=f"1.{number}", round=first)
    assert record_of(browser.root).round_of("tool-dispatcher").hints == {1: 1}
    second = browser.ask("again", round=first).view.timer.round
    assert browser.ask("again", round=first).edit is None
    browser.ask("hint", value="1.1", round=first)
    round_ = record_of(browser.root).round_of("tool-dispatcher")
    assert (round_.id, round_.hints) == (second, {})


def test_a_learners_text_stays_text(browser):
    answer = on_unknown_tool("raise ValueError('<img src=x>')")
    verdict = verdict_in(browser.ask("check", answer=answer)).html
    comparison = browser.ask("show", answer=answer, value="1").comparison
    assert all("&lt;img" in html and "<img" not in html for html in (verdict, comparison))


def test_a_fault_of_the_machine_is_no_verdict_and_no_attempt(browser, monkeypatch):
    def fail(*_):
        raise MachineError("The disk is full.")

    monkeypatch.setattr(Grader, "grade", fail)
    reply = browser.ask("check", answer=RIGHT)
    assert reply.checked is None and "The disk is full." in reply.message
    assert record_of(browser.root).attempts() == []


def test_with_a_damaged_history_check_works_and_nothing_is_replaced(browser):
    (browser.root / ".drills").mkdir()
    Store(browser.root).path.write_text("This is not a database. " * 100)
    assert verdict_in(browser.ask("check", answer=RIGHT)).summary.startswith("Passed")
    reply = browser.ask("again", answer=RIGHT)
    assert reply.edit is None and "damaged" in reply.message


def test_a_course_refuses_the_reference(browser, catalog):
    write_notebooks(browser.root / "course", [catalog["tool-dispatcher"]], course=True)
    reply = browser.ask("reveal", f"course/{NAME}")
    assert reply.comparison is None and "does not offer" in reply.message


@pytest.mark.skipif(os.name == "nt", reason="makes a link")
def test_nothing_outside_the_root_is_touched(browser, tmp_path, catalog):
    outside = tmp_path / "outside"
    write_notebooks(outside, [catalog["tool-dispatcher"]])
    (browser.root / "link").symlink_to(outside)
    (browser.root / ".drills").symlink_to(outside)
    mock = write_mock(outside, [catalog["tool-dispatcher"]], 20)
    before = sorted(outside.rglob("*"))
    replies = [browser.ask("view", p) for p in (f"../outside/{NAME}", f"link/{NAME}", NAME)]
    replies += [browser.ask("view", outside / NAME), Browser(mock.parent).ask("view", mock.name)]
    assert all("outside the folder" in reply.view.notes[0] for reply in replies)
    assert sorted(outside.rglob("*")) == before


def test_an_own_challenge_outside_the_root_must_have_been_named(browser, tmp_path):
    folder = draft_challenge("clip", tmp_path / "mine")
    (folder / "notes.txt").write_text(str(tmp_path))  # Unlike any copy that was trusted before.
    challenge = load_challenge(folder)
    write_notebooks(browser.root, [challenge])
    assert "--challenges" in browser.ask("view", "clip.ipynb").view.notes[0]
    trust([folder])

    def check():
        return browser.ask("check", "clip.ipynb", challenge.reference)

    assert verdict_in(check()).summary.startswith("Passed")
    rule = challenge.rules[0].id
    hidden = (
        f"import pytest\n\n@pytest.mark.rule({rule!r})\ndef test_it():\n    assert 'secret' == ''"
    )
    challenge.hidden_checks_path.write_text(hidden)
    reply = check()
    assert verdict_in(reply).summary.startswith("Failed") and "secret" not in str(asdict(reply))
