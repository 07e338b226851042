"""Opens JupyterLab on a workspace, with settings that hold for this launch alone."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from agent_drills.workspace.files import START_PAGE
from agent_drills.workspace.settings import read_settings

# Switches on the workbench and its home page, and off nbgrader's menus, which need a course.
# Code gets line numbers, which verdicts cite, and wraps, so that none is hidden by the panel.
SETTINGS = Path(__file__).with_name("jupyter")
# The package's own copy of the front end, which unlike an installed one is current in a clone.
FRONT_END = Path(__file__).parents[1] / "workbench" / "share"


def open_lab(workspace: Path, options: Sequence[str] = (), first: str = "") -> NoReturn:
    """`first` is the file to open, in place of the home page."""
    command = [sys.executable, "-m", "jupyterlab"]
    # Kernels start under the first, and files are served from the second. A user's own Jupyter
    # settings may have either.
    for root in ("--ServerApp.root_dir", "--FileContentsManager.root_dir"):
        if not any(option.startswith(root) for option in options):
            command.append(f"{root}={workspace.resolve()}")
    if not first and read_settings(workspace).course:  # It has no home page.
        start_page = workspace / f"{START_PAGE}.ipynb"  # An nbgrader assignment has none.
        first = (start_page if start_page.exists() else min(workspace.glob("*.ipynb"))).name
    if first:
        command.append(f"--LabApp.default_url=/lab/tree/{quote(first)}")
    command += options
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in a container.
        command.append("--allow-root")
    environment = os.environ | {
        "JUPYTER_CONFIG_PATH": _in_front_of("JUPYTER_CONFIG_PATH", SETTINGS),
        "JUPYTER_PATH": _in_front_of("JUPYTER_PATH", FRONT_END),
        # So that the kernel "python3" is this Python, and `drills` is found in a terminal.
        "JUPYTER_PREFER_ENV_PATH": "1",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    }
    if sys.platform == "win32":  # Where exec would hand the console back at once.
        raise SystemExit(run_to_its_end(command, environment))
    os.execve(sys.executable, command, environment)


def run_to_its_end(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Ctrl-C reaches it too, and it may take its time to shut down."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Not SIG_IGN, which it would inherit.
    return subprocess.call(command, env=environment)


def _in_front_of(variable: str, folder: Path) -> str:
    return os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
