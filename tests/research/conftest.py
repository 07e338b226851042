"""Fixtures for the research agent: a home, the agent with a chosen model, and its command."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from agent_drills.agents.research.agent import Researcher
from agent_drills.agents.research.equipment import equip
from agent_drills.agents.research.storage.home import open_home
from agent_drills.cli import main


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def home(folder):
    with open_home(folder) as opened:
        yield opened


@pytest.fixture
def researcher(home):
    """Makes an agent whose equipment has these fields replaced."""

    def make(model=None, **fields):
        fields |= {"model": model} if model else {}
        return Researcher(home, equip=lambda *given: replace(equip(*given), **fields))

    return make


@pytest.fixture
def research(folder):
    """Runs `drills research` in this process. With --json, the result has `.json`."""

    def run(*args):
        args = ["research", *map(str, args), "--home", str(folder)]
        result = CliRunner().invoke(main, args, catch_exceptions=False)
        if "--json" in args and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def documents(tmp_path):
    """Writes a folder of documents, from their names and texts."""

    def write(name, texts):
        (tmp_path / name).mkdir()
        for file_name, text in texts.items():
            (tmp_path / name / file_name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
