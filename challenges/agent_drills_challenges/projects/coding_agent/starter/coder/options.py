"""The command's options. Each does nothing until you have built its level."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from coder.cases import read_cases


def parse_options(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(prog="coder", description="A coding agent for the terminal.")
    work = parser.add_mutually_exclusive_group(required=True)
    work.add_argument("task", nargs="?", help="what to do, in words")
    work.add_argument("--eval", dest="cases", type=read_cases, metavar="FILE", help="run an eval")
    add = parser.add_argument
    model = os.environ.get("CODER_MODEL", "anthropic:claude-sonnet-4-6")
    add("--model", default=model, help="anthropic:NAME or openai:NAME (%(default)s)")
    add("--base-url", metavar="URL", help="a server other than the provider's own")
    add("--max-steps", type=int, default=30, metavar="N", help="most model calls (%(default)s)")
    add("--root", type=Path, default=Path(), metavar="DIR", help="the repository (this folder)")
    add("--yes", action="store_true", help="write files and run commands without asking")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for each shell command")
    add("--allow", action="append", default=[], metavar="COMMAND", help="run this without asking")
    add("--context-limit", type=int, default=100_000, metavar="TOKENS", help="compact above this")
    add("--trace", type=Path, metavar="FILE", help="add a line of JSON to it for each event")
    options = parser.parse_args(argv)
    if not options.root.is_dir():
        parser.error(f"--root: {options.root} is no folder")
    return options
