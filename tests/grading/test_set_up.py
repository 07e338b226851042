"""Set-up runs as in a kernel, and IPython's and Colab's syntax is read as they read it."""

import pytest

from agent_drills.grading.answers import answer_from_code, find_answers
from agent_drills.grading.grader import Grader
from agent_drills.grading.passes import WHOLE_NOTEBOOK
from agent_drills.grading.submission import parse_submission
from support.answers import LOSES_ZERO, RIGHT, notebook, on_unknown_tool, unmet

USES_TABLE = RIGHT.replace("return str(result)", 'return TABLE["show"](result)')
FILLS_TABLE = ["TABLE = {}\ndef add(fn):\n    TABLE['show'] = fn", "add(str)"]
SPIN = """
import time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return str
"""


@pytest.fixture(scope="module")
def impatient():
    with Grader(timeout=0.2) as grader:
        yield grader


@pytest.mark.parametrize(
    "cells",
    [
        [f" {RIGHT}"],
        ["#@title Set-up\n%%capture\nimport json", RIGHT.removeprefix("import json")],
        ["# Mine\n%%writefile mine.py\nshow = str", "from mine import show\nTABLE = globals()",
         USES_TABLE],
        [f"pip install rich\n{RIGHT}"],
        [f"!echo it's (not closed\n{RIGHT}"],
    ],
    ids=lambda cells: cells[0][:20],
)  # fmt: skip
def test_what_colab_accepts(grade_cells, cells):
    assert grade_cells(*cells).status == "passed"


@pytest.mark.parametrize("above", ["\n\n!pip install a \\\n  b\n", "\n# a\n%%time\n\n"])
def test_lines_keep_their_numbers(grade_cells, above):
    result = grade_cells(above + on_unknown_tool("raise KeyError(7)"))
    failure = result.first_unmet.failures[0].failure
    assert failure.lines == (("the first cell, line 20", "raise KeyError(7)"),)
    assert failure.locations == (("the first cell", 20),)


def test_a_failure_in_a_written_module_shows_its_line(grade_cells):
    module = "%%writefile mine.py\ndef show(value):\n    raise KeyError(7)"
    result = grade_cells(module, "import mine\nTABLE = vars(mine)", USES_TABLE)
    assert result.first_unmet.failures[0].failure.lines[-1] == (
        "mine.py, line 2",
        "raise KeyError(7)",
    )


def test_set_up_is_not_charged_to_the_checks(grade_cells, impatient):
    result = grade_cells(SPIN, "TABLE = {'show': spin(0.4)}", USES_TABLE, using=impatient)
    assert (result.status, result.notes) == ("passed", ())


def test_slow_set_up_changes_no_verdict(grade_cells):
    shares_its_tools = RIGHT.replace("self.tools = {}", "self.tools = SHARED")
    quick = grade_cells("SHARED = {}", shares_its_tools)
    slow = grade_cells(SPIN, "SHARED = spin(0.11) and {}", shares_its_tools)
    assert unmet(slow) == unmet(quick) != []


def test_set_up_that_hangs_the_second_time_is_done_once(grade_cells, impatient):
    once = "import string\nTABLE = {'show': vars(string).setdefault('n', []).append(1) or str}"
    waits = "while len(string.n) > 1: TABLE = {}"
    assert grade_cells(once, waits, USES_TABLE, using=impatient).status == "passed"


def test_the_whole_notebook_drops_what_fails_or_hangs(grade_cells, impatient):
    scratch = ["while True: pass", "import os\nos._exit(1)", "input()", "print(undefined)"]
    result = grade_cells(*scratch, *FILLS_TABLE, USES_TABLE, using=impatient)
    assert (result.status, result.whole_notebook) == ("passed", True)
    assert result.notes[0] == WHOLE_NOTEBOOK


def test_scratch_changes_nothing_for_a_wrong_answer(grade_cells, impatient):
    scratch = ["while True: pass", "import time\ntime.sleep(1000)", "json.loads = None"]
    assert grade_cells(LOSES_ZERO, *scratch, using=impatient) == grade_cells(LOSES_ZERO)


def test_the_notebooks_own_check_cell_is_never_run(catalog):
    cells = "import agent_drills.notebook as drills\ndrills.check('tool-dispatcher')"
    [answer] = find_answers(parse_submission(notebook(RIGHT, cells).encode(), "a.ipynb"), catalog)
    assert not answer.program.has_more


def test_a_stub_that_other_code_fills_in_is_graded(grade_cells, catalog):
    install = (
        "def install(into):\n    for name in ('__init__', 'register', 'list_tools', 'dispatch'):"
    )
    cells = [
        catalog["tool-dispatcher"].starter,
        RIGHT.replace("ToolDispatcher", "Parts").replace("def list_tools", "def listing"),
        "Parts.list_tools = Parts.listing",
        f"{install}\n        setattr(into, name, getattr(Parts, name))",
        "install(ToolDispatcher)",
    ]
    assert grade_cells(*cells).status == "passed"


def test_what_was_graded_can_be_loaded_and_overwrites_no_file(
    grader, catalog, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    cells = ["%%writefile notes.txt\nother", "input()", *FILLS_TABLE, USES_TABLE]
    answer = answer_from_code(catalog["tool-dispatcher"], "\n# %%\n".join(["", *cells]))
    result = grader.grade(answer)
    module = answer.program.load("my_answer", result.dropped_steps, result.whole_notebook)
    assert {"show": str} == module.TABLE
    assert (tmp_path / "notes.txt").read_text() == "mine"
