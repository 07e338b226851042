"""What a user is told of a library that is missing."""

import importlib.metadata
import sys

import pytest

from agent_drills.agents.errors import require
from agent_drills.agents.research import NEEDS
from agent_drills.errors import DrillsError


def told(monkeypatch, module, marker, *needs):
    package = module.replace(".", "-")
    listed = [f"{package}>=1; ({marker}) and extra == 'agents'"]
    monkeypatch.setattr(importlib.metadata, "requires", lambda name: listed)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DrillsError) as caught:
        require(*needs)
    return str(caught.value)


def test_the_extra_is_the_advice_where_it_would_install_the_library(monkeypatch):
    said = told(monkeypatch, "onnxruntime", "python_version >= '3'", "onnxruntime")
    assert said.startswith("Not installed: onnxruntime.")
    assert said.endswith('pip install ".[agents]"')


@pytest.mark.parametrize(
    ("module", "needs", "advice"),
    [
        ("onnxruntime", ["onnxruntime"], "Leave out --embeddings minilm"),
        ("langgraph.checkpoint.sqlite", NEEDS, "--no-deps langgraph-checkpoint-sqlite"),
    ],
)
def test_it_is_not_the_advice_where_the_library_has_no_build(monkeypatch, module, needs, advice):
    said = told(monkeypatch, module, "sys_platform == 'another'", *needs)
    assert "has no build" in said
    assert advice in said
    assert ".[agents]" not in said


def test_research_runs_without_sqlite_vec_as_that_advice_says(drills, tmp_path):
    hiding = "import sys; sys.modules['sqlite_vec'] = None"
    (tmp_path / "sitecustomize.py").write_text(hiding, encoding="utf-8")
    run = drills("research", "start", "Churn?", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert (run.returncode, run.stderr) == (0, "")
