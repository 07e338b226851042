"""Which secrets each host is sent. Every request ends at a local server, whatever its address."""

import json
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from agent_drills.agents.errors import ModelError
from agent_drills.agents.model import Request
from agent_drills.agents.models import open_model
from agent_drills.agents.notebook.assistant import AssistantChat
from agent_drills.agents.notebook.research import ResearchTour
from agent_drills.cli import main
from support.loopback import Response
from support.model_servers import PATHS, WIRES, Fail, Say, every_host_at, serve

both_wires = pytest.mark.parametrize("wire", WIRES)

HELLO = Request([{"role": "user", "content": "Hello"}])
VARIABLES = (
    *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
)


@pytest.fixture
def secrets(monkeypatch):
    """All that the SDKs pick up from the environment. Each value holds the word "secret"."""
    for variable in VARIABLES:
        monkeypatch.setenv(variable, f"secret-{variable}")
    for provider in ("OPENAI", "ANTHROPIC"):
        headers = "X-Gateway-Token: secret-1\nAuthorization: Bearer secret-2\nX-Api-Key: secret-3"
        monkeypatch.setenv(f"{provider}_CUSTOM_HEADERS", headers)


def keys_sent(server):
    assert "secret" not in "".join(map(str, server.headers))
    return {headers["Authorization"] for headers in server.headers}


def drills(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@both_wires
@pytest.mark.parametrize(
    "command", [["ask", "Hi"], ["agent", "Hi"], ["research", "start", "Hi"], ["research", "eval"]]
)
def test_another_host_gets_only_its_own_key(wire, command, secrets, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRILLS_API_KEY", "for-this-host")
    with serve(wire, []) as server:
        drills(*command, "--model", server.model_name, "--base-url", server.url)
    assert keys_sent(server) == {"Bearer for-this-host"}


@both_wires
def test_so_it_is_in_the_notebooks_and_for_a_host_that_a_variable_names(
    wire, secrets, monkeypatch, tmp_path
):
    with serve(wire, []) as server:
        monkeypatch.setenv(f"{wire.upper()}_BASE_URL", server.url)
        AssistantChat(None, server.model_name).ask("Hi")
        ResearchTour(None, server.model_name, home=tmp_path).start("Hi")
    assert len(server.headers) == 2
    assert keys_sent(server) == {"Bearer not-needed"}


def test_no_credentials_file_is_read_for_another_host(monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_PROFILE", "missing")  # The SDK would raise, if it looked.
    with serve("anthropic", [Say("Hi")]) as server:
        open_model(server.model_name, server.url).complete(HELLO)
    assert keys_sent(server) == {"Bearer not-needed"}


@both_wires
@pytest.mark.parametrize(
    "address",
    [
        "http://api.{}.com",
        "https://api.{}.com:8443",
        "https://api.{}.com.model.test",
        "https://xapi.{}.com",
    ],
)
def test_an_address_that_only_looks_like_the_providers_is_another_host(wire, address, secrets):
    url = address.format(wire) + ("/v1" if wire == "openai" else "")
    with serve(wire, [Say("Hi")]) as server, every_host_at(server.port):
        open_model(server.model_name, url).complete(HELLO)
    assert keys_sent(server) == {"Bearer not-needed"}


@both_wires
def test_a_name_and_password_in_the_address_go_to_its_host(wire, secrets):
    with serve(wire, [Say("Hi")]) as server:
        open_model(server.model_name, server.url.replace("//", "//me:pw@")).complete(HELLO)
    assert keys_sent(server) == {"Basic bWU6cHc="}


@pytest.mark.parametrize(
    ("wire", "variable"),
    [
        ("responses", "OPENAI_API_KEY"),
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("anthropic", "ANTHROPIC_AUTH_TOKEN"),
    ],
)
def test_a_provider_gets_its_own_key_and_no_other(wire, variable):
    others = ("DRILLS_API_KEY", "ANTHROPIC_API_KEY" if wire == "responses" else "OPENAI_API_KEY")
    with (
        serve(wire, [Say("Hi")]) as server,
        every_host_at(server.port),
        patch.dict("os.environ", dict.fromkeys(others, "secret") | {variable: "its-own"}),
    ):
        open_model(server.model_name).complete(HELLO)
    assert keys_sent(server) == {"Bearer its-own"}


@both_wires
def test_a_redirect_is_not_followed(wire):
    with serve(wire, [Say("Hi")]) as other:
        target = f"http://127.0.0.1:{other.port}{PATHS[wire]}"
        moved = Response(status=307, headers={"Location": target})
        with serve(wire, [moved]) as server, pytest.raises(ModelError, match="HTTP 307"):
            open_model(server.model_name, server.url).complete(HELLO)
    assert other.headers == []


@both_wires
def test_a_host_that_wants_a_key_is_told_of_and_a_run_then_resumes_there(
    wire, secrets, monkeypatch, tmp_path
):
    variable, home = f"{wire.upper()}_BASE_URL", ("--home", tmp_path, "--json")
    with serve(wire, [Fail(401, "No key.")]) as server, serve(wire, []) as other:
        monkeypatch.setenv(variable, server.url)
        failed = drills("research", "start", "Hi", "--model", server.model_name, *home)
        monkeypatch.setenv(variable, other.url)
        monkeypatch.setenv("DRILLS_API_KEY", "for-this-host")
        drills("research", "resume", json.loads(failed.stdout)["run"], *home)
    assert "wants a key: set DRILLS_API_KEY" in failed.stderr
    assert keys_sent(server) == {"Bearer not-needed", "Bearer for-this-host"}
    assert other.headers == []
