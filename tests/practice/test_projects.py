"""Projects: a folder that is one answer."""

import json
import shutil
import subprocess
import sys

import pytest

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.grading.answers import answer_from_files
from agent_drills.grading.challenge import load_catalog, load_challenge
from agent_drills.grading.program import write_folder
from agent_drills.grading.projects import reference_files, starter_files
from agent_drills.packing import packed_files
from agent_drills.workspace.scaffold import write_plain_files
from support.answers import unmet
from support.classes import drills_in

REGRESSIONS = [f"test-for-ticket-{number}" for number in (1, 2, 3)]
TICKETS = "tests/test_tickets.py"


@pytest.fixture
def mended(catalog):
    return dict(reference_files(catalog["incident"]))


@pytest.fixture
def graded(grader, catalog):
    return lambda files: grader.grade(answer_from_files(catalog["incident"], files, "work"))


@pytest.fixture
def folder(tmp_path):
    drills_in(tmp_path, "project incident work")
    return tmp_path / "work"


def results_of(run):
    return json.loads(run.stdout)["results"]


@pytest.mark.parametrize("project", load_catalog().projects, ids=lambda project: project.id)
def test_its_own_tests_run_without_agent_drills(project, tmp_path):
    write_folder(reference_files(project), tmp_path)
    without_us = "import sys, pytest; sys.modules['agent_drills'] = None; sys.exit(pytest.main())"
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PATH": "/usr/bin:/bin"}
    command = [sys.executable, "-c", without_us]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0 and "skipped" not in run.stdout, run.stdout


def test_a_mend_with_no_test_misses_only_the_tests(graded, mended):
    del mended[TICKETS]
    result = graded(mended)
    assert unmet(result) == REGRESSIONS and "between a call" in result.core[-1].failures[0].message


def test_tests_with_no_mend_count_for_nothing(graded, mended, catalog):
    result = graded({**starter_files(catalog["incident"]), TICKETS: mended[TICKETS]})
    assert unmet(result) == ["ticket-1", "ticket-2", "ticket-3", *REGRESSIONS]
    assert "between a call" not in result.core[-1].failures[0].message


def test_a_test_that_does_not_count_is_named_with_the_reason(graded, mended):
    mended["helpdesk/history.py"] += b"MINE = 1\n"
    mended["tests/test_more.py"] = b"""
def test_red(): assert False
def test_private(): from helpdesk.history import MINE
"""
    result = graded(mended)
    red, private = result.notes
    assert result.status == "passed" and "your own code" in red and "test_red" in red
    assert "fail on our mended code" in private and "test_private" in private


def test_a_test_that_reads_the_source_catches_nothing(graded, mended):
    mended[TICKETS] = b"""
from pathlib import Path
def test_text():
    assert "uuid4" not in Path("helpdesk/refunds.py").read_text()
"""
    result = graded(mended)
    assert unmet(result) == REGRESSIONS and "reads the impl" in result.core[-1].failures[0].message


def test_a_broken_file_is_named_with_its_line(graded, mended):
    mended["helpdesk/cache.py"] = b"import os\ndef (:\n"
    result = graded(mended)
    assert (result.status, result.location.place, result.location.line) == (
        "error",
        "helpdesk/cache.py",
        2,
    )


def test_a_folder_is_one_result_whatever_else_lies_in_it(folder, mended):
    assert [r["status"] for r in results_of(drills_in(folder, "grade . --json -"))] == [
        "not_started"
    ]
    saved_on_windows = {name: data.replace(b"\n", b"\r\n") for name, data in mended.items()}
    junk = {".venv/lib/x.py": b"(", "helpdesk/__pycache__/a.pyc": b"\0", "my notes.ipynb": b"{"}
    write_folder(saved_on_windows | junk, folder)
    run = drills_in(folder.parent, "grade work --json - --min-score 100")
    assert [(r["challenge"], r["score"]) for r in results_of(run)] == [("incident", 100)]
    assert run.exit_code == 0


def test_writing_it_again_changes_nothing_and_a_reset_keeps_all(folder, catalog):
    mine = {"helpdesk/cache.py": b"# mine\n", "notes/day 1.md": b"A thought"}
    write_folder(mine | {".git/HEAD": b"ref"}, folder)
    drills_in(folder.parent, "project incident work")
    assert (folder / "helpdesk/cache.py").read_bytes() == b"# mine\n"
    for _ in range(2):
        run = drills_in(folder, "reset")
        assert run.exit_code == 0, run.stderr
    first, second = sorted(folder.parent.glob("work_*"))
    assert {name: (first / name).read_bytes() for name in mine} == mine and second.is_dir()
    starter = starter_files(catalog["incident"])
    assert {name: (folder / name).read_bytes() for name in starter} == starter
    assert (folder / ".git/HEAD").exists()


def test_in_its_folder_no_command_needs_its_id(folder, mended):
    assert "Hint 1 of 4" in drills_in(folder, "hint").stdout
    write_folder(mended, folder)
    assert "drills solution incident --debrief" in drills_in(folder, "check").stdout
    assert "What a reviewer looks for" in drills_in(folder, "solution --debrief").stdout
    assert "class GuardedShop" in drills_in(folder, "solution --other-ways").stdout


def test_a_folder_with_other_files_is_refused(tmp_path):
    write_folder({"thesis/main.py": b"mine"}, tmp_path)
    run = drills_in(tmp_path, "project incident thesis")
    assert "holds other files" in run.stderr and len(list((tmp_path / "thesis").iterdir())) == 1


def test_in_a_workspace_it_is_recorded_and_leaves_the_mean_alone(tmp_path, catalog, mended):
    write_plain_files(tmp_path, list(catalog))
    before = drills_in(tmp_path, "grade . --min-score 50").stdout.splitlines()[-1]
    drills_in(tmp_path, "project incident")
    write_folder(mended, tmp_path / "projects/incident")
    assert drills_in(tmp_path, "check incident").exit_code == 0
    status = json.loads(drills_in(tmp_path, "status --json").stdout)
    assert [one["id"] for one in status["projects"] if one["passed"]] == ["incident"]
    assert drills_in(tmp_path, "grade . --min-score 50").stdout.splitlines()[-1] == before


def test_a_level_opens_the_next(tmp_path, catalog):
    drills_in(tmp_path, "project coding-agent work")
    folder = tmp_path / "work"
    assert "StepLimitError" not in drills_in(folder, "check").stdout
    write_folder(reference_files(catalog["coding-agent"]), folder)
    (folder / "coder/skills.py").write_text(
        "find_skills = skill_tool = skills_prompt = lambda _: []"
    )
    assert "Level 7 is also in" in drills_in(folder, "check").stdout


def test_an_author_drafts_proves_and_sets_a_project(tmp_path):
    assert drills_in(tmp_path, "new limits --project --in own").exit_code == 0
    [own] = [path.parent for path in tmp_path.rglob("challenge.toml")]
    assert "proved" in drills_in(tmp_path, f"audit --challenges {own} limits").stdout
    assert (
        drills_in(tmp_path, f"grade --reference --challenges {own} --challenge limits").exit_code
        == 0
    )
    drills_in(tmp_path, f"project limits work --challenges {own}")
    assert drills_in(tmp_path / "work", "check").exit_code == 1
    shutil.copytree(own / "solution", tmp_path / "work", dirs_exist_ok=True)
    assert drills_in(tmp_path / "work", "check").exit_code == 0


def test_a_students_copy_has_none_of_the_starters_hidden_folders(tmp_path):
    project = load_challenge(draft_challenge("limits", tmp_path, is_project=True))
    clean = packed_files(project, "student")
    write_folder({".git/config": b"", ".pytest_cache/README.md": b""}, project.starter_path)
    assert packed_files(project, "student") == clean
