"""Serves a learner's answer to `mcp-server` over stdio, for `drills agent --mcp FILE`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from pydantic import BaseModel

from agent_drills.agents.mine import load_mine
from agent_drills_solutions.c23_mcp_server import McpTool, McpToolServer, serve_stdio


class _Text(BaseModel):
    text: str


def serve(file: Path) -> None:
    """With the one tool that the challenge's starter serves when it is run as a script."""
    left_out: list[str] = []
    with redirect_stdout(sys.stderr):  # Standard output is the protocol's.
        parts = load_mine([file], ["mcp-server"], left_out.append)
    if not parts.mine:
        sys.exit(" ".join(left_out) or f"{file} has no answer to mcp-server yet.")
    counter = parts.pick(McpTool)(
        "count_words", "Count words.", _Text, lambda given: str(len(given.text.split()))
    )
    serve_stdio(parts.pick(McpToolServer)("words", "1.0", [counter]))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
