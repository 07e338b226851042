"""Runs a command with two pipes. At the limit it asks the command to stop, and then makes it."""

from contextlib import suppress
from os import environ, killpg
from pathlib import Path
from signal import SIGKILL, SIGTERM
from subprocess import PIPE, Popen, TimeoutExpired

from coder.messages import Tool


def run_shell(command: str, root: Path, timeout: float) -> tuple[int | None, str]:
    env = {name: environ[name] for name in environ if not name.endswith("_API_KEY")}
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "errors": "replace"}
    with Popen(["sh", "-c", command], cwd=root, env=env, process_group=0, **pipes) as process:
        for seconds, signal in ((timeout, SIGTERM), (2, SIGKILL)):
            with suppress(TimeoutExpired):
                out, err = process.communicate(timeout=seconds)
                return process.returncode if signal == SIGTERM else None, out + err
            with suppress(ProcessLookupError):
                killpg(process.pid, signal)
        return None, "".join(process.communicate())


def shell_tool(root: Path, timeout: float = 60) -> Tool:
    def shell(command: str) -> str:
        code, output = run_shell(command, root, timeout)
        return f"Error: timed out\n{output}" if code is None else f"Exit code: {code}\n{output}"

    return Tool("shell", "Runs a shell command.", {"command": "The command"}, shell)
