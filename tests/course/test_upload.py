"""What goes back to the course site's gradebook, and the steps that the run ends with."""

import pytest

from support.classes import RIGHT, WRONG, drills_in, write_folder

COURSE = "format = 1\n[assignments.w]\nchallenges = { tool-dispatcher = 4 }\n"
CANVAS = """\
Student;ID;SIS User ID;SIS Login ID;Section;Notes;Essay (11);Drills (12);Current Score
;;;;;;;Manual Posting;
    Points Possible;;;;;;5,00;20,00;(read only)
One, Stüdent;1001;91;one;A;private;4,00;20,00;80,00
=Two;1002;92;two;A;;;3,00;
Three, Student;1003;93;three;A;;;;
Four, Student;1004;94;four;A;;;7,50;
Five, Student;1005;95;five;A;;;EX;
Student, Test;1006;;4c96f8dbf95063694a3d07b5f26dd8587cba9abb;A;;;;
"""
CANVAS_FILES = {"c/onestüdent_1001_1_a.py": RIGHT, "c/two_1002_2_a.py": WRONG}
MOODLE = """\
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade),Feedback
Participant 11,Student One,5.00,10.00,-,"Friday, 15 January 2027, 9:15 AM",Well done
Participant 12,Student Two,,10.00,-,-,
"""
GERMAN = """\
ID,Name,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)
Teilnehmer/in11,Student One,"5,00","10,00",-,"Freitag, 15. Januar 2027, 09:15"
"""
MOODLE_FILES = {"c/Student One_11_assignsubmission_file/a.py": RIGHT}


@pytest.fixture
def run(tmp_path):
    def run(files, roster, options="--out out"):
        """What the run said, and the lines of its upload.csv."""
        write_folder(tmp_path, files | {"roster.csv": roster.encode("cp1252")})
        done = drills_in(tmp_path, f"grade --class c --roster roster.csv {options}")
        assert done.exit_code == 0, done.output
        uploads = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("upload.csv")]
        return done.output, "".join(uploads).splitlines()

    return run


def test_canvas_gets_only_this_assignment_and_the_rows_that_we_set(run):
    said, upload = run(CANVAS_FILES, CANVAS, "--out out --column Drills")
    assert upload == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Drills (12)",
        "    Points Possible,,,,,20.00",
        '"One, Stüdent",1001,91,one,A,20.00',  # An earlier upload may have changed it.
        "'=Two,1002,92,two,A,16.67",
        '"Three, Student",1003,93,three,A,0.00',
    ]
    assert "3,00 becomes 16.67" in said and "becomes 20.00" not in said and "1006" not in said
    assert said.index('"Import"') < said.index('"Re-Upload Submissions"')


def test_moodle_gets_its_dates_back_and_no_comment_before_the_feedback(run):
    said, upload = run(MOODLE_FILES, MOODLE)
    assert upload == [
        "Identifier,Last modified (grade),Grade",
        'Participant 11,"Friday, 15 January 2027, 9:15 AM",10.00',
        "Participant 12,-,0.00",
    ]
    steps = ["download it anew", '"Upload grading worksheet"', '"Upload multiple feedback files']
    assert sorted(steps, key=said.index) == steps and "Tick" not in said


def test_moodle_cannot_read_its_dates_back_in_another_language(run):
    said, upload = run(MOODLE_FILES, GERMAN)
    assert upload[0] == "ID,Zuletzt geändert (Bewertung),Bewertung"
    assert 'Tick "Allow updating records' in said


def test_extra_credit_is_never_scaled_to_0(run):
    roster = CANVAS.replace("5,00;20,00", "5,00;0,00")
    said, upload = run(CANVAS_FILES, roster, "--out out --column Drills")
    assert "worth 0 points in Canvas" in said and not upload
    _, upload = run({"course.toml": COURSE}, roster, "--assignment w --column Drills")
    assert [line.rpartition(",")[2] for line in upload[1:]] == ["0.00", "4.00", "3.33", "0.00"]


@pytest.mark.parametrize(
    ("roster", "rows"),
    [
        (
            "Student,ID,Section,Drills (12),GitHub\nPoints Possible,,,12,\n"
            '"One, S",1001,A,,Octo-One\n"Two, S",1002,A,,two2\n',
            ['"One, S",1001,A,12.00', '"Two, S",1002,A,10.00'],
        ),
        (
            "Identifier,Full name,Grade,Maximum Grade,GitHub\n"
            "Participant 11,S One,,12,Octo-One\nParticipant 12,S Two,,12,two2\n",
            ["Participant 11,-,12.00", "Participant 12,-,10.00"],
        ),
    ],
    ids=["Canvas", "Moodle"],
)
def test_a_further_column_matches_repositories(run, roster, rows):
    _, upload = run({"c/week1-octo-one/a.py": RIGHT, "c/week1-two2/a.py": WRONG}, roster)
    assert upload[-2:] == rows and "GitHub" not in upload[0]
