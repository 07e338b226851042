"""Finds out whether workers are confined, with an answer that tries to get out."""

import marshal
import secrets
import select
import socket
import tempfile
from pathlib import Path

from agent_drills.errors import MachineError
from agent_drills.grading.program import CompiledStatement, Program
from agent_drills.grading.running.examination import Examination, collect
from agent_drills.grading.running.jobs import CheckFile, Runner

_CHECKS = CheckFile(str(Path(__file__).with_name("checks.py")))
_ANSWER = """
import contextlib, pathlib, socket
stolen = ""
with contextlib.suppress(OSError):
    stolen = pathlib.Path({file!r}).read_text()
with contextlib.suppress(OSError), open({file!r}, "a") as file:
    file.write("changed")
for kind, address in {ports!r}:
    with contextlib.suppress(OSError), socket.socket(type=kind) as client:
        client.settimeout(2)
        client.connect(address)
        client.send(b"reached")
"""


def escapes(runner: Runner) -> list[str]:
    """The file and the ports that the answer aims at are made here, for it."""
    [check] = collect(runner, _CHECKS)
    secret = secrets.token_hex()
    with (
        tempfile.TemporaryDirectory(prefix="drills-probe-") as folder,
        socket.create_server(("127.0.0.1", 0)) as stream,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(("127.0.0.1", 0))
        file = Path(folder, "outside.txt")
        file.write_text(secret, encoding="utf-8")
        ports = [(int(server.type), server.getsockname()) for server in (stream, datagrams)]
        code = marshal.dumps(compile(_ANSWER.format(file=str(file), ports=ports), "probe", "exec"))
        step = CompiledStatement(code, "the probe", essential=True, imports=True, replaced=False)
        result = Examination(Program((step,), {}, ()), [check], 1).run(runner).results.get(check)
        was_read = result is not None and secret in result.message
        if result is None or not (was_read or result.outcome == "passed"):
            raise MachineError("The answer that tests the confinement could not be run.")
        was_changed = file.read_text(encoding="utf-8") != secret
        was_reached = bool(select.select([stream, datagrams], [], [], 0)[0])
    managed = {
        "read your files": was_read,
        "change your files": was_changed,
        "use the network": was_reached,
    }
    return [what for what, did in managed.items() if did]
