"""Questions on each student's own code."""

import html
import re

import pytest

from agent_drills.grading.answers import answer_from_code
from support.classes import DISPATCHER, RIGHT, drills_in, write_folder

COURSE = "format = 1\n[assignments.w]\nchallenges = { tool-dispatcher = 12 }\n"
CODE = RIGHT.replace("def list_tools(", "# </li><script>\n    def list_tools(")


def sections(folder):
    page = (folder / "results/w/viva.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    found = re.findall(r'(?s)<section class="([\w-]+)" data-student="(\w+)">(.*?)</section>', page)
    return {(student, part): text for part, student, text in found}


def changes_in(sheet):
    pattern = r'(?s)at line (\d+):.*?"written">(.*?)</pre>.*?"written">(.*?)</pre>'
    return [tuple(map(html.unescape, change)) for change in re.findall(pattern, sheet)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"course.toml": COURSE, "c/a/a.py": CODE, "c/b/a.py": CODE, "c/z/a.py": "def ("}
    folder = write_folder(tmp_path_factory.mktemp("viva"), files)
    drills_in(folder, "grade --class c --assignment w")
    assert "z: 0 questions" in drills_in(folder, "course viva --assignment w").stdout
    return folder


def test_each_change_is_of_one_line_and_is_caught(folder, grader):
    parts = sections(folder)
    sheet, key = parts["a", "for-the-student"], parts["a", "key"]
    lines = [html.unescape(line) for line in re.findall(r"<li[^>]*>([^<]*)</li>", sheet)]
    changes = changes_in(sheet)
    assert len(changes) == key.count("Called:") == 3 and "Called:" not in sheet
    for number, old, new in changes:
        changed, line = list(lines), lines[int(number) - 1]
        assert line.strip().replace('"', "'") == old.replace('"', "'")
        changed[int(number) - 1] = line.replace(line.strip(), "pass" if "deleted" in new else new)
        assert grader.grade(answer_from_code(DISPATCHER, "\n".join(changed))).status == "failed"


def test_questions_differ_between_students_and_stay_between_runs(folder):
    before = sections(folder)
    assert changes_in(before["a", "for-the-student"]) != changes_in(before["b", "for-the-student"])
    write_folder(folder, {"late/d/a.py": CODE, "late/e/a.py": CODE})
    drills_in(folder, "grade --class late --assignment w")
    assert sections(folder) == before
    drills_in(folder, "course viva --assignment w")
    after = sections(folder)
    assert ("d", "key") in after and {part: after[part] for part in before} == before
