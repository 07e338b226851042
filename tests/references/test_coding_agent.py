"""The coding-agent reference as a real program: real SDKs, local servers, and real processes."""

import json
import os
import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from support.model_servers import Fail, Say, every_host_at, serve

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Its shell tool needs a Unix.")

PYTEST = "python -m pytest -q"
KEYS = {"ANTHROPIC_API_KEY": "for-anthropic", "OPENAI_API_KEY": "for-openai"}
MEND = ("edit_file", {"path": "paging.py", "old": "items // per_page", "new": "-(-items // 10)"})
CUT_OFF = Say(calls=[MEND], stop="max_tokens")
LOOK = [("list_files", {"path": "."}), ("read_file", "{not JSON")]


@pytest.fixture(scope="module")
def reference(drills, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coding_agent") / "reference"
    drills("solution", "coding-agent", "--out", folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def _surroundings(reference, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(reference))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("CODER_API_KEY", "CODER_MODEL"):
        monkeypatch.delenv(name, raising=False)
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)


@pytest.fixture
def main(reference, monkeypatch):
    """What `[project.scripts]` names, in this process, which has imported the SDKs already."""
    scripts = tomllib.loads((reference / "pyproject.toml").read_text())["project"]["scripts"]
    module, name = scripts["coder"].split(":")
    monkeypatch.syspath_prepend(reference)
    yield getattr(import_module(module), name)
    for name in [name for name in sys.modules if name.partition(".")[0] == "coder"]:
        del sys.modules[name]


def at(server):
    return ["--model", server.model_name, "--base-url", server.url]


@pytest.mark.parametrize("wire", ["anthropic", "openai"])
def test_the_command_mends_a_failing_test(wire, reference, tmp_path):
    case = tomllib.loads((reference / "evals.toml").read_text())["cases"][0]
    for name, text in (case["files"] | case["tests"]).items():
        (tmp_path / name).write_text(text)
    test = ("shell", {"command": PYTEST})
    script = [
        Say("I will look.", [test, *LOOK], thinking="Tests first."),
        Say(calls=[MEND], thinking="It rounds down.", input_tokens=200_000),
        Say("I have mended paging.py."),
        Say(calls=[test, ("shell", {"command": "echo key=$OPENAI_API_KEY."})]),
        Say("Mended."),
    ]
    with serve(wire, script) as server:
        command = [sys.executable, "-m", "coder", case["task"], "--allow", PYTEST, *at(server)]
        done = subprocess.run(command, cwd=tmp_path, input="y\ny\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout, server.refusals) == (0, "Mended.\n", []), done.stderr
    assert re.findall(r"Allow (\w+)\?", done.stderr) == ["edit_file", "shell"]
    second, last = json.dumps(server.requests[1]), json.dumps(server.requests[-1])
    assert "1 failed" in second and "unexpected keyword argument" in second
    assert "1 passed" in last and "I have mended" in last and "1 failed" not in last
    assert "key=." in last
    assert not any(key in str(headers) for headers in server.headers for key in KEYS.values())


def test_a_command_is_stopped_at_its_limit_with_its_children(main, tmp_path):
    command = "trap '' TERM; sleep 30 & echo $! > child; echo started; wait"
    with serve("openai", [Say(calls=[("shell", {"command": command})]), Say("Hung.")]) as server:
        assert main(["Go", "--root", str(tmp_path), "--yes", "--timeout", "0.5", *at(server)]) == 0
    result = server.requests[-1]["messages"][-1]["content"]
    assert result.startswith("Error") and "timed out" in result and "started" in result
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int((tmp_path / "child").read_text())).status() == "zombie"


@pytest.mark.parametrize(
    ("wire", "host"), [("anthropic", "api.anthropic.com"), ("responses", "api.openai.com")]
)
def test_a_providers_key_goes_to_its_own_host(main, monkeypatch, wire, host):
    script = [Say("I will look.", LOOK, thinking="Files first."), Say("Seen.")]
    with serve(wire, script) as server, every_host_at(server.port):
        for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.port}")
        assert main(["Look", "--model", server.model_name]) == 0
        key = os.environ[f"{server.model_name.partition(':')[0].upper()}_API_KEY"]
    sent = [(headers["host"], headers["authorization"]) for headers in server.headers]
    assert sent == [(host, f"Bearer {key}")] * 2


@pytest.mark.parametrize("wire", ["anthropic", "openai"])
def test_another_host_gets_only_its_own_key(main, monkeypatch, wire):
    monkeypatch.setenv("CODER_API_KEY", "its-own")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "for-anthropic")
    monkeypatch.setenv(f"{wire.upper()}_CUSTOM_HEADERS", f"X-Team: for-{wire}")
    with serve(wire, [Say("Hello.")]) as server:
        assert main(["Hello", *at(server)]) == 0
    assert server.headers[0]["authorization"] == "Bearer its-own"
    assert "for-" not in str(server.headers[0])


@pytest.mark.parametrize(
    ("wire", "step"), [("openai", Fail(401)), ("openai", CUT_OFF), ("anthropic", CUT_OFF)]
)
def test_a_refusal_or_a_cut_off_reply_is_one_line(main, capsys, wire, step):
    with serve(wire, [step]) as server:
        assert main(["Hello", *at(server)]) == 1
    assert re.fullmatch(r"coder: .+\n", capsys.readouterr().err)


def test_the_bundled_eval_tells_work_from_a_claim(main, reference, capsys):
    with serve("openai", [Say(calls=[MEND]), Say("Mended."), Say("Renamed.")]) as server:
        assert main(["--eval", str(reference / "evals.toml"), "--yes", *at(server)]) == 1
    out = capsys.readouterr().out
    assert out.startswith("last-page (240 tokens): passed\n") and out.endswith("1 of 2 passed\n")


def test_each_lessons_example_runs(main, catalog, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for path in catalog["coding-agent"].statement_paths:
        [example] = re.findall(r"```python\n(.*?)```", path.read_text(), re.DOTALL)
        exec(compile(example, path.name, "exec"), {})
