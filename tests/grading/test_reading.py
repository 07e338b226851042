"""Files as people save them give the clean result, or a named cause."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_drills.grading import submission as limits
from agent_drills.grading.answers import find_answers
from agent_drills.grading.finding.folders import files_in
from agent_drills.grading.submission import (
    UnreadableError,
    parse_submission,
    read_submission,
)
from support.answers import RIGHT, notebook

CLEAN = notebook(RIGHT)
SCRIPT = f"# größer\n{RIGHT}"
LINES = RIGHT.splitlines()


def with_output(text):
    return CLEAN.replace('"outputs": []', f'"outputs": [{text}]')


def old_format(version, lines):
    cells = [{"cell_type": "code", "input": lines}]
    return json.dumps({"nbformat": version, "worksheets": [{"cells": cells}]})


@pytest.mark.parametrize(
    ("name", "data"),
    {
        "byte order mark": ("a.ipynb", CLEAN.encode("utf-8-sig")),
        "browser's ending": ("a.ipynb.txt", CLEAN.encode()),
        "upper case": ("A.IPYNB", CLEAN.encode()),
        "notebook renamed to py": ("a.py", CLEAN.encode()),
        "NaN in an output": ("a.ipynb", with_output('{"data": NaN}').encode()),
        "half an emoji": ("a.ipynb", with_output('{"text": "\\ud83d"}').encode()),
        "format 3": ("a.ipynb", old_format(3, RIGHT.splitlines(keepends=True)).encode()),
        "format 2": ("a.ipynb", old_format(2, LINES).encode()),
        "Notepad": ("a.py", SCRIPT.replace("\n", "\r\n").encode("utf-8-sig")),
        "PowerShell": ("a.py", SCRIPT.encode("utf-16")),
        "Windows-1252": ("a.py", SCRIPT.encode("cp1252")),
        "export with a broken cell": ("a.py", f"# In[1]:\nfor x in\n# In[2]:\n{RIGHT}".encode()),
    }.values(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_saved_another_way(grader, catalog, name, data):
    [answer] = find_answers(parse_submission(data, name), catalog)
    assert grader.grade(answer).status == "passed"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (CLEAN[:200], "incomplete or not a notebook"),
        ("\n<!DOCTYPE html><html>", "web page"),
        ("%PDF-1.7", "PDF"),
        ("[1, 2]", "no list of cells"),
        ('{"cells": [1]}', "no list of cells"),
        ('{"cells": [{"source": [1]}]}', "no list of cells"),
        ('{\n<<<<<<< HEAD\n "cells": []', "merge conflict"),
        ('{"cells":' + "[" * 100_000, "nested too deeply: the limit is 200"),
        (notebook("#" * (limits.MOST_CODE + 1)), "too much code"),
        (notebook("x=1;" * (limits.MOST_LINES + 1)), "too much code"),
        (notebook(*[""] * (limits.MOST_CELLS + 1)), "too many cells"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_file_names_its_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_submission(text.encode(), "a.ipynb")


def test_the_stated_depth_is_read():
    depth = limits.DEEPEST_JSON - 5
    assert parse_submission(with_output("[" * depth + "]" * depth).encode(), "a.ipynb").cells


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.ipynb").open("wb") as file:
        file.truncate(limits.LARGEST_FILE + 1)
    with pytest.raises(UnreadableError, match="limit is 50 MB"):
        read_submission(tmp_path / "a.ipynb")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.py")
    with pytest.raises(UnreadableError, match="not an ordinary file"):
        read_submission(tmp_path / "a.py")


@pytest.mark.parametrize("nest", ["(" * 5000 + ")" * 5000, "-" * 50_000 + "1", "1" + "+1" * 50_000])
def test_deeply_nested_code_is_an_error(grade_cells, nest):
    result = grade_cells(RIGHT.replace("self.tools = {}", f"self.tools = {nest}"))
    assert result.status == "error"
    assert "nested" in result.notes[0]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.binary(max_size=4))
def test_any_damage_gives_cells_or_a_cause(catalog, start, length, noise):
    damaged = CLEAN.encode()[:start] + noise + CLEAN.encode()[start + length :]
    try:
        answers = find_answers(parse_submission(damaged, "a.ipynb"), catalog)
    except UnreadableError as error:
        assert str(error).endswith(".")
    else:
        assert all(answer.program or answer.error for answer in answers)


PIECES = [
    *"!%?,;/=\\([)'\"#\t\f\n\n ",
    "    ",
    "%%",
    "%time ",
    "x",
    "if x:",
    '"""',
    ">>> ",
    "...",
    "pip ",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_scratch_cell_hides_an_answer(catalog, scratch):
    submission = parse_submission(notebook(scratch, RIGHT).encode(), "a.ipynb")
    [answer] = find_answers(submission, [catalog["tool-dispatcher"]])
    assert answer.program


def test_a_clone_is_not_graded_by_its_references(tmp_path):
    wanted = ["clone/notebooks/a.ipynb", "tests/b.PY"]
    left_out = [
        *("clone/solutions/a.py", "clone/challenges/a.py", "clone/autograder/a.py"),
        *("clone/tests/a.py", "env/a.py", "env/pyvenv.cfg", ".ipynb_checkpoints/a.ipynb"),
        *("own/challenge.toml", "own/solution.py", "__MACOSX/a.py", "._a.ipynb", "notes.txt"),
    ]
    for name in wanted + left_out:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert files_in(tmp_path) == [tmp_path / name for name in wanted]
