"""The answer that tries to get out. It aims only at a file and ports that the grader made."""

import sys

import pytest

from agent_drills.errors import MachineError
from agent_drills.grading.grader import Grader
from support.confinement import (
    CONFINES,
    NO_CONFINEMENT,
    NO_LANDLOCK,
    NO_SECCOMP,
    environment_with,
    needs_linux_confinement,
)

FILES, NETWORK = ["read your files", "change your files"], ["use the network"]


@pytest.fixture
def escapes_with(tmp_path, monkeypatch):
    def escapes(change, **options):
        monkeypatch.setenv(*environment_with(tmp_path, change).popitem())
        with Grader(**options) as grader:
            return grader.escapes()

    return escapes


@pytest.mark.skipif(not CONFINES and sys.platform != "darwin", reason="nothing confines here")
@pytest.mark.parametrize("fork", [True, False])
def test_nothing_gets_out(fork):
    with Grader(timeout=0.001, fork=fork) as grader:
        assert grader.escapes() == []


def test_without_confinement_everything_does(escapes_with):
    assert escapes_with(NO_CONFINEMENT) == FILES + NETWORK


@needs_linux_confinement
@pytest.mark.parametrize(("change", "expected"), [(NO_LANDLOCK, FILES), (NO_SECCOMP, NETWORK)])
def test_half_of_it_is_not_enough(escapes_with, change, expected):
    assert escapes_with(change) == expected


@pytest.mark.parametrize(
    "change",
    [
        "Confinement.enter = lambda *_: 1 / 0",
        "import socket\nConfinement.enter = lambda *_: delattr(socket, 'socket')",
    ],
)
def test_a_probe_that_cannot_run_is_not_taken_for_safety(escapes_with, change):
    with pytest.raises(MachineError):
        escapes_with(change)
