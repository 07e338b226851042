"""An answer is found by what it defines. What it depends on comes along, and scratch does not."""

from textwrap import indent

import pytest

from agent_drills.grading.answers import answer_from_code, find_answers
from agent_drills.grading.submission import Submission
from support.answers import LOSES_ZERO, RIGHT, unmet

USES_TABLE = RIGHT.replace("return str(result)", 'return TABLE["show"](result)')
USES_HELPER = RIGHT.replace("return str(result)", "return show(result)")
WITHOUT_LISTING = RIGHT.replace("def list_tools", "def listing")


@pytest.mark.parametrize(
    "scratch",
    [
        "while True: pass",
        "import time\ntime.sleep(1000)",
        "name = input()",
        "result = input()\nfn = exit()\ntext = 1 / 0",
        "import os\nos._exit(1)",
        "for x in",
        "\n     \n    x=%\\",
        "print(undefined)",
        "import not_installed",
        "%pip install rich\n!ls",
        "json.loads?",
        "%%bash\nclass ToolDispatcher",
        "json.loads = None",
        "for n in range(2):\n    import json\njson.loads = None",
        "class Loud(ToolDispatcher): pass\nloud = Loud()\nwhile loud.list_tools() == []: pass",
        "def test():\n    class ToolDispatcher(:",
        "!ls\n" * 3000,
        "[a for a in " * 40 + "b" + "]" * 40,
        'if __name__ == "__main__":\n    ToolDispatcher.dispatch = None',
        "await undefined()",
        'if __name__ == "__main__":\n    ToolDispatcher = None\n    raise SystemExit(input())',
        "d = ToolDispatcher()\nd.register('a', 'b', input)\nwhile d.dispatch('a', ''): pass",
        "def demo(d: ToolDispatcher):\n    while True: ToolDispatcher()\ndemo(None)",
        "help(ToolDispatcher)\nassert isinstance(input(), ToolDispatcher)",
    ],
    ids=lambda scratch: scratch[:40],
)
def test_scratch_is_never_run(grade_cells, scratch):
    result = grade_cells(scratch, RIGHT, scratch)
    assert (result.status, result.notes) == ("passed", ())


@pytest.mark.parametrize(
    "cells",
    [
        [USES_HELPER, "def show(value):\n    return str(value)"],
        [USES_HELPER, "from builtins import *\nshow = str"],
        [USES_HELPER, "try:\n    from nowhere import show\nexcept ImportError:\n    show = str"],
        [USES_HELPER, "async def pick():\n    return str\nshow = await pick()"],
        [USES_HELPER, "def set_up():\n    global show\n    show = str", "set_up()"],
        [USES_HELPER, "globals()['show'] = str"],
        [USES_HELPER, "%time show = str"],
        [USES_HELPER, "show = str", "show = undefined"],
        [USES_HELPER, 'if __name__ == "__main__":\n    show = str'],
        [USES_HELPER, "from functools import *\n@singledispatch\ndef show(v): ...",
         "@show.register\ndef _(v: object):\n    return str(v)"],
        [USES_TABLE, "TABLE = {}", "TABLE['show'] = str"],
        [USES_TABLE, "TABLE = {}", "TABLE.update(show=str)"],
        [USES_TABLE, "TABLE = {}", "TABLE |= {'show': str}"],
        [USES_TABLE, "TABLE = {}", "alias = TABLE", "alias['show'] = str"],
        [USES_TABLE, "TABLE = {}", "for key in ['show']:\n    TABLE[key] = str"],
        [USES_TABLE, "TABLE = {}", "def fill(t):\n    t['show'] = str", "fill(TABLE)"],
        [USES_TABLE, "TABLE = {}", "def add(f):\n    TABLE[f.__name__] = f",
         "@add\ndef show(v):\n    return str(v)"],
        [USES_TABLE, "TABLE = {}", "def a():\n    TABLE['show'] = str\ndef b():\n    a()", "b()"],
        [USES_TABLE, "TABLE = {}\nclass Base:\n    def __init_subclass__(c):\n        c.add()",
         "class Show(Base):\n    def add():\n        TABLE['show'] = str"],
        [USES_TABLE, "TABLE = {}\nclass Base:\n    def __init_subclass__(c):\n"
         "        TABLE['show'] = c.show", "class Show(Base):\n    show = str"],
        [WITHOUT_LISTING, "ToolDispatcher.list_tools = ToolDispatcher.listing"],
        [WITHOUT_LISTING, "setattr(ToolDispatcher, 'list_tools', lambda s: s.listing())"],
        [WITHOUT_LISTING, "def on(c):\n    return lambda f: setattr(c, f.__name__, f)",
         "@on(ToolDispatcher)\ndef list_tools(self):\n    return self.listing()"],
        [WITHOUT_LISTING,
         "class ToolDispatcher(ToolDispatcher):\n    list_tools = ToolDispatcher.listing"],
        [f"%%time\n{RIGHT}"],
        [LOSES_ZERO, f"%%writefile mine.py\n{RIGHT}", "from mine import ToolDispatcher"],
        [LOSES_ZERO, 'if __name__ == "__main__":\n' + indent(RIGHT, "    ")],
        [indent(RIGHT, "    ")],
        [RIGHT.replace("import json", "files = !ls\nimport not_installed, json")],
        [USES_HELPER, "show = __file__ and str"],
        [USES_HELPER, "import os\nos.environ['F'] = 'str'", "show = eval(os.environ['F'])"],
        [USES_HELPER, "from pydantic import BaseModel\nclass A(BaseModel):\n    b: 'list[B]' = []",
         "class B(BaseModel): pass\ndef show(v):\n    return A() and str(v)"],
        [USES_TABLE, "TABLE = {}", "TABLE.update(show=ToolDispatcher() and str)"],
        [USES_TABLE, "TABLE = {'show': str}", "def main():\n    TABLE.clear()",
         'if __name__ == "__main__":\n    main()'],
        [f"!pip install x\n{RIGHT}"],
        [RIGHT.replace("self.tools = {}", "%time 1\n        self.tools = {}")],
        ["from __future__ import annotations", RIGHT.replace("name, d", "name: Unknown, d")],
        [LOSES_ZERO, RIGHT],
        ["@undefined\nclass ToolDispatcher: ...", RIGHT],
        [RIGHT.replace("(self):", "(self)"), RIGHT],
    ],
    ids=lambda cells: cells[-1][-40:],
)  # fmt: skip
def test_what_the_answer_depends_on_comes_along(grade_cells, cells):
    result = grade_cells(*cells)
    assert result.status == "passed", (result.notes, result.first_unmet)


def test_the_last_definition_wins(grade_cells):
    assert unmet(grade_cells(RIGHT, LOSES_ZERO)) == ["result"]


def test_a_change_that_fails_is_dropped_with_a_note(grade_cells):
    result = grade_cells(USES_TABLE, "TABLE = {'show': str}", "TABLE.pop('nothing')")
    assert result.status == "passed"
    assert "the third cell, line 1, was left out" in result.notes[0]


def test_demos_that_hang_on_a_helper_are_never_run(grade_cells):
    result = grade_cells(USES_TABLE, "TABLE = {'show': str}", *["while TABLE.keys(): pass"] * 8)
    assert (result.status, result.notes) == ("passed", ())


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["", RIGHT.replace("tools(self):", "tools(self)")], "error in the second cell, line 11"),
        ([RIGHT, "%%time\n\nclass ToolDispatcher(:"], "error in the second cell, line 3"),
        ([RIGHT.replace("self.tools = {}", "await x")], "error in the first cell, line 6"),
        ([RIGHT, RIGHT.replace("class", "Class")], "error in the second cell, line 4"),
        ([RIGHT.replace("class", "clas")], "error in the first cell, line 4"),
        ([("markdown", RIGHT)], "in a Markdown cell"),
        ([("raw", RIGHT)], "in a raw cell"),
        ([RIGHT.replace("class", "@undefined\nclass")], "NameError"),
        (["from agent_drills_solutions.c01_tool_dispatcher import ToolDispatcher"], "reference"),
        (["import agent_drills_solutions.c01_tool_dispatcher as r\n"
          "class ToolDispatcher(r.ToolDispatcher): pass"], "reference"),
        (["ToolDispatcher = __import__('agent_drills_' 'solutions').x"], "reference"),
    ],
)  # fmt: skip
def test_an_answer_that_cannot_be_loaded_says_why(grade_cells, cells, note):
    result = grade_cells(*cells)
    assert result.status == "error"
    assert note in " ".join(result.notes)


def test_a_helper_with_a_syntax_error_is_pointed_out(grade_cells):
    result = grade_cells("def show(value)\n    return str(value)", USES_HELPER)
    assert result.status == "failed"
    assert "syntax error in the first cell, line 1" in result.notes[0]


def test_stubs_are_not_started_until_one_is_patched(catalog, grade_cells):
    starter = catalog["tool-dispatcher"].starter
    assert grade_cells(starter, "ToolDispatcher().list_tools()").status == "not_started"
    assert grade_cells(starter, "ToolDispatcher.__init__ = lambda self: 0").status == "failed"
    below = grade_cells(RIGHT, starter)
    assert below.status == "not_started"
    assert "replaces the answer in the first cell" in below.notes[0]


def test_given_code_is_supplied_if_it_was_left_out(grader, catalog):
    challenge = catalog["llm-judge"]
    code = challenge.reference.replace("class JudgeResult", "class Unused")
    assert grader.grade(answer_from_code(challenge, code)).status == "passed"


def test_all_the_references_pass_from_one_file(grader, catalog):
    challenges = [challenge for challenge in catalog if not challenge.install_advice]
    pasted = Submission.of_code("\n".join(challenge.reference for challenge in challenges))
    results = [grader.grade(answer) for answer in find_answers(pasted, challenges)]
    assert [result.challenge for result in results] == [challenge.id for challenge in challenges]
    assert [(r.challenge, rule.id) for r in results for rule in r.rules if not rule.met] == []


def test_a_script_that_imports_an_answer_is_none(catalog):
    script = Submission.of_code("from mine import ToolDispatcher\nToolDispatcher()")
    assert find_answers(script, catalog) == []


def test_a_name_is_followed_in_code_with_hundreds_of_names(catalog):
    unused = ", ".join(f"name_{number}" for number in range(300))
    code = f"LAST = 1\nOTHER = 2\nclass ToolDispatcher:\n    def f(self):\n        {unused}, LAST"
    answer = answer_from_code(catalog["tool-dispatcher"], code)
    assert [statement.node.lineno for statement in answer.statements] == [1, 3]
