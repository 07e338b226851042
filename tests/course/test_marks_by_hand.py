"""The sheets for marking, and what becomes of the marks in them."""

import csv

import pytest

from support.classes import (
    RIGHT,
    WRONG,
    canvas_roster,
    column,
    drills_in,
    read_table,
    uploaded,
    write_folder,
)

pytestmark = pytest.mark.usefixtures("checked")

COURSE = """\
format = 1
[assignments.w]
challenges = { tool-dispatcher = 12 }
manual = { quality = 5, notes = 3 }
[assignments.essay]
manual = { argument = 10 }
"""
CLASS = {"c/a/a.py": f"{RIGHT}# <b>mine</b>\n", "c/b/b.py": WRONG}


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path, {"course.toml": COURSE} | CLASS)
    drills_in(tmp_path, "grade --class c --assignment w")
    drills_in(tmp_path, "course marking --assignment w")
    return tmp_path


def mark(path, student, **cells):
    rows = read_table(path)
    next(row for row in rows if row["student"] == student).update(cells)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)


def points(folder, name="w"):
    drills_in(folder, f"grade --assignment {name}")
    return column(folder / "results" / name / "grades.csv", "points")


def notes(folder):
    points(folder)
    return column(folder / "results/w/grades.csv", "notes")


def test_a_missing_mark_is_no_zero(folder):
    assert points(folder) == {"a": "", "b": ""}
    mark(folder / "marks/w.csv", "a", quality="0", notes="2,5")
    mark(folder / "marks/w.csv", "b", quality="5", comment="Not yet")
    assert points(folder) == {"a": "14.5", "b": ""}
    drills_in(folder, "course term")
    assert column(folder / "results/term.csv", "total") == {"a": "72.5", "b": ""}
    assert "Not yet" not in (folder / "results/w/feedback/b.html").read_text(encoding="utf-8")


def test_the_link_leads_to_the_work_and_feedback_has_the_marks(folder):
    link = read_table(folder / "marks/w.csv")[0]["work"].split('"')[1]
    mark(folder / "marks/w.csv", "a", quality="4", notes="3", comment="<i>Clear</i>")
    points(folder)
    feedback = (folder / "results/w/feedback/a.html").read_text(encoding="utf-8")
    assert "4 of 5" in feedback and "&lt;i&gt;Clear" in feedback
    for page in (feedback, (folder / "marks" / link).read_text(encoding="utf-8")):
        assert "&lt;b&gt;mine" in page and "<b>mine" not in page


def test_a_second_run_adds_students_and_changes_no_cell(folder):
    sheet = folder / "marks/w.csv"
    mark(sheet, "a", quality="4.50", comment="Good,\nand short", seen_by="me")
    saved = sheet.read_bytes()
    drills_in(folder, "course marking --assignment w")
    assert sheet.read_bytes() == saved
    before = read_table(sheet)
    write_folder(folder, {"late/=d/d.py": RIGHT, "late/e/e.py": RIGHT})
    drills_in(folder, "grade --class late --assignment w")
    drills_in(folder, "course marking --assignment w")
    assert read_table(sheet)[:2] == before and list(column(sheet, "quality"))[2:] == ["'=d", "e"]
    mark(sheet, "'=d", quality="1", notes="1")
    assert points(folder)["'=d"] == "14"


def test_splitting_deals_out_only_what_is_unmarked(folder):
    write_folder(folder, {f"more/s{n}/a.py": RIGHT for n in range(4)})
    drills_in(folder, "grade --class more --assignment w")
    mark(folder / "marks/w.csv", "a", quality="4", notes="1")
    for _ in range(2):
        drills_in(folder, "course marking --assignment w --split 2")
        sheets = {p.stem: list(column(p, "quality")) for p in (folder / "marks").iterdir()}
        assert sheets == {"w": ["a"], "w-marker1": ["b", "s1", "s3"], "w-marker2": ["s0", "s2"]}
    mark(folder / "marks/w-marker2.csv", "s0", quality="5", notes="3")
    assert {s: p for s, p in points(folder).items() if p} == {"a": "17", "s0": "20"}


def test_work_that_changed_after_it_was_marked_needs_a_look(folder):
    sheet = folder / "marks/w.csv"
    for student in "ab":
        mark(sheet, student, quality="4", notes="1")
    write_folder(folder, {"again/a/a.py": CLASS["c/a/a.py"], "again/b/b.py": RIGHT})
    drills_in(folder, "grade --class again --assignment w")
    for _ in range(2):
        assert {s for s, said in notes(folder).items() if "since it was marked" in said} == {"b"}
        drills_in(folder, "course marking --assignment w")
    assert column(sheet, "changed") == {"a": "", "b": "yes"}
    mark(sheet, "b", changed="")
    assert "since it was marked" not in notes(folder)["b"]


@pytest.mark.parametrize(
    ("cell", "words"), [("6", "the most is 5"), ("good", "row 2"), ("-1", "-1")]
)
def test_a_bad_mark_costs_only_that_total(folder, cell, words):
    mark(folder / "marks/w.csv", "a", quality=cell, notes="1")
    mark(folder / "marks/w.csv", "b", quality="1", notes="1")
    assert points(folder) == {"a": "", "b": "12"} and words in notes(folder)["a"]


def test_markers_who_differ_give_no_mark(folder):
    mark(folder / "marks/w.csv", "a", quality="4", notes="1")
    write_folder(folder, {"marks/w-marker2.csv": "student,quality\na,3\n"})
    assert points(folder)["a"] == "" and "different marks for quality" in notes(folder)["a"]


def test_an_assignment_may_have_only_marks_by_hand(tmp_path):
    essays = {"e/learner0_1001_1_essay.pdf": b"%PDF one", "e/learner1_1002_2_essay.docx": b"two"}
    roster = canvas_roster(dict.fromkeys(["1001", "1002", "1003"], ""), "10.00")
    write_folder(tmp_path, {"course.toml": COURSE, "roster.csv": roster} | essays)
    run = drills_in(tmp_path, "grade --class e --assignment essay --roster roster.csv")
    assert "Left out" not in run.stdout
    [kept] = (tmp_path / "results/essay/work").glob("*.pdf")
    assert kept.read_bytes() == b"%PDF one"
    drills_in(tmp_path, "course marking --assignment essay")
    mark(tmp_path / "marks/essay.csv", "1001", argument="7")
    assert points(tmp_path, "essay") == {"1001": "7", "1002": "", "1003": "0"}
    assert uploaded(tmp_path / "results/essay/upload.csv") == ["7.00", "0.00"]


def test_extra_points_add_or_take_away_down_to_nothing(folder):
    for student in "ab":
        mark(folder / "marks/w.csv", student, quality="5", notes="3")
    write_folder(folder, {"adjustments.csv": "student,assignment,extra\na,w,+1.5\nb,w,-99\n"})
    assert points(folder) == {"a": "21.5", "b": "0"}
    assert column(folder / "results/w/grades.csv", "extra") == {"a": "1.5", "b": "-99"}
    assert "+1.5" in (folder / "results/w/feedback/a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("dropping", "of_the_exam", "total"),
    [(0, "", "61.1"), (1, "", "91.7"), (1, "may_drop = false", "50"), (9, "", "100")],
)
def test_the_lowest_are_dropped(tmp_path, dropping, of_the_exam, total):
    scores = {"one": RIGHT, "two": WRONG, "exam": "x = 1"}
    tables = (f"[assignments.{name}]\nchallenges = {{ tool-dispatcher = 9 }}\n" for name in scores)
    course = f"format = 1\ndrop_lowest = {dropping}\n{''.join(tables)}{of_the_exam}"
    write_folder(tmp_path, {"course.toml": course})
    for name, code in scores.items():
        write_folder(tmp_path, {f"{name}/a/a.py": code, f"{name}/b/a.py": RIGHT})
        drills_in(tmp_path, f"grade --class {name} --assignment {name}")
    drills_in(tmp_path, "course term")
    assert column(tmp_path / "results/term.csv", "total") == {"a": total, "b": "100"}
