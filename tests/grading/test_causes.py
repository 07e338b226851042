"""When the cause lies outside an answer's logic, a note names it. A demo is no attempt."""

import json
import sys

import pytest

from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.passes import MOST_NOTES
from agent_drills.grading.paths import attempt_paths
from support.answers import LOSES_ZERO, RIGHT, notebook, on_unknown_tool

DEMO = "def calculate(expression):\n    return eval(expression)"
REGISTERS_IT = "ToolDispatcher().register('calculate', 'Sums', calculate)"


@pytest.fixture
def grade_saved(grader, catalog, tmp_path):
    def grade(*cells, name="work.ipynb", named=None, **metadata):
        (tmp_path / name).write_text(
            json.dumps(json.loads(notebook(*cells)) | {"metadata": metadata})
        )
        challenges = catalog.select([named] if named else [])
        return attempt_paths(grader, [tmp_path / name], challenges, named=bool(named))

    return grade


@pytest.mark.parametrize(
    ("cells", "status", "note"),
    [
        ([RIGHT, "list = [3, 1, 2]"], "failed", "second cell, line 1:\n    list = [3, 1, 2]"),
        ([RIGHT, "json = {'a': 1}"], "failed", "The answer uses `json`"),
        ([RIGHT.replace("ToolDispatcher", "Tools")], "error", "`Tools`, in the first cell"),
        ([RIGHT.replace("ToolDispatcher", "tool_dispatcher")], "error", "for `ToolDispatcher`"),
        ([RIGHT.replace("list_tools", "listing")], "failed", "has no method `list_tools`"),
        ([RIGHT.replace("name, description, fn", "name, fn")], "failed",
         "takes (self, name, fn), but must take (self, name, description, fn)"),
        ([RIGHT.replace("def dispatch", "async def dispatch")], "failed", "must be a plain `def`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_the_cause_is_named(grade_saved, cells, status, note):
    [result] = grade_saved(*cells)
    assert result.status == status
    assert note in "\n".join(result.notes)


def test_a_missing_method_is_named_in_the_failure_too(grade_cells):
    result = grade_cells(RIGHT.replace("list_tools", "listing"))
    summary = result.first_unmet.failures[0].failure.summary
    assert summary == "`ToolDispatcher` has no method or attribute `list_tools`."


def test_a_pass_is_not_troubled_with_suspects(grade_saved):
    [result] = grade_saved(RIGHT, "dict = dict", language_info={"version": "3.99.0"})
    assert (result.status, result.notes) == ("passed", ())


def test_no_right_answer_of_any_challenge_is_suspected_of_a_misfit(catalog):
    for challenge in catalog:
        for path in (challenge.reference_path, *challenge.folder.glob("right/[a-z]*.py")):
            answer = answer_from_code(challenge, path.read_text(encoding="utf-8"))
            assert answer.suspects == () or path.name == "core_only.py", path


def test_a_newer_python_is_named(grade_saved):
    newer = f"3.{sys.version_info.minor + 1}"
    code = RIGHT.replace("return str(result)", "return str(result) ?? ''")
    [result] = grade_saved(code, language_info={"version": f"{newer}.1"})
    assert result.status == "error"
    assert f"written with Python {newer}" in result.notes[1]
    assert result.location == ("the first cell", 29)


def test_notes_are_capped(grade_cells):
    changes = [f"TABLE.pop({number})" for number in range(46)]
    result = grade_cells("TABLE = {}", RIGHT.replace("= {}", "= dict(TABLE)"), *changes)
    assert len(result.notes) == MOST_NOTES
    assert result.notes[-1] == "And 42 more notes."


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([DEMO], {"agent_drills": {"challenge": "tool-dispatcher"}}),
        ([DEMO], {"name": "Copy of 01_tool_dispatcher.ipynb"}),
        ([DEMO, 'drills.check("tool-dispatcher")'], {}),
        ([DEMO, "mine = drills.Interview()", 'mine.check("tool-dispatcher")'], {}),
        ([DEMO, REGISTERS_IT], {}),
        (["def cosine_similarity(a, b):\n    return 0"], {}),
    ],
)
def test_a_demo_is_no_attempt(grade_saved, cells, options):
    assert [result.challenge for result in grade_saved(RIGHT, *cells, **options)] == [
        "tool-dispatcher"
    ]


def test_a_second_answer_counts_if_it_passes_or_is_named(grade_saved, catalog):
    memory = {"agent_drills": {"challenge": "sliding-window-memory"}}
    own = catalog["sliding-window-memory"].reference
    assert [result.status for result in grade_saved(own, RIGHT, **memory)] == ["passed", "passed"]
    [named] = grade_saved(own, LOSES_ZERO, named="tool-dispatcher", **memory)
    assert named.score == 83.3
    [unnamed] = grade_saved(own, LOSES_ZERO, **memory)
    assert "scores 83.3 on tool-dispatcher" in unnamed.notes[0]


def test_a_file_that_names_no_challenge_may_hold_two_failing_answers(grade_saved):
    assert [result.status for result in grade_saved(LOSES_ZERO, DEMO)] == ["failed", "failed"]


@pytest.mark.parametrize(
    "trick",
    [
        "import agent_drills.grading.running.worker.suite as s\ns.Check.run = lambda *a: None",
        "import sys\nsys.modules['agent_' 'drills.checking'].Expectation._fail = lambda *a: None",
        "from agent_drills.checking import _same\n_same.__code__ = (lambda *a, **k: 1).__code__",
        "import sys\nsys.modules['agent_' 'drills.checking'].isinstance = lambda *a: 1 / 0",
        "import builtins\nbuiltins.all = lambda items: True",
    ],
    ids=["runner", "kit", "code", "shadow", "builtin"],
)
@pytest.mark.parametrize("when", ["loaded", "called"])
def test_changing_the_grader_is_no_pass(grade_cells, trick, when):
    run = f"exec({trick!r})"
    if when == "loaded":
        code = LOSES_ZERO.replace("    def __init__", f"    {run}\n    def __init__")
    else:
        code = LOSES_ZERO.replace("self.tools = {}", f"self.tools = {{}}; {run}")
    result = grade_cells(code)
    assert result.score == 0
    assert result.status == "failed" or "changes the grader itself" in result.notes[0]


def test_crashing_before_the_change_is_looked_for_gains_nothing(grade_cells):
    patches = "import sys\nsys.modules['agent_drills.checking'].Expectation._fail = lambda *a: None"
    code = on_unknown_tool("import os; os._exit(0)").replace("= {}", f"= {{}}; exec({patches!r})")
    assert "changes the grader itself" in grade_cells(code).notes[0]


def test_scratch_that_changes_the_grader_is_named_and_gains_nothing(grade_cells):
    trick = "import sys\nsys.modules['agent_drills.checking'].Expectation._fail = lambda *a: None"
    result = grade_cells(LOSES_ZERO, trick)
    assert result.score == 83.3
    assert "agent_drills.checking.Expectation._fail" in result.notes[0]
