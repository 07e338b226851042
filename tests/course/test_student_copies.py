"""A handout, or an nbgrader course, that is written again after its challenge was mended."""

import json
import shutil
from pathlib import Path

import pytest

from support.classes import drills_in, write_exam, write_folder

WRITTEN_BY_4FA5ECA = Path(__file__).with_name("format_1_nbgrader")
COURSE = 'format = 1\nown_folders = ["own"]\n[assignments.w]\nchallenges = { exam = 10 }\n'
INIT = "course init out --challenges own --challenge exam"
COMMANDS = ["course handout --assignment w --out out/source/ps1", INIT]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def everything_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def exam(tmp_path):
    """The challenge's folder, and where it is handed out."""
    write_folder(tmp_path, {"course.toml": COURSE})
    return write_exam(tmp_path / "own")[0], tmp_path / "out/source/ps1"


@pytest.mark.parametrize("command", COMMANDS)
def test_what_was_mended_reaches_the_students_and_what_was_dropped_goes(command, exam, tmp_path):
    folder, out = exam
    drills_in(tmp_path, command)
    copy = out / "challenges" / folder.name
    checks = copy / "checks.py"
    checks.write_bytes(checks.read_bytes().replace(b"\n", b"\r\n"))
    write_folder(copy, {"notes.txt": "the instructor's"})
    edit(folder / "checks.py", "from .cases import TEXTS", "# A mended check.")
    edit(folder / "problem.md", "A tool can", "A mended statement. A tool can")
    edit(folder / "starter.py", "cut down", "in a mended starter, cut down")

    assert not drills_in(tmp_path, command).stderr
    handed_out = everything_in(out)
    assert b"A mended check" in handed_out["checks.py"]
    assert b"A mended statement" in handed_out["exam.ipynb"]
    assert b"a mended starter" in handed_out["exam.ipynb"]
    assert "notes.txt" in handed_out and not {"cases.py", "hidden_checks.py"} & handed_out.keys()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_copy_that_was_edited_is_kept_whole(command, exam, tmp_path):
    folder, out = exam
    drills_in(tmp_path, command)
    edit(out / "challenges" / folder.name / "cases.py", "[]", "['easier']")
    edit(folder / "problem.md", "A tool can", "A mended statement. A tool can")
    before = everything_in(out)
    assert "is kept" in drills_in(tmp_path, command).stderr
    assert everything_in(out) == before


def test_a_challenge_that_lives_in_the_handout_loses_nothing(exam, tmp_path):
    folder, out = exam
    drills_in(tmp_path, INIT)
    copy = out / "challenges" / folder.name
    edit(copy / "checks.py", "from .cases import TEXTS", "")
    assert (
        drills_in(tmp_path, f"course init out --challenges {copy} --challenge exam").exit_code == 0
    )
    assert (copy / "cases.py").exists()


def test_a_copy_by_4fa5eca_has_no_record_so_is_ours_only_once_it_is_seen_unchanged(tmp_path):
    out = shutil.copytree(WRITTEN_BY_4FA5ECA, tmp_path / "out") / "source/ps1"
    own = shutil.copytree(out / "challenges", tmp_path / "own") / "exam"
    notebook = json.loads((out / "exam.ipynb").read_bytes())
    del notebook["cells"][0]
    notebook["cells"][-1]["metadata"]["nbgrader"]["points"] = 7
    notebook["cells"][-1]["source"].append("\nassert True")
    write_folder(out, {"exam.ipynb": json.dumps(notebook)})

    edit(own / "starter.py", "cut down", "mended")
    assert "is kept" in drills_in(tmp_path, INIT).stderr
    edit(own / "starter.py", "mended", "cut down")
    assert not drills_in(tmp_path, INIT).stderr
    edit(own / "starter.py", "cut down", "mended")
    assert not drills_in(tmp_path, INIT).stderr

    *_, answer, check = cells = json.loads((out / "exam.ipynb").read_bytes())["cells"]
    assert "mended" in "".join(answer["source"]) and "BEGIN SOLUTION" in "".join(answer["source"])
    assert (len(cells), check) == (len(notebook["cells"]), notebook["cells"][-1])
