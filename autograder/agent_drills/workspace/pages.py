"""The Markdown that a learner reads, from templates."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.example import with_example
from agent_drills.workspace.settings import relative_to_workspace


def page(name: str, package: str = __package__, **values: object) -> str:
    """From the folder `templates` in this package."""
    return _templates(package).get_template(f"{name}.md").render(values).strip()


def statement(challenge: Challenge, level: int = 1, heading: str = "", stretch: bool = True) -> str:
    """One level's text and rules. A challenge without levels has only the first."""
    return page("statement", challenge=challenge, level=level, heading=heading, stretch=stretch)


def plain_starter(challenge: Challenge) -> str:
    code = with_example(challenge.starter, challenge)
    return f"# {challenge.title}. The task and its rules: {challenge.stem}.md\n\n{code}"


def own_dirs(challenges: Iterable[Challenge], folder: Path) -> list[str]:
    return [found for c in challenges if (found := challenges_dir(c, folder))]


def challenges_dir(challenge: Challenge, workspace: Path) -> str | None:
    """How a notebook in `workspace` finds an own challenge again, even if both are moved."""
    return None if challenge.is_bundled else relative_to_workspace(challenge.folder, workspace)


@cache
def _templates(package: str) -> Environment:
    # Not escaped: what goes in is an author's Markdown, and never a learner's text.
    return Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
