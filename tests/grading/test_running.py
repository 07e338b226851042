"""A hang or a crash costs its own check, and a failure teaches."""

import os
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.grader import Grader
from support.answers import LOSES_ZERO, RIGHT, on_unknown_tool, unmet


@pytest.fixture(scope="module")
def impatient():
    with Grader(timeout=0.2) as grader:
        yield grader


def outcomes(result):
    return Counter(check.outcome for rule in result.rules for check in rule.checks)


def test_a_wrong_value_shows_the_call_and_both_values(grade_cells):
    result = grade_cells(LOSES_ZERO)
    assert (result.status, result.score, result.first_unmet.id) == ("failed", 83.3, "result")
    failure = result.first_unmet.failures[0].failure
    assert failure.calls[-1].startswith("dispatch(")
    assert (failure.expected, failure.actual) == ("the result to be '0'", "''")
    assert "treated as no result" in failure.hint


def test_an_exception_points_at_the_learners_line_and_nothing_else(grade_cells):
    result = grade_cells("", on_unknown_tool("print('x' * 10**6, '\\x1b[2J')\nraise KeyError(7)"))
    check = result.first_unmet.failures[0]
    assert check.failure.lines == (("the second cell, line 17", "raise KeyError(7)"),)
    assert "KeyError: 7" in check.message
    assert "xxx" in check.message and len(check.message) < 2000
    assert not any(word in check.message for word in ("pytest", "agent_drills", ".py", "\x1b"))


@pytest.mark.parametrize(
    ("statement", "outcome", "says"),
    [
        ("while True: pass", "timeout", "line 16: while True"),
        ("9 ** 9 ** len('123456789')", "timeout", "endless loop"),
        ("import time; time.sleep(1000)", "timeout", "still waiting"),
        ("import os; os._exit(0)", "crashed", "ended Python"),
        ("import ctypes; ctypes.string_at(0)", "crashed", "crashed Python"),
        ("raise SystemExit(0)", "failed", "SystemExit"),
        ("import pytest; pytest.skip()", "failed", "Skipped"),
        ("input()", "failed", "asked for input"),
        ("return self.dispatch(tool_name, args_json)", "failed", "RecursionError"),
    ],
)
def test_a_fault_costs_only_its_rule(grade_cells, impatient, statement, outcome, says):
    result = grade_cells(on_unknown_tool(statement), using=impatient)
    assert unmet(result) == ["unknown-tool"]
    check = result.first_unmet.failures[0]
    assert check.outcome == outcome
    assert says in check.message


def test_an_answer_that_hangs_everywhere_costs_three_limits(grade_cells, impatient):
    result = grade_cells(RIGHT.replace("self.tools = {}", "while True: pass"), using=impatient)
    assert result.score == 0
    assert set(outcomes(result)) == {"timeout", "skipped"}
    assert outcomes(result)["timeout"] == 3


@pytest.mark.parametrize(
    ("state", "count"),
    [
        ("MADE = []", "MADE.append(1) or len(MADE)"),
        ("MADE = {'a': ([],)}", "MADE['a'][0].append(1) or len(MADE['a'][0])"),
        ("add = [].append", "add(1) or len(add.__self__)"),
        ("def up(made=[]):\n    made.append(1)\n    return len(made)", "up()"),
        ("N = 0\ndef up():\n    global N\n    N += 1\n    return N", "up()"),
        ("def up():\n    up.n = getattr(up, 'n', 0) + 1\n    return up.n", "up()"),
        ("class C:\n    n = 0\ndef up():\n    C.n += 1\n    return C.n", "up()"),
        ("def make(n=0):\n    def up():\n        nonlocal n\n        return (n := n + 1)\n"
         "    return up\nup = make()", "up()"),
        ("import itertools\nCOUNT = itertools.count()", "next(COUNT)"),
        ("import os", "open('made', 'a').write('x') and os.path.getsize('made')"),
    ],
)  # fmt: skip
def test_each_check_gets_a_fresh_answer(grade_cells, state, count):
    counting = RIGHT.replace("= {}", f"= {{}}\n        assert ({count}) < 25")
    assert grade_cells(state, counting).status == "passed"


@pytest.mark.parametrize(
    "pool",
    [
        "from multiprocessing.pool import ThreadPool\nPOOL = ThreadPool(8)",
        "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(8)",
    ],
)
def test_a_pool_of_threads_that_is_never_closed_is_fine(grade_cells, pool):
    code = RIGHT.replace("return str(result)", "return list(POOL.map(str, [result] * 8))[0]")
    assert grade_cells(pool, code).status == "passed"


def test_the_users_pytest_settings_do_not_reach_the_checks(grade_cells, monkeypatch, tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --nonsense")
    (tmp_path / "json.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_ADDOPTS", "--nonsense")
    monkeypatch.setenv("PYTHONOPTIMIZE", "2")
    with Grader() as grader:
        assert unmet(grade_cells(LOSES_ZERO, using=grader)) == ["result"]


def test_without_fork_the_results_are_the_same(grade_cells, impatient):
    hangs_once = on_unknown_tool("while tool_name == 'unknown': pass")
    with Grader(timeout=0.2, fork=False) as spawning:
        for code in (RIGHT, LOSES_ZERO, hangs_once, on_unknown_tool("import os; os._exit(3)")):
            assert grade_cells(code, using=spawning) == grade_cells(code, using=impatient)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs a warm parent")
def test_a_killed_parent_is_replaced_and_none_is_left(catalog):
    before = set(psutil.Process().children())
    answer = answer_from_code(catalog["tool-dispatcher"], RIGHT)
    with Grader() as grader:
        assert grader.grade(answer).status == "passed"
        [parent] = set(psutil.Process().children()) - before
        parent.kill()
        parent.wait()
        assert grader.grade(answer).status == "passed"
    assert set(psutil.Process().children()) <= before


def test_stretch_rules_count_when_asked(grade_cells):
    with Grader(stretch=True) as strict:
        result = grade_cells(RIGHT, using=strict)
    assert (result.status, result.score) == ("failed", 66.7)


def test_a_challenge_whose_library_is_missing_fails_nobody(grader, catalog):
    challenge = catalog["tool-dispatcher"].model_copy(update={"requires": ("not_installed",)})
    result = grader.grade(answer_from_code(challenge, LOSES_ZERO))
    assert result.status == "not_started"
    assert "needs not_installed" in result.notes[0]


def test_each_check_gets_the_answers_files_afresh(grader, catalog):
    counting = RIGHT.replace("= {}", "= {}\n        MADE.append(1)\n        assert len(MADE) < 25")
    module = f"from queue import MADE\n{counting}".replace("{tool_name!r}", "{1 / 0}")
    files = {"mine/tools.py": module, "queue.py": "MADE = []"}
    code = "from mine import tools\nToolDispatcher = tools.ToolDispatcher"
    answer = answer_from_code(catalog["tool-dispatcher"], code)
    contents = {name: text.encode() for name, text in files.items()}
    program = replace(answer.program, files=contents, sources=answer.program.sources | files)
    result = grader.grade(replace(answer, program=program))
    assert unmet(result) == ["unknown-tool"]
    [(where, line)] = result.first_unmet.failures[0].failure.lines
    assert where == "mine/tools.py, line 19" and "1 / 0" in line
