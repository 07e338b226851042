"""Keeps an answer from reading, changing or reaching anything but its own scratch folder."""

import contextlib
import signal
import site
import sys
import sysconfig
import threading
from importlib.util import find_spec
from pathlib import Path

from agent_drills.grading.running import file_audit
from agent_drills.grading.running.confinement import landlock, seatbelt, seccomp
from agent_drills.grading.running.confinement.libc import prctl

MOST_MEMORY = 400 * 1024**2
"""With the grader and its warm parents, this fits the 768 MB that Gradescope gives by default."""
MOST_MAPPED = 1024**3
"""This also counts shared memory, the code of libraries, and what is only reserved."""
LARGEST_FILE = 8 * 1024**2
THREAD_STACK = 2 * 1024**2
"""Stacks count toward the memory limit, and their usual size follows the user's `ulimit -s`."""

_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38
_SYSTEM_FILES = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/nix/store"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/etc/ld.so.cache", "/dev/urandom"),
    # macOS, and where Homebrew and MacPorts keep the libraries of their Pythons.
    *("/System/Library", "/System/Cryptexes/OS", "/private/var/db/timezone"),
    *("/opt/homebrew/Cellar", "/usr/local/Cellar", "/opt/local/lib"),
)


class Confinement:
    """Prepared once, in the parent. Each worker enters it, and there is no way back out.

    What a system lacks is left out, so that a learner can still check. The probe finds that out.
    """

    def __init__(self, scratch_root: Path) -> None:
        self._files: landlock.Rules | seatbelt.Profile | None = None
        self._filter = None
        if sys.platform == "linux":
            if landlock.version():
                _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
                resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # A rule takes one each.
                self._files = landlock.Rules(_readable(), _hidden(), scratch_root)
            if seccomp.is_available():
                self._filter = seccomp.Filter()
        elif sys.platform == "darwin":
            self._files = seatbelt.working_profile(_readable(), _hidden(), scratch_root)

    def enter(self, scratch: str, in_an_exam: bool) -> None:
        if sys.platform == "linux":
            prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            prctl(_PR_SET_NO_NEW_PRIVS, 1)
            threading.stack_size(THREAD_STACK)
        if self._files:
            self._files.enter(scratch)
        elif in_an_exam:
            file_audit.keep_to(scratch, _readable() | {Path(sys.base_prefix).resolve()}, _hidden())
        _limit_resources()
        if self._filter:
            self._filter.enter()


def _readable() -> set[Path]:
    """Python, its packages and the libraries that they load; not a project that is on the path."""
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    python += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    python += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    paths = {Path(path).resolve() for path in (*python, *_SYSTEM_FILES)}
    existing = {path for path in paths if path.exists()}
    return {path for path in existing if existing.isdisjoint(path.parents)}


def _hidden() -> set[Path]:
    """The references, sample answers and agents, which a wheel installs beside pydantic."""
    specs = [find_spec(name) for name in ("agent_drills_solutions", "agent_drills_challenges")]
    folders = {Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin}
    return {*folders, Path(__file__).resolve().parents[3] / "agents"}


if sys.platform == "win32":

    def _limit_resources() -> None:
        """Windows has no such limits. The grader still watches time, memory and disk."""

else:
    import resource

    def _limit_resources() -> None:
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: LARGEST_FILE,
            resource.RLIMIT_NOFILE: landlock.MOST_OPEN_FILES,
        }
        if sys.platform == "linux":  # On macOS, only the grader's watch limits memory.
            limits[resource.RLIMIT_DATA] = MOST_MEMORY
            limits[resource.RLIMIT_AS] = MOST_MAPPED
        for kind, limit in limits.items():
            with contextlib.suppress(ValueError):  # It is lower already.
                resource.setrlimit(kind, (limit, limit))
