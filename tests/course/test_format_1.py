"""A term that the release with `standings.json` graded. The files in `format_1/` are its own."""

import shutil
from pathlib import Path

import pytest

from support.classes import (
    DISPATCHER,
    MEMORY,
    RIGHT,
    WRONG,
    column,
    drills_in,
    read_table,
    uploaded,
    write_folder,
)

pytestmark = pytest.mark.usefixtures("checked")

RELEASED = Path(__file__).with_name("format_1")


@pytest.fixture
def term(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "term")


def handed_in(download, student, day, dispatcher):
    name = f"{download}/Week 1_{student}_attempt_2027-01-{day}-10-00-00"
    return {f"{name}_a.py": dispatcher, f"{name}_b.py": MEMORY.reference}


def test_the_term_is_as_that_release_gave_it_before_and_after_the_migration(term):
    for command in ("course term", "grade --assignment week1", "grade --assignment week2"):
        assert drills_in(term, command).exit_code == 0
        drills_in(term, "course term")
        assert read_table(term / "results/term.csv") == read_table(RELEASED / "results/term.csv")
    for week in ("results/week1", "results/week2"):
        assert read_table(term / week / "grades.csv") == read_table(RELEASED / week / "grades.csv")
        assert not (term / week / "standings.json").exists()
        [kept] = (term / week).glob("kept/*/standings.json")
        assert kept.read_bytes() == (RELEASED / week / "standings.json").read_bytes()


def test_a_late_download_adds_to_what_was_carried_over(term):
    write_folder(term, handed_in("late", "s5", 16, DISPATCHER.reference))
    drills_in(term, "grade --class late --assignment week1")
    table = term / "results/week1/grades.csv"
    assert list(column(table, "points").values()) == ["22", "19.14", "17.6", "15", "19.8"]
    assert column(table, "name")["s5"] == "Learner 5"
    assert not any(column(table, "notes").values())


def test_moodles_next_upload_has_the_grades_that_were_carried_over(term):
    rows = (f"Participant 2{n},Learner {n},s{n}@example.org,,10,-" for n in range(1, 6))
    header = "Identifier,Full name,Email,Grade,Maximum Grade,Last modified (submission)"
    files = {"late/Learner 4_24_assignsubmission_file/a.py": RIGHT}
    write_folder(term, files | {"sheet.csv": "\n".join([header, *rows])})
    drills_in(term, "grade --class late --assignment week2 --roster sheet.csv")
    grades = uploaded(term / "results/week2/upload.csv")
    assert grades == ["10.00", "10.00", "8.33", "10.00", "0.00"]


def test_the_higher_grade_counts_until_the_old_ones_are_withdrawn(term):
    write_folder(term, handed_in("c", "s1", 15, WRONG) | handed_in("c", "s2", 15, WRONG))
    drills_in(term, "grade --class c --assignment week1")
    rows = read_table(term / "results/week1/grades.csv")
    assert rows[0]["points"] == "22" and "--withdraw standings.json" in rows[0]["notes"]
    assert not rows[1]["notes"]
    drills_in(term, "grade --assignment week1 --withdraw standings.json")
    assert column(term / "results/week1/grades.csv", "points") == {"s1": "19.14", "s2": "19.14"}


def test_with_other_challenges_nobody_gets_a_grade_from_the_old_ones(term):
    course = (term / "course.toml").read_text(encoding="utf-8")
    write_folder(
        term, {"course.toml": course.replace("{ tool-dispatcher = 10", "{ tool-calls = 10")}
    )
    assert "other challenges" in drills_in(term, "course term").stderr
    drills_in(term, "grade --assignment week2")
    assert list(column(term / "results/week2/grades.csv", "points").values())[:3] == [""] * 3


def test_a_damaged_file_is_refused(term):
    path = term / "results/week1/standings.json"
    path.write_bytes(path.read_bytes().replace(b'"shares"', b'"x"'))
    assert "is damaged" in drills_in(term, "course term").stderr
