"""What is handed to macOS, through a stand-in for its library. The probe tries the real one."""

import ctypes
import os
import re
from itertools import count, takewhile
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent_drills.grading.running.confinement import seatbelt

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
TEXTS = ctypes.POINTER(ctypes.c_char_p)
SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64, TEXTS, TEXTS)


@pytest.fixture
def system(monkeypatch):
    seen = SimpleNamespace(status=0)

    def init(profile, flags, parameters, error):
        words = list(takewhile(bool, (parameters[n] for n in count())))
        seen.profile = re.sub(";.*", "", profile.decode())
        seen.paths = {k.decode(): v.decode() for k, v in zip(words[::2], words[1::2], strict=True)}
        return seen.status

    library = SimpleNamespace(sandbox_init_with_parameters=SIGNATURE(init))
    monkeypatch.setattr(ctypes, "CDLL", lambda path: library)
    return seen


def test_the_profile_denies_by_default_and_hides_last(system):
    python = Path('/a "b")/python')
    seatbelt.Profile([python], [python / "references"]).enter("/scratch")
    profile = re.sub(r'\(param "(\w+)"\)', lambda m: system.paths[m[1]], system.profile)
    assert system.profile.split()[:4] == ["(version", "1)", "(deny", "default)"]
    assert system.profile.count("(") == system.profile.count(")")
    assert re.findall(r"(?m)^\((\w+) .*\(subpath (.*)\)\)$", profile) == [
        ("allow", "/scratch"),
        ("allow", str(python)),
        ("deny", str(python / "references")),
    ]


def test_a_refusal_is_an_error_in_a_worker(system):
    system.status = -1
    with pytest.raises(OSError, match="sandbox_init"):
        seatbelt.Profile([], []).enter("/scratch")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("status", [0, -1])
def test_a_profile_is_used_only_if_a_trial_works(system, tmp_path, status):
    system.status = status
    assert (seatbelt.working_profile([], [], tmp_path) is None) == bool(status)
