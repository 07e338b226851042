"""A tool that runs a shell command, and leaves nothing of it running."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from coder.messages import Tool


def run_shell(command: str, root: Path, timeout: float) -> tuple[int | None, str]:
    """Gives the exit code, or None if the time ran out, and all that was printed."""
    env = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    # A file and not a pipe, which a child in the background could hold open for ever.
    with TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=root,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Its children join its process group, whose id is its pid.
        )
        try:
            code = process.wait(timeout)
        except subprocess.TimeoutExpired:
            code = None
        finally:  # Also after Ctrl-C, which the terminal does not send to another session.
            with suppress(ProcessLookupError, PermissionError):  # The group has ended already.
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return code, output.read().decode(errors="replace")


def shell_tool(root: Path, timeout: float = 60) -> Tool:
    def shell(command: str) -> str:
        code, output = run_shell(command, root, timeout)
        if code is None:
            raise TimeoutError(f"The command timed out after {timeout:g} s. It printed:\n{output}")
        return f"Exit code: {code}\n{output}"

    description = (
        f"Runs a command in a new shell at the root of the repository, for at most {timeout:g} s. "
        "It gets no input, and nothing stays running afterwards."
    )
    return Tool("shell", description, {"command": "For /bin/sh"}, shell)
