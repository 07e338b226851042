"""A course from `drills course init`, driven by the stock `nbgrader` command and by ours."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir

import nbformat
import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange
from traitlets.config import Config

from agent_drills.cli import main
from agent_drills.errors import MachineError
from agent_drills.grading.grader import Grader
from support.classes import (
    DISPATCHER,
    NAME,
    RIGHT,
    SECRET,
    WRONG,
    WRONG_SCORE,
    read_table,
    write_exam,
    write_folder,
)
from support.kernels import kernel_settings

pytestmark = pytest.mark.xdist_group("nbgrader")


def drills(*arguments):
    """In this process, which has paid for importing nbgrader already."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", sys.path.copy())
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def nbgrader(course, *arguments):
    own = {name: str(course.parent / name) for name in ("JUPYTER_CONFIG_DIR", "IPYTHONDIR")}
    own["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # alembic
    with kernel_settings() as settings:
        options = [f"--KernelManager.{name}={value}" for name, value in settings.items()]
        done = subprocess.run(
            [sys.executable, "-m", "nbgrader", *arguments, *options],
            cwd=course,
            env=os.environ | own | {"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": ""},
            capture_output=True,
            encoding="utf-8",
        )
    assert done.returncode == 0, done.stderr
    return done.stdout


def exported(course):
    nbgrader(course, "export")
    return {row["student_id"]: float(row["score"]) for row in read_table(course / "grades.csv")}


def answered(released, code):
    notebook = json.loads(released.read_bytes())
    [cell] = (cell for cell in notebook["cells"] if cell["id"] == "answer")
    cell["source"] = code
    return json.dumps(notebook)


def gradebook_of(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A bundled challenge, a private one and a question that is graded by hand."""
    folder = tmp_path_factory.mktemp("released")
    private, flawed = write_exam(folder / "own")
    options = ["--challenge", "tool-dispatcher", "--challenge", "exam", "--challenges", private]
    assert drills("course", "init", folder / "course", *options).exit_code == 0
    source = folder / "course" / "source" / "ps1" / NAME
    notebook = nbformat.read(source, 4)
    why = {"grade_id": "why", "points": 5, "grade": True, "solution": True, "locked": False}
    metadata = {"nbgrader": why | {"schema_version": 3}}
    notebook.cells.append(nbformat.v4.new_markdown_cell("The model answer.", metadata=metadata))
    nbformat.write(notebook, source)
    nbgrader(folder / "course", "generate_assignment", "ps1")
    return folder / "course", private, flawed


@pytest.fixture
def course(released, tmp_path):
    """Student s1 has one right answer and one that misses a rule."""
    course = shutil.copytree(released[0], tmp_path / "course")
    release, private = course / "release" / "ps1", released[1]
    [exam] = release.glob("*exam.ipynb")
    right = (private / "solution.py").read_text(encoding="utf-8")
    work = {NAME: answered(release / NAME, WRONG), exam.name: answered(exam, right)}
    write_folder(course / "submitted" / "s1" / "ps1", work)
    return course


def test_a_release_holds_the_starter_and_no_reference(released):
    release = released[0] / "release" / "ps1"
    graded = drills("grade", release, "--challenges", release / "challenges", "--json", "-")
    assert [result["status"] for result in json.loads(graded.stdout)["results"]] == [
        "not_started"
    ] * 2
    text = (release / NAME).read_text(encoding="utf-8")
    assert "def dispatch(" in text and "course=True" in text
    assert "SOLUTION" not in text and "The model answer." not in text
    handed_out = {path.name for path in (release / "challenges").rglob("[!.]*.*")}
    assert handed_out == {"cases.py", "challenge.toml", "checks.py", "problem.md", "starter.py"}


def test_stock_nbgrader_gives_our_scores(course, released):
    right = answered(course / "release/ps1" / NAME, RIGHT).replace("YOUR ANSWER HERE", "Because.")
    solved = write_folder(course / "mine", {NAME: right})
    assert "Success!" in nbgrader(course, "validate", str(solved / NAME))
    nbgrader(course, "autograde", "ps1")
    nbgrader(course, "generate_feedback", "ps1")
    ours = drills("grade", course / "submitted", "--challenges", released[1], "--json", "-")
    scores = [result["score"] for result in json.loads(ours.stdout)["results"]]
    assert scores == [WRONG_SCORE, 100]
    assert exported(course) == {"s1": pytest.approx(sum(scores))}
    feedback = (course / "feedback/s1/ps1" / NAME).with_suffix(".html")
    assert "5 of 6 core rules" in feedback.read_text(encoding="utf-8")

    assert drills("course", "autograde", course).exit_code == 0
    with gradebook_of(course) as gradebook:
        assert gradebook.find_submission("ps1", "s1").score == pytest.approx(sum(scores))


def test_our_autograde_fills_the_gradebook_for_stock_feedback_and_export(course):
    right = answered(course / "release" / "ps1" / NAME, RIGHT)
    mangled = json.loads(right.replace("YOUR ANSWER HERE", "Because."))
    mangled["cells"] *= 2
    mangled["cells"].append({"cell_type": "code", "source": "exit()", "metadata": {}})
    submissions = {
        f"mangled/ps1/{NAME}": json.dumps(mangled),
        "mangled/ps1/timestamp.txt": "no date",
        "renamed/ps1/mine.py": RIGHT,
        "renamed/ps1/timestamp.txt": "2026-03-01 09:00:00 UTC",
        f"late/ps1/{NAME}": right,
        "late/ps1/timestamp.txt": "2026-03-01 11:00:00 UTC",
        f"cut/ps1/{NAME}": right[:100],
    }
    write_folder(course / "submitted", submissions)
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with gradebook_of(course) as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2026-03-01 10:00:00 UTC")

    done = drills("course", "autograde", course)
    assert done.exit_code == 0, done.output
    assert "incomplete or not a notebook" in done.stdout and "holds no date" in done.stderr
    with gradebook_of(course) as gradebook:
        waiting = [
            s.student.id for s in gradebook.assignment_submissions("ps1") if s.needs_manual_grade
        ]
        assert waiting == ["mangled"]  # Who alone wrote an answer to the question.
        grade = gradebook.find_grade("check", DISPATCHER.stem, "ps1", "s1")
        assert grade.auto_score == WRONG_SCORE
        grade.manual_score = 90
        gradebook.find_comment("answer", DISPATCHER.stem, "ps1", "s1").manual_comment = "Nearly!"
        gradebook.db.commit()

    assert drills("course", "autograde", course, "--assignment", "ps1").exit_code == 0
    assert exported(course) == {"s1": 190, "mangled": 100, "renamed": 100, "late": 0, "cut": 0}
    for path in (course / "autograded").rglob("*.ipynb"):
        nbformat.validate(nbformat.read(path, 4))
    assert (course / "autograded/late/ps1/timestamp.txt").exists()
    nbgrader(course, "generate_feedback", "ps1", "--notebook", DISPATCHER.stem)
    pages = {
        page.parts[-3]: page.read_text(encoding="utf-8")
        for page in course.glob("feedback/*/*/*.html")
    }
    assert "Nearly!" in pages["s1"] and "5 of 6 core rules" in pages["s1"]
    assert "Because." in pages["mangled"]
    assert "incomplete or not a notebook" in pages["cut"]


def test_init_keeps_what_is_there_and_autograde_says_what_to_do_first(tmp_path):
    mine = {f"source/ps1/{NAME}": "edited", "nbgrader_config.py": "# mine\n"}
    write_folder(tmp_path, mine)
    done = drills("course", "init", tmp_path, "--track", DISPATCHER.track)
    assert "Kept 1 notebook" in done.stdout
    assert {name: (tmp_path / name).read_text(encoding="utf-8") for name in mine} == mine
    done = drills("course", "autograde", tmp_path)
    assert done.exit_code == 2
    assert "Run `nbgrader generate_assignment`" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="nbgrader has no exchange on Windows")
def test_feedback_goes_through_the_real_exchange(released, tmp_path):
    course = shutil.copytree(released[0], tmp_path / "course")
    (home := tmp_path / "home").mkdir()
    (tmp_path / "exchange").mkdir()
    settings = Config(
        Exchange=Config(root=str(tmp_path / "exchange"), cache=str(tmp_path / "cache")),
        CourseDirectory=Config(root=str(course), course_id="course", assignment_id="ps1"),
    )

    def step(action, folder):
        with chdir(folder):
            folders, users = CourseDirectory(config=settings), Authenticator(config=settings)
            action(coursedir=folders, authenticator=users, config=settings).start()

    step(exchange.ExchangeReleaseAssignment, course)
    step(exchange.ExchangeFetchAssignment, home)
    [exam] = (home / "ps1").glob("*exam.ipynb")
    mine = json.loads(answered(exam, released[2]))
    note = nbformat.v4.new_markdown_cell("I was unsure about the limit.")
    mine["cells"].insert(-1, note)
    exam.write_text(json.dumps(mine), encoding="utf-8")
    step(exchange.ExchangeSubmit, home)
    step(exchange.ExchangeCollect, course)
    assert "Formgrader" in drills("course", "autograde", course).stdout
    nbgrader(course, "generate_feedback", "ps1", "--notebook", exam.stem)
    step(exchange.ExchangeReleaseFeedback, course)
    step(exchange.ExchangeFetchFeedback, home)

    [page] = (p.read_text(encoding="utf-8") for p in home.glob("ps1/feedback/*/*.html"))
    assert "1 of 2 core rules" in page and note.source in page and SECRET not in page
    [marked] = course.glob(f"autograded/*/ps1/{exam.name}")
    nbformat.validate(notebook := nbformat.read(marked, 4))
    assert [cell.id for cell in notebook.cells[-4::3]] == ["answer", "check"]
    drills("course", "autograde", course, "--publish-hidden")
    assert SECRET in marked.read_text(encoding="utf-8")


def test_a_regrade_names_its_changes_and_the_machines_fault_makes_none(course, monkeypatch):
    drills("course", "autograde", course)
    write_folder(
        course, {f"submitted/s1/ps1/{NAME}": answered(course / "release/ps1" / NAME, RIGHT)}
    )

    def fail(*arguments):
        raise MachineError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", fail)
        done = drills("course", "autograde", course)
    assert (done.exit_code, "The disk is full." in done.stderr) == (3, True)
    said = drills("course", "autograde", course).stdout
    assert f"change:\n  s1, {DISPATCHER.stem}: 83.3 becomes 100\nps1" in said


def test_hidden_checks_that_have_moved_are_not_passed_over(course):
    record = course / "drills-challenges.json"
    record.write_text(record.read_text(encoding="utf-8").replace("own", "gone"), encoding="utf-8")
    assert "hidden checks of exam were in" in drills("course", "autograde", course).stderr
