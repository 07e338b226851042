"""A folder that says so in its `pyproject.toml` is one answer, whose modules import each other."""

import json
import sys
from pathlib import Path
from unittest import mock

import pytest

from agent_drills.grading.files import grade_file
from agent_drills.grading.finding.folders import MOST_FILES
from support.answers import RIGHT

PROJECT = '[project]\nname = "mine"\n\n[tool.agent-drills]\nchallenge = "tool-dispatcher"\n'
DISPATCHER = "from .text import shown\n" + RIGHT.replace("str(result)", "shown(result)")
FILES = {
    "pyproject.toml": PROJECT,
    "tools/__init__.py": "from tools.dispatcher import ToolDispatcher",
    "tools/dispatcher.py": DISPATCHER,
    "tools/text/__init__.py": "def shown(value):\n    return str(value)\n",
    "tests/test_tools.py": "class ToolDispatcher:\n    'A fake.'",
    "scratch.py": "while True: pass\nfor x in",
}


def write(folder, changes=None):
    for name, text in (FILES | (changes or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def grade(grader, catalog, tmp_path):
    def grade(changes=None):
        [result] = grader.grade_file(write(tmp_path, changes), list(catalog))
        return result

    return grade


def test_the_command_gives_one_result_for_the_folder(drills, tmp_path):
    write(tmp_path / "mine")
    (tmp_path / "pyproject.toml").write_text("not ours, and not TOML")
    for path in (".", "mine"):
        run = drills("grade", path, "--json", "-", cwd=tmp_path)
        [result] = json.loads(run.stdout)["results"]
        assert (result["source"], result["status"], run.returncode) == ("mine", "passed", 0)


def test_without_our_table_each_file_stands_alone(drills, tmp_path):
    write(tmp_path, {"pyproject.toml": '[project]\nname = "mine"'})
    results = json.loads(drills("grade", ".", "--json", "-", cwd=tmp_path).stdout)["results"]
    assert {Path(r["source"]).name: r["status"] for r in results} == {
        "test_tools.py": "not_started",
        "dispatcher.py": "failed",
    }


def test_a_failure_names_each_file_and_line(grade):
    result = grade(
        {
            "tools/dispatcher.py": "from . import text\n"
            + RIGHT.replace("self.tools = {}", "self.tools = text.table()"),
            "tools/text/__init__.py": "def table():\n    return 1 / 0",
        }
    )
    failure = result.first_unmet.failures[0].failure
    assert [location.place for location in failure.locations] == [
        "tools/dispatcher.py",
        "tools/text/__init__.py",
    ]
    assert failure.lines[-1] == ("tools/text/__init__.py, line 2", "return 1 / 0")


@pytest.mark.parametrize("package", ["tools", "no_init"])
def test_a_modules_state_does_not_outlive_a_check(grade, package):
    counting = RIGHT.replace("self.tools = {}", "self.tools = {}; state.LEFT.pop()")
    result = grade(
        {
            "tools/dispatcher.py": f"from {package} import state\n{counting}",
            f"{package}/state.py": "LEFT = list(range(25))",
        }
    )
    assert result.status == "passed"


def test_data_files_come_along_and_links_do_not(grade, tmp_path, tmp_path_factory):
    secret = tmp_path_factory.mktemp("outside") / "secret.txt"
    secret.touch()
    (tmp_path / "link.txt").symlink_to(secret)
    helper = (
        "from pathlib import Path\nTOP = Path(__file__).parents[2]\n"
        "assert not (TOP / 'link.txt').exists()\n"
        "shown = (TOP / 'data' / 'form.txt').read_text().format"
    )
    assert grade({"tools/text/__init__.py": helper, "data/form.txt": "{}"}).status == "passed"


@pytest.mark.parametrize("name", ["01-mine.py", "answer.py", "answer/__init__.py", "queue.py"])
def test_a_module_may_have_any_name(grade, name):
    changes = {name: RIGHT, "tools/dispatcher.py": "", "tools/__init__.py": ""}
    assert grade(changes).status == "passed"


def test_the_starter_in_a_folder_is_not_started(grade, catalog):
    starter = catalog["tool-dispatcher"].starter
    assert grade({"tools/dispatcher.py": starter}).status == "not_started"


def test_given_code_is_taken_from_beside_the_answer(grade, catalog):
    files = {
        "pyproject.toml": PROJECT.replace("tool-dispatcher", "file-editor"),
        "tools/editor.py": catalog["file-editor"].reference,
        "tools/other.py": "class EditorError(Exception): pass",
    }
    result = grade(files)
    assert (result.challenge, result.status) == ("file-editor", "passed")


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"old.py": RIGHT}, "defined in old.py and in tools/dispatcher.py"),
        ({"tools/dispatcher.py": ""}, "No module in this folder defines `ToolDispatcher`"),
        ({"tools/dispatcher.py": "class ToolDispatcher\n"}, "in tools/dispatcher.py, line 1"),
        ({"tools/text/__init__.py": "\n\ndef shown(:"}, "tools/text/__init__.py, line 3"),
        ({"tools/text/__init__.py": "\nimport gone"}, "tools/text/__init__.py, line 2: import"),
        ({"pyproject.toml": "[tool.agent-drills]"}, "challenge: this field is missing"),
        ({"pyproject.toml": PROJECT + "format = 2"}, "from a newer agent-drills"),
        ({f"data/{n}": "" for n in range(MOST_FILES)}, "the limit is 400 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_its_cause(grade, changes, note):
    result = grade(changes)
    assert result.status == "error"
    assert note in "\n".join(result.notes)


def test_what_was_graded_can_be_loaded(grader, catalog, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    [(answer, _)] = grade_file(write(tmp_path), catalog, grader.grade).counted
    with mock.patch.dict(sys.modules):  # The folder's `tests` would displace this project's.
        dispatcher = answer.program.load("mine").ToolDispatcher()
    dispatcher.register("add", "Adds", lambda a, b: a + b)
    assert dispatcher.dispatch("add", '{"a": 1, "b": 2}') == "3"
