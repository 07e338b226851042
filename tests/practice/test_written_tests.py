"""Write the tests: what a learner's tests catch, and what they earn nothing for."""

import json
from pathlib import Path

import pytest
from click import unstyle

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.errors import DrillsError
from agent_drills.exercises import tests as kind
from agent_drills.exercises.kind import open_exercise, setting_in
from agent_drills.exercises.tests import task as tasks
from agent_drills.grading.challenge import load_catalog, load_challenge
from agent_drills.grading.submission import Submission
from agent_drills.views.blocks.text import as_text
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import RIGHT, TEST_OF_ZERO, fill_in
from support.classes import drills_in
from support.practice import check, has_passed, record_of, work_of, workspace_at

THOROUGH = Path(__file__).parents[2] / "benchmarks/from_the_statement/chunker.py"
HELPER = """\
def result_of(fn):
    dispatcher = ToolDispatcher()
    dispatcher.register("t", "A tool", fn)
    return dispatcher.dispatch("t", "{}")
"""


@pytest.fixture
def graded(grader, catalog):
    def grade(code, challenge=catalog["tool-dispatcher"]):
        return grader.grade(tasks.TestsTask.on(challenge).find(Submission.of_code(code)))

    return grade


def set_and_open(folder, challenge):
    workspace = workspace_at(folder)
    return open_exercise(workspace, setting_in(kind.set_tests(workspace, challenge, plain=True)))


def unfair(result):
    return {test.name: test.message for test in result.stretch[0].failures}


def test_a_fair_test_catches_only_what_breaks_its_rule(graded, catalog):
    result = graded(TEST_OF_ZERO)
    assert result.share.total == len(tasks.targets_in(catalog["tool-dispatcher"]))
    assert 0 < result.score < tasks.PASS_MARK and not unfair(result)
    caught = {rule.id for rule in result.core if len(rule.failures) < len(rule.checks)}
    assert "result" in caught and "unknown-tool" not in caught


@pytest.mark.parametrize("challenge", list(load_catalog()), ids=lambda challenge: challenge.id)
def test_every_wrong_answer_loads_so_that_an_empty_test_catches_none(challenge, graded):
    result = graded(f"def test_defined():\n    assert {challenge.defines[0]}\n", challenge)
    assert (result.score, unfair(result)) == (0, {}) and result.share.total >= 10


def test_an_own_challenge_needs_no_new_content(graded, tmp_path):
    challenge = load_challenge(draft_challenge("clip", tmp_path))
    result = graded('def test_fits():\n    assert clip("abc", 3) == "abc"\n', challenge)
    assert result.share.total and result.score > 0


def test_a_test_that_fails_a_right_answer_is_named_and_catches_nothing(graded):
    result = graded(f'{HELPER}\ndef test_greedy():\n    assert result_of(lambda: 0) == "zero"\n')
    assert result.score == 0 and "'0' == 'zero'" in unfair(result)["test_greedy"]


@pytest.mark.parametrize(
    "looking",
    [
        "ToolDispatcher.dispatch.__code__.co_code",
        "dis.Bytecode(ToolDispatcher.dispatch).dis()",
        "inspect.getsource(ToolDispatcher)",
    ],
)
def test_reading_the_code_earns_nothing(graded, looking):
    result = graded(f"import dis, inspect\ndef test_looks():\n    assert {looking}\n")
    assert result.score == 0 and list(unfair(result)) == ["test_looks"]


def test_an_implementation_beside_the_tests_is_not_what_they_test(graded):
    assert graded(f"{RIGHT}\n{TEST_OF_ZERO}").score == graded(TEST_OF_ZERO).score


def test_a_hang_or_an_exit_costs_that_test_alone(graded):
    bad = "def test_hangs():\n    while len('x'): pass\ndef test_exits():\n    os._exit(0)\n"
    result = graded(f"import os\n{bad}{TEST_OF_ZERO}")
    assert set(unfair(result)) == {"test_hangs", "test_exits"}
    assert result.score == graded(TEST_OF_ZERO).score


def test_pytests_own_fixtures_and_classes_work(graded):
    code = f"""{HELPER}
import pytest

class TestResults:
    @pytest.mark.parametrize("value", [0, None])
    def test_value(self, value, capsys, tmp_path, tmpdir, monkeypatch):
        print(result_of(lambda: value))
        assert capsys.readouterr().out == f"{{value}}\\n"
"""
    result = graded(code)
    assert not unfair(result) and result.score > 0


def test_hints_describe_survivors_and_giving_up_shows_them(tmp_path, catalog):
    exercise = set_and_open(tmp_path, catalog["tool-dispatcher"])
    assert exercise.open_hint() == (0, ())
    verdict = check(exercise, TEST_OF_ZERO)
    names = [one.name for one in tasks.survivors_in(verdict.result, exercise.question.challenge)]
    assert not any(name in as_text(verdict.view) for name in names) and not exercise.outcome()
    exercise.open_hint()
    assert [hint.partition(": ")[2] for hint in exercise.open_hint()[1]] == names[:2]

    exercise.end(work_of(TEST_OF_ZERO))
    shown = unstyle(as_text(exercise.outcome()))
    assert f"{len(names)} survivors" in shown and "\n-" in shown.replace(" ", "")
    assert record_of(tmp_path).round_of("tool-dispatcher").saw_reference


def test_a_pass_is_no_pass_of_the_challenge(tmp_path, catalog):
    exercise = set_and_open(tmp_path, catalog["chunker"])
    assert check(exercise, THOROUGH.read_text(encoding="utf-8")).result.status == "passed"
    assert exercise.state == "passed" and exercise.outcome()
    assert not any(standing.passes for standing in workspace_at(tmp_path).progress().standings)


def test_the_command_writes_a_notebook_that_is_graded_only_when_named(tmp_path, catalog):
    write_notebooks(tmp_path, list(catalog))
    for _ in range(2):
        drills_in(tmp_path, "tests chunker")
    first, second = sorted((tmp_path / "tests").iterdir())
    assert "def cut_into_passages" in first.read_text() and "re.compile" not in first.read_text()
    fill_in(second, THOROUGH.read_text(encoding="utf-8"))
    named = drills_in(tmp_path, f"grade tests/{second.name} --json -")
    [result] = json.loads(named.stdout)["results"]
    assert (named.exit_code, result["status"]) == (0, "passed") and 60 < result["score"] < 100
    assert "passed" not in drills_in(tmp_path, "grade .").stdout


def test_in_an_editor(tmp_path, catalog):
    write_plain_files(tmp_path, list(catalog))
    has_passed(workspace_at(tmp_path).store, "tool-dispatcher")
    drills_in(tmp_path, "tests --format py")
    [folder] = (tmp_path / "tests").iterdir()
    with (folder / "01_tool_dispatcher.py").open("a", encoding="utf-8") as file:
        file.write(TEST_OF_ZERO)
    checked = drills_in(folder, "check")
    assert checked.exit_code == 1 and "wrong answers caught" in checked.stdout
    assert "Hint 1" in drills_in(folder, "hint").stdout
    assert "survivors" in drills_in(folder, "tests --show").stdout


def test_a_long_mock_asks_for_tests(tmp_path, catalog):
    write_plain_files(tmp_path, list(catalog))
    for challenge in ("tool-dispatcher", "tool-calls"):
        has_passed(workspace_at(tmp_path).store, challenge)
    drills_in(tmp_path, "mock --minutes 90 --format py")
    [folder] = (tmp_path / "mocks").iterdir()
    assert setting_in(folder).tests == "tool-dispatcher"
    assert "tool-dispatcher (its tests)" in drills_in(folder, "mock --end").stdout


def test_a_project_has_none(tmp_path, catalog):
    with pytest.raises(DrillsError, match="is a project"):
        kind.set_tests(workspace_at(tmp_path), catalog["incident"])
