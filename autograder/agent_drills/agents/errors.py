"""The failures that an agent reports to its user in one line."""

from importlib.util import find_spec

from agent_drills.errors import DrillsError

# What still works on a machine for which the `agents` extra leaves a package out.
_WAYS_ROUND = {
    "langgraph-checkpoint-sqlite": (
        "What has no build is sqlite-vec, which the agent never uses, so this is enough: "
        "pip install --no-deps langgraph-checkpoint-sqlite aiosqlite"
    ),
    "onnxruntime": "Leave out --embeddings minilm.",
}


class ModelError(DrillsError):
    """The model gave no reply: a refused request, a dead server."""


class ModelTimeout(ModelError):
    """The model gave no reply in the time that the request allowed."""


class PartFailed(DrillsError):
    """A learner's answer raised an exception."""


class SourceError(DrillsError):
    """A search or a page gave nothing usable. That is not the same as "no results"."""


class SourceUnavailable(SourceError):
    """A rate limit, a server's fault or a time-out: trying again may help."""


class RunInterrupted(KeyboardInterrupt):
    """The research run has stopped and holds no lock, so it can be resumed at once."""

    def __init__(self, run_id: str) -> None:
        super().__init__(run_id)
        self.run_id = run_id


def require(*modules: str) -> None:
    """Say what to do, if one of these modules of the `agents` extra is missing.

    A module's package has its name, with hyphens in place of dots and underscores.
    """
    missing = [name.replace(".", "-").replace("_", "-") for name in modules if _is_missing(name)]
    if not missing:
        return
    unbuilt = [package for package in missing if _has_no_build(package)]
    sentences = []
    if installable := [package for package in missing if package not in unbuilt]:
        sentences += [
            f"Not installed: {', '.join(installable)}.",
            'In the agent-drills folder, run: pip install ".[agents]"',
        ]
    if unbuilt:
        sentences += [
            f"The agents extra has no build of {', '.join(unbuilt)} for this system and Python.",
            *dict.fromkeys(_WAYS_ROUND[package] for package in unbuilt if package in _WAYS_ROUND),
        ]
    raise DrillsError(" ".join(sentences))


def _is_missing(module: str) -> bool:
    try:
        return find_spec(module) is None
    except ModuleNotFoundError:  # The package that holds it is missing too.
        return True


def _has_no_build(package: str) -> bool:
    """Whether the extra lists `package`, but only for other machines than this one."""
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    listed = [r for r in map(Requirement, requires("agent-drills") or []) if r.name == package]
    return bool(listed) and not any(
        entry.marker is None or entry.marker.evaluate({"extra": "agents"}) for entry in listed
    )
