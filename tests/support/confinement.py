"""Whether this system can confine a worker, and workers that are not confined."""

import sys

import pytest

from agent_drills.grading.running.confinement import landlock, seccomp

CONFINES = sys.platform == "linux" and landlock.version() >= 3 and seccomp.is_available()
needs_linux_confinement = pytest.mark.skipif(not CONFINES, reason="needs Landlock and seccomp")

NO_LANDLOCK = "landlock.version = lambda: 0"
NO_SECCOMP = "seccomp.is_available = lambda: False"
NO_CONFINEMENT = "Confinement.enter = lambda *_: None"


def environment_with(folder, change=NO_CONFINEMENT):
    """Variables for a command or a new `Grader`, whose workers then start with this change."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        "from agent_drills.grading.running.confinement import Confinement, landlock, seccomp\n"
        + change
    )
    return {"PYTHONPATH": str(folder)}
