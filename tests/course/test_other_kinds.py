"""Hunts, tests and projects as a course's assignments."""

import pytest

from agent_drills.exercises.hunt.task import HuntTask
from agent_drills.grading.program import write_folder as write_files
from agent_drills.grading.projects import reference_files
from support.answers import TEST_OF_ZERO, fill_in
from support.classes import column, drills_in, read_table, write_folder, write_zip

pytestmark = pytest.mark.usefixtures("checked")

COURSE = """\
format = 1
[assignments.w]
challenges = { "hunt:tool-calls" = 10, "tests:tool-dispatcher" = 10, incident = 10 }
"""
STUDENTS = [f"s{number}" for number in range(4)]


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path, {"course.toml": COURSE, "ids.csv": "\n".join(STUDENTS)})
    drills_in(tmp_path, "course handout --assignment w --out c --students ids.csv")
    return tmp_path


def hunt_of(folder, student):
    return folder / "c" / student / "hunt_02_tool_calls.ipynb"


def test_a_hunt_needs_the_students_and_varies_between_them(folder, catalog):
    refused = drills_in(folder, "course handout --assignment w --out all")
    assert refused.exit_code == 2 and "--students" in refused.stderr
    texts = {student: hunt_of(folder, student).read_text(encoding="utf-8") for student in STUDENTS}
    bugs = {s: HuntTask.on(catalog["tool-calls"]).bug_for(s) for s in STUDENTS}
    assert len(set(bugs.values())) > 1 and not any(bugs[s].name in texts[s] for s in STUDENTS)
    fill_in(hunt_of(folder, "s0"), "# The instructor's edit")
    drills_in(folder, "course handout --assignment w --out c --students ids.csv")
    assert "The instructor's edit" in hunt_of(folder, "s0").read_text(encoding="utf-8")


def test_each_is_scored_in_its_own_way(folder, catalog):
    fill_in(hunt_of(folder, "s0"), catalog["tool-calls"].reference)
    fill_in(folder / "c/s0/tests_01_tool_dispatcher.ipynb", TEST_OF_ZERO)
    write_files(reference_files(catalog["incident"]), folder / "c/s0/projects/incident")
    drills_in(folder, "grade --class c --assignment w")
    worked, idle, *_ = read_table(folder / "results/w/grades.csv")
    assert (worked["hunt:tool-calls"], worked["incident"]) == ("100", "100")
    assert 0 < float(worked["tests:tool-dispatcher"]) < 60 and idle["points"] == "0"
    feedback = (folder / "results/w/feedback/s0.html").read_text(encoding="utf-8")
    assert "idempotency_key" in feedback and "test_zero" in feedback


def test_another_students_hunt_needs_a_look(folder, catalog):
    task = HuntTask.on(catalog["tool-calls"])
    other = next(student for student in STUDENTS if task.bug_for(student) != task.bug_for("s0"))
    hunt_of(folder, other).write_bytes(hunt_of(folder, "s0").read_bytes())
    drills_in(folder, "grade --class c --assignment w")
    notes = column(folder / "results/w/grades.csv", "notes")
    assert [student for student in notes if "handed out for them" in notes[student]] == [other]


def test_a_project_may_be_a_zip_in_the_sites_download(tmp_path, catalog):
    write_folder(tmp_path, {"course.toml": COURSE})
    files = reference_files(catalog["incident"])
    flat = write_zip(tmp_path / "a.zip", files).read_bytes()
    nested = write_zip(tmp_path / "b.zip", {f"my work/{n}": d for n, d in files.items()})
    download = {"one_1001_1_work.zip": flat, "two_1002_2_work.zip": nested.read_bytes()}
    write_zip(tmp_path / "canvas.zip", download)
    drills_in(tmp_path, "grade --class canvas.zip --assignment w")
    assert column(tmp_path / "results/w/grades.csv", "incident") == {"1001": "100", "1002": "100"}
