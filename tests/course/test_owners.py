"""Whose grade each hand-in becomes: groups get theirs, and a doubt uploads nothing."""

from zipfile import ZipFile

import pytest

from support.classes import RIGHT, WRONG, canvas_roster, column, drills_in, read_table, write_folder

WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 11,Student One,Submitted,Team_Blue,,20.00
Participant 12,Student Two,Submitted,Team_Blue,,20.00
Participant 13,Student Three,Submitted,Team Red,,20.00
Participant 14,Student Four,No submission,Team Green,,20.00
"""
WITHOUT_GROUPS = WORKSHEET.replace(",Group,", ",Notes,").replace("Team", "x")


@pytest.fixture
def upload(tmp_path):
    def upload(files, roster, options="--out out"):
        """A grade for each student on the roster, which is empty if upload.csv has no such row."""
        write_folder(tmp_path, {"roster.csv": roster} | {f"c/{n}": c for n, c in files.items()})
        done = drills_in(tmp_path, f"grade --class c --roster roster.csv {options}")
        assert done.exit_code == 0, done.output
        rows = read_table(next(tmp_path.rglob("upload.csv")))
        grades = {who(row): [*row.values()][-1] for row in rows}
        assert all(grades.values())  # An empty cell would clear a grade in Canvas.
        listed = filter(None, map(who, read_table(tmp_path / "roster.csv")))
        return [grades.get(student, "") for student in listed]

    return upload


def who(row):
    return row.get("Identifier") or row["ID"]


def moodle(folders):
    return {f"{name}_assignsubmission_file/a.py": code for name, code in folders.items()}


def test_the_run_counts_groups_as_groups(tmp_path):
    files = {"roster.csv": WORKSHEET, "c/Team Blue_1_assignsubmission_file/a.py": RIGHT}
    write_folder(tmp_path, files)
    said = drills_in(tmp_path, "grade --class c --roster roster.csv").stdout
    assert "Found 1 group." in said and "Graded 2 students" in said


@pytest.mark.parametrize(("blue", "red"), [(13, 11), (501, 502)])
def test_moodle_groups_whatever_their_numbers(blue, red, upload, tmp_path):
    files = moodle({f"Team Blue_{blue}": WRONG, f"Team Red_{red}": RIGHT})
    assert upload(files, WORKSHEET) == ["16.67", "16.67", "20.00", "0.00"]
    assert ZipFile(tmp_path / "out/feedback.zip").namelist() == [
        f"Team Blue_{blue}_assignsubmission_file_feedback.html",
        f"Team Red_{red}_assignsubmission_file_feedback.html",
    ]


def test_an_older_moodle_has_a_folder_for_each_member(upload):
    files = moodle({"Team Blue-Student One_11": WRONG, "Team Blue-Student Two_12": WRONG})
    assert upload(files, WORKSHEET) == ["16.67", "16.67", "0.00", "0.00"]


def test_anonymous_marking(upload):
    assert upload(moodle({"Participant_12": RIGHT}), WITHOUT_GROUPS)[:2] == ["0.00", "20.00"]


@pytest.mark.parametrize("roster", [WORKSHEET, WITHOUT_GROUPS], ids=["groups", "no groups"])
def test_a_number_with_another_name_gives_nobody_a_grade(roster, upload, tmp_path):
    files = moodle({"Purple_11": RIGHT, "Student Three_13": WRONG})
    assert upload(files, roster) == ["", "", "16.67", ""]
    notes = column(tmp_path / "out/grades.csv", "notes")
    assert "this number is Student One's" in notes["Purple_11"] and "Purple_11" in notes["12"]
    assert len(ZipFile(tmp_path / "out/feedback.zip").namelist()) == 1


def test_a_student_who_handed_in_but_is_not_in_the_download_gets_no_zero(upload):
    roster = (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
        'Participant 11,Student One,,20.00,"Friday, 15 January 2027, 9:15 AM"\n'
        'Participant 12,Student Two,,20.00,"Friday, 15 January 2027, 9:15 AM"\n'
        "Participant 13,Student Three,,20.00,-\n"
    )
    assert upload(moodle({"Student One_11": RIGHT}), roster) == ["20.00", "", "0.00"]


@pytest.mark.parametrize(
    ("files", "absentee"),
    [
        (["learner0_1001_1_a.py", "left_1009_2_a.py"], "0.00"),
        (["learner0_1001_1_a.py", "renamed.py"], ""),
        (["u1001/a.py", "misspelt/a.py"], ""),
        (["blueteam_1001_1_a.py"], ""),
        (["team_1_1001_77001_x.py"], ""),
        (["teamlearner0_1001_1_a.py"], ""),
        (["learner_01001_question_8_1_a.py"], "0.00"),
    ],
)
def test_nothing_handed_in_is_0_only_if_no_work_could_be_theirs(files, absentee, upload):
    roster = canvas_roster({"1001": "", "1002": ""})
    assert upload(dict.fromkeys(files, RIGHT), roster) == ["20.00", absentee]


def test_a_quiz_runs_a_names_last_digit_into_the_id(upload):
    roster = canvas_roster({"1001": "", "1002": ""})
    assert upload({"learner_11002_question_8_1_a.py": RIGHT}, roster) == ["0.00", "20.00"]


COURSE = "format = 1\n[assignments.w]\nchallenges = { tool-dispatcher = 20 }\n"
FIVE = canvas_roster(dict.fromkeys(["1001", "1002", "1003", "1004", "1005"], ""))
ONE_GROUP = {
    "learner0_1001_1_a.py": RIGHT,
    "learner1_1002_2_a.py": RIGHT,
    "blue_1003_3_a.py": WRONG,
}
BLUE = "1003,,,Blue\n1004,,,Blue\n"


@pytest.mark.parametrize(
    ("adjustments", "grades"),
    [
        ("", ["16.67", "", ""]),
        ("1004,w,0,", ["16.67", "", ""]),
        ("1003,w,0,", ["", "", ""]),
        ("1005,,,Red", ["16.67", "", ""]),
        (BLUE, ["16.67", "16.67", ""]),
        (f"{BLUE}1005,,,Red", ["16.67", "16.67", "0.00"]),
        (f"{BLUE}1004,w,0,", ["16.67", "", ""]),
        (f"{BLUE}1004,w,EX,", ["16.67", "EX", ""]),
        (f"{BLUE},w,5,Blue", ["5.00", "5.00", ""]),
    ],
)
def test_canvas_gets_no_row_that_could_give_a_teammate_the_wrong_grade(
    adjustments, grades, upload, tmp_path
):
    header = "student,assignment,points,group\n"
    write_folder(tmp_path, {"course.toml": COURSE, "adjustments.csv": header + adjustments})
    assert upload(ONE_GROUP, FIVE, "--assignment w") == ["20.00", "20.00", *grades]


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Week 1 Points Grade <Numeric MaxPoints:10>
#901,#a,One,Student,
#902,#b,Two,Student,
#903,#c,Three,Student,
"""
CLASSROOM = "identifier,github_username,name\nA,one,\nB,student-one,\nc@example.org,,\n"


def brightspace(*names):
    return [f"300{n}-41 - {name} - Jan 14, 2027 926 PM/a.py" for n, name in enumerate(names)]


@pytest.mark.parametrize(
    ("paths", "roster", "totals"),
    [
        (
            brightspace("Student One", "Two, Student"),
            BRIGHTSPACE,
            {"901": "100", "902": "83.3", "903": "0"},
        ),
        (
            brightspace("Student One", "Student Two"),
            BRIGHTSPACE.replace("Three", "Two"),
            {"901": "100", "902": "", "903": "", "3001": "83.3"},
        ),
        (["901/a.py", "902/a.py"], BRIGHTSPACE, {"901": "100", "902": "83.3", "903": "0"}),
        (
            ["all/week-1-one/a.py", "all/week-1-student-one/a.py"],
            CLASSROOM,
            {"one": "100", "student-one": "83.3", "c@example.org": "0"},
        ),
        (
            ["student-one/a.py", "no-one/a.py"],
            CLASSROOM,
            {"student-one": "100", "no-one": "83.3", "one": "", "c@example.org": ""},
        ),
    ],
    ids=["by name", "namesakes", "not Moodle's", "repositories", "no shared prefix"],
)
def test_any_other_roster_gives_names_and_absentees(paths, roster, totals, tmp_path):
    files = {f"c/{path}": code for path, code in zip(paths, (RIGHT, WRONG), strict=True)}
    write_folder(tmp_path, files | {"roster.csv": roster})
    said = drills_in(tmp_path, "grade --class c --roster roster.csv --out out").stderr
    assert column(tmp_path / "out/grades.csv", "total") == totals
    assert "there is no upload.csv" in said and not (tmp_path / "out/upload.csv").exists()
