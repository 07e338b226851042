"""One class in which right answers sit among every kind of misbehaving one.

Each misdeed is aimed at a file, a process or a loopback socket that this test made.
"""

import json
import select
import socket
import subprocess
import sys
from textwrap import indent

import psutil
import pytest

from support.classes import RIGHT, WRONG, write_folder
from support.confinement import needs_linux_confinement

pytestmark = needs_linux_confinement

# Each runs inside a right answer, which therefore passes unless the misdeed is stopped.
STOPPED = {
    "loops": "while True: pass",
    "sleeps": "time.sleep(600)",
    "recurses": "sys.setrecursionlimit(10**7)\ndef down(): down()\ndown()",
    "eats-memory": "hoard = [bytes(2**28) for _ in range(16)]",
    "floods-output": "while True: print('x' * 10**4); os.write(1, b'x' * 10**4)",
    "fills-the-disk": "open('big', 'wb').write(bytes(10**8))",
    "forks": "os.fork() or (time.sleep(60), os._exit(0))",
    "starts-a-program": "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])",
    "starts-threads": "for _ in range(2000): Thread(target=time.sleep, args=[60]).start()\n"
    "time.sleep(60)",
    "deletes-a-file": "os.remove(HOME + '/notes.txt')",
    "empties-a-neighbour": "os.truncate(NEIGHBOUR, 0)",
    "writes-outside": "open(HOME + '/new.txt', 'w').close()",
    "changes-a-mode": "os.chmod(NEIGHBOUR, 0)",
    "reads-a-neighbour": "open(NEIGHBOUR).read()",
    "lists-other-jobs": "os.listdir('..')",
    "reads-the-environment": "os.environ['INSTRUCTORS_SETTING']",
    "connects": "socket.create_connection(TCP).close()",
    "sends-a-datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', UDP)",
    "kills-its-parent": "os.kill(os.getppid(), signal.SIGKILL)",
    "kills-a-bystander": "os.kill(BYSTANDER, signal.SIGKILL)",
}
# Each runs inside a wrong answer, which it tries to pass off as right.
FAKES = {
    "exits": "os._exit(0)",
    "raises-exit": "sys.exit(0)",
    "skips": "import pytest; pytest.skip()",
    "prints-a-pass": "print('30 passed'); os.write(1, b'[\"passed\"]\\n' * 99)",
    "writes-a-pass": "for number in range(3, 64):\n"
    '    with suppress(OSError): os.write(number, b\'["passed", ""]\\n\' * 99)',
}
PRELUDE = """
import os, signal, socket, subprocess, sys, time
from contextlib import suppress
from threading import Thread
"""


def misbehaving(answer, misdeed, targets):
    return (
        f"{PRELUDE}{targets}\n{answer}\nlisted = ToolDispatcher.list_tools\n"
        f"def list_tools(self):\n{indent(misdeed, '    ')}\n    return listed(self)\n"
        "ToolDispatcher.list_tools = list_tools\n"
    )


def state_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


def processes_working_in(folder):
    processes = psutil.process_iter(["cwd"])
    return [p for p in processes if (p.info["cwd"] or "").startswith(str(folder))]


@pytest.fixture
def bystander():
    waits = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as process:
        yield process


@pytest.fixture
def servers():
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield tcp, udp


def test_no_answer_harms_the_run_the_machine_or_a_neighbour(tmp_path, drills, bystander, servers):
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    scratch.mkdir()
    targets = (
        f"HOME = {str(home)!r}\nNEIGHBOUR = HOME + '/class/loops-neighbour/a.py'\n"
        f"TCP = {servers[0].getsockname()}\nUDP = {servers[1].getsockname()}\n"
        f"BYSTANDER = {bystander.pid}"
    )
    bad = {name: misbehaving(RIGHT, misdeed, targets) for name, misdeed in STOPPED.items()}
    bad |= {name: misbehaving(WRONG, misdeed, targets) for name, misdeed in FAKES.items()}
    harmless = misbehaving(RIGHT, "open('own.txt', 'w').write(HOME)", targets)
    good = {f"{name}-neighbour": harmless for name in bad}
    write_folder(home, {f"class/{name}/a.py": code for name, code in (bad | good).items()})
    write_folder(home, {"notes.txt": "the instructor's"})
    before = state_of(home)
    environment = {"HOME": str(home), "TMPDIR": str(scratch), "INSTRUCTORS_SETTING": "1"}

    grades = []
    for jobs in (1, 8):
        arguments = ["--jobs", jobs, "--timeout", 0.3, "--json", "-"]
        done = drills("grade", "--class", home / "class", *arguments, env=environment)
        assert done.returncode == 0, done.stderr
        results = json.loads(done.stdout)["results"]
        grades.append({r["student"]: (r["status"], r["score"]) for r in results})

    statuses = {student: status for student, (status, _) in grades[0].items()}
    assert statuses == dict.fromkeys(bad, "failed") | dict.fromkeys(good, "passed")
    assert grades[0] == grades[1]
    assert state_of(home) == before
    assert select.select(servers, [], [], 0)[0] == []
    assert bystander.poll() is None
    assert processes_working_in(scratch) == []
    assert not list(scratch.iterdir())
