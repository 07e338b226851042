"""`drills grade`, `list` and `solution`, and plain pytest, as scripts use them."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support.answers import LOSES_ZERO, RIGHT, notebook


@pytest.fixture
def work(tmp_path, catalog):
    (tmp_path / "right.ipynb").write_text(notebook(RIGHT))
    (tmp_path / "untouched.py").write_text(catalog["llm-judge"].starter, encoding="utf-8")
    (tmp_path / "guide.ipynb").write_text(notebook("print(1)"))
    return tmp_path


def test_a_folder_passes_when_every_started_challenge_does(drills, work):
    run = drills("grade", work)
    assert run.returncode == 0
    assert run.stdout.endswith("1 passed, 1 not started\n")


def test_the_reports(drills, work):
    (work / "wrong.py").write_text(LOSES_ZERO)
    (work / "empty.ipynb").touch()
    run = drills("grade", ".", "--json", "-", "--junit", "out/junit.xml", cwd=work)
    assert run.returncode == 1
    assert "treated as no result" in run.stderr
    report = json.loads(run.stdout)
    assert report["format"] == 1
    assert [(r["source"], r["challenge"], r["status"], r["score"]) for r in report["results"]] == [
        ("empty.ipynb", None, "error", 0),
        ("right.ipynb", "tool-dispatcher", "passed", 100),
        ("untouched.py", "llm-judge", "not_started", 0),
        ("wrong.py", "tool-dispatcher", "failed", 83.3),
    ]
    wrong = report["results"][3]
    assert set(wrong) == {"student", "source", "challenge", "status", "score", "notes", "rules"}
    assert set(wrong["rules"][0]) == {"id", "tier", "met", "checks"}
    assert set(wrong["rules"][0]["checks"][0]) == {"name", "outcome", "message"}
    suites = ElementTree.parse(work / "out/junit.xml").getroot()
    assert [(s.get("errors"), s.get("failures")) for s in suites] == [
        *(("1", "0"), ("0", "0"), ("0", "0"), ("0", "1"))
    ]


@pytest.mark.parametrize(("min_score", "status"), [(25, 0), (25.1, 1)])
def test_min_score_counts_a_missing_challenge_as_0(drills, work, min_score, status):
    run = drills("grade", work, "--track", "foundations", "--min-score", min_score)
    assert run.returncode == status
    assert "over 4 challenges, 25," in run.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["guide.ipynb"], 1, "no answer in this file"),
        (["nowhere"], 2, "does not exist"),
        ([".", "--challenge", "agent-loop"], 2, "no challenge in"),
        ([".", "--challenge", "tool-dispacher"], 2, "Did you mean 'tool-dispatcher'"),
        ([], 2, "Give one of"),
        ([".", "--json", "right.ipynb"], 2, "would overwrite"),
    ],
)
def test_mistakes_get_a_sentence(drills, work, arguments, status, says):
    run = drills("grade", *arguments, cwd=work)
    assert run.returncode == status
    assert says in run.stdout + run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("suffix", ["ipynb", "py"])
def test_mocks_and_hunts_count_only_when_named_by_themselves(drills, tmp_path, suffix):
    drills("init", tmp_path, "--format", suffix)
    drills("hunt", "tool-dispatcher", tmp_path)
    drills("mock", tmp_path)
    [hunt], [mock] = (tmp_path / "hunts").iterdir(), (tmp_path / "mocks").iterdir()
    if suffix == "py":
        (mock / "01_tool_dispatcher.py").write_text(LOSES_ZERO)
    else:
        saved = json.loads(mock.read_text(encoding="utf-8"))
        saved["cells"] += json.loads(notebook(LOSES_ZERO))["cells"]
        mock.write_text(json.dumps(saved))

    def graded(*arguments):
        run = drills("grade", *arguments, "--challenge", "tool-dispatcher", "--json", "-")
        results = json.loads(run.stdout)["results"]
        return run.returncode, [(r["status"], r.get("hunt")) for r in results], run.stderr

    status, results, printed = graded(tmp_path)
    assert (status, results) == (0, [("not_started", None)])
    assert "Name one to grade it" in printed
    assert graded(hunt, mock)[:2] == (1, [("failed", True), ("failed", None)])
    assert graded(tmp_path, "--min-score", 80)[0] == 1
    assert graded(tmp_path, tmp_path / "mocks", "--min-score", 80)[0] == 0


def test_a_printed_solution_passes(drills, catalog, tmp_path):
    printed = drills("solution", "tool-dispatcher").stdout
    assert printed == catalog["tool-dispatcher"].reference
    (tmp_path / "a.py").write_text(printed, encoding="utf-8")
    assert drills("grade", tmp_path, "--stretch").returncode == 0


@pytest.mark.parametrize("arguments", [["list", "--json"], ["--help"]])
def test_light_commands_import_nothing_heavy(drills, arguments):
    run = drills(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert run.returncode == 0 and "click" in imported
    heavy = {"pytest", "IPython", "nbgrader", "nbformat", "langgraph", "anthropic", "openai"}
    assert imported & heavy == set()


def test_list_as_json(drills):
    first = json.loads(drills("list", "--json").stdout)[0]
    assert (first["id"], first["track"]) == ("tool-dispatcher", "foundations")
    assert set(first["rules"][0]) == {"id", "tier", "text"}


def test_plain_pytest_runs_the_checks_on_any_file(catalog, tmp_path):
    (tmp_path / "a.ipynb").write_text(notebook(LOSES_ZERO, "while True: pass"))
    folder = catalog["tool-dispatcher"].folder
    command = [sys.executable, "-m", "pytest", "-x", folder, f"--answer={tmp_path / 'a.ipynb'}"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert run.returncode == 1
    assert "expected the result to be '0', got ''" in run.stdout
