"""The Gradescope autograder, run in a scratch folder that is laid out as Gradescope's is."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from agent_drills.course.gradescope.archive import write_autograder
from agent_drills.grading.challenge import load_catalog
from support.classes import (
    NAME,
    RIGHT,
    SECRET,
    WRONG,
    drills_in,
    notebook,
    write_exam,
    write_folder,
    zipped,
)
from support.confinement import environment_with


@pytest.fixture(scope="module")
def packed(tmp_path_factory, drills):
    folder = tmp_path_factory.mktemp("gradescope")
    _, answer = write_exam(folder / "own")
    chosen = ["--challenge", "tool-dispatcher", "--challenge", "tool-calls", "--challenge", "exam"]
    options = [*chosen, "--challenges", folder / "own", "--points", 30]
    done = drills("course", "gradescope", folder / "autograder.zip", *options)
    assert done.returncode == 0, done.stderr
    with ZipFile(folder / "autograder.zip") as archive:
        yield archive, answer


def test_the_zip_has_what_gradescope_asks_for_and_no_answer(packed):
    archive, _ = packed
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o111
        assert archive.read(script).startswith(b"#!/usr/bin/env bash\n")
    names = archive.namelist()
    assert [name for name in names if "solution" in name] == [
        "lib/agent_drills_solutions/__init__.py"
    ]
    assert not [name for name in names if "/right/" in name or name.endswith("wrong.toml")]


def test_setup_installs_every_library_that_the_engine_imports(packed):
    archive, _ = packed
    engine = [name for name in archive.namelist() if name.startswith("lib/agent_drills/grading/")]
    source = "".join(archive.read(name).decode() for name in engine)
    imported = set(re.findall(r"(?m)^ *(?:import (\w+)[\w.]*$|from (\w+)[\w.]* import )", source))
    libraries = {"".join(groups).lower() for groups in imported} - sys.stdlib_module_names
    required = set(re.findall(r"(?m)^\w+", archive.read("requirements.txt").decode()))
    brought_along = {"pydantic_core", "_pytest"}
    assert {name for name in libraries - required if "agent_drills" not in name} <= brought_along
    assert "psutil" in libraries


def test_setup_asks_for_this_version_of_python(packed):
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    assert f"venv --python {version} " in packed[0].read("setup.sh").decode()


def run_autograder(archive, root, submission, spoiled=None):
    if os.name == "nt":
        pytest.skip("Gradescope runs Linux")
    archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    write_folder(root / "source", spoiled or {})
    write_folder(root / "submission", submission)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "run_autograder"], cwd=root, env={"PATH": path})
    results = json.loads((root / "results" / "results.json").read_bytes())
    assert "score" in results or all("score" in test for test in results["tests"]), "the spec"
    return results


def test_run_autograder_writes_the_results(packed, tmp_path):
    archive, exam = packed
    files = {"hw.zip": zipped({NAME: notebook(WRONG)}), "b.py": exam, "c.ipynb": ""}
    results = run_autograder(archive, tmp_path, files)
    *tests, hidden = results.pop("tests")
    assert results["score"] == 13.33
    assert [(test["score"], test["max_score"]) for test in tests] == [(8.33, 10), (0, 10), (5, 10)]
    assert "✗ listing" in tests[0]["output"]
    assert "c.ipynb\n    The file is empty." in results["output"]
    assert SECRET not in str([results, tests])
    assert SECRET in hidden["output"] and hidden["visibility"] == "after_published"


def test_an_exams_results_wait_where_an_answer_could_read_its_hidden_checks(packed, tmp_path):
    archive, exam = packed
    environment_with(tmp_path / "source" / "lib")
    tests = run_autograder(archive, tmp_path, {"a.py": RIGHT, "b.py": exam})["tests"]
    assert [test.get("visibility") for test in tests] == [None, None, *["after_published"] * 2]


@pytest.mark.parametrize("command", ["gradescope", "init"])
def test_a_project_is_refused(command, tmp_path):
    run = drills_in(tmp_path, f"course {command} out.zip --challenge incident")
    assert "is a project" in run.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("file", ["cases.py", "challenge.toml"])
def test_a_broken_challenge_costs_no_other_its_marks(file, packed, tmp_path):
    archive, exam = packed
    spoiled = {n: "?" for n in archive.namelist() if re.fullmatch(f"challenges/.*/{file}", n)}
    results = run_autograder(archive, tmp_path, {"a.py": RIGHT, "b.py": exam}, spoiled)
    assert results["score"] == 10
    assert "score" not in results["tests"][2] and "exam: This could not" in results["output"]


def test_if_the_engine_fails_there_are_results_and_no_score(packed, tmp_path):
    results = run_autograder(packed[0], tmp_path, {"a.py": RIGHT}, {"drills.json": "?"})
    assert "score" not in results and results["tests"] == []
    assert "no fault of your answer" in results["output"]


def test_with_nothing_graded_there_is_no_score(packed, tmp_path):
    archive, _ = packed
    spoiled = {name: "?" for name in archive.namelist() if re.search("challenges/.*/checks", name)}
    answers = {f"{c}.py": load_catalog()[c].reference for c in ("tool-dispatcher", "tool-calls")}
    results = run_autograder(archive, tmp_path, answers | {"b.py": packed[1]}, spoiled)
    assert "score" not in results and results["tests"] == []
    assert results["output"].count("This could not be graded") == 3


def test_every_reference_earns_full_marks(catalog, tmp_path):
    challenges = [challenge for challenge in catalog if not challenge.install_advice]
    write_autograder(tmp_path / "a.zip", challenges, len(challenges), timeout=1, stretch=True)
    with ZipFile(tmp_path / "a.zip") as archive:
        results = run_autograder(archive, tmp_path, {f"{c.id}.py": c.reference for c in challenges})
    assert [test for test in results["tests"] if test.get("score") != 1] == []
    assert results["score"] == len(challenges)
