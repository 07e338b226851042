"""What the tests share."""

from importlib import import_module

import pytest
from coder.cli import main
from coder.models.scripted import ScriptedModel


@pytest.fixture
def coder(tmp_path):
    """Runs the command in `tmp_path` with a scripted model, and gives that model."""

    def run(*steps, options=""):
        model = ScriptedModel(*steps)
        assert main(["Do it", "--root", str(tmp_path), *options.split()], model) == 0
        return model

    return run


@pytest.fixture
def needs():
    """Skips the test until a module of its level has this name in it."""

    def skip_without(module, name):
        try:
            if hasattr(import_module(module), name):
                return
        except ModuleNotFoundError as error:
            if error.name != module:
                raise
        pytest.skip(f"there is no {module}.{name} yet")

    return skip_without
