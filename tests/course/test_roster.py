"""Gradebook exports, as their sites write them and as spreadsheets save them again."""

import csv
import io

import pytest

from agent_drills.course.downloads.roster import read_roster
from agent_drills.course.downloads.spreadsheet import parse_sheet
from agent_drills.errors import DrillsError

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz (11)", "Drills (12)", "Current Score (1)"],
    ["", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "5.00", "20.00", "(read only)"],
    ["One, Stüdent", "1001", "sone", "A", "4.00", "1.00", "80.00"],
    ["Two, Student", "1002", "stwo", "A", "", "", ""],
    ["Three, Student", "1003", "sthree", "A", "", "EX", ""],
    ["Four, Student", "1004", "sfour", "A", "", "7.50", ""],
]
MOODLE = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Grade can be changed"],
    ["Participant 2001", "Student One", "Submitted", "", "10.00", "Yes"],
    ["Participant 2002", "Student Two", "No submission", "", "10.00", "Yes"],
]
GERMAN_MOODLE = [
    ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Änderbar"],
    ["Teilnehmer/in2001", "Student One", "Abgegeben", "10,00", "10,00", "Ja"],
    ["Teilnehmer/in2002", "Student Two", "Abgegeben", "10,00", "10,00", "Ja"],
]


def saved(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def changed(rows, cells):
    return [[cells.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(rows)]


@pytest.fixture
def read(tmp_path):
    def read(data, students, column=None):
        return read_roster(parse_sheet(data, "roster.csv"), students, column)

    return read


@pytest.mark.parametrize("above", [[], [["Grades, spring"], []]])
@pytest.mark.parametrize(
    "form", [(",", "utf-8"), (",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_canvas_gets_its_own_file_back_with_only_the_grades_changed(form, above, read):
    roster = read(saved(above + CANVAS, *form), ["1001", "1003"], "drills")
    upload, changes = roster.filled_in({"1001": 83.3, "1003": 100})
    assert upload == saved(above + changed(CANVAS, {(3, 5): "16.66", (4, 5): "0.00"}), *form)
    assert changes == {"1001": "1.00 becomes 16.66"}
    assert roster.names["1001"] == "One, Stüdent"
    assert list(roster.names) == ["1001", "1002", "1003", "1004"]


@pytest.mark.parametrize(
    ("cell", "student"), [("1,001", "1001"), (" 1001.0", "1001"), ("1001", "001001"), ("7", "SONE")]
)
def test_ids_are_matched_as_a_spreadsheet_spells_them(cell, student, read):
    roster = read(saved(changed(CANVAS, {(3, 1): cell})), [student], "12")
    assert roster.names[student] == "One, Stüdent"


@pytest.mark.parametrize("points", ["1250", "1,250.00", "1\xa0250,0", "1.25E+03"])
def test_points_as_a_spreadsheet_formats_them(points, read):
    roster = read(saved(changed(CANVAS, {(2, 0): "Punkte", (2, 5): points})), ["1001"], "12")
    assert {cell.points for _, cell in roster.grade_cells} == {1250}


@pytest.mark.parametrize(
    ("rows", "grades"), [(MOODLE, ("5.00", "10.00")), (GERMAN_MOODLE, ("5,00", "10,00"))]
)
def test_moodles_worksheet_in_any_language(rows, grades, read):
    roster = read(saved(rows), ["2001", "2002"])
    upload, _ = roster.filled_in({"2001": 50, "2002": 100})
    assert upload == saved(changed(rows, {(1, 3): grades[0], (2, 3): grades[1]}))
    assert roster.names == {"2001": "Student One", "2002": "Student Two"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Last Name,First Name,Username\nOne,A,s001\nTwo,B,s002\n", ["A One", "B Two"]),
        ("student,name,year\ns001,One,1\ns002,Two,1\n", ["One", "Two"]),
        ("OrgDefinedId,Username,Name,End\n#91,#s001,One,#\n#92,#s002,Two,#\n", ["One", "Two"]),
        ("id\ns001\ns002\n", ["", ""]),
    ],
)
def test_any_other_list_adds_who_handed_in_nothing(text, names, read):
    roster = read(text.encode(), ["s001"])
    assert roster.names == dict(zip(["s001", "s002"], names, strict=True))
    assert not roster.grade_cells


@pytest.mark.parametrize(
    ("data", "column", "complaint"),
    [
        (saved(CANVAS), None, r"several assignments.*'Quiz \(11\)', 'Drills \(12\)'\.$"),
        (saved(CANVAS), "Essay", "no assignment 'Essay'"),
        (saved(CANVAS[:2] + CANVAS[3:]), "Drills", "no 'Points Possible' row"),
        (saved(changed(CANVAS, {(2, 5): "1,000"})), "Drills", "row 3.*'1,000'"),
        (saved(changed(CANVAS, {(4, 1): "1.2E+16"})), "Drills", "rounded the id"),
        (saved(CANVAS[:3]), "Drills", "none of the students"),
        (saved(changed(MOODLE, {(0, 4): "Scale"})), None, "no maximum grade"),
        (b"PK\x03\x04", None, "Save it as CSV"),
        (b"1001\n1002\n", None, "no header"),
        (b"\n", None, "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_roster_that_cannot_be_used(data, column, complaint, read):
    with pytest.raises(DrillsError, match=complaint):
        read(data, ["1001", "2001"], column)


def test_a_grade_that_stays_is_not_named_nor_written_again(read):
    roster = read(saved(changed(CANVAS, {(3, 5): "20", (4, 5): "3"})), ["1001"], "12")
    upload, changes = roster.filled_in({"1001": 100, "1002": 50}, held=["1002"])
    assert (upload, changes) == (saved(changed(CANVAS, {(3, 5): "20", (4, 5): "3"})), {})


def test_an_anonymous_download_is_told_what_will_work(read):
    with pytest.raises(DrillsError, match=r"anonymous.*without --roster.*download.*again"):
        read(saved(CANVAS), ["anon_aB3xZ"], "12")


def test_moodles_groups_and_times_in_another_language(tmp_path):
    when = "Freitag, 15. Januar 2027, 09:15"
    rows = [
        ["ID", "Name", "Status", "Gruppe", "Bewertung", "Bestwertung", "Änderbar", "Abgabe", "Am"],
        ["Teilnehmer/in1", "Student One", "Abgegeben", "Team Ä", "", "10,00", "Ja", when, "-"],
        ["Teilnehmer/in2", "Student Two", "Keine", "Team B", "", "10,00", "Ja", "-", when],
    ]
    people = read_roster(parse_sheet(saved(rows), "r"), ["77"], groups=["Team Ä"]).people.values()
    assert [(p.group, p.handed_in) for p in people] == [("Team Ä", when), ("Team B", "")]
