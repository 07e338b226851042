"""Gradebook exports, as their sites write them and as spreadsheets save them again."""

import csv
import io
from datetime import datetime

import pytest

from agent_drills.course.downloads.roster import read_roster
from agent_drills.course.downloads.spreadsheet import parse_sheet
from agent_drills.course.downloads.times import read_time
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
FRENCH_MOODLE = [
    [
        *("Identifiant", "Nom complet", "Statut", "Note", "Note maximale", "Modifiable"),
        *("Dernière modification (travail remis)", "Dernière modification (note)"),
    ],
    ["Participant2001", "Student One", "Remis", "10,00", "10,00", "Oui", "-", "-"],
    ["Participant2002", "Student Two", "Remis", "10,00", "10,00", "Oui", "-", "-"],
]


def saved(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def changed(rows, cells):
    return [[cells.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(rows)]


def read(data, students, column=None, groups=()):
    return read_roster(parse_sheet(data, "roster.csv"), dict.fromkeys(students, ""), column, groups)


def names_on(roster):
    return {student: person.name for student, person in roster.people.items()}


@pytest.mark.parametrize("above", [[], [["Grades, spring"], []]])
@pytest.mark.parametrize("form", [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_canvas_export_is_the_same_however_it_was_saved(form, above):
    roster = read(saved(above + CANVAS, *form), ["1001", "1003"], "drills")
    assert roster == read(saved(CANVAS), ["1001"], "12")
    assert roster.people["1001"].name == "One, Stüdent"
    assert roster.gradebook.grades == {"1001": "1.00", "1002": "", "1003": "EX", "1004": "7.50"}
    assert [person.id for person in roster.people.values() if person.excused] == ["1003"]


@pytest.mark.parametrize(
    ("cell", "student"),
    [("1,001", "1001"), (" 1001.0", "1001"), ("1001", "001001"), ("1001", "SONE")],
)
def test_ids_are_matched_as_a_spreadsheet_spells_them(cell, student):
    roster = read(saved(changed(CANVAS, {(3, 1): cell})), [student], "12")
    assert roster.gradebook.cells[student] == ["One, Stüdent", "1001", "sone", "A"]


def test_a_student_without_a_login_is_still_in_canvas():
    roster = read(saved(changed(CANVAS, {(4, 2): ""})), ["sone"], "12")
    assert list(roster.gradebook.cells) == ["sone", "1002", "sthree", "sfour"]


@pytest.mark.parametrize(("name", "login"), [("Student, Test", ""), ("Testteilnehmer", "4c" * 20)])
def test_canvas_test_student_is_in_the_class_only_with_a_file(name, login):
    data = saved(changed(CANVAS, {(6, 0): name, (6, 2): login}))
    assert list(read(data, ["1001"], "12").people) == ["1001", "1002", "1003"]
    assert "1004" in read(data, ["1004"], "12").people


@pytest.mark.parametrize("points", ["1250", "1,250.00", "1\xa0250,0", "1.25E+03"])
def test_points_as_a_spreadsheet_formats_them(points):
    roster = read(saved(changed(CANVAS, {(2, 0): "Punkte", (2, 5): points})), ["1001"], "12")
    assert roster.gradebook.maximum == 1250


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (MOODLE, ["Identifier", "Last modified (grade)", "Grade"]),
        (FRENCH_MOODLE, ["Identifiant", "Dernière modification (note)", "Note"]),
    ],
)
def test_moodles_worksheet_in_any_language(rows, header):
    roster = read(saved(rows), ["2001", "2002"])
    assert (roster.gradebook.head, roster.gradebook.maximum) == ([header], 10)
    assert names_on(roster) == {"2001": "Student One", "2002": "Student Two"}


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        (
            MOODLE,
            "Submitted - Graded - Extension granted until: Wednesday, 20 January 2027, 11:59 PM",
        ),
        (
            FRENCH_MOODLE,
            "Remis - Prolongation accordée jusqu'au\xa0: mercredi 20 janvier 2027, 23:59",
        ),
    ],
)
def test_moodles_extension_is_the_students_own_due_date(rows, status):
    statuses = {(1, 2): status, (2, 2): "No submission - Assignment is overdue by: 2 days 3 hours"}
    people = read(saved(changed(rows, statuses)), ["2001"]).people
    assert read_time(people["2001"].due) == datetime(2027, 1, 20, 23, 59)
    assert not people["2002"].due


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Last Name,First Name,Username\nOne,A,s001\nTwo,B,s002\n", ["A One", "B Two"]),
        ("student,name,year\ns001,One,1\ns002,Two,1\n", ["One", "Two"]),
        ("OrgDefinedId,Username,Name,End\n#91,#s001,One,#\n#92,#s002,Two,#\n", ["One", "Two"]),
        ("id,name,points\ns001,One,1\ns002,Two,2.5\nTotal,,3.5\n", ["One", "Two"]),
        ("id\ns001\ns002\n", ["", ""]),
        ("id,name,room (2),year\ns001,One,7,2027\ns002,Two,7,2027\n", ["One", "Two"]),
    ],
)
def test_any_other_list_adds_who_handed_in_nothing(text, names):
    roster = read(text.encode(), ["s001", "1"])
    assert names_on(roster) == dict(zip(["s001", "s002"], names, strict=True))
    assert not roster.gradebook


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
def test_a_roster_that_cannot_be_used(data, column, complaint):
    with pytest.raises(DrillsError, match=complaint):
        read(data, ["1001", "2001"], column)


def test_an_anonymous_download_is_told_what_will_work():
    with pytest.raises(DrillsError, match=r"anonymous.*without --roster.*download.*again"):
        read(saved(CANVAS), ["anon_aB3xZ"], "12")


def test_moodles_groups_and_times_in_another_language():
    when = "Freitag, 15. Januar 2027, 09:15"
    times = ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]
    rows = [
        ["ID", "Name", "Status", "Gruppe", "Bewertung", "Bestwertung", "Änderbar", *times],
        ["Teilnehmer/in1", "Student One", "Abgegeben", "Team Ä", "", "10,00", "Ja", when, "-"],
        ["Teilnehmer/in2", "Student Two", "Keine", "Team B", "", "10,00", "Ja", "-", when],
    ]
    people = read(saved(rows), ["77"], groups=["Team Ä"]).people.values()
    assert [(p.group, p.handed_in) for p in people] == [("Team Ä", when), ("Team B", "")]


def test_late_work_may_be_filed_under_a_login_or_an_email():
    assert read(saved(CANVAS), ["1001", "1002", "SFour"], "12").renamed == {"SFour": "1004"}
    sheet = parse_sheet(b"id,name,email\n1,A,\n2,B,\n3,C,\n4,D,d@example.org", "roster.csv")
    students = {"701": "A", "702": "B", "3": "", "d@example.org": ""}
    assert read_roster(sheet, students).renamed == {"701": "1", "702": "2", "d@example.org": "4"}


def test_a_name_does_not_overrule_ids_that_the_list_has():
    sheet = parse_sheet(b"id,name\n1,A\n2,B\n3,C", "roster.csv")
    assert not read_roster(sheet, {"1": "A", "2": "B", "9": "C"}).renamed
