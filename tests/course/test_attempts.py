"""Which of a student's files counts, and what becomes of the others."""

import os
import random
import struct
from fractions import Fraction
from zipfile import ZIP_BZIP2

import pytest

from agent_drills.course.class_run import Request, run_class
from agent_drills.course.downloads import files, unpacking
from agent_drills.course.keeping import readings
from support.classes import (
    DISPATCHER,
    MEMORY,
    NAME,
    RIGHT,
    WRONG,
    WRONG_SCORE,
    Unheard,
    notebook,
    sharing,
    write_exam,
    write_folder,
    write_zip,
    zipped,
)


@pytest.fixture
def grade(grader, tmp_path, monkeypatch):
    sharing(grader, monkeypatch)

    def grade(members, challenges=(), **options):
        download = tmp_path if members is None else write_zip(tmp_path / "c.zip", members)
        request = Request(downloads=[download], ids=[c.id for c in challenges or ()], **options)
        return run_class(request, Unheard()).grades

    return grade


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("1-2 - One - 9 March 2026 915 AM/a.py", "1-2 - One - 10 March 2026 310 PM/a.py"),
        ("1-2 - One - 31 janvier 2026 2315/a.py", "1-2 - One - 1 février 2026 0905/a.py"),
        ("HW_one_attempt_2026-03-01-10-15-00_b.py", "HW_one_attempt_2026-03-02-09-00-00_a.py"),
        ("1-2 - One - Mar 1, 2026 1115 AM/a.py", "1-2 - One - Mar 1, 2026 105 PM/a.py"),
        ("1-2 - One - Mar 31, 2026 1115 AM/a.py", "1-2 - One - Apr 1, 2026 1205 AM/a.py"),
    ],
)
def test_the_latest_attempt_counts_even_if_it_is_worse(earlier, later, grade):
    grades = grade({earlier: RIGHT, later: WRONG})
    [result] = grades.results
    assert result.score == WRONG_SCORE
    assert result.notes == (f"There are 2 attempts. The latest counts: {later}",)
    assert grades.left_out == {"another attempt counts": [earlier]}


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("one_1001_7001_a.py", "one_1001_7002_b.py"),
        ("1-2 - One - 01-02-2026 1015/a.py", "1-2 - One - 02-01-2026 1015/a.py"),
    ],
    ids=["Canvas numbers uploads, not attempts", "the day and the month cannot be told apart"],
)
def test_where_the_names_give_no_order_the_best_counts(better, worse, grade):
    assert [result.score for result in grade({better: RIGHT, worse: WRONG}).results] == [100]


def test_an_untouched_starter_displaces_no_answer(grade):
    grades = grade({"one_1_10_a.py": WRONG, "one_1_11_a.py": DISPATCHER.starter})
    assert [result.score for result in grades.results] == [WRONG_SCORE]
    assert grades.left_out == {"an untouched starter": ["one_1_11_a.py"]}


def test_where_nothing_tells_the_best_counts(grade):
    [result] = grade({"submitted/s1/a.py": WRONG, "submitted/s1/b.py": RIGHT}).results
    assert result.status == "passed"
    assert "The best counts: submitted/s1/b.py" in result.notes[0]


def test_untidy_ways_to_hand_in_a_right_answer(grade):
    right = notebook(RIGHT)
    grades = grade(
        {
            "zip-in-zip/hw.ZIP": zipped(
                {"a.zip": zipped({f"hw/{NAME}": right, "__MACOSX/._a": ""})}
            ),
            "browser/hw.ipynb.txt": right,
            "second-upload/hw.ipynb-1.txt": right,
            "shouting/HW.IPYNB": right,
            f"venv-around-it/{NAME}": right,
            "venv-around-it/pyvenv.cfg": "",
        }
    )
    assert [student.total for student in grades.students] == [100] * 5


def test_a_repository_does_not_score_by_what_came_with_it(grade):
    not_theirs = [
        "solutions/agent_drills_solutions/c01.py",
        "challenges/right.py",
        "autograder/x.py",
        "env/lib/answer.py",
        "notebooks/.ipynb_checkpoints/a.py",
    ]
    members = {f"s1/{path}": RIGHT for path in not_theirs} | {"s1/env/pyvenv.cfg": ""}
    grades = grade(members | {"s1/notebooks/a.py": WRONG, "s2/a.py": RIGHT})
    assert [student.total for student in grades.students] == [WRONG_SCORE, 100]
    assert grades.left_out["a virtual environment"] == ["s1/env/"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_to_a_neighbour_is_not_followed(grade, tmp_path):
    write_folder(tmp_path, {"s1/a.py": RIGHT, "s2/notes.txt": ""})
    (tmp_path / "s2" / "a.py").symlink_to(tmp_path / "s1" / "a.py")
    (tmp_path / "s2" / "theirs").symlink_to(tmp_path / "s1")
    os.mkfifo(tmp_path / "s2" / "waits.ipynb")
    [result] = grade(None).students[1].results
    assert result.status == "error"
    assert "a.py: a link or a special file" in result.notes[0]


def with_field(archive, offset, form, value):
    """The zip, with one field of its first directory entry changed."""
    data = bytearray(archive)
    struct.pack_into(form, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


INNER = zipped({"a.py": RIGHT})
UNREADABLE = {
    "a.pdf: not a notebook": ("a.pdf", "%PDF-"),
    "an archive, but not a zip": ("a.tar.gz", ""),
    "no answer to these challenges": ("a.py", "print(1)"),
    "a hidden folder": (".git/config", ""),
    "an empty zip": ("a.zip", zipped({})),
    "damaged": ("a.zip", INNER[:200]),
    "zip is damaged": ("a.zip", with_field(INNER, 24, "<I", 10)),
    "password": ("a.zip", with_field(INNER, 8, "<H", 1)),
    "too large": ("a.zip", with_field(INNER, 24, "<I", 2**31)),
    "unusual method": ("a.zip", zipped({"a.py": RIGHT}, ZIP_BZIP2)),
    "nested too deeply": ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": INNER})})})),
    "folders deep": ("a/" * 5000 + "a.py", RIGHT),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_student_whose_files_cannot_be_read_has_a_row_with_the_cause(cause, grade):
    name, content = UNREADABLE[cause]
    unlucky, other = grade({f"s1/{name}": content, "s2/a.py": RIGHT}).students
    assert [(r.student, r.status) for r in unlucky.results] == [("s1", "error")]
    assert cause in unlucky.problems[0]
    assert not other.problems


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (unpacking, "MOST_READ", "too many files to read"),
        (unpacking, "MOST_UNPACKED", "too much to unpack"),
        (readings, "MOST_CODE_IN_ANSWERS", "too much code"),
        (files, "MOST_FILES_IN_A_STUDENTS_ZIP", "holds too many files"),
    ],
)
def test_a_limit_costs_that_student_alone(module, limit, cause, grade, monkeypatch):
    monkeypatch.setattr(module, limit, 5 if "many" in cause else 5000)
    flood = zipped({f"{n}.py": DISPATCHER.starter for n in range(10)})
    flooder, other = grade({"s1/a.zip": flood, "s2/a.py": RIGHT}).students
    assert cause in flooder.problems[0]
    assert other.total == 100


def test_a_zip_with_any_byte_changed_stops_nobody(grade):
    rng = random.Random(0)
    whole = zipped({"a/b.py": "x = 1\n" * 20, "c.zip": zipped({"d.py": ""})})
    members = {}
    for position in range(len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= rng.randrange(1, 256)
        members[f"s{position}.zip"] = bytes(damaged)
    students = grade(members).students
    assert len(students) == len(whole)
    assert all(student.problems for student in students)
    assert not [s.problems for s in students if "failed on this file" in str(s.problems)]


def test_the_total_is_over_what_was_attempted_or_what_is_named(grade, catalog):
    second, third = catalog["tool-calls"], catalog["sliding-window-memory"]
    members = {"s1/a.py": RIGHT, "s1/c.py": third.starter, "s2/b.py": second.reference}
    assert [student.total for student in grade(members).students] == [50, 50]
    named = grade(members, [DISPATCHER, third])
    assert [student.total for student in named.students] == [50, 0]


def test_a_challenge_counts_only_if_a_quarter_attempted_it(grade):
    members = {f"s{n}/a.py": RIGHT for n in range(4)} | {"s0/b.py": MEMORY.reference}
    assert [student.total for student in grade(members).students] == [100, 50, 50, 50]
    grades = grade(members | {"s4/a.py": RIGHT})
    assert [student.total for student in grades.students] == [100] * 5
    [warning] = grades.warnings
    assert warning.startswith("sliding-window-memory is left out of the total: only 1 of 5")


def test_the_total_is_rounded_once(grade):
    [student] = grade({"submitted/s1/a.py": WRONG, "submitted/s1/b.py": MEMORY.reference}).students
    assert (student.percent, student.total) == (Fraction(275, 3), 91.7)


def test_a_challenge_that_cannot_be_checked_here_fails_nobody(grade, tmp_path):
    folder, answer = write_exam(tmp_path / "own")
    manifest = (folder / "challenge.toml").read_text(encoding="utf-8")
    write_folder(folder, {"challenge.toml": f'requires = ["no_such_library"]\n{manifest}'})
    grades = grade({"s1/a.py": RIGHT, "s2/b.py": answer}, own_folders=[folder])
    assert grades.students[0].total == 100
    assert "exam is left out of the total" in grades.warnings[0]


DEMO = "def calculate(expression):\n    return eval(expression)"


def test_a_demo_is_no_attempt_unless_its_challenge_is_named(grade, catalog):
    members = {f"s1/{NAME}": notebook(RIGHT, DEMO), f"s2/{NAME}": notebook(RIGHT)}
    grades = grade(members)
    assert [(s.total, s.problems) for s in grades.students] == [(100, ()), (100, ())]
    assert {result.challenge for result in grades.results} == {DISPATCHER.id}
    named = grade(members, [DISPATCHER, catalog["safe-calculator"]])
    assert [result.status for result in named.students[0].results] == ["passed", "failed"]


@pytest.mark.parametrize("named", [False, True])
def test_a_later_demo_displaces_no_answer(named, grade, catalog):
    calculator = catalog["safe-calculator"]
    members = {
        "HW_one_attempt_2026-03-01-10-15-00_mine.py": calculator.reference,
        f"HW_one_attempt_2026-03-02-10-15-00_{NAME}": notebook(RIGHT, DEMO),
    }
    [student] = grade(members, [DISPATCHER, calculator] if named else None).students
    assert [result.score for result in student.results] == [100, 100]


def test_a_supposed_demo_of_a_challenge_that_counts_needs_a_look(grade):
    members = {f"s1/{MEMORY.stem}.ipynb": notebook(MEMORY.reference, WRONG), "s2/a.py": RIGHT}
    [problem] = grade(members).students[0].problems
    assert "code that scores 83.3 was taken for a demo" in problem


def test_a_bug_hunt_is_no_answer(grade):
    hunt = f"# agent-drills hunt in tool-dispatcher\n{RIGHT}"
    assert grade({"s1.py": hunt}).left_out == {"a hunt": ["s1.py"]}
