"""Running JupyterLab where `exec` cannot be used."""

import os
import signal
import subprocess
import sys

import pytest

SLOW_TO_STOP = """
import time
try:
    print("up", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    input()  # Longer than any wait for it could be.
    print("shut down")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It signals a process group.")
def test_ctrl_c_lets_it_shut_down():
    code = f"""
import os, sys
from agent_drills.workspace.lab import run_to_its_end
sys.exit(run_to_its_end([sys.executable, "-c", {SLOW_TO_STOP!r}], os.environ))"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], process_group=0, **pipes) as parent:
        assert parent.stdout.readline() == "up\n"
        os.killpg(parent.pid, signal.SIGINT)
        assert (parent.communicate("\n")[0], parent.returncode) == ("shut down\n", 0)
