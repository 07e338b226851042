"""The `coder` command, where the parts are put together."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from coder.messages import Model, ModelError
from coder.models import open_model
from coder.options import parse_options


def main(argv: Sequence[str] | None = None, model: Model | None = None) -> int:
    """Gives the exit code. Tests pass a `model` of their own."""
    options = parse_options(argv)
    try:
        return run_command(options, model or open_model(options.model, options.base_url))
    except ModelError as error:
        print(f"coder: {error}", file=sys.stderr)
        return 1


def run_command(options: Namespace, model: Model) -> int:
    raise NotImplementedError
