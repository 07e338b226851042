"""The machine's fault is never a score. Only processes that the tests start are signalled."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from agent_drills.errors import MachineError
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.grader import Grader
from support.answers import RIGHT, on_unknown_tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

WAITS_FOR_A_SIGNAL = on_unknown_tool(
    "import os, time\nopen('waiting', 'w').close()\n"
    "while not os.path.exists('go on'): time.sleep(0.01)"
)


@contextlib.contextmanager
def killing(victim, sent, times):
    """Signal a worker that waits in a check, or its parent. Later workers are let through."""
    done, before = threading.Event(), set(psutil.Process().children(recursive=True))

    def hunt():
        killed = set()
        while not done.wait(0.01):
            for worker in set(psutil.Process().children(recursive=True)) - before - killed:
                with contextlib.suppress(psutil.Error, OSError):
                    if not os.path.exists(f"{worker.cwd()}/waiting"):  # noqa: PTH110
                        continue
                    if len(killed) < times:
                        (worker if victim == "worker" else worker.parent()).send_signal(sent)
                        killed.add(worker)
                    else:
                        open(f"{worker.cwd()}/go on", "w").close()  # noqa: PTH123

    thread = threading.Thread(target=hunt)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("victim", ["worker", "parent"])
@pytest.mark.parametrize("sent", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_kill_from_outside_is_tried_again(catalog, victim, sent):
    answer = answer_from_code(catalog["tool-dispatcher"], WAITS_FOR_A_SIGNAL)
    with killing(victim, getattr(signal, sent), times=1), Grader(timeout=20) as grader:
        assert grader.grade(answer).status == "passed"


@pytest.mark.parametrize("victim", ["worker", "parent"])
def test_a_kill_that_recurs_gives_no_grade(drills, tmp_path, victim):
    (tmp_path / "waits.py").write_text(WAITS_FOR_A_SIGNAL)
    (tmp_path / "right.py").write_text(RIGHT)
    with killing(victim, signal.SIGKILL, times=99):
        run = drills("grade", ".", "--json", "-", "--jobs", 1, "--timeout", 20, cwd=tmp_path)
    report = json.loads(run.stdout)
    assert run.returncode == 3
    assert [(r["source"], r["status"]) for r in report["results"]] == [("right.py", "passed")]
    [ungraded] = report["ungraded"]
    assert ungraded["source"] == "waits.py"
    assert "signal 9" in ungraded["cause"] and ungraded["cause"] in run.stderr


@pytest.mark.parametrize("fork", [True, False])
@pytest.mark.parametrize("method", ["__init__", "enter"])
def test_an_error_while_confining_is_named(catalog, tmp_path, monkeypatch, fork, method):
    (tmp_path / "sitecustomize.py").write_text(
        "from agent_drills.grading.running.confinement import Confinement\n"
        "def fail(*arguments): raise OSError(7, 'Too many layers')\n"
        f"Confinement.{method} = fail"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Grader(fork=fork) as grader, pytest.raises(MachineError, match="Too many layers"):
        grader.grade(answer_from_code(catalog["tool-dispatcher"], RIGHT))


@pytest.fixture
def on_a_small_disk(tmp_path):
    """Runs a shell script, in which `small` is a disk of 1 MB that only the script sees."""
    (tmp_path / "small").mkdir()
    (tmp_path / "right.py").write_text(RIGHT)

    def run(script):
        mounted = f"mount -t tmpfs -o size=1m none small || exit 99\n{script}"
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounted]
        environment = os.environ | {"DRILLS": f"{sys.executable} -m agent_drills"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    if not shutil.which("unshare") or run("true").returncode:
        pytest.skip("this user cannot mount a disk of their own")
    return run


@pytest.mark.parametrize("free_kilobytes", [4, 8, 32])
def test_a_full_temporary_disk_gives_no_grade(on_a_small_disk, free_kilobytes):
    run = on_a_small_disk(
        f"head -c {1024 - free_kilobytes}K /dev/zero > small/filler\n"
        "TMPDIR=$PWD/small $DRILLS grade right.py --json -"
    )
    report = json.loads(run.stdout)
    assert (run.returncode, report["results"]) == (3, [])
    assert any(word in report["ungraded"][0]["cause"] for word in ("is full", "No space left"))


def test_a_report_that_does_not_fit_leaves_the_old_one(on_a_small_disk):
    run = on_a_small_disk(
        "echo old > small/report.json; head -c 1016K /dev/zero > small/filler\n"
        "$DRILLS grade right.py --json small/report.json >&2; echo $?; cat small/report.json"
    )
    assert run.stdout == "2\nold\n"
    assert "small/report.json cannot be written: No space left" in run.stderr


def test_an_unwritable_report_is_noticed_before_grading(drills, tmp_path):
    (tmp_path / "right.py").write_text(RIGHT)
    run = drills("grade", "right.py", "--junit", "right.py/junit.xml", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert "cannot be written" in run.stderr


@pytest.mark.parametrize("stack_kilobytes", [1024, 8192, 32768])
def test_the_thread_limit_is_the_stated_one(tmp_path, stack_kilobytes):
    (tmp_path / "threads.py").write_text(
        on_unknown_tool(
            "import threading\nwait = threading.Barrier(129).wait\n"
            "threads = [threading.Thread(target=wait) for _ in range(128)]\n"
            "[thread.start() for thread in threads], wait(), [thread.join() for thread in threads]"
        )
    )
    script = f'ulimit -s {stack_kilobytes} || exit 0; "$0" -m agent_drills grade threads.py'
    run = subprocess.run(["sh", "-c", script, sys.executable], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout


def test_marks_are_plain_where_the_output_cannot_hold_them(drills, tmp_path):
    (tmp_path / "学生.py").write_text(RIGHT)
    run = drills("grade", ".", cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert run.stdout.startswith("+ passed")
    assert "\\u5b66\\u751f.py" in run.stdout
