"""`drills ask`, as it is typed."""

import json
from importlib.util import find_spec

import nbformat
import pytest
from click.testing import CliRunner

from agent_drills.agents.assistant import PARTS
from agent_drills.cli import main
from support.model_servers import Fail, Say, serve


def ask(*arguments, **options):
    return CliRunner().invoke(
        main, ["ask", *map(str, arguments)], catch_exceptions=False, **options
    )


def save_notebook(path, source):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)


def test_it_shows_its_steps_and_says_that_it_is_no_llm():
    run = ask("What", "is", "6 * 7?")
    assert run.exit_code == 0
    for words in (
        "not an LLM",
        'calculator {"expression": "6 * 7"}',
        "6 * 7 = 42",
        "No score",
    ):
        assert words in run.stdout


def test_json_is_one_object_even_when_the_learners_code_prints(drills, catalog, tmp_path):
    loop = catalog["agent-loop"].reference.replace(
        "        reply = llm(messages)", "        print('my loop')\n        reply = llm(messages)"
    )
    memory = catalog["sliding-window-memory"].reference.replace("// 4 + 4", "// 4")
    save_notebook(tmp_path / "loop.ipynb", loop)
    save_notebook(tmp_path / "memory.ipynb", memory)
    save_notebook(tmp_path / "judge.ipynb", catalog["llm-judge"].starter)
    run = drills("ask", "--json", "--mine", tmp_path, "What is 6 * 7?")
    parts = dict.fromkeys(PARTS, "reference") | {"agent-loop": "mine"}
    assert json.loads(run.stdout) == {
        "answer": "6 * 7 = 42",
        "route": "tools",
        "score": None,
        "parts": parts,
    }
    assert "my loop" in run.stderr
    assert "not an LLM" in run.stderr
    assert "memory.ipynb is left out. It misses the core rules: tokens" in run.stderr


def test_all_its_parts_can_be_mine(drills, catalog, tmp_path):
    for challenge in catalog.select(PARTS):
        source = (challenge.folder / "right" / "core_only.py").read_text(encoding="utf-8")
        save_notebook(tmp_path / f"{challenge.stem}.ipynb", source)
    run = drills("ask", "--mine", tmp_path, input="What is 6 * 7?\nWhy did churn rise?\n")
    assert (run.returncode, run.stderr) == (0, "")
    for words in ("Reference parts: none.", "(your semantic-router)", "= 42", "4.8%"):
        assert words in run.stdout


def test_a_chat_remembers_until_it_is_cleared():
    run = ask(input="What was revenue in Q3?\n\nAnd in Q1?\n/clear\nAnd in Q2?\n/quit\n6 * 7\n")
    assert run.exit_code == 0
    assert "Revenue in Q1 was $4.2 million." in run.stdout
    assert run.stdout.count(" 0 earlier messages") == 2
    assert "= 42" not in run.stdout


def test_a_chat_outlives_bytes_that_are_no_text():
    assert "6 * 7 = 42" in ask(input=b"caf\xe9\n6 * 7\n").stdout


def test_a_chat_outlives_a_refused_request():
    with serve("openai", [Fail(400, "Too long."), Say("Hello."), Say("{}")]) as server:
        run = ask("--model", "openai:tiny", "--base-url", server.url, input="One\nTwo\n")
    assert run.exit_code == 1
    assert run.stderr == "Error: openai:tiny refused the request (HTTP 400): Too long.\n"
    assert "Hello." in run.stdout
    assert "cost unknown" in run.stdout
    assert "One" not in json.dumps(server.requests[1])


def test_a_refused_request_is_one_line():
    with serve("anthropic", [Fail(401, "Bad key.")]) as server:
        run = ask("--model", server.model_name, "--base-url", server.url, "--json", "Hello")
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (1, "", 1)


def test_a_document_stays_text_in_the_terminal(tmp_path):
    (tmp_path / "a.md").write_text("Bees [bold]hum[/] :bee: \x1b[2J here.", encoding="utf-8")
    (tmp_path / "b.txt").write_bytes(b"\xff")
    run = ask("--docs", tmp_path, "Where do bees hum?", color=True)
    assert r"Bees [bold]hum[/] :bee: \x1b[2J here. [a.md]" in run.stdout
    assert "Left out b.txt" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--docs", "nowhere", "Hi"], "nowhere does not exist"),
        (["--json"], "needs a MESSAGE"),
        (["--model", "gpt", "Hi"], "There is no model"),
        ([" "], "empty"),
    ],
)
def test_a_wrong_call_is_one_line(arguments, words):
    run = ask(*arguments)
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    assert words in run.stderr


def test_without_the_extra_it_runs_offline_and_says_what_the_rest_needs(drills, tmp_path):
    extra = ["anthropic", "openai", "httpx2", "trafilatura", "onnxruntime", "numpy", "langgraph"]
    hiding = f"import sys; sys.modules.update(dict.fromkeys({extra}))"
    (tmp_path / "sitecustomize.py").write_text(hiding, encoding="utf-8")
    env = {"PYTHONPATH": str(tmp_path), "DRILLS_CACHE_DIR": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert "99.95%" in drills("ask", "What uptime is claimed?", env=env).stdout
    for flag in (["--model", "openai:any"], ["--embeddings", "minilm"]):
        run = drills("ask", *flag, "Hello", env=env)
        assert run.returncode == 2
        assert 'pip install ".[agents]"' in run.stderr


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="ONNX Runtime has no build here")
def test_embeddings_that_cannot_be_downloaded_are_one_line(drills, tmp_path):
    env = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = drills("ask", "--embeddings", "minilm", "Hello", env=env)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "Cannot download Xenova/all-MiniLM-L6-v2" in run.stderr
