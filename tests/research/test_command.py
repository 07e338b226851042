"""What a person sees of `drills research`, with good input and with bad."""

import sqlite3
from contextlib import closing

import pytest

from agent_drills.agents import errors
from agent_drills.agents.sources import index as indexing
from support.research import CHURN, UPTIME

WELL = "How deep is the Avocet well?"


def refusal(result):
    assert result.exit_code == 2
    return result.stderr.splitlines()[-1]


def test_json_is_one_object_with_the_fixed_keys(research):
    result = research("start", CHURN, "--json")

    assert set(result.json) >= {"run", "status", "published", "report", "citations", "gaps"}
    assert set(result.json["citations"][0]) == {"id", "source"}
    assert result.json["cost_cents"] == 0
    assert "not an LLM" in result.stderr


def test_runs_are_listed_newest_first(research):
    first, second = (research("start", q, "--json").json["run"] for q in (CHURN, UPTIME))
    research("deny", first)

    assert [run["run"] for run in research("list", "--json").json["runs"]] == [second, first]
    listed = research("list").stdout
    assert listed.index("waiting for approval") < listed.index("denied")


@pytest.mark.parametrize("command", ["show", "resume", "approve", "deny"])
def test_an_unknown_run_is_named_and_starts_nothing(research, folder, command):
    assert "no run '../nope'" in refusal(research(command, "../nope"))
    assert research("list", "--json").json == {"runs": []}
    assert not folder.exists()


def test_a_missing_or_empty_folder_of_documents_starts_no_run(research, documents, tmp_path):
    assert "does not exist" in refusal(research("start", WELL, "--docs", tmp_path / "missing"))
    assert "holds no readable" in refusal(research("start", WELL, "--docs", documents("e", {})))
    assert research("list", "--json").json == {"runs": []}


def test_an_unreadable_document_is_named_and_the_approver_is_told(research, documents):
    docs = documents("docs", {"well.md": "The Avocet well is 40 metres deep."})
    (docs / "scan.txt").write_bytes(bytes(range(256)))

    result = research("start", WELL, "--docs", docs, "--json")

    assert "scan.txt" in result.stderr
    assert "40 metres" in result.json["report"]
    assert result.json["gaps"] == ["1 file could not be read or searched: scan.txt."]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([" "], "question is empty"),
        (["why " * 1000], "the limit is 2,000"),
        (["caf\udce9"], "not text"),
        ([CHURN, "--scope", ""], "scope is empty"),
        ([CHURN, "--model", "gpt"], "no model 'gpt'"),
    ],
)
def test_a_wrong_call_is_refused_with_its_cause(research, args, cause):
    assert cause in refusal(research("start", *args))


def test_a_decision_needs_a_name(research):
    run_id = research("start", CHURN, "--json").json["run"]

    assert "actor's name is empty" in refusal(research("approve", run_id, "--actor", " "))
    assert research("show", run_id, "--json").json["status"] == "waiting_approval"


def test_documents_are_indexed_once_not_for_each_question(research, documents, monkeypatch):
    docs = documents("docs", {f"{n}.md": f"Well w{n} is {n} metres deep." for n in range(200)})
    opened, read = [], indexing.read_document
    monkeypatch.setattr(indexing, "read_document", lambda path: opened.append(path) or read(path))
    research("start", "How deep is well w7?", "--docs", docs)
    assert len(opened) == 200
    opened.clear()

    run = research("start", "How deep is well w123?", "--docs", docs, "--json").json

    assert "123 metres" in run["report"]
    assert opened == []


def test_a_run_remembers_its_documents_from_any_folder(research, documents, home, monkeypatch):
    docs = documents("docs", {"well.md": "The Avocet well is 40 metres deep."})
    monkeypatch.chdir(docs.parent)

    research("start", WELL, "--docs", "docs")

    (row,) = home.query("SELECT json_extract(settings, '$.docs') FROM runs")
    assert row[0] == str(docs.resolve())


def test_a_documents_text_is_never_terminal_markup(research, documents):
    docs = documents("docs", {"well.md": "The Avocet well is \x1b[2J40 metres deep."})
    run_id = research("start", f"[/bold] {WELL}", "--docs", docs, "--json").json["run"]

    for shown in (research("show", run_id).stdout, research("list").stdout):
        assert "[/bold]" in shown
        assert "\x1b" not in shown


def test_a_newer_format_is_refused(research, folder):
    research("start", CHURN)
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")

    assert "format 3" in refusal(research("list"))


def test_a_damaged_database_is_named_and_left_alone(research, folder):
    folder.mkdir()
    (folder / "runs.sqlite").write_bytes(b"Not a database." * 100)

    assert "runs.sqlite cannot be used" in refusal(research("start", CHURN))
    assert (folder / "runs.sqlite").read_bytes() == b"Not a database." * 100


@pytest.mark.parametrize("args", [["start", CHURN], ["list"], ["eval"]])
def test_without_the_extra_it_says_what_to_install(research, monkeypatch, args):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)

    assert '".[agents]"' in refusal(research(*args))
