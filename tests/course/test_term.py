"""A whole term by its course file: handouts, points, adjustments and the summary."""

import json
import shutil
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from support.classes import (
    DISPATCHER,
    MEMORY,
    RIGHT,
    SECRET,
    WRONG,
    canvas_roster,
    column,
    drills_in,
    read_table,
    uploaded,
    write_exam,
    write_folder,
)

COURSE = """\
format = 1
timezone = "UTC"

[assignments.week1]
challenges = { tool-dispatcher = 12, sliding-window-memory = 8 }
stretch_bonus = 2
due = 2027-01-15T23:59:00
late_percent_per_day = 10

[assignments.week2]
challenges = { tool-dispatcher = 10 }
weight = 3

[assignments.week3]
challenges = { tool-calls = 10 }
"""
OTHERS = "{ tool-dispatcher = 6, tool-calls = 4 }"
HEADER = "student,assignment,points,extension_days,group,reason\n"
ADJUSTMENTS = f"{HEADER}extended,week1,,2,,Ill\nset,week1,15,,,Oral exam\nnobody,week1,1,,,\n"
ON_TIME, LATE = "2027-01-15 23:58:00.5 UTC", "2027-01-17 00:00:00 UTC"


def submitted(student, dispatcher, timestamp):
    files = {"a.py": dispatcher, "b.py": MEMORY.reference, "timestamp.txt": timestamp}
    return {f"submitted/{student}/week1/{name}": content for name, content in files.items()}


def text_of(path):
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").main.get_text(" ").split())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {"course.toml": COURSE, "adjustments.csv": ADJUSTMENTS}
    files |= submitted("best", DISPATCHER.reference, ON_TIME) | submitted("wrong", WRONG, ON_TIME)
    for student, timestamp in {"late": LATE, "extended": LATE, "set": LATE, "torn": "?"}.items():
        files |= submitted(student, DISPATCHER.reference, timestamp)
    files |= {f"two/{s}.py": RIGHT for s in ("best", "late", "extended", "torn", "new")}
    folder = write_folder(tmp_path_factory.mktemp("term"), files | {"two/wrong.py": WRONG})
    first = drills_in(folder, "grade --class submitted --course course.toml --assignment week1")
    assert drills_in(folder, "grade --class two --assignment week2").exit_code == 0
    return folder, first


@pytest.fixture
def term(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "term")


def test_points_with_bonus_lateness_and_override(graded):
    folder, run = graded
    shown = ["points", "earned", "bonus", "days_late", "late_penalty", "override"]
    rows = read_table(folder / "results/week1/grades.csv")
    table = {row["student"]: [row[name] for name in shown] for row in rows}
    stretch = [sum(rule.tier == "stretch" for rule in c.rules) for c in (MEMORY, DISPATCHER)]
    bonus = 2 * stretch[0] / sum(stretch)  # The dispatcher did not pass, so earns none.
    assert list(map(float, table.pop("wrong")[:3])) == pytest.approx([18 + bonus, 18, bonus], 0.01)
    assert table == {
        "best": ["22", "20", "2", "0", "0", ""],
        "late": ["17.6", "20", "2", "2", "4.4", ""],
        "extended": ["22", "20", "2", "0", "0", ""],
        "set": ["15", "20", "2", "2", "4.4", "15"],
        "torn": ["22", "20", "2", "", "0", ""],
    }
    assert "torn: The time of handing in cannot be read" in run.stdout
    assert "row 4: 'nobody' matches no" in run.stderr
    assert (folder / "adjustments.csv").read_text(encoding="utf-8") == ADJUSTMENTS


def test_feedback_accounts_for_the_points(graded):
    assert (
        "From the challenges 20 Bonus for stretch rules +2 Late by 2 days -4.4 "
        "Override by your instructor 15 Points 15 of 20"
    ) in text_of(graded[0] / "results/week1/feedback/set.html")


def test_feedback_gives_each_challenges_points(graded):
    page = text_of(graded[0] / "results/week1/feedback/wrong.html")
    assert "83.3 10 of 12" in page and "100 8 of 8" in page


def test_a_steep_drop_is_told_in_percentages(term):
    write_folder(term, {"adjustments.csv": f"{HEADER}best,week2,7"})
    assert (
        "best: Fell to 70% in week2, from a mean of 110%." in drills_in(term, "course term").stdout
    )


def test_missed_stretch_rules_are_listed_where_they_earn_a_bonus(graded):
    def missed(week):
        return text_of(graded[0] / f"results/{week}/index.html").split("Challenges")[0]

    assert missed("week1").index("Tool dispatcher 1") < missed("week1").index(", stretch")
    assert ", stretch" not in missed("week2")


def test_the_term_weighs_what_has_been_graded(term):
    said = drills_in(term, "course term").stdout
    rows = {row.pop("student"): row for row in read_table(term / "results/term.csv")}
    assert [rows["late"][name] for name in ("week1", "week2", "total", "trend")] == [
        *("17.6", "10", "97", "12")
    ]
    assert (rows["new"]["total"], rows["new"]["notes"]) == ("75", "week1: not handed in.")
    assert "week3" not in rows["late"]
    assert [student for student, row in rows.items() if row["behind"]] == ["set"]
    assert "set: Handed in nothing for week2. The total is below 60%." in said
    assert "set 18.8 Handed in nothing" in text_of(term / "results/term.html")


def test_the_term_follows_adjustments_made_since_grading(term):
    write_folder(term, {"adjustments.csv": f"{ADJUSTMENTS}set,week2,EX\nnew,week1,10\n"})
    drills_in(term, "course term")
    totals = column(term / "results/term.csv", "total")
    assert (totals["set"], totals["new"]) == ("75", "87.5")


def test_after_a_change_of_challenges_the_kept_work_is_graded_again(term):
    write_folder(term, {"course.toml": COURSE.replace("{ tool-dispatcher = 10 }", OTHERS)})
    shutil.rmtree(term / "two")
    assert "Grade it again" in drills_in(term, "course term").stderr
    drills_in(term, "grade --assignment week2")
    drills_in(term, "course term")
    assert column(term / "results/term.csv", "week2")["best"] == "6"


def test_canvas_has_no_times_and_its_groups_are_in_the_adjustments(tmp_path):
    rows = "1001,,,,Blue,\nu1002,,,,Blue,\n1003,,,,Blue,\n1003,week1,5,,,Took no part\n"
    files = {
        "course.toml": COURSE,
        "adjustments.csv": HEADER + rows,
        "roster.csv": canvas_roster({"1001": "", "1002": "", "1003": ""}, points="40"),
        "c/blue_LATE_1003_1_a.py": WRONG,
    }
    write_folder(tmp_path, files)
    done = drills_in(tmp_path, "grade --class c --assignment week1 --roster roster.csv")
    assert "no late penalty is applied. Use the site's own late policy" in done.stderr
    assert "worth 20 points, but 40 on the site" in done.stderr
    results = tmp_path / "results/week1"
    assert uploaded(results / "upload.csv") == ["20.00", "20.00"]
    assert json.loads((results / "report.json").read_bytes())["alike"] == []
    for_all_members = ZipFile(results / "feedback.zip").read("blue_LATE_1003_1_feedback.py")
    assert b"5 of 6" in for_all_members and b"Took no part" not in for_all_members


def test_moodle_has_its_times_in_the_worksheet_and_new_numbers_each_week(tmp_path):
    write_folder(tmp_path, {"course.toml": COURSE, "adjustments.csv": f"{HEADER}b@example.org,,,1"})
    for week in (1, 2):
        rows = [
            f'Participant {week}{n},Student One,{email},,20,"Saturday, 16 January 2027, 9:15 AM"'
            for n, email in enumerate(["a@example.org", "b@example.org"])
        ]
        header = "Identifier,Full name,Email,Grade,Maximum Grade,Last modified (submission)"
        files = {"roster.csv": "\n".join([header, *rows])} | {
            f"{week}/Student One_{week}{n}_assignsubmission_file/{c.id}.py": c.reference
            for n in (0, 1)
            for c in (DISPATCHER, MEMORY)
        }
        write_folder(tmp_path, files)
        drills_in(tmp_path, f"grade --class {week} --assignment week{week} --roster roster.csv")
    assert uploaded(tmp_path / "results/week1/upload.csv") == ["19.80", "20.00"]  # Moodle's most.
    drills_in(tmp_path, "course term")
    table = read_table(tmp_path / "results/term.csv")
    assert [(row["week1"], row["week2"]) for row in table] == [("19.8", "10"), ("22", "10")]


WORKSHEET = "Identifier,Full name,Email,Grade,Maximum Grade,Last modified (submission)\n"


def test_a_moodle_number_that_is_used_again_merges_nobody(tmp_path):
    files = {
        "course.toml": COURSE,
        "adjustments.csv": f"{HEADER}b@example.org,week2,3",
        "1/Learner A_11_assignsubmission_file/a.py": RIGHT,
        "1.csv": f"{WORKSHEET}Participant 11,Learner A,a@example.org,,20,-",
        "2/Learner B_11_assignsubmission_file/a.py": RIGHT,
        "2.csv": f"{WORKSHEET}Participant 11,Learner B,b@example.org,,10,-",
    }
    write_folder(tmp_path, files)
    for week in (1, 2):
        drills_in(tmp_path, f"grade --class {week} --assignment week{week} --roster {week}.csv")
    drills_in(tmp_path, "course term")
    table = read_table(tmp_path / "results/term.csv")
    assert {row["name"]: (row["week1"] != "0", row["week2"]) for row in table} == {
        "Learner A": (True, "0"),
        "Learner B": (False, "3"),
    }


def test_the_term_follows_a_student_by_any_id_on_the_roster_and_warns_if_it_cannot(tmp_path):
    files = {"course.toml": COURSE, "roster.csv": canvas_roster({"1001": "", "1002": ""})}
    for n in (1001, 1002):
        files |= {f"1/learner{n}_{n}_7_a.py": RIGHT, f"2/u{n}.py": RIGHT}
    write_folder(tmp_path, files)
    drills_in(tmp_path, "grade --class 1 --assignment week1")
    drills_in(tmp_path, "grade --class 2 --assignment week2")
    assert "2 of the 2 in week2, such as 'u1001'" in drills_in(tmp_path, "course term").stderr
    drills_in(tmp_path, "grade --class 2 --assignment week2 --roster roster.csv")
    assert not drills_in(tmp_path, "course term").stderr
    assert column(tmp_path / "results/term.csv", "week2") == {"1001": "10", "1002": "10"}


def test_a_group_from_the_adjustments_is_as_late_as_its_files_in_moodle(tmp_path):
    files = {
        "course.toml": COURSE,
        "adjustments.csv": f"{HEADER}11,,,,Blue\n12,,,,Blue",
        "c/Learner A_11_assignsubmission_file/a.py": DISPATCHER.reference,
        "c/Learner A_11_assignsubmission_file/b.py": MEMORY.reference,
        "roster.csv": f'{WORKSHEET}Participant 11,Learner A,,,20,"16 January 2027, 9:15 AM"\n'
        "Participant 12,Learner B,,,20,-\nParticipant 13,Learner C,,,20,-",
    }
    write_folder(tmp_path, files)
    command = "grade --class c --assignment week1"
    assert "grading worksheet as --roster" in drills_in(tmp_path, command).stderr
    said = drills_in(tmp_path, f"{command} --roster roster.csv").stdout
    assert uploaded(tmp_path / "results/week1/upload.csv") == ["19.80", "19.80", "0.00"]
    assert "Need a look:\n  13: Nothing was handed in. (Learner C)\n\n" in said


@pytest.fixture
def exam(tmp_path):
    course = COURSE.replace("timezone", 'own_folders = ["own"]\ntimezone')
    write_folder(tmp_path, {"course.toml": course.replace("tool-calls = 10", "exam = 10")})
    return write_exam(tmp_path / "own")


def everything_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def test_a_handout_has_one_assignment_and_stays_so(tmp_path):
    write_folder(tmp_path, {"course.toml": COURSE})
    drills_in(tmp_path, "course handout --assignment week1 --out h --install https://example.com/a")
    handed_out = everything_in(tmp_path / "h")
    notebooks = {f"{challenge.stem}.ipynb" for challenge in (DISPATCHER, MEMORY)}
    assert handed_out.keys() - {"00_start_here.ipynb", "drills.toml"} == notebooks
    for text in map(handed_out.get, notebooks):
        assert b"course=True" in text and b"https://example.com/a" in text
    drills_in(tmp_path, "init h")
    assert everything_in(tmp_path / "h") == handed_out
    assert "not in week3" in drills_in(tmp_path, "course handout --assignment week3 --out h").stderr
    assert "would get" in drills_in(tmp_path, "course handout --assignment week3 --out .").stderr


def test_a_handout_for_colab_says_that_own_checks_must_go_along(exam, tmp_path):
    command = "course handout --install https://example.com/a --assignment"
    assert "also upload" in drills_in(tmp_path, f"{command} week3 --out own3").stderr
    assert not drills_in(tmp_path, f"{command} week2 --out bundled").stderr


@pytest.mark.parametrize(
    "command",
    [
        "course handout --assignment week3 --out out/source/ps1",
        "course init out --challenges own --challenge exam",
    ],
)
def test_no_secret_is_handed_out_even_the_second_time(command, exam, tmp_path):
    folder, _ = exam
    assert drills_in(tmp_path, command).exit_code == 0
    assert drills_in(tmp_path, command).exit_code == 0
    handed_out = everything_in(tmp_path / "out/source")
    assert f"ps1/challenges/{folder.name}/cases.py" in handed_out
    assert not [
        n for n, text in handed_out.items() if SECRET.encode() in text or b"CUT_MARK)" in text
    ]


@pytest.mark.parametrize(
    "command",
    [
        "course handout --assignment week3 --out out",
        "course init out --challenges own --challenge exam",
        "course gradescope out/a.zip --challenges own --challenge exam",
    ],
)
def test_checks_that_would_not_load_elsewhere_are_not_shipped(command, exam, tmp_path):
    reads = 'import pathlib\n(pathlib.Path(__file__).parent / ("da" + "ta")).read_bytes()\n'
    write_folder(exam[0], {"cases.py": f"{reads}TEXTS = []\n", "data": ""})
    done = drills_in(tmp_path, command)
    assert (done.exit_code, "a copy of exam would not work" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
