"""An assignment keeps its hand-ins and results: what a second run adds, reuses and takes out."""

import shutil
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from agent_drills.course.keeping import stamps
from agent_drills.errors import MachineError
from agent_drills.grading.grader import Grader
from support.classes import (
    DISPATCHER,
    MEMORY,
    RIGHT,
    WRONG,
    canvas_roster,
    column,
    drills_in,
    notebook,
    read_table,
    write_exam,
    write_folder,
    write_zip,
)
from support.confinement import environment_with

pytestmark = pytest.mark.usefixtures("checked")

COURSE = "format = 1\n[assignments.week1]\nchallenges = { tool-dispatcher = 12 }\n"
FIRST = {"learner0_1001_1_a.py": RIGHT, "learner1_1002_2_a.py": WRONG}
LATE = {"learner2_LATE_1003_3_a.py": f"{RIGHT}# late"}


@pytest.fixture
def folder(tmp_path):
    write_zip(tmp_path / "first.zip", FIRST)
    write_zip(tmp_path / "late.zip", LATE)
    roster = canvas_roster(dict.fromkeys(["1001", "1002", "1003"], ""))
    return write_folder(tmp_path, {"course.toml": COURSE, "roster.csv": roster})


def totals(folder, out="out"):
    return column(folder / out / "grades.csv", "total")


def test_the_late_download_adds_to_the_week_and_to_the_term(folder, checked):
    drills_in(folder, "grade --class first.zip --assignment week1 --roster roster.csv")
    drills_in(folder, "course term")
    (folder / "first.zip").unlink()
    (folder / "roster.csv").unlink()
    checked.clear()
    said = drills_in(folder, "grade --class late.zip --assignment week1").stdout
    assert checked == list(LATE)
    assert totals(folder, "results/week1") == {"1001": "100", "1002": "83.3", "1003": "100"}
    assert list(column(folder / "results/term.csv", "week1").values()) == ["12", "10", "12"]
    assert "change:\n  1003 (Learner, 2): 0 becomes 12 in grades.csv\n\n" in said
    assert "#1 first.zip, given on" in said and "The roster is roster.csv" in said
    assert len(ZipFile(folder / "results/week1/feedback.zip").namelist()) == 3


def test_a_download_of_the_same_name_replaces_none(folder):
    drills_in(folder, "grade --class first.zip --out out")
    (folder / "late.zip").replace(folder / "first.zip")
    drills_in(folder, "grade --class first.zip --out out")
    assert list(totals(folder)) == ["1001", "1002", "1003"]
    refused = drills_in(folder, "grade --withdraw first.zip --out out")
    assert (refused.exit_code, "#2 first.zip" in refused.stderr) == (2, True)
    drills_in(folder, "grade --withdraw 2 --out out")
    assert list(totals(folder)) == ["1001", "1002"]


def files_in(out):
    files = (path for path in out.rglob("*.*") if path.suffix in (".csv", ".html", ".json"))
    return {path.relative_to(out): path.read_bytes() for path in files if path.stem != "index"}


def test_withdrawing_undoes_a_download_and_its_roster_and_giving_it_again_brings_it_back(folder):
    drills_in(folder, "grade --class first.zip --out out")
    before = files_in(folder / "out")
    drills_in(folder, "grade --class late.zip --out out --roster roster.csv")
    after = files_in(folder / "out")
    assert drills_in(folder, "grade --withdraw late.zip --out out").exit_code == 0
    assert files_in(folder / "out") == before != after
    drills_in(folder, "grade --class late.zip --out out --roster roster.csv")
    assert files_in(folder / "out") == after


def test_with_everything_withdrawn_the_week_is_not_graded(folder):
    drills_in(folder, "grade --class first.zip --assignment week1")
    assert drills_in(folder, "grade --withdraw first.zip --assignment week1").exit_code == 0
    assert totals(folder, "results/week1") == {}
    assert "has been graded yet" in drills_in(folder, "course term").stderr


def test_a_whole_new_download_costs_only_what_is_new_in_it(folder, checked):
    drills_in(folder, "grade --class first.zip --out out")
    write_zip(folder / "all.zip", FIRST | LATE)
    checked.clear()
    said = drills_in(folder, "grade --class all.zip --out out").stdout
    assert checked == list(LATE)
    assert "Left out" not in said and "Need a look" not in said


def test_identical_answers_share_one_result(tmp_path, checked):
    by_chance = f"{RIGHT}\nimport os\nif os.urandom(1)[0] % 2: ToolDispatcher.list_tools = list"
    files = {f"c/s{n}/answer{n}.py": by_chance for n in range(8)}
    files |= {f"c/t{n}/{n}.ipynb": notebook(WRONG).replace("}]", "}]" + " " * n) for n in range(4)}
    write_folder(tmp_path, files | {"c/t9/a.ipynb": notebook(WRONG).replace("4}", '4, "x": 1}')})
    drills_in(tmp_path, "grade --class c --out out")
    assert len({total for student, total in totals(tmp_path).items() if student < "t"}) == 1
    assert len([source for source in checked if source.endswith(".py")]) == 1


def test_a_shared_result_names_no_other_students_file(tmp_path):
    raises = f"{RIGHT}\nToolDispatcher.list_tools = lambda self: 1 / 0"
    write_folder(tmp_path, {f"c/learner{n}_100{n}_{n}_a.py": raises for n in (1, 2)})
    drills_in(tmp_path, "grade --class c --out out")
    for own, other in ("1001", "1002"), ("1002", "1001"):
        page = (tmp_path / f"out/feedback/{own}.html").read_text(encoding="utf-8")
        assert "the file, line" in page and other not in page


def test_an_answer_is_graded_again_only_if_its_checks_or_the_grader_change(
    tmp_path, checked, monkeypatch
):
    exam, answer = write_exam(tmp_path / "own")
    write_folder(tmp_path, {"c/s1/exam.py": answer, "c/s1/a.py": RIGHT})

    def graded_again(options=""):
        checked.clear()
        assert drills_in(tmp_path, f"grade --out out {options}").exit_code == 0
        return sorted(checked)

    assert graded_again("--class c --challenges own") == ["s1/a.py", "s1/exam.py"]
    assert totals(tmp_path) != {"s1": "100"}
    shutil.rmtree(tmp_path / "c")
    write_folder(exam, {"problem.md": "Reworded.", "debrief.md": "Likewise."})
    assert graded_again() == []
    write_folder(exam, {"hidden_checks.py": ""})
    assert graded_again("--timeout 2") == ["s1/a.py", "s1/exam.py"]
    assert totals(tmp_path) == {"s1": "100"}
    write_folder(exam, {"cases.py": "TEXTS = [1]\n"})
    assert graded_again() == ["s1/exam.py"]
    monkeypatch.setattr(stamps, "_grader", lambda: "a later release")
    assert graded_again() == ["s1/a.py", "s1/exam.py"]


def test_what_the_machine_failed_is_tried_again(folder, checked, monkeypatch):
    def failing(self, answer):
        raise MachineError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", failing)
        assert drills_in(folder, "grade --class first.zip --out out").exit_code == 3
    assert drills_in(folder, "grade --out out").exit_code == 0
    assert totals(folder) == {"1001": "100", "1002": "83.3"}


def test_options_that_are_not_given_again_still_hold(folder):
    drills_in(folder, "grade --class first.zip --out out --stretch --challenge 1 --challenge 3")
    before = totals(folder)
    said = drills_in(folder, "grade --class late.zip --out out").stdout
    assert totals(folder) == before | {"1003": before["1001"]}
    assert f"As in the last run: --challenge {DISPATCHER.id} --challenge {MEMORY.id} --str" in said
    drills_in(folder, "grade --out out --no-stretch --challenge 1")
    assert totals(folder)["1001"] == "100"


def test_a_store_cannot_name_checks_that_this_user_never_named(tmp_path, monkeypatch):
    _, answer = write_exam(tmp_path / "own")
    write_folder(tmp_path, {"c/s1.py": answer})
    drills_in(tmp_path, "grade --class c --challenges own --out out")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "someone-else"))
    assert "with --challenges" in drills_in(tmp_path, "grade --out out").stderr


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("--class late.zip --out results/week1", "holds the assignment week1"),
        ("--class moodle.zip --assignment week1", "one site at a time"),
        ("--class late.zip --assignment week1 --roster course.toml", "course.toml"),
        ("--withdraw other.zip --assignment week1", "There is no download other.zip"),
        ("--withdraw first.zip", "--assignment NAME or --out DIR"),
        ("--out elsewhere", "holds no download yet"),
    ],
)
def test_a_refused_run_changes_nothing(command, complaint, folder):
    drills_in(folder, "grade --class first.zip --assignment week1")
    write_zip(folder / "moodle.zip", {"One_1001_assignsubmission_file/a.py": RIGHT})
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    done = drills_in(folder, f"grade {command}")
    assert (done.exit_code, complaint in done.stderr) == (2, True)
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


def test_another_weeks_download_is_pointed_out(folder):
    write_zip(folder / "week2.zip", {"learner0_1001_9_a.py": MEMORY.reference})
    drills_in(folder, "grade --class first.zip --assignment week1")
    done = drills_in(folder, "grade --class week2.zip --assignment week1")
    assert "week2.zip has no answer to these challenges" in done.stderr
    assert totals(folder, "results/week1")["1001"] == "100"


@pytest.mark.parametrize("complaint", ["newer agent-drills", "not a database"])
def test_a_store_that_cannot_be_used_is_left_alone(complaint, folder):
    drills_in(folder, "grade --class first.zip --assignment week1")
    store = folder / "results/week1/assignment.sqlite3"
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 2")
    if "newer" not in complaint:
        store.write_bytes(b"?" * 1000)
    before = store.read_bytes()
    for command in ("grade --class late.zip --assignment week1", "course term"):
        assert complaint in drills_in(folder, command).stderr
    assert store.read_bytes() == before


def test_text_that_utf8_cannot_hold_is_kept(tmp_path):
    answer = f'{RIGHT}\nToolDispatcher.list_tools = lambda self: print("\\ud83d")\nx = "\\ud83d"'
    write_folder(tmp_path, {"c/s1.py": answer, "c/s2.ipynb": notebook(f"{RIGHT}\ud83d")})
    assert drills_in(tmp_path, "grade --class c --out out").exit_code == 0
    assert totals(tmp_path)["s1"] == "83.3"
    assert "failed on this file" not in str(read_table(tmp_path / "out/grades.csv"))


def test_a_reason_is_private_and_a_comment_is_shown(folder):
    rows = "1001,,,1,Doctor's note,\n1001,week1,5,,Copied,<b>See me</b>\n1002,week1,,,,Good start"
    header = "student,assignment,points,extension_days,reason,comment"
    write_folder(folder, {"adjustments.csv": f"{header}\n{rows}"})
    drills_in(folder, "grade --class first.zip --assignment week1")
    out = folder / "results/week1"
    page = (out / "feedback/1001.html").read_text(encoding="utf-8")
    reply = ZipFile(out / "feedback.zip").read("learner0_1001_1_feedback.py").decode()
    assert "&lt;b&gt;See me" in page and "<b>See me</b>" in reply
    assert not [word for word in ("Doctor", "Copied", "Good start") if word in page + reply]
    assert "Good start" in (out / "feedback/1002.html").read_text(encoding="utf-8")
    assert column(out / "grades.csv", "reason")["1001"] == "Doctor's note Copied"


def test_an_excused_student_has_no_zero(folder):
    write_folder(folder, {"roster.csv": canvas_roster({"1001": "", "1002": "", "1003": "EX"})})
    for _ in range(2):
        said = drills_in(folder, "grade --class first.zip --out out --roster roster.csv").stdout
        assert "1003" not in said
    row = read_table(folder / "out/grades.csv")[2]
    assert (row["tool-dispatcher"], row["total"], row["notes"]) == ("", "EX", "")
    assert "excused" in (folder / "out/feedback/1003.html").read_text(encoding="utf-8")


def test_untouched_starters_need_a_look(tmp_path):
    files = {"c/s1/a.py": DISPATCHER.starter, "c/s1/b.py": MEMORY.starter}
    write_folder(tmp_path, files | {"c/s2/a.py": RIGHT, "c/s2/b.py": MEMORY.starter})
    drills_in(tmp_path, "grade --class c --out out")
    notes = column(tmp_path / "out/grades.csv", "notes")
    assert "Only untouched starters" in notes["s1"] and not notes["s2"]


def test_left_out_lines_are_capped(tmp_path):
    write_zip(tmp_path / "c.zip", {f"s{n % 2}/{n}.png": "" for n in range(1500)})
    said = drills_in(tmp_path, "grade --class c.zip").stdout
    assert "and 1,490 more" in said and len(said.splitlines()) < 40
    drills_in(tmp_path, "grade --class c.zip --out out")
    assert "and 500 more" in (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_a_late_joiner_in_a_group_for_the_term_raises_no_warning(tmp_path):
    files = {
        "course.toml": COURSE + COURSE.replace("week1", "week2").removeprefix("format = 1"),
        "adjustments.csv": "student,group\ns1,Blue\ns2,Blue\n",
        "1/s1.py": RIGHT,
        "1.csv": "id\ns1\n",
        "2/s2.py": RIGHT,
        "2.csv": "id\ns1\ns2\n",
    }
    write_folder(tmp_path, files)

    def about_the_rows(command):
        lines = drills_in(tmp_path, command).stderr.splitlines()
        return [line for line in lines if "adjustments" in line or "group" in line]

    assert about_the_rows("grade --class 1 --assignment week1 --roster 1.csv")
    assert not about_the_rows("grade --class 2 --assignment week2 --roster 2.csv")
    assert not about_the_rows("grade --assignment week1") + about_the_rows("course term")


def test_an_unconfined_machine_grades_only_when_told_to(folder, drills):
    command = ["grade", "--class", "first.zip", "--out", "out"]
    options = {"cwd": folder, "env": environment_with(folder / "site")}
    stopped = drills(*command, **options)
    assert stopped.returncode == 2 and not (folder / "out").exists()
    assert "can: read your files; change your files; use the network" in stopped.stderr
    assert drills(*command, "--unconfined", **options).returncode == 0
    assert totals(folder) == {"1001": "100", "1002": "83.3"}
