"""Settings made for other programs neither send a run's text away nor empty its trace."""

import os
import subprocess
import sys

import pytest

from support.loopback import Response, loopback
from support.research import CHURN

# The agent runs to its end. Then a graph that is not ours shows that tracing was really on.
PROGRAM = """
import pathlib, sys
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.langchain import wait_for_all_tracers
from agent_drills.agents.research.agent import Researcher
from agent_drills.agents.research.storage.home import open_home
from agent_drills.agents.settings import Settings

with open_home(pathlib.Path("home")) as home:
    run = Researcher(home).start(sys.argv[1], Settings())
    assert Researcher(home).decide(run.id, True, "Student One").published, run.error
RunnableLambda(str.upper).invoke("another program")
wait_for_all_tracers()
"""


@pytest.mark.parametrize("variable", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING"])
def test_nothing_is_posted_to_langsmith(variable, tmp_path):
    received = []

    def langsmith(request):
        received.append(request.body)
        return Response({})

    with loopback(langsmith) as port:
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("LANGCHAIN", "LANGSMITH"))}
        settings = {
            variable: "true",
            "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{port}",
            "LANGSMITH_API_KEY": "made-up-key",
            "LANGSMITH_DISABLE_RUN_COMPRESSION": "true",
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-c", PROGRAM, CHURN]
        subprocess.run(command, cwd=tmp_path, env=ours | settings, check=True)

    posted = b"".join(received)
    assert b"another program" in posted
    assert b"churn" not in posted


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OTEL_SDK_DISABLED", "true"),
        ("OTEL_TRACES_SAMPLER", "always_off"),
        ("OTEL_ATTRIBUTE_COUNT_LIMIT", "1"),
        ("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "1"),
    ],
)
def test_the_trace_is_whole_whatever_opentelemetry_is_told(research, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)

    run = research("start", CHURN, "--json").json["run"]

    trace = research("show", run, "--json").json["trace"]
    assert [span["tokens"] > 0 for span in trace if span["step"] == "plan" and span["is_call"]] == [
        True
    ]
    assert os.environ[variable] == value
