"""Which of several hand-ins counts once there is a penalty, in whatever order they are given."""

import random
from itertools import pairwise, product

import pytest

from support.classes import MEMORY, RIGHT, WRONG, drills_in, read_table, write_folder

pytestmark = pytest.mark.usefixtures("checked")

COURSE = """\
format = 1
timezone = "UTC"

[assignments.week1]
challenges = { tool-dispatcher = 12, sliding-window-memory = 8 }
due = 2027-01-15T23:59:00
late_percent_per_day = 10
"""
WORKSHEET = "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
BOTH = {"a.py": RIGHT, "b.py": MEMORY.reference}
FLAWED = {"a.py": WRONG, "b.py": MEMORY.reference}


def collected(download, day, files, student="s1"):
    """As nbgrader's exchange leaves it. With no day, as a plain folder."""
    stamp = {"timestamp.txt": f"2027-01-{day} 10:00:00.000000 UTC"} if day else {}
    top = f"{download}/submitted/{student}/week1" if day else f"{download}/{student}"
    course = {f"{download}/nbgrader_config.py": ""} if day else {}
    return {f"{top}/{name}": content for name, content in (files | stamp).items()} | course


def from_blackboard(download, day, files):
    return {f"{download}/HW_s1_attempt_2027-01-{day}-10-00-00_{n}": c for n, c in files.items()}


def from_moodle(download, day, files):
    sheet = f'{WORKSHEET}Participant 11,Learner A,,20,"{day} January 2027, 10:00 AM"'
    names = {f"{download}/Learner A_11_assignsubmission_file/{n}": c for n, c in files.items()}
    return names | {f"{download}.csv": sheet}


@pytest.fixture
def grade(tmp_path):
    def grade(files, *runs):
        """Each of `runs` has one run's options. Returns the rows of grades.csv, by student."""
        folder = write_folder(tmp_path / str(len(list(tmp_path.iterdir()))), files)
        write_folder(folder, {"course.toml": COURSE})
        for options in runs:
            done = drills_in(folder, f"grade --assignment week1 {options}")
            assert done.exit_code == 0, done.output
        return {row["student"]: row for row in read_table(folder / "results/week1/grades.csv")}

    return grade


def in_any_order(grade, files, one="--class x", other="--class y"):
    [row] = grade(files, one, other).values()
    assert list(grade(files, other, one).values()) == [row]
    return row


@pytest.mark.parametrize("site", [collected, from_blackboard])
def test_the_same_file_again_late_is_on_time(site, grade):
    row = in_any_order(grade, site("x", 18, BOTH) | site("y", 15, BOTH))
    assert (row["points"], row["late"], row["notes"]) == ("20", "", "")


@pytest.mark.parametrize(("day", "points"), [(16, "18"), (17, "18"), (30, "18")])
def test_a_better_attempt_that_the_penalty_outweighs_costs_nothing(day, points, grade):
    row = in_any_order(grade, collected("x", 15, FLAWED) | collected("y", day, BOTH))
    assert (row["points"], row["days_late"]) == (points, "0")


@pytest.mark.parametrize(("day", "points", "days"), [(16, "18", "1"), (20, "12", "0")])
def test_a_further_challenge_counts_if_it_is_worth_its_penalty(day, points, days, grade):
    files = collected("x", 15, {"a.py": RIGHT}) | collected("y", day, {"b.py": MEMORY.reference})
    row = in_any_order(grade, files)
    assert (row["points"], row["days_late"], row["notes"]) == (points, days, "")


def test_an_extension_changes_which_attempt_is_best(grade):
    files = collected("x", 15, FLAWED) | collected("y", 18, BOTH)
    row = in_any_order(grade, files | {"adjustments.csv": "student,extension_days\ns1,3"})
    assert row["points"] == "20"


def test_where_the_site_numbers_attempts_the_latest_counts(grade):
    row = in_any_order(grade, from_blackboard("x", 15, BOTH) | from_blackboard("y", 16, FLAWED))
    assert (row["points"], row["days_late"]) == ("16.2", "1")


@pytest.mark.parametrize(
    "files",
    [
        collected("x", 15, FLAWED) | collected("y", None, BOTH),
        {"x/s1.py": WRONG, "y/s1.py": RIGHT},
        {"x/one_1001_1_a.py": WRONG, "y/one_LATE_1001_2_a.py": RIGHT},
    ],
    ids=["by email", "no times at all", "Canvas"],
)
def test_late_work_with_no_time_that_replaces_other_work_needs_a_look(files, grade):
    row = in_any_order(grade, files)
    assert row["tool-dispatcher"] == "100"
    assert "It counts in place of x/" in row["notes"] and "scores 83.3" in row["notes"]


def test_late_work_with_no_time_that_is_no_better_needs_none(grade):
    row = in_any_order(grade, collected("x", 15, BOTH) | collected("y", None, FLAWED))
    assert (row["points"], row["notes"]) == ("20", "")
    row = in_any_order(grade, {"x/one_1001_1_a.py": RIGHT, "y/one_LATE_1001_2_a.py": RIGHT})
    assert (row["late"], row["notes"]) == ("", "")


MOODLE = from_moodle("x", 15, FLAWED) | from_moodle("y", 18, BOTH)


def test_moodles_later_worksheet_makes_no_earlier_hand_in_late(grade):
    row = in_any_order(grade, MOODLE, "--class x --roster x.csv", "--class y --roster y.csv")
    assert (row["points"], row["days_late"], row["notes"]) == ("18", "0", "")


@pytest.mark.parametrize("later", ["--class y", "--class y --roster x.csv"])
def test_moodles_earlier_worksheet_does_not_vouch_for_a_later_hand_in(later, grade):
    assert (
        "It counts in place"
        in in_any_order(grade, MOODLE, "--class x --roster x.csv", later)["notes"]
    )


@pytest.mark.parametrize(("until", "points"), [("20 January", "20"), ("17 January", "18")])
def test_moodles_own_extension_counts(until, points, grade):
    files = from_moodle("x", 18, BOTH)
    status = f'"Submitted - Extension granted until: {until} 2027, 11:59 PM"'
    files["x.csv"] = files["x.csv"].replace("name,", "name,Status,").replace("A,", f"A,{status},")
    assert grade(files, "--class x --roster x.csv")["11"]["points"] == points


def test_a_worksheet_can_follow_its_download(grade):
    assert grade(MOODLE, "--class y", "--roster y.csv")["11"]["days_late"] == "3"


def best_by_trying_all(hand_ins):
    """The points of the best choice of one file, or none, for each challenge."""
    worth = {RIGHT: 12, WRONG: 10, MEMORY.reference: 8}
    choices = (
        [
            (0, 0),
            *(
                (worth[files[name]], max((day or 0) - 15, 0))
                for day, files in hand_ins
                if name in files
            ),
        ]
        for name in BOTH
    )
    return max((a + b) * (10 - max(x, y)) / 10 for (a, x), (b, y) in product(*choices))


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_files_and_flags_changes_no_grade(seed, grade):
    rng = random.Random(seed)
    kinds = [BOTH, FLAWED, {"a.py": RIGHT}, {"a.py": WRONG}, {"b.py": MEMORY.reference}]
    files, hand_ins = {}, {f"s{n}": [] for n in range(5)}
    for download in "wxyz":
        days = [14, 15, 16, 17, 21] if rng.random() < 0.8 else [None]
        for student in rng.sample(sorted(hand_ins), 3):
            hand_ins[student].append((rng.choice(days), rng.choice(kinds)))
            files |= collected(download, *hand_ins[student][-1], student)

    def shuffled_runs():
        """The four downloads, and one of them twice, over one to five runs."""
        given = [f"--class {download}" for download in rng.sample([*"wxyz", rng.choice("wxyz")], 5)]
        cuts = [0, *sorted(rng.sample(range(1, 5), rng.randrange(5))), 5]
        runs = [[*given[a:b], f"--jobs {rng.randrange(1, 5)}"] for a, b in pairwise(cuts)]
        return [" ".join(rng.sample(run, len(run))) for run in runs]

    first = grade(files, *shuffled_runs())
    assert grade(dict(rng.sample(sorted(files.items()), len(files))), *shuffled_runs()) == first
    assert {student: float(row["points"]) for student, row in first.items()} == pytest.approx(
        {student: best_by_trying_all(own) for student, own in hand_ins.items() if own}
    )
