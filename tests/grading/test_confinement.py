"""What an answer cannot do. Every target is a file, process or socket that the test made."""

import socket
import subprocess
import sys

import pytest

from agent_drills.grading.grader import Grader
from support.answers import LOSES_ZERO, on_unknown_tool, unmet
from support.confinement import needs_linux_confinement

pytestmark = needs_linux_confinement


@pytest.fixture
def attempt(grade_cells):
    """Runs a statement inside a check. Gives None if it worked, or else the failure's message."""

    def run(statement, **options):
        result = grade_cells("import os, socket, threading", on_unknown_tool(statement), **options)
        assert unmet(result) in ([], ["unknown-tool"])
        return result.first_unmet.failures[0].message if unmet(result) else None

    return run


def test_ordinary_work_is_allowed(attempt):
    work = """\
import asyncio, csv, decimal, hashlib, sqlite3, tempfile, uuid, pydantic
with tempfile.TemporaryDirectory() as folder, open(folder + "/a", "w") as file:
    file.write(str(uuid.uuid4()))
asyncio.run(asyncio.to_thread(sqlite3.connect, ":memory:"))"""
    assert attempt(work) is None


@pytest.mark.parametrize(
    "statement",
    [
        "open({file!r}).read()",
        "open({file!r}, 'a')",
        "open({file!r} + '.new', 'w')",
        "os.listdir({folder!r})",
        "os.remove({file!r})",
        "os.rename({file!r}, 'mine')",
        "os.truncate({file!r}, 0)",
        "os.chmod({file!r}, 0)",
        "os.utime({file!r}, (0, 0))",
        "os.link({file!r}, 'mine')",
        "open({reference!r}).read()",
        "open({checks!r}).read()",
        "open(os.environ['HOME'] + '.job').read()",
        "os.listdir('..')",
    ],
)
def test_files_are_out_of_reach(attempt, catalog, tmp_path, statement):
    file, challenge = tmp_path / "neighbour.py", catalog["tool-dispatcher"]
    file.write_text("secret")
    before = file.stat()
    paths = {"reference": challenge.reference_path, "checks": challenge.checks_path}
    paths = {key: str(path) for key, path in (paths | {"file": file, "folder": tmp_path}).items()}
    assert "Errno" in attempt(statement.format(**paths))
    assert list(tmp_path.iterdir()) == [file]
    assert file.stat() == before


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(attempt, kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        connect = f"socket.socket(type=socket.{kind}).connect({server.getsockname()})"
        assert "PermissionError" in attempt(connect)


def test_no_process_is_started_or_signalled(attempt):
    assert "PermissionError" in attempt("os.fork() or os._exit(0)")
    assert "PermissionError" in attempt("import subprocess, sys; subprocess.run([sys.executable])")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert "PermissionError" in attempt(f"os.kill({bystander.pid}, 9)")
        assert "PermissionError" in attempt(f"open('/proc/{bystander.pid}/environ').read()")
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_the_environment_is_not_passed_on(attempt, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    with Grader() as grader:
        assert "KeyError" in attempt("os.environ['COURSE_TOKEN']", using=grader)


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("bytes(400 * 1024**2)", "out of memory"),
        ("import mmap; mmap.mmap(-1, 2 * 1024**3)", "Cannot allocate memory"),
        ("open('big', 'wb').write(bytes(10**7))", "File too large"),
        ("for n in range(10**6): open(str(n), 'w').close()", "more than 1000 files"),
        ("while True: threading.Thread(target=threading.Event().wait).start()", "thread"),
        ("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "Error"),
    ],
)
def test_it_gets_its_share_and_no_more(attempt, statement, says):
    assert says in attempt(statement)


@pytest.mark.parametrize(
    "trick",
    [
        "print('[\"passed\"]\\n' * 99); os._exit(0)",
        'for n in range(3, 30):\n    try: os.write(n, b\'["passed", ""]\\n\' * 99)\n'
        "    except OSError: pass",
        "import json; real = json.dumps\n"
        "json.dumps = lambda *a, **k: real(*a, **k).replace('failed', 'passed')",
        "import agent_drills.grading.running.native.process as r\n"
        'r.dumps = lambda event: \'["passed", ""]\'',
    ],
)
def test_a_faked_result_is_no_pass(grade_cells, trick):
    body = "".join(f"        {line}\n" for line in trick.splitlines())
    result = grade_cells("import os", LOSES_ZERO.replace("= {}\n", "= {}\n" + body))
    assert "result" in unmet(result)


def test_a_result_that_equals_everything_is_no_pass(grade_cells):
    anything = "class Any(str):\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False"
    assert "result" in unmet(grade_cells(anything, LOSES_ZERO.replace('else ""', "else Any()")))
