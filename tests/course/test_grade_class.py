"""`drills grade --class`, from a download to the files that an instructor uses."""

import json
import os
import signal
import subprocess
import sys
import time
from zipfile import ZipFile

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from agent_drills.cli import main
from agent_drills.errors import MachineError
from agent_drills.grading.grader import Grader
from support.classes import (
    DISPATCHER,
    MEMORY,
    NAME,
    RIGHT,
    SECRET,
    WRONG,
    canvas_roster,
    column,
    drills_in,
    notebook,
    read_table,
    uploaded,
    write_exam,
    write_folder,
    write_zip,
    zipped,
)

MARKUP = "<img src=x onerror=alert(1)>"
ROSTER = f"""\
Student,ID,Section,Drills (12)
    Points Possible,,,20.00
"One, Student",1001,A,
=1+1,1002,A,
{MARKUP},1003,A,
"Four, 学生",1004,A,
"""


def run(*arguments):
    return CliRunner().invoke(main, ["grade", "--class", *map(str, arguments)])


@pytest.fixture(scope="module")
def graded(tmp_path_factory, drills):
    folder = tmp_path_factory.mktemp("class")
    files = {
        f"onestudent_1001_1_{NAME}": notebook(DISPATCHER.reference),
        f"11_LATE_1002_2_{NAME}": notebook(WRONG.replace("self: []", f"self: {MARKUP!r}")),
        "imgsrcxonerroralert1_1003_3_\x1b[2Jessay.pdf": "",
        f"five_1005_5_{NAME}": notebook(RIGHT),
    }
    write_zip(folder / "class.zip", files)
    write_folder(folder, {"roster.csv": ROSTER})
    arguments = ["--out", "out", "--roster", "roster.csv", "--json", "-"]
    done = drills("grade", "--class", "class.zip", *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done, folder / "out"


def test_the_run_says_what_it_saw(graded):
    said = graded[0].stderr
    assert "Layout: Canvas. Found 4 students." in said
    assert (
        "Left out (not a notebook or a Python file):\n  imgsrcxonerroralert1_1003_3_\\x1b[2J"
        in said
    )
    assert "1005: This student is not on the roster." in said


def test_the_report_alone_is_on_standard_output(graded):
    done, out = graded
    report = json.loads(done.stdout)
    assert report == json.loads((out / "report.json").read_bytes())
    assert [(result["student"], result["status"]) for result in report["results"]] == [
        *[("1001", "passed"), ("1002", "failed"), ("1003", "error"), ("1005", "passed")]
    ]


def test_the_table_has_everyone_and_no_formula(graded):
    path = graded[1] / "grades.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbfstudent,name,late,tool-dispatcher,total,")
    assert [list(row.values())[:5] for row in read_table(path)] == [
        ["1001", "One, Student", "", "100", "100"],
        ["1002", "'=1+1", "late", "83.3", "83.3"],
        ["1003", MARKUP, "", "0", "0"],
        ["1004", "Four, 学生", "", "0", "0"],
        ["1005", "five", "", "100", "100"],
    ]


def test_the_upload_is_scaled_to_the_assignments_points(graded):
    grades = [row["Drills (12)"] for row in read_table(graded[1] / "upload.csv")]
    assert grades == ["20.00", "20.00", "16.67", "0.00", "0.00"]


@pytest.mark.parametrize("name", ["index.html", "feedback/1002.html", "feedback/1003.html"])
def test_students_text_stays_text(name, graded):
    page = BeautifulSoup((graded[1] / name).read_bytes(), "html.parser")
    assert MARKUP in page.text
    assert not page.select("img, link, [src]")


def test_the_overview(graded):
    page = BeautifulSoup((graded[1] / "index.html").read_bytes(), "html.parser")

    def under(heading, tag):
        return " ".join(page.find(id=heading).find_next(tag).text.split())

    assert under("missed", "summary") == "listing Tool dispatcher 1 of 3"
    assert [pair.span.text for pair in page.select(".pair summary")] == [
        "=1+1 1002 and five 1005",
        "One, Student 1001 and the reference",
    ]
    assert "essay.pdf" in under("concerns", "table")
    assert [bar.text for bar in page.select(".spread b")] == ["1", *[""] * 7, "1", "", "2"]
    links = {link["href"] for link in page.select("a[href^='feedback/']")}
    assert links == {f"feedback/{path.name}" for path in (graded[1] / "feedback").iterdir()}


def test_any_student_gets_a_page_of_their_own_and_a_second_run_leaves_no_stale_one(tmp_path):
    students = ["Ann", "ann", "con", "a:b", "a?b", "é" * 200]
    out = write_folder(tmp_path / "out", {"feedback/mine.html": "the instructor's"})
    for present in (students, students[:2]):
        path = write_zip(tmp_path / "c.zip", {f"{student}/a.pdf": "" for student in present})
        earlier = ["--withdraw", "c.zip"] * (present != students)
        assert run(path, "--out", out, *earlier).exit_code == 0
        pages = {page.name.casefold() for page in (out / "feedback").iterdir()}
        assert len(pages - {"mine.html", "con.html"}) == len(present)
        assert "mine.html" in pages


def test_results_inside_the_class_folder_are_no_student(tmp_path):
    write_folder(tmp_path, {"s1/a.py": RIGHT, "s2/a.py": WRONG, "out/grades.csv": ""})
    assert "Found 2 students" in run(tmp_path, "--out", tmp_path / "out").stdout


def test_without_out_the_totals_are_printed(tmp_path):
    done = run(write_folder(tmp_path, {"s1.py": RIGHT, "s2.py": WRONG}))
    assert "100.0  s1\n   83.3  s2\n" in done.stdout


def test_the_roster_is_never_overwritten(tmp_path):
    write_folder(tmp_path, {"class/s1.py": RIGHT, "grades.csv": "id\ns1\n"})
    done = run(tmp_path / "class", "--out", tmp_path, "--roster", tmp_path / "grades.csv")
    assert done.exit_code == 2
    assert "would overwrite" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing_behind(stop, tmp_path):
    waits = "lambda self: (open('here', 'w'), __import__('time').sleep(600))"
    files = {f"s{n}.py": f"{RIGHT}\nToolDispatcher.list_tools = {waits}" for n in range(20)}
    write_folder(tmp_path / "class", files)
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "agent_drills", "grade", "--class", "class", "--out", "out"]
    with subprocess.Popen(
        [*command, "--timeout", "100"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
    ) as grading:
        while not any("here" in names for _, _, names in os.walk(scratch)):
            assert grading.poll() is None
            time.sleep(0.05)
        workers = psutil.Process(grading.pid).children(recursive=True)
        grading.send_signal(stop)
        _, said = grading.communicate(timeout=60)
    assert (grading.returncode, said.splitlines()[-1]) == (128 + stop, b"Stopped.")
    assert workers
    assert not psutil.wait_procs(workers, timeout=10)[1]
    assert not list(scratch.iterdir())
    assert not (tmp_path / "out").exists()


def test_one_list_of_who_needs_a_look(tmp_path):
    memory = {"m.py": MEMORY.reference}
    hangs = f"{RIGHT}\nimport time\nToolDispatcher.list_tools = lambda self: time.sleep(60)"
    students = {
        "fine": {"a.py": RIGHT, "essay.pdf": "", **memory},
        "wrong": {"a.py": WRONG, **memory},
        "half": {"a.py": RIGHT},
        "pdf": {"a.py": RIGHT, "memory.pdf": ""},
        "pdf-and-starter": {"a.py": RIGHT, "m.py": MEMORY.starter, "memory.pdf": ""},
        "renamed": {"mine.py": RIGHT.replace("ToolDispatcher", "Dispatcher"), **memory},
        "hangs": {"a.py": hangs, **memory},
    }
    write_zip(tmp_path / "c.zip", {f"{s}/{n}": c for s in students for n, c in students[s].items()})
    said = drills_in(tmp_path, "grade --class c.zip --out out --timeout 0.2").stdout
    notes = {s: note for s, note in column(tmp_path / "out/grades.csv", "notes").items() if note}
    assert list(notes) == ["hangs", "pdf", "pdf-and-starter", "renamed"]
    assert "memory.pdf" in notes["pdf"] and "mine.py" in notes["renamed"]
    listed = said.partition("Need a look:\n")[2].partition("\n\n")[0]
    assert listed.splitlines() == [f"  {student}: {note}" for student, note in notes.items()]
    page = BeautifulSoup((tmp_path / "out/index.html").read_bytes(), "html.parser")
    rows = page.find(id="concerns").find_next("table").select("tr")
    shown = [[student, note.replace("`", "")] for student, note in notes.items()]
    assert [[cell.text.strip() for cell in row] for row in rows] == shown


def test_a_regrade_compares_with_a_table_that_a_spreadsheet_saved(tmp_path):
    files = {f"class/00{n}.py": WRONG for n in (1, 2, 3)}
    edited = "student;name;total\r\n1;Stüdent;excused\r\n2;;83,3\r\n3;;90,5\r\n".encode("cp1252")
    write_folder(tmp_path, files | {"out/grades.csv": edited})
    assert (
        "change:\n  001: excused becomes 83.3 in grades.csv\n"
        "  003: 90,5 becomes 83.3 in grades.csv\n\n"
    ) in drills_in(tmp_path, "grade --class class --out out").stdout


def test_a_regrade_names_each_grade_that_it_changes_and_no_other(tmp_path):
    files = {f"class/learner{n - 1}_100{n}_{n}_a.py": RIGHT for n in (1, 2, 3)}
    roster = canvas_roster({"1001": "19.00", "1002": "20", "1003": "", "1004": "7.5"})
    write_folder(tmp_path, files | {"roster.csv": roster})
    command = "grade --class class --out out --roster roster.csv"
    said = drills_in(tmp_path, command).stdout
    assert "change:\n  1001 (Learner, 0): 19.00 becomes 20.00 in upload.csv\n\n" in said
    assert uploaded(tmp_path / "out/upload.csv") == ["20.00", "20.00", "20.00"]

    write_folder(tmp_path, {"class/learner2_1003_3_a.py": WRONG})
    said = drills_in(tmp_path, f"{command} --withdraw class").stdout
    assert "1003 (Learner, 2): 100 becomes 83.3 in grades.csv" in said


def test_the_machines_fault_is_nobodys_grade(tmp_path, monkeypatch):
    grade = Grader.grade

    def failing_for_one(self, answer, *arguments):
        if "1002" in answer.source:
            raise MachineError("The disk is full.")
        return grade(self, answer, *arguments)

    monkeypatch.setattr(Grader, "grade", failing_for_one)
    files = {f"class/learner{n - 1}_100{n}_{n}_a.py": f"{RIGHT}# {n}" for n in (1, 2)}
    write_folder(tmp_path, files | {"roster.csv": canvas_roster({"1001": "", "1002": "12"})})
    done = drills_in(tmp_path, "grade --class class --out out --roster roster.csv")
    assert done.exit_code == 3
    assert "1002: tool-dispatcher is not graded: The disk is full." in done.stdout
    assert column(tmp_path / "out/grades.csv", "total") == {"1001": "100", "1002": ""}
    assert uploaded(tmp_path / "out/upload.csv") == ["20.00"]
    [ungraded] = json.loads((tmp_path / "out/report.json").read_bytes())["ungraded"]
    assert (ungraded["student"], ungraded["challenge"]) == ("1002", "tool-dispatcher")
    assert "not graded yet" in (tmp_path / "out/feedback/1002.html").read_text(encoding="utf-8")
    assert len(ZipFile(tmp_path / "out/feedback.zip").namelist()) == 1


@pytest.mark.parametrize("in_the_way", ["out", "out/sub/feedback", "out/sub/grades.csv/a"])
def test_an_out_that_cannot_be_written_is_noticed_before_grading(in_the_way, tmp_path, monkeypatch):
    monkeypatch.delattr(Grader, "attempt")
    write_folder(tmp_path, {"class/s1.py": RIGHT, in_the_way: ""})
    done = drills_in(tmp_path, "grade --class class --out out/sub")
    assert (done.exit_code, done.stderr.split()[:1]) == (2, ["Error:"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' file names are always Unicode")
def test_a_locale_without_utf8_loses_no_name(tmp_path, drills):
    write_zip(tmp_path / "c.zip", {"学生一/a.py": RIGHT, "Zoë/é.pdf": ""})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = drills("grade", "--class", "c.zip", "--out", "out", cwd=tmp_path, env=locale)
    assert done.returncode == 0, done.stderr
    assert column(tmp_path / "out/grades.csv", "total") == {"Zoë": "0", "学生一": "100"}
    assert set(os.listdir(bytes(tmp_path / "out/feedback"))) == {  # noqa: PTH208
        "Zoë.html".encode(),
        "学生一.html".encode(),
    }


def test_canvas_gets_feedback_under_an_uploads_numbers_and_of_its_kind(graded):
    with ZipFile(graded[1] / "feedback.zip") as archive:
        assert archive.namelist() == [
            "onestudent_1001_1_feedback.ipynb",
            "11_LATE_1002_2_feedback.ipynb",
            "imgsrcxonerroralert1_1003_3_feedback.txt",
        ]
        returned = nbformat.reads(archive.read("11_LATE_1002_2_feedback.ipynb").decode(), 4)
    nbformat.validate(returned)
    assert all("5 of 6 core rules" in text for text in returned.cells[0].outputs[0].data.values())


def test_hidden_checks_count_and_show_no_input_until_they_are_published(tmp_path):
    _, answer = write_exam(tmp_path / "own")
    write_folder(tmp_path, {"class/one_1001_1_a.py": answer})

    def handed_back(options=""):
        drills_in(tmp_path, f"grade --class class --challenges own --out out {options}")
        with ZipFile(tmp_path / "out/feedback.zip") as archive:
            in_the_zip = archive.read("one_1001_1_feedback.py").decode()
        return in_the_zip, (tmp_path / "out/feedback/1001.html").read_text(encoding="utf-8")

    assert all("hidden check" in text and SECRET not in text for text in handed_back())
    assert float(column(tmp_path / "out/grades.csv", "total")["1001"]) < 100
    assert all(SECRET in text for text in handed_back("--publish-hidden"))


def test_feedback_says_which_level_was_reached(tmp_path, catalog):
    challenge = next(challenge for challenge in catalog if challenge.levels)
    write_folder(tmp_path, {"class/s1.py": challenge.reference})
    drills_in(tmp_path, "grade --class class --out out")
    page = (tmp_path / "out/feedback/s1.html").read_text(encoding="utf-8")
    assert f"reached level {challenge.last_level} of {challenge.last_level}" in page


def test_a_second_download_counts(tmp_path):
    write_zip(tmp_path / "a.zip", {"one_1001_1_a.py": RIGHT, "two_1002_2_a.py": WRONG})
    write_zip(tmp_path / "b.zip", {"one_1001_3_b.zip": zipped({"b.py": MEMORY.reference})})
    drills_in(tmp_path, "grade --class a.zip --class b.zip --out out")
    assert column(tmp_path / "out/grades.csv", "total") == {"1001": "100", "1002": "41.7"}
    results = json.loads((tmp_path / "out/report.json").read_bytes())["results"]
    assert results[1]["source"] == "b.zip/one_1001_3_b.zip/b.py"


def test_broken_checks_cost_only_those_who_answered_them_a_total(tmp_path):
    folder, answer = write_exam(tmp_path / "own")
    write_folder(folder, {"cases.py": "raise OSError"})
    write_folder(tmp_path, {"class/s1.py": RIGHT, "class/s2.py": answer})
    done = drills_in(tmp_path, "grade --class class --challenges own --out out")
    assert (done.exit_code, "checks cannot be loaded" in done.stderr) == (3, True)
    assert column(tmp_path / "out/grades.csv", "total") == {"s1": "50", "s2": ""}
