"""Proxies in the environment. Each proxy, and each server behind one, is a local one."""

import os
import select
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager

import pytest

from agent_drills.agents.errors import ModelError, SourceUnavailable
from agent_drills.agents.model import Request
from agent_drills.agents.models import open_model
from agent_drills.agents.sources.brave import BraveSearch
from agent_drills.errors import DrillsError
from support.loopback import Response, loopback
from support.model_servers import WIRES, Say, serve

HELLO = Request([{"role": "user", "content": "Hello"}])


@pytest.fixture(autouse=True)
def _no_other_proxy(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)


@contextmanager
def socks_proxy(monkeypatch, target_port):
    """Relays every connection to that local port, or hangs up. Yields the hosts asked for."""
    hosts = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(3)
            if target_port is None:
                return
            client.sendall(b"\x05\x00")
            hosts.append(client.recv(300)[5:-2].decode())
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(("127.0.0.1", target_port)) as target:
                other = {client: target, target: client}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{proxy.server_address[1]}")
        try:
            yield hosts
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("wire", WIRES)
def test_a_model_is_reached_through_a_socks_proxy_unless_it_is_on_this_machine(wire, monkeypatch):
    with serve(wire, [Say("Hi")] * 2) as server, socks_proxy(monkeypatch, server.port) as hosts:
        for url in (server.url, server.url.replace("127.0.0.1", "model.test")):
            assert open_model(server.model_name, url).complete(HELLO).text == "Hi"
    assert hosts == ["model.test"]


def test_a_web_search_goes_through_it_too(monkeypatch):
    with loopback(lambda request: Response({})) as port, socks_proxy(monkeypatch, port) as hosts:
        assert BraveSearch("key", "http://search.test/").search("otters") == []
    assert hosts == ["search.test"]


@pytest.mark.parametrize("wire", WIRES)
def test_a_proxy_that_hangs_up_is_named(wire, monkeypatch):
    with socks_proxy(monkeypatch, None):
        with pytest.raises(ModelError, match="Check the proxy"):
            open_model(f"{wire}:any", "http://model.test").complete(HELLO)
        with pytest.raises(SourceUnavailable, match="Check the proxy"):
            BraveSearch("key", "http://search.test/").search("otters")


@pytest.mark.parametrize("scheme", ["socks", "socks4"])
def test_a_kind_of_proxy_that_cannot_be_used_is_one_line_without_its_password(scheme, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@127.0.0.1:1")
    with pytest.raises(DrillsError, match="socks5://HOST:PORT") as caught:
        open_model("openai:any", "http://model.test")
    assert "secret" not in str(caught.value)


def test_without_the_socks_library_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    with socks_proxy(monkeypatch, None), pytest.raises(DrillsError, match="pip install socksio"):
        open_model("openai:any", "http://model.test")
