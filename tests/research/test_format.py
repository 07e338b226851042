"""Stored runs are plain data, and those that an earlier release left can still be finished."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from agent_drills.agents.research.storage import runs
from agent_drills.agents.research.storage.home import connect, open_home
from agent_drills.agents.research.storage.timeline import timeline
from agent_drills.agents.settings import Settings
from agent_drills.agents.sources.brave import BraveSearch
from support.research import BOTH


@pytest.fixture(params=["format_1.sql", "format_1_4fa5eca.sql"])
def stored(request, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database:
        database.executescript(Path(__file__).with_name(request.param).read_text(encoding="utf-8"))
    with open_home(folder) as home:
        return {run.status: run for run in runs.newest_first(home)}


def test_a_waiting_run_of_format_1_is_approved(research, stored):
    waiting = stored["waiting_approval"]

    run = research("approve", waiting.id, "--json").json

    assert Path(run["published_path"]).read_text(encoding="utf-8") == waiting.request.report
    trace = [span["name"] for span in research("show", waiting.id, "--json").json["trace"]]
    assert trace[-3:] == ["request approval", "publish", "write memory"]
    assert trace.count("plan") == 1


def test_a_killed_run_of_format_1_is_resumed(research, stored):
    run = research("resume", stored["running"].id, "--json").json

    assert (run["status"], len(run["citations"])) == ("waiting_approval", 2)
    trace = [span["name"] for span in research("show", run["run"], "--json").json["trace"]]
    assert [trace.count(name) for name in ("plan", "execute s1", "execute s2")] == [1, 1, 1]


def test_a_run_of_format_1_on_a_users_documents_resumes_without_the_web(
    research, stored, home, documents, monkeypatch
):
    monkeypatch.setenv("BRAVE_API_KEY", "made-up-key")
    searches = []
    monkeypatch.setattr(BraveSearch, "search", lambda self, query: searches.append(query) or [])
    docs = documents("docs", {"well.md": "The Avocet well is 40 metres deep."})
    home.query("UPDATE runs SET settings = json_set(settings, '$.docs', ?)", str(docs))

    resumed = research("resume", stored["running"].id, "--json")

    assert (resumed.json["status"], searches) == ("waiting_approval", [])
    assert "The web is off" in resumed.stderr
    assert home.query("PRAGMA user_version")[0][0] == 2


def test_every_checkpointed_state_is_plain_json(researcher, home):
    researcher().decide(researcher().start(BOTH, Settings()).id, True, "s001")

    with closing(connect(home.folder)) as connection:
        states = [
            saved.checkpoint["channel_values"] for saved in SqliteSaver(connection).list(None)
        ]

    assert len(states) > 10
    for state in states:
        own = {key: value for key, value in state.items() if not key.startswith("__")}
        assert json.loads(json.dumps(own)) == own


def test_the_wait_for_approval_takes_up_none_of_the_timeline(home):
    for name, start, end in (("plan", 100, 130), ("publish", 10**12, 10**12 + 10)):
        span = ("run", name, None, name, start, end, '{"research.step": "s1"}', None)
        home.query("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *span)

    assert [(bar.left, bar.width) for bar in timeline(home, "run")] == [(0, 0.75), (0.75, 0.25)]
